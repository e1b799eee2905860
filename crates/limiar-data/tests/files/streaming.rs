//! Reading for a model.

use std::io::Read;

use crate::*;

const TRAINING: &str = "id,mass,zip,animal\n1,2,A1,cat\n2,6,07,NA\n3,4,B2,cat\n4,4,B2,cat\n";

fn encoder() -> Encoder {
    unscaled(&read(TRAINING))
}

#[test]
fn columns_are_matched_by_name_and_typed_by_the_model() {
    let expected = [[5.0, 1.0, 0.0, 0.0]];
    for file in
        ["mass,zip\n5,7\n", "note; ZIP ;Mass\nhello;07;5,0\n", "Title\nzip,animal,mass\n7,,5"]
    {
        assert_eq!(streamed(file, &encoder()).unwrap(), expected, "{file}");
    }
    assert_eq!(streamed("mass,zip\n5,a1\n", &encoder()).unwrap(), [[5.0, 0.0, 1.0, 0.0]]);
    assert_says(
        streamed("mas,zip\n5,7\n", &encoder()).unwrap_err(),
        &["`mass`", "nearest is `mas`"],
    );
    assert_says(
        streamed("mass,zip,mass\n5,7,5\n", &encoder()).unwrap_err(),
        &["both named `mass`"],
    );
    assert_says(
        streamed("zip,mass\n7,big\n", &encoder()).unwrap_err(),
        &["line 2, column 2 (`mass`)", "`big`"],
    );
    assert!(streamed("mass,zip\n", &encoder()).unwrap().is_empty());
}

#[test]
fn without_names_columns_are_matched_by_position() {
    for file in ["9,5,A1,cat\n", "9,5,A1\n", "5,A1\n", "9,5,A1,\n"] {
        assert_eq!(streamed(file, &encoder()).unwrap(), [[5.0, 0.0, 1.0, 0.0]], "{file}");
    }
    assert_says(streamed("1,2,3,4,5\n", &encoder()).unwrap_err(), &["5 columns", "takes 4"]);
    let words = options().label("1").read("yes,red,big\nno,red,small\nyes,blue,big\n".as_bytes());
    assert_eq!(
        streamed("blue,small\n", &unscaled(&words.unwrap())).unwrap(),
        [[1.0, 0.0, 0.0, 1.0]]
    );
}

#[test]
fn a_row_alone_gets_the_features_that_it_gets_among_others() {
    let table = read("x;z;y\n1,234;1;a\n2,5;2;b\n30;3;a\n");
    let encoder = Encoding::new().fit(&table).unwrap();
    assert_eq!(
        streamed("x;z\n1,234;1\n", &encoder).unwrap(),
        rows_of(&encoder.encode(&table).unwrap())[..1]
    );
}

#[test]
fn output_lines_up_with_input() {
    let (encoder, kept) = (encoder(), options().keep("id").keep("MASS"));
    let file = "id,mass,zip\n007,1.50,A1\n,,\n\n,,\nNA,,\n,,\n";
    let mut stream = Stream::new(file.as_bytes(), &encoder, &kept).unwrap();
    assert_eq!(stream.kept_names(), ["id", "mass"]);
    let rows = stream.next().unwrap().unwrap();
    assert_eq!(rows.records().collect::<Vec<_>>(), [Some(0), None, None, Some(1)]);
    assert_eq!(rows.kept(0).chain(rows.kept(1)).collect::<Vec<_>>(), ["007", "1.50", "NA", ""]);
    assert_eq!((rows.features().row(0).get(0), rows.lines().get(1)), (1.5, 6));
    assert!(stream.next().is_none());
}

#[test]
fn an_empty_record_under_a_title_is_not_a_row() {
    let encoder = unscaled(&read("body_mass,x,y\n1,2,a\n3,4,b\n"));
    for file in ["Title,,\n,,\n1,2,a\n", "Title,\n,\nBody Mass,x\n1,2\n"] {
        let rows = Stream::new(file.as_bytes(), &encoder, &options()).unwrap().next().unwrap();
        assert_eq!(rows.unwrap().records().collect::<Vec<_>>(), [Some(0)]);
    }
}

#[test]
fn a_first_row_of_one_known_category_is_not_a_title() {
    let encoder = unscaled(&read("red,1,2,a\nblue,3,4,b\n"));
    assert_eq!(streamed("red,,\nblue,3,4\n", &encoder).unwrap()[0], [0.0, 1.0, 1.0, 2.0]);
}

#[test]
fn a_blank_line_in_a_single_column_is_an_empty_record() {
    let encoder = unscaled(&read("x,y\n1,a\n2,b\n"));
    let mut stream = Stream::new("x\n1\n\n2\n\n".as_bytes(), &encoder, &options()).unwrap();
    assert_eq!(
        stream.next().unwrap().unwrap().records().collect::<Vec<_>>(),
        [Some(0), None, Some(1)]
    );
}

#[test]
fn a_model_of_one_column_tells_a_separator_from_a_decimal_comma() {
    let (point, comma) =
        (unscaled(&read("x,y\n1.5,0\n2,1\n")), unscaled(&read("x;y\n1,5;0\n2;1\n")));
    for (file, encoder, first) in [
        ("x,y\n1,5\n2,\n", &point, 1.0),
        ("x,y\n1,5\n2,\n", &comma, 1.0),
        ("x\n1,5\n2,5\n", &point, 1.5),
        ("1,5\n2,5\n", &point, 1.0),
        ("1,5\n2,5\n", &comma, 1.5),
    ] {
        assert_eq!(streamed(file, encoder).unwrap()[0], [first], "{file}");
    }
}

#[test]
fn a_headerless_file_of_one_feature_is_split_as_in_training() {
    let mostly_whole = format!("\"1,5\",0\n{}", "2,1\n3,0\n".repeat(20));
    for file in [&mostly_whole, "1 200\n9 100\n", "red A\nblue B\nred A\n", "?,A\n1,A\n5,B\n"] {
        let table = read(file);
        assert_eq!(streamed(file, &unscaled(&table)).unwrap(), contents(&table).rows, "{file}");
    }
    let words = unscaled(&read("dark red,A\nlight blue,B\ndark red,A\n"));
    assert_eq!(streamed("dark red\nlight blue\n", &words).unwrap(), [[1.0, 0.0], [0.0, 1.0]]);
    assert_eq!(streamed("green\ndark red\n", &words).unwrap(), [[0.0, 0.0], [1.0, 0.0]]);
    assert_eq!(streamed("NA\n5\n", &unscaled(&read("1,A\n5,B\n"))).unwrap(), [[1.0], [5.0]]);
}

#[test]
fn empty_records_are_kept_across_batches() {
    let (encoder, file) = (encoder(), format!("mass,zip\n{}", "1,A1\n,\n,\n,\n".repeat(400_000)));
    let batches = Stream::new(file.as_bytes(), &encoder, &options()).unwrap().map(Result::unwrap);
    let batches: Vec<Vec<_>> = batches.map(|rows| rows.records().collect()).collect();
    assert!(batches.len() > 1);
    assert_eq!(batches.concat().len(), 4 * 400_000 - 3);
    assert!(batches.concat().iter().enumerate().all(|(at, row)| row.is_some() == (at % 4 == 0)));
}

#[test]
fn rows_come_before_the_file_ends() {
    struct Endless;
    impl Read for Endless {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            buffer.iter_mut().zip(b"1\n".iter().cycle()).for_each(|(byte, next)| *byte = *next);
            Ok(buffer.len())
        }
    }
    let encoder = unscaled(&read("x,y\n1,a\n2,b\n"));
    let mut stream = Stream::new("x\n".as_bytes().chain(Endless), &encoder, &options()).unwrap();
    assert!(stream.next().unwrap().is_ok());
}

#[test]
fn unseen_categories_and_gaps_are_counted() {
    let encoder = encoder();
    let mut stream =
        Stream::new("mass,zip\n1,Z9\n?,Y8\n3,A1\n".as_bytes(), &encoder, &options()).unwrap();
    assert_eq!(stream.next().unwrap().unwrap().features().row(1).to_vec(), [4.0, 0.0, 0.0, 0.0]);
    assert_eq!(
        stream.notices().iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            "imputed 1 missing cell",
            "`zip` has 2 cells with a category unseen in training, such as `Z9`"
        ]
    );
}

#[test]
fn labels_are_read_as_training_read_them() {
    let (encoder, file) =
        (encoder(), "Animal,mass,zip,w\nNA,1,7,2\nfox,1,7,1\n,1,7,1\nnull,1,7,0\n");
    let mut stream = Stream::labelled(file.as_bytes(), &encoder, &options().weight("w")).unwrap();
    let rows = stream.next().unwrap().unwrap();
    let labels: Vec<_> = (0..4).map(|row| rows.label(row).map(|label| label.as_str())).collect();
    assert_eq!(labels, [Some("NA"), Some("fox"), None, None]);
    assert_eq!(rows.weights().unwrap(), [2.0, 1.0, 1.0, 0.0]);
    let unlabelled = Stream::labelled("mass,zip\n1,7\n".as_bytes(), &encoder, &options());
    assert_says(unlabelled.err().unwrap(), &["`animal`", "--label"]);
}

#[test]
fn a_value_that_scaling_overflows_is_reported_by_its_line() {
    let encoder = Encoding::new().fit(&read("x,y\n0,a\n1,b\n")).unwrap();
    let error = streamed("x\n1\n1e308\n", &encoder).unwrap_err();
    assert_eq!(error.to_string(), "line 3: the values are so large that the arithmetic overflows");
}
