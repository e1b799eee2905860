//! Labels come back as they were given, and none is invented or lost.

use limiar_data::Label;

use crate::*;

fn file_of(labels: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    let rows = labels.into_iter().enumerate().map(|(n, label)| format!("{n},{label}\n"));
    format!("x,y\n{}", rows.collect::<String>())
}

fn classes(labels: &[&str]) -> Vec<String> {
    read(file_of(labels)).classes().iter().map(Label::to_string).collect()
}

#[test]
fn every_kind_is_returned_as_given_and_numbers_sort_as_numbers() {
    let long = ["9007199254740992", "9007199254740993"];
    for pair in [["cat", "dog"], ["-7", "1000000"], ["1.2", "1.7"], ["2", "10"], ["-1", "+1"], long]
    {
        assert_eq!(classes(&[pair[1], pair[0]]), pair);
        let saved = serde_json::to_string(&pair.map(Label::from)).unwrap();
        assert_eq!(serde_json::from_str::<[Label; 2]>(&saved).unwrap().map(String::from), pair);
    }
}

#[test]
fn spellings_of_one_label_are_one_class() {
    assert_eq!(classes(&["+1", "1.0", " 1 ", "-0", "0"]), ["0", "1"]);
    assert_eq!(classes(&["cat ", "\" cat\"", "dog"]), ["cat", "dog"]);
    assert_eq!(read("x;y\n0,5;1,0\n1;1\n2;2,5\n").classes(), ["1", "2.5"]);
    assert_says(notices(&read(file_of(["cat", "Cat"]))).concat(), &["`Cat` and `cat`"]);
}

#[test]
fn rows_without_a_label_are_left_out_and_counted() {
    let table = read("x,y\n1,1\nTotal,\n3,?\n4,NA\n5,0\n");
    assert_eq!(contents(&table).rows, [[1.0], [5.0]]);
    assert_eq!([table.lines().get(0), table.lines().get(1)], [2, 6]);
    assert_eq!(notices(&table), ["left out 3 rows with no label"]);
}

#[test]
fn a_class_called_na_or_none_is_kept() {
    let file = file_of(["EU", "NA", "None", "", "null"]);
    assert_eq!(read(&file).classes(), ["EU", "NA", "None", "null"]);
    assert_says(notices(&read(&file)).concat(), &["--missing NA"]);
    assert_eq!(
        options().missing("NA").read(file.as_bytes()).unwrap().classes(),
        ["EU", "None", "null"]
    );
}

#[test]
fn a_measurement_is_not_a_label() {
    for file in
        [file_of((0..30).map(|n| n as f64 * 0.37)), file_of((0..200).map(|n| 1000 + n * 17))]
    {
        assert_says(refusal(&file), &["`y` looks continuous", "--label"]);
        assert!(options().categorical("y").read(file.as_bytes()).is_ok());
    }
    assert_eq!(read(file_of((0..300).map(|n| n % 100))).classes().len(), 100);
    assert_says(refusal(file_of((0..20_002).map(|n| n / 2))), &["limit of 10000 classes"]);
}
