//! Delimited text as people save it.

use limiar_data::{Decimal, limits};

use crate::*;

const CLEAN: &str = "\
mass,legs,coat,animal
3.5,4,short,cat
1200.25,4,long,égua
-0.75,2,short,cat
30,4,long,égua
";

fn without_header(file: &str) -> &str {
    file.split_once('\n').unwrap().1
}

fn each_line(change: impl Fn(&str) -> String) -> String {
    CLEAN.lines().map(|line| change(line) + "\n").collect()
}

#[test]
fn a_clean_file() {
    let table = read(CLEAN);
    let Contents { names, rows, labels } = contents(&table);
    assert_eq!(names, ["mass", "legs", "coat=long", "coat=short"]);
    assert_eq!(rows[..2], [[3.5, 4.0, 0.0, 1.0], [1200.25, 4.0, 1.0, 0.0]]);
    assert_eq!(labels, ["cat", "égua", "cat", "égua"]);
    assert_eq!(
        table.summary().to_string(),
        "read 4 rows, 2 numeric columns, 1 column encoded as categories (`coat`); \
         the label is `animal`, with 2 classes"
    );
    assert!(table.notices().is_empty());
}

#[test]
fn every_form_reads_as_the_clean_file_does() {
    let european = CLEAN.replace(',', ";").replace('.', ",");
    let texts = [
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', " "),
        each_line(|line| line.split(',').map(|cell| format!("{cell:>10}")).collect()),
        european.clone(),
        european.replace(';', "\t"),
        european.replace(';', "  "),
        european.replace("1200", "1.200"),
        european.replace("1200", "1\u{a0}200"),
        european.lines().map(|line| format!("\"{}\"\n", line.replace(';', "\",\""))).collect(),
        format!("sep=;\n{european}"),
        format!("Animals, by mass, 2024\n{european}"),
        CLEAN.replace("1200.25", "\"1,200.25\""),
        CLEAN.replace("1200.25", "1.20025E+03").replace("-0.75", "−.75").replace("30", "+30."),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\r\r\n"),
        CLEAN.trim_end().into(),
        CLEAN.replacen('é', "e\u{301}", 1),
        each_line(|line| format!("\"{}\"", line.replace(',', "\",\""))),
        each_line(|line| format!(" \"{}\" ", line.replace(',', "\" , \""))),
        CLEAN.replace(',', " ,\t"),
        CLEAN.replace(',', "\u{a0}, "),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', ",,,\n"),
        CLEAN.replacen('\n', ",\n", 1),
        format!("mass,legs,coat,animal\n{}", without_header(CLEAN).replace('\n', ",\n")),
        each_line(|line| format!(",{line}")),
        each_line(|line| format!("|{}|", line.replace(',', "|"))),
        format!("\n\n{}\n  \n", CLEAN.replace('\n', "\n\n")),
        format!(",,,\n{}", CLEAN.replace('\n', "\n,,,\n")),
        format!("Animals of the farm\n\n{CLEAN}"),
        format!("Animals,,,\nYear:,2024,,\n,,,\n{CLEAN}"),
        format!("# it's, \"odd\n# a, b, c, d\n{CLEAN}# the end\n"),
        format!("# {CLEAN}"),
        format!("# {}", CLEAN.replace(',', " ")),
        format!("{CLEAN}mass,legs,coat,animal\n"),
    ];
    let binaries = [
        utf16(CLEAN, u16::to_le_bytes),
        utf16(&CLEAN.replace('\n', "\r\n"), u16::to_be_bytes),
        gzip(CLEAN.as_bytes()),
        [gzip(&CLEAN.as_bytes()[..30]), gzip(&CLEAN.as_bytes()[30..])].concat(),
    ];
    let (clean, encoder) = (contents(&read(CLEAN)), unscaled(&read(CLEAN)));
    for file in texts.map(String::into_bytes).into_iter().chain(binaries) {
        let shown = String::from_utf8_lossy(&file);
        let table = options().read(&file[..]).unwrap_or_else(|error| panic!("{error}\n{shown}"));
        assert_eq!(contents(&table), clean, "{shown}");
        assert_eq!(streamed(&file, &encoder).unwrap(), clean.rows, "{shown}");
    }
}

#[test]
fn a_file_without_a_header_keeps_its_first_row() {
    let rows = without_header(CLEAN);
    let european = rows.replace(',', ";").replace('.', ",");
    for file in [rows, &european, &format!("Animals\n{rows}"), &format!("# from the farm\n{rows}")]
    {
        let found = contents(&read(file));
        assert_eq!(found.rows, contents(&read(CLEAN)).rows, "{file}");
        assert_eq!(found.names[0], "column 1");
    }
    assert_eq!(read("red,big,yes\nred,small,no\nblue,big,yes\n").len(), 3);
    assert_eq!(read("?,?,a\n1,2,b\n3,4,a\n").len(), 3);
    assert_eq!(read("0,1,a\n2,3,b\n4,5,a\n6,7,b\n8,9,a\n").len(), 5);
    assert_eq!(read("#f00,1,a\nred,2,b\nred,3,a\n").len(), 3);
}

#[test]
fn headers_of_words_and_of_numbers() {
    let rows = "0.5,1.5,2,a\n1,2,3,b\n2,1,0,a\n3,1,0,b\n";
    for header in ["0,1,2,label", "2019,2020,2021,class", "x,2019,2020,class", "#,a,b,c"] {
        assert_eq!(read(format!("{header}\n{rows}")).len(), 4, "{header}");
    }
    assert_eq!(read("0,1,2\n0.5,1.5,1\n1,2,0\n").len(), 2);
    assert_eq!(read("colour,size,ripe\nred,big,yes\nred,small,no\n").label_name(), Some("ripe"));

    let unclear = "0,1,2,3\n5,1,1,0\n4,4,2,1\n";
    assert_says(refusal(unclear), &["line 1", "--header", "--no-header"]);
    assert_eq!(options().header(true).read(unclear.as_bytes()).unwrap().len(), 2);
    assert_eq!(options().header(false).read(unclear.as_bytes()).unwrap().len(), 3);
}

#[test]
fn a_first_row_that_happens_to_count_is_never_dropped_on_a_guess() {
    for file in [
        "1,2,A\n3,4,B\n3,5,B\n",
        "1,2,3,cat\n4,5,6,dog\n7,8,9,dog\n",
        "0,1,y\n3,4,n\n3,5,n\n",
        "1,2,3\n0.5,4,0\n2,1,3\n",
        "0,1,y\n1,1,A\n5,5,B\n2,2,A\n",
    ] {
        assert_eq!(read(file).len(), 3, "{file}");
    }
    let many = |rows: &str| rows.repeat(5);
    assert_eq!(read(format!("0,1,kind\n{}", many("0.5,4,a\n3,5,b\n"))).len(), 10);
    for file in [format!("0,1,c\n{}", many("1,4,a\n3,5,b\n")), "1,2,A\n0.5,4,B\n3,5,B\n".into()] {
        assert_says(refusal(file), &["line 1", "--no-header"]);
    }
}

#[test]
fn a_known_name_tells_the_header_from_a_title_of_as_many_cells() {
    let file = format!("Animals, of the farm, by mass, this year\n{CLEAN}");
    assert_says(refusal(&file), &["line 2", "`mass` is not a number"]);
    let table = options().label("animal").read(file.as_bytes()).unwrap();
    assert_eq!(contents(&table), contents(&read(CLEAN)));
    assert_eq!(streamed(&file, &unscaled(&table)).unwrap(), contents(&table).rows);
}

#[test]
fn r_leaves_out_the_name_of_its_row_names() {
    let table = read("\"x\" \"y\" \"class\"\n\"1\" 5 6 \"a\"\n\"2\" 7 8 \"b\"\n");
    assert_eq!(contents(&table), contents(&read("x,y,class\n5,6,a\n7,8,b\n")));
}

#[test]
fn a_bad_first_row_is_not_taken_for_a_title_or_a_header() {
    assert_says(refusal("1,2\n1,2,3,a\n4,5,6,b\n"), &["line 1", "2 cells", "4 columns"]);
    assert_says(refusal("1,x,3,a\n1,2,3,a\n4,5,6,b\n"), &["line 1, column 2", "`x`"]);
    assert_says(refusal("a,b,c,d\n1,2,a\n4,5,b\n"), &["line 2", "3 cells", "4 columns"]);
}

#[test]
fn a_mark_that_could_be_either_is_refused_until_it_is_named() {
    for file in ["x;y\n1,234;a\n950;b\n", "x,y\n\"1,234\",a\n950,b\n"] {
        assert_says(refusal(file), &["line 2, column 1", "`1,234`", "--decimal"]);
        let first =
            |mark| contents(&options().decimal(mark).read(file.as_bytes()).unwrap()).rows[0][0];
        assert_eq!([first(Decimal::Point), first(Decimal::Comma)], [1234.0, 1.234]);
    }
    assert_says(refusal("x;y\n1.234;a\n950;b\n"), &["`1.234`", "--decimal"]);
    assert_eq!(contents(&read("x;y\n1,234;a\n0,5;b\n")).rows[0], [1.234]);
    assert_eq!(contents(&read("x;y\n1,234;a\n0.5;b\n")).rows[0], [1234.0]);
    assert_says(refusal("x;y\n1.5;a\n2.5;b\n3,5;a\n"), &["line 4", "`3,5`", "decimal mark"]);
}

#[test]
fn other_encodings_must_be_named() {
    let latin: Vec<u8> = CLEAN.chars().map(|c| c as u8).collect();
    assert_says(refusal(&latin), &["line 3", "--encoding"]);
    let table = options().encoding("latin1").read(&latin[..]).unwrap();
    assert_eq!(contents(&table), contents(&read(CLEAN)));
    assert_says(refusal(&utf16(CLEAN, u16::to_le_bytes)[2..]), &["line 1", "--encoding"]);
    assert!(options().encoding("klingon").read(&latin[..]).unwrap_err().is_usage());
}

#[test]
fn errors_give_the_true_line() {
    let file = "x,note,y\n\n1,\"two\nlines\",a\n\n\n2,b,b\noops,b,a\n";
    for end in ["\n", "\r\n", "\r"] {
        assert_says(refusal(file.replace('\n', end)), &["line 8, column 1 (`x`): `oops`"]);
    }
}

#[test]
fn an_unclosed_quote_does_not_swallow_the_file() {
    assert_says(refusal("x,y\n1,a\n2,\"b\n3,a\n4,b\n"), &["line 3", "never closed"]);
    assert_says(refusal("x,y\n1,a\n2,\"b\n3,a\n4,\"b\"\n"), &["line 3", "never closed"]);
}

#[test]
fn quotes_after_padding_and_inside_cells() {
    let table = read("n,y\n1, \"x,y\"\n2,\"say \"\"hi\"\"\"\n3,5\" disk\n4,\"Big\" Joe\n");
    assert_eq!(contents(&table).labels, ["x,y", "say \"hi\"", "5\" disk", "\"Big\" Joe"]);
}

#[test]
fn rows_of_another_length_are_refused() {
    assert_says(refusal("x,y,z\n1,2,a\n3,4,b\n5,6\n"), &["line 4", "2 cells", "3 columns"]);
    assert_says(refusal("x,y,z\n1,2,a\n3,4,b\n5,6,7,a\n"), &["line 4", "4 cells"]);
    assert_says(refusal("x,y,z\n#1,2,a\n2,4,b\n#3,6\n4,5,a\n"), &["line 4", "2 cells"]);
    assert_eq!(read("x,y,z\n1,2,a\n#more\n# and, more\n3,4,b\n").len(), 2);
}

#[test]
fn files_with_nothing_to_learn() {
    assert_says(refusal(""), &["empty"]);
    assert_says(refusal("x,y\n"), &["no rows"]);
    assert_says(refusal("x\n1\n2\n"), &["one column", "--separator"]);
    let whole = gzip(CLEAN.as_bytes());
    assert!(options().read(&whole[..whole.len() - 9]).is_err());
}

#[test]
fn an_endless_line_is_refused() {
    let error = options().read(std::io::repeat(b'1')).unwrap_err();
    assert_says(error, &["line 1", &format!("{} MiB", limits::LINE_BYTES >> 20)]);
}

#[test]
fn a_file_of_many_chunks_keeps_its_order_words_and_lines() {
    let row = |n: usize| format!("{n},\"k\r\n{}\",{}\r\n", n / 9000, ["a", "b"][n % 2]);
    let file = format!("x,kind,y\r\n{}", (0..90_000).map(row).collect::<String>());
    let table = read(&file);
    let Contents { rows, labels, .. } = contents(&table);
    for (n, row) in rows.iter().enumerate() {
        assert_eq!((row[0], row[1 + n / 9000], &*labels[n]), (n as f64, 1.0, ["a", "b"][n % 2]));
        assert_eq!(table.lines().get(n), 2 + 2 * n as u64);
    }
    assert_eq!(rows.len(), 90_000);
    assert!(streamed(&file, &unscaled(&table)).unwrap() == rows);
    assert_says(refusal(file.clone() + "oops,k,a\r\n"), &["line 180002", "`oops`"]);
    assert_says(refusal([file.as_bytes(), b"1,\xe9,a"].concat()), &["line 180002", "--encoding"]);
}
