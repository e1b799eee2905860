//! `limiar cluster`

use std::collections::BTreeMap;

use crate::shell::Shell;

const POINTS: &str = "name,x,y\na,0,1\nb,1,0\nc,1,1.5\n,,\nd,50,61\ne,51,60\nf,52,63\n";

#[test]
fn clusters_match_species_that_the_fit_never_saw() {
    let run =
        Shell::new().ok("limiar cluster iris.csv --label species -p components=3 -p restarts=5");
    let mut lines = run.out.lines();
    assert_eq!(lines.next(), Some("species,cluster,probability"));
    let mut counts = BTreeMap::new();
    for cells in lines.map(|line| line.split(',').collect::<Vec<_>>()) {
        assert!((1.0 / 3.0..=1.0).contains(&cells[2].parse::<f64>().unwrap()));
        *counts.entry((cells[1], cells[0])).or_insert(0) += 1;
    }
    let most = |cluster| counts.iter().filter(|pair| pair.0.0 == cluster).map(|pair| *pair.1).max();
    assert!(["1", "2", "3"].map(|cluster| most(cluster).unwrap()).iter().sum::<i32>() >= 140);
    assert!(run.err.contains("Found 3 clusters"), "{}", run.err);
}

#[test]
fn rows_line_up_with_the_input_even_from_a_pipe() {
    let shell = Shell::new();
    shell.write("points.csv", POINTS);
    let run =
        shell.ok("cat points.csv | limiar cluster - --keep name --ignore name -p components=2");
    let (near, far) = if run.out.contains("a,1,") { (1, 2) } else { (2, 1) };
    let rows = format!("a,{near},1\nb,{near},1\nc,{near},1\n,,\nd,{far},1\ne,{far},1\nf,{far},1\n");
    assert_eq!(run.out, format!("name,cluster,probability\n{rows}"));
}

#[test]
fn json_reports_the_number_that_bic_chose() {
    let shell = Shell::new();
    let report = shell.json("limiar cluster iris.csv --ignore species -o out.csv");
    assert_eq!([&report["rows"], &report["features"], &report["components"]], [150, 4, 2]);
    assert_eq!(shell.read("out.csv").lines().count(), 151);
    let one = shell.json("limiar cluster iris.csv --ignore species -p components=1");
    assert!(one["bic"].as_f64().unwrap() > report["bic"].as_f64().unwrap());
}

#[test]
fn mistakes_are_named() {
    let shell = Shell::new();
    shell.fails("limiar cluster iris.csv -p component=3", 2, &["components"]);
    shell.fails("limiar cluster iris.csv -p components=0", 2, &["components", "at least 1"]);
    shell.fails("limiar cluster iris.csv -p priors=uniform", 2, &["priors"]);
    shell.fails("limiar cluster iris.csv -o iris.csv", 2, &["also an input"]);
    shell.fails("limiar cluster absent.csv", 1, &["absent.csv"]);
    assert!(shell.ok("limiar cluster iris.csv").err.contains("categories (species)"));
}
