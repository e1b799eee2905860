//! LIBSVM's format and ARFF.

use crate::*;

const LIBSVM: &str = "1 1:1 3:2\n-1 2:1\n";
const ARFF: &str = "\
% A comment
@RELATION 'farm animals'

@attribute 'body mass' REAL [0, 100]
@attribute legs {2, 4}
@attribute coat { 'short, soft', \"it\\'s long\", NA }
@Attribute animal{cat,dog} % the label
@data
3.5, 4, 'short, soft', cat
% between rows
?,2,'it\\'s long',dog % after one
30,?,NA,dog
";

#[test]
fn libsvm_in_its_variations() {
    let clean = contents(&read(LIBSVM));
    assert_eq!(clean.rows, [[1.0, 0.0, 2.0], [0.0, 1.0, 0.0]]);
    assert_eq!(clean.labels, ["1", "-1"]);
    assert!(read(LIBSVM).is_sparse());
    for file in [
        "# from a tool\n\n1 qid:7 3:2.0 1:1e0 # a row\r\n-1\t2:1 \r\n",
        "\u{feff}1  1:1  2:0  3:2\n-1 2:1",
    ] {
        assert_eq!(contents(&read(file)), clean, "{file}");
    }
    assert_eq!(contents(&read(gzip(LIBSVM.as_bytes()))), clean);
    assert_eq!(contents(&read("1 0:1 2:2\n-1 1:1\n")).rows, clean.rows);
    assert_eq!(contents(&read("1\n-1 2:1\n")).rows, [[0.0, 0.0], [0.0, 1.0]]);
}

#[test]
fn bad_libsvm_lines_are_named() {
    for (row, problem) in [
        ("1 2:x", "not a finite number"),
        ("1 2:nan", "not a finite number"),
        ("1 2:1 2:3", "twice"),
        ("1 2", "index:value"),
        ("1 -2:1", "index:value"),
        ("1,2 1:1", "more than one label"),
        ("1 99999999999999999999:1", "above the limit"),
    ] {
        assert_says(refusal(format!("{LIBSVM}{row}\n")), &["line 3", problem]);
    }
}

#[test]
fn times_of_day_are_not_libsvm() {
    assert_eq!(read("12:30,5,a\n12:30,6,b\n").width(), 2);
    assert_eq!(read("2024-01-01 12:30,5,a\n2024-01-01 12:30,6,b\n").width(), 2);
}

#[test]
fn the_width_and_the_first_index_come_from_the_model() {
    let encoder = unscaled(&read(LIBSVM));
    assert_eq!(streamed("1 2:1\n", &encoder).unwrap(), [[0.0, 1.0, 0.0]]);
    assert_eq!(streamed("2:1\n", &encoder).unwrap(), [[0.0, 1.0, 0.0]]);
    assert_eq!(streamed("1\n", &encoder).unwrap(), [[0.0, 0.0, 0.0]]);
    assert_eq!(
        streamed("1 2:1\n", &unscaled(&read("1 0:1 2:2\n-1 1:1\n"))).unwrap(),
        [[0.0, 0.0, 1.0]]
    );
    assert_says(streamed("1 1:1\n1 0:1\n", &encoder).unwrap_err(), &["line 2", "index 0"]);

    let scaled = Encoding::new().fit(&read(LIBSVM)).unwrap();
    let rows = Stream::new("1 1:1 9:5\n".as_bytes(), &scaled, &options())
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    assert_eq!(
        (rows.features().row(0).to_vec(), rows.features().surplus(0)),
        (vec![2.0, 0.0, 0.0], &[5.0][..])
    );
}

#[test]
fn sparse_and_dense_files_serve_each_others_models() {
    assert_eq!(streamed("4,0,6\n", &unscaled(&read(LIBSVM))).unwrap(), [[4.0, 0.0, 6.0]]);
    let dense = Encoding::new().fit(&read("a,b,y\n0,0,u\n2,4,v\n")).unwrap();
    assert_eq!(streamed("1 2:4\n", &dense).unwrap(), [[-1.0, 1.0]]);
    assert_says(streamed("1 3:4\n", &dense).unwrap_err(), &["line 1", "beyond"]);
}

#[test]
fn sparse_stays_sparse_through_scaling() {
    let table = read("a 1:-4 100000:2\nb 1:2\n");
    for (scale, first) in
        [(Scale::Standard, -4.0 / 3.0), (Scale::Minmax, -1.0), (Scale::None, -4.0)]
    {
        let features = Encoding::new().scale(scale).fit(&table).unwrap().encode(&table).unwrap();
        assert_eq!((features.stored_count(), features.row(0).get(0)), (3, first));
    }
}

#[test]
fn arff_follows_its_declarations() {
    let table = read(ARFF);
    let Contents { names, rows, labels } = contents(&table);
    assert_eq!(
        names,
        ["body mass", "legs=2", "legs=4", "coat=NA", "coat=it's long", "coat=short, soft"]
    );
    let expected =
        [[3.5, 0., 1., 0., 0., 1.], [3.5, 1., 0., 0., 1., 0.], [30., 1., 0., 1., 0., 0.]];
    assert_eq!(rows, expected);
    assert_eq!(labels, ["cat", "dog", "dog"]);
    assert_eq!(table.lines().get(2), 12);
    assert_eq!(streamed(ARFF, &unscaled(&table)).unwrap(), expected);
    assert_eq!(
        streamed("coat,legs,body mass\nNA,2,30\n", &unscaled(&table)).unwrap(),
        expected[2..]
    );
}

#[test]
fn bad_arff_lines_are_named() {
    for (row, problem) in [
        ("1,3,NA,cat", "declared"),
        ("heavy,2,NA,cat", "not a number"),
        ("1,2,cat", "3 values"),
        ("1,2,'NA,cat", "never closed"),
        ("1,2,NA,cat,{5}", "weight"),
        ("{0 1, 9 2}", "index below 4"),
    ] {
        assert_says(refusal(format!("{ARFF}{row}\n")), &["line 13", problem]);
    }
    assert_says(refusal("@relation r\n@attribute bag relational\n"), &["line 2", "not supported"]);
    assert_says(refusal("@relation r\n@attribute x real\n"), &["@data"]);
}

#[test]
fn sparse_arff_stays_sparse_unless_it_has_categories() {
    let file = "@relation r\n@attribute u numeric\n@attribute v {0,1}\n@attribute y {no,yes}\n\
                @data\n{0 2.5, 2 yes}\n{1 1}\n{}\n";
    let table = read(file);
    assert!(table.is_sparse());
    assert_eq!(contents(&table), contents(&read("u,v,y\n2.5,0,yes\n0,1,no\n0,0,no\n")));
    assert_eq!(streamed(file, &unscaled(&table)).unwrap(), contents(&table).rows);
    let with_words = read(file.replace("{0,1}", "{p,q}").replace("{1 1}", "{1 q}"));
    assert_eq!(contents(&with_words), contents(&read("u,v,y\n2.5,p,yes\n0,q,no\n0,p,no\n")));
}
