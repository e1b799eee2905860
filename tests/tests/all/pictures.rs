//! `limiar plot`

use limiar::registry::METHODS;

use crate::shell::Shell;

/// The picture that these arguments draw of the model `m`.
#[track_caller]
fn plot(shell: &Shell, arguments: &str) -> String {
    let svg = shell.ok(&format!("limiar plot m {arguments} -o -")).out;
    assert!(svg.starts_with("<svg") && svg.trim_end().ends_with("</svg>") && svg.len() < 300_000);
    svg.replace('\n', "")
}

#[test]
fn every_model_is_drawn_with_the_parts_that_it_has() {
    let shell = Shell::new();
    let row = |at: usize| {
        format!("{},{},{},{}\n", at % 2 * 2 + at % 3, at % 5, at % 4, ["a", "b"][at % 2])
    };
    shell.write("counts.csv", "p,q,r,class\n".to_owned() + &String::from_iter((0..40).map(row)));
    for name in METHODS.iter().map(|method| method.name()) {
        shell.ok(&format!("limiar train counts.csv -m {name} -o m"));
        let svg = plot(&shell, "counts.csv");
        assert!(svg.contains("A projection of 3 features"), "{name}");
        assert_eq!(svg.contains(">margin<"), name.ends_with("svm"), "{name}");
        assert_eq!(svg.contains(">support vectors<"), ["svm", "kernel-perceptron"].contains(&name));
        assert_eq!(
            svg.contains("Ellipses"),
            ["gaussian-nb", "lda", "qda", "mixture"].contains(&name)
        );
    }
}

#[test]
fn a_chosen_pair_is_drawn_in_the_files_own_units() {
    let shell = Shell::new();
    shell.ok("limiar train wine.csv -o m");
    let svg = plot(&shell, "wine.csv -x Alcohol -y proline");
    assert!(
        [">alcohol<", ">proline<", ">13.0<", ">1000<", "A slice"]
            .iter()
            .all(|text| svg.contains(text))
    );
    assert_eq!(svg, plot(&shell, "wine.csv -x 1 -y 13"));
    shell.fails("limiar plot m wine.csv -x alcohl -y 2 -o p.svg", 2, &["`alcohl`", "`alcohol`"]);
    shell.fails("limiar plot m wine.csv -x 1 -y alcohol -o p.svg", 2, &["different"]);
    shell.fails("limiar plot m wine.csv -o p.png", 2, &["SVG"]);
}

#[test]
fn scores_are_those_of_evaluate_and_names_stay_text() {
    let shell = Shell::new();
    shell.ok("sed 's/setosa/<b>\\&/' iris.csv > odd.csv; limiar train odd.csv -m centroid -o m");
    shell.ok("(cat odd.csv; echo 5,3,1,0.2,unseen; echo 5,3,1,0.2,) > test.csv");
    let accuracy = shell.json("limiar evaluate m test.csv")["accuracy"].as_f64().unwrap();
    for kind in ["boundary", "confusion", "roc"] {
        let svg = plot(&shell, &format!("test.csv --kind {kind}"));
        assert!(svg.contains("&lt;b&gt;&amp;") && !svg.contains("<b>"), "{kind}");
        assert_eq!(svg.contains(">unseen<"), kind != "roc");
        assert_eq!(
            svg.contains(&format!("Accuracy {:.1}% on 151 rows", 100.0 * accuracy)),
            kind == "confusion"
        );
    }
}

#[test]
fn a_learning_curve_refits_with_the_models_own_parameters() {
    let shell = Shell::new();
    let curve = |k: usize| {
        shell.ok(&format!("limiar train iris.csv -m knn -p k={k} -o m"));
        plot(&shell, "iris.csv --kind learning")
    };
    assert_ne!(curve(1), curve(15));
    shell.copy_in("tests/libsvm", "");
    shell.fails("limiar plot two-2.model two.train --kind learning -o p.svg", 1, &["parameters"]);
}

#[test]
fn a_failed_plot_leaves_the_old_picture() {
    let shell = Shell::new();
    shell.ok("limiar train iris.csv -o m; echo old > p.svg; head -20 iris.csv > one-class.csv");
    shell.fails(
        "limiar plot m one-class.csv --kind roc -o p.svg",
        1,
        &["one-class.csv", "two classes"],
    );
    shell.fails("limiar plot m wine.csv -o p.svg", 1, &["wine.csv", "sepal_length"]);
    assert_eq!(shell.read("p.svg"), "old\n");
}

#[test]
fn a_learning_curve_takes_fewer_rows_than_folds() {
    let shell = Shell::new();
    shell.write("tiny.csv", "x,y\n0,a\n1,a\n8,b\n9,b\n");
    shell.ok("limiar train tiny.csv -o m");
    assert!(plot(&shell, "tiny.csv --kind learning").contains("Learning curve"));
}
