//! What each column is taken for.

use crate::*;

/// Twenty rows of the given columns, then `x` and the label.
fn with(names: &str, cells: impl Fn(usize) -> String) -> String {
    let rows = (0..20).map(|n| format!("{},{},{}\n", cells(n), n % 3, ["a", "b"][n % 2]));
    format!("{names},x,y\n{}", rows.collect::<String>())
}

fn names(table: &Table) -> Vec<&str> {
    table.columns().iter().map(|column| column.name()).collect()
}

#[test]
fn every_spelling_of_a_gap_is_imputed() {
    for gap in ["", "?", "NA", "N/A", "NaN", "null", " ", "\"\""] {
        let table = read(format!("x,k,y\n1,u,a\n{gap},{gap},b\n2,v,a\n9,v,b\n"));
        assert_eq!(contents(&table).rows[1], [2.0, 0.0, 1.0], "{gap}");
        assert_eq!(table.summary().missing, 2);
    }
    let file = "x,k,y\n1,u,a\n-999.0,-,b\n2,v,a\n9,v,b\n";
    let table = options().missing("-999").missing("-").read(file.as_bytes()).unwrap();
    assert_eq!(contents(&table).rows[1], [2.0, 0.0, 1.0]);
    assert_eq!(streamed("x,k\n-999,-\n", &unscaled(&table)).unwrap(), [[2.0, 0.0, 1.0]]);
}

#[test]
fn booleans_are_categories_in_any_case() {
    let table = read("ok,y\ntrue,a\nFALSE,b\nTrue,a\nfalse,b\n");
    assert_eq!(contents(&table).rows, [[0.0, 1.0], [1.0, 0.0], [0.0, 1.0], [1.0, 0.0]]);
}

#[test]
fn a_stray_word_never_makes_categories_of_numbers() {
    for word in ["twelve", "inf", "1e999", "12kg", "-"] {
        let file = with("age", |n| if n == 7 { word.into() } else { n.to_string() });
        assert_says(refusal(&file), &["line 9, column 1 (`age`)", word, "--categorical 1"]);
        let table = options().categorical("age").read(file.as_bytes()).unwrap();
        assert_eq!(table.columns()[0].categories().unwrap().len(), 20);
    }
    let mostly_words = with("age", |n| if n < 15 { "unknown".into() } else { n.to_string() });
    assert_says(refusal(mostly_words), &["line 2", "`unknown`"]);
}

#[test]
fn numbers_with_signs_or_units_are_not_categories() {
    for (before, after) in [("$", ""), ("", "%"), ("", " €"), ("(", ")"), ("", " kg")] {
        let file = with("cost", |n| format!("{before}{n}.5{after}"));
        assert_says(refusal(file), &["line 2, column 1", "signs or units"]);
    }
    let terms =
        read(with("term,balance", |n| ["36 months,< 0 DM", "60 months,1 - 200 DM"][n % 2].into()));
    assert_eq!(terms.summary().categorical, ["term", "balance"]);
}

#[test]
fn a_few_numbers_among_words_are_categories() {
    let table = read(with("make", |n| ["ford", "fiat", "500", "opel"][n % 4].into()));
    assert_eq!(table.columns()[0].categories().unwrap(), ["500", "fiat", "ford", "opel"]);
}

#[test]
fn indices_identifiers_and_free_text_are_left_out_until_included() {
    type Cells = fn(usize) -> String;
    let cases: [(&str, Cells); 7] = [
        ("", |n| n.to_string()),
        ("Unnamed: 0", |n| n.to_string()),
        ("ID", |n| (n / 2).to_string()),
        ("PassengerId", |n| (100 + n).to_string()),
        ("customer_id", |n| (7 * n).to_string()),
        ("name", |n| format!("person {n}")),
        ("born", |n| format!("2024-01-{:02}", n + 1)),
    ];
    for (name, cells) in cases {
        let file = with(name, cells);
        let table = read(&file);
        assert_eq!(contents(&table).rows[..3], [[0.0], [1.0], [2.0]], "{name}");
        assert_says(notices(&table).concat(), &["left out", name, "--include"]);
        assert_eq!(options().include("1").read(file.as_bytes()).unwrap().width(), 2);
    }
    assert_eq!(
        names(&read(with("store_id,acid", |n| format!("{},{n}", n % 4)))),
        ["store_id", "acid", "x"]
    );
}

#[test]
fn a_row_of_totals_is_left_out() {
    let rows = "kind,x,z\na,1.5,7\nb,2,\na,3,1\n";
    let by_kind = |file: &str| options().label("kind").read(file.as_bytes()).unwrap();
    let table = by_kind(&format!("{rows}Total,6.5,\n"));
    assert_eq!((contents(&table), table.classes().len()), (contents(&by_kind(rows)), 2));
    assert_eq!(notices(&table), ["left out line 5, a row of totals"]);
    assert_eq!(by_kind(&format!("{rows}Total,6,2\n")).len(), 4);
}

#[test]
fn categories_that_differ_in_case_are_pointed_out() {
    let table = read(with("sex", |n| ["male", "Male", "female"][n % 3].into()));
    assert_eq!(notices(&table), ["`sex` has both `Male` and `male`, which count as different"]);
}

#[test]
fn an_empty_column_is_left_out() {
    let table = read(with("blank", |_| "NA".into()));
    assert_eq!((names(&table), table.summary().missing), (vec!["x"], 0));
}

#[test]
fn options_name_columns_or_count_them() {
    let file = "kind,x,w,site,note\na,1,2,north,u\nb,2,0.5,south,u\na,3,1,north,v\n";
    let chosen = options().label(" KIND ").weight("3").group("site").ignore("note");
    let table = chosen.read(file.as_bytes()).unwrap();
    assert_eq!((names(&table), table.label_name()), (vec!["x"], Some("kind")));
    assert_eq!(table.weights().unwrap(), [2.0, 0.5, 1.0]);
    assert_eq!(table.groups().unwrap(), [0, 1, 0]);
    assert_eq!(options().ignore("note").read(file.as_bytes()).unwrap().label_name(), Some("site"));
    assert_eq!(options().no_label().read(file.as_bytes()).unwrap().width(), 5);

    let error = |options: ReadOptions| options.read(file.as_bytes()).unwrap_err();
    assert_says(error(options().label("knid")), &["no column `knid`", "nearest is `kind`"]);
    assert_says(error(options().ignore("6")), &["1 to 5"]);
    assert!(error(options().label("x").ignore("x")).is_usage());
    assert_says(
        chosen.read(file.replace("0.5", "-1").as_bytes()).unwrap_err(),
        &["line 3", "weight"],
    );
}

#[test]
fn two_columns_of_one_name_are_refused() {
    let file = "x,x,y\n1,2,a\n3,4,b\n";
    assert_says(refusal(file), &["columns 1 and 2", "--ignore 2"]);
    assert_eq!(options().ignore("2").read(file.as_bytes()).unwrap().width(), 1);
}

#[test]
fn one_column_is_enough_without_a_label() {
    let table = options().no_label().read("x\n1,5\n2,25\n".as_bytes()).unwrap();
    assert_eq!(contents(&table).rows, [[1.5], [2.25]]);
}
