//! Any table survives any form, and no damage causes a panic.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::*;

const WORDS: [&str; 7] = ["red", "dark blue", "a,b;c|d", "say \"hi\"", "two\nlines", "it's", "çé"];

/// Rows of numbers, each with a category and a label.
#[derive(Clone, Debug)]
struct Sheet(Vec<(Vec<f64>, &'static str, &'static str)>);

#[derive(Clone, Debug)]
struct Form {
    separator: &'static str,
    line_end: &'static str,
    title: &'static str,
    wrapping: &'static str,
    decimal_comma: bool,
    header: bool,
    quote_all: bool,
    padded: bool,
    trailing: bool,
    blank_rows: bool,
}

fn sheets() -> impl Strategy<Value = Sheet> {
    let number = prop_oneof![
        (-5000..5000).prop_map(f64::from),
        (-5_000_000..5_000_000).prop_map(|n| f64::from(n) / 1000.0),
        prop::num::f64::NORMAL,
    ];
    let row = move |width| (vec(number.clone(), width), select(&WORDS), select(&WORDS[..3]));
    (1..5usize).prop_flat_map(move |width| vec(row(width), 2..12)).prop_map(|mut rows| {
        // One number that shows the decimal mark.
        rows[1].0[0] = 0.5;
        Sheet(rows)
    })
}

fn forms() -> impl Strategy<Value = Form> {
    let choices = (
        select(&[",", ";", "\t", "|", "   "]),
        select(&["\n", "\r\n", "\r"]),
        select(&["", "Results\n\n", "# made by a tool, today\n"]),
        select(&["plain", "bom", "utf16", "gzip"]),
    );
    (choices, any::<[bool; 6]>()).prop_map(|((separator, line_end, title, wrapping), flags)| {
        let [decimal_comma, header, quote_all, padded, trailing, blank_rows] = flags;
        Form {
            separator,
            line_end,
            title,
            wrapping,
            decimal_comma,
            header,
            quote_all,
            padded,
            trailing,
            blank_rows,
        }
    })
}

impl Sheet {
    fn width(&self) -> usize {
        self.0[0].0.len()
    }

    fn labels(&self) -> Vec<&str> {
        self.0.iter().map(|row| row.2).collect()
    }

    fn features(&self) -> Vec<Vec<f64>> {
        let categories: std::collections::BTreeSet<&str> = self.0.iter().map(|row| row.1).collect();
        let indicators = |own| categories.iter().map(move |it| f64::from(*it == own));
        self.0.iter().map(|row| row.0.iter().copied().chain(indicators(row.1)).collect()).collect()
    }

    fn delimited(&self, form: &Form) -> Vec<u8> {
        let cell = |text: String| {
            let splits = text.contains(&form.separator[..1]) || text.contains(['"', '\n']);
            let text = if splits || form.quote_all {
                format!("\"{}\"", text.replace('"', "\"\""))
            } else {
                text
            };
            if form.padded { format!(" {text} ") } else { text }
        };
        let line = |cells: Vec<String>| {
            let cells: Vec<String> = cells.into_iter().map(cell).collect();
            let trailing = if form.trailing { form.separator } else { "" };
            let blank = format!("\n{}\n", form.separator.repeat(cells.len() - 1));
            format!(
                "{}{trailing}\n{}",
                cells.join(form.separator),
                if form.blank_rows { &blank } else { "" }
            )
        };
        let mut text = form.title.to_owned();
        if form.header {
            text += &line((0..self.width() + 2).map(|at| format!("name {at}")).collect());
        }
        for (numbers, category, label) in &self.0 {
            let mark = if form.decimal_comma { "," } else { "." };
            let numbers = numbers.iter().map(|number| format!("{number:?}").replace('.', mark));
            text += &line(numbers.chain([category.to_string(), label.to_string()]).collect());
        }
        let text = text.replace('\n', form.line_end);
        match form.wrapping {
            "bom" => format!("\u{feff}{text}").into(),
            "utf16" => utf16(&text, u16::to_le_bytes),
            "gzip" => gzip(text.as_bytes()),
            _ => text.into(),
        }
    }

    fn arff(&self, sparse: bool) -> Vec<u8> {
        let quote = |word: &str| format!("'{}'", word.replace('\'', "\\'").replace('\n', "\\n"));
        let mut text = String::from("@relation sheet\n");
        (0..self.width()).for_each(|at| text += &format!("@attribute x{at} numeric\n"));
        let words = WORDS.map(quote).join(",");
        text += &format!("@attribute kind {{{words}}}\n@attribute label {{{words}}}\n@data\n");
        for (numbers, category, label) in &self.0 {
            let cells =
                numbers.iter().map(|it| format!("{it:?}")).chain([quote(category), quote(label)]);
            text += &if sparse {
                let given =
                    cells.enumerate().filter(|(_, cell)| !["0.0", "'red'"].contains(&&**cell));
                let entries: Vec<String> = given.map(|(at, cell)| format!("{at} {cell}")).collect();
                format!("{{{}}}\n", entries.join(", "))
            } else {
                cells.collect::<Vec<_>>().join(",") + "\n"
            };
        }
        text.into()
    }

    fn libsvm(&self, first_index: usize) -> Vec<u8> {
        let line = |(row, features): (usize, &Vec<f64>)| {
            let entries = (first_index..).zip(features).map(|(index, x)| format!(" {index}:{x:?}"));
            format!("{}{}\n", row % 2, entries.collect::<String>())
        };
        self.features().iter().enumerate().map(line).collect::<String>().into()
    }
}

/// Overwrites, inserts and removes bytes.
fn damaged(mut file: Vec<u8>, edits: Vec<(Index, u8, u8)>) -> Vec<u8> {
    for (place, kind, byte) in edits {
        let at = place.index(file.len());
        match kind {
            0 => file[at] = byte,
            1 => file.insert(at, byte),
            _ => drop(file.drain(at + 1..file.len().min(at + 1 + usize::from(byte % 16)))),
        }
    }
    file
}

fn edits() -> impl Strategy<Value = Vec<(Index, u8, u8)>> {
    let byte = prop_oneof![9 => select(&b"\"',;: \t\n\r#%{}@?-.e019"[..]), 1 => any::<u8>()];
    vec((any::<Index>(), 0..3u8, byte), 1..5)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn tables_survive_every_form(sheet in sheets(), form in forms(), flag: bool) {
        for file in [sheet.delimited(&form), sheet.arff(flag)] {
            let table = options().read(&file[..])?;
            let found = contents(&table);
            prop_assert_eq!(&found.rows, &sheet.features());
            prop_assert_eq!(&found.labels, &sheet.labels());
            prop_assert_eq!(streamed(&file, &unscaled(&table))?, found.rows);
        }
        prop_assert_eq!(contents(&read(sheet.libsvm(flag.into()))).rows, sheet.features());
    }

    #[test]
    fn damaged_files_are_read_or_refused(sheet in sheets(), form in forms(), flag: bool, edits in edits()) {
        for file in [sheet.delimited(&form), sheet.arff(flag), sheet.libsvm(flag.into())] {
            let encoder = unscaled(&read(&file));
            let file = damaged(file, edits.clone());
            for row in streamed(&file, &encoder).unwrap_or_default() {
                prop_assert_eq!(row.len(), encoder.width());
            }
            if let Ok(table) = options().read(&file[..]) {
                prop_assert_eq!(table.dataset(&unscaled(&table))?.labels().len(), table.len());
            }
        }
    }

    #[test]
    fn damaged_encoders_are_used_or_refused(sheet in sheets(), form in forms(), edits in edits()) {
        let file = sheet.delimited(&form);
        let encoder = Encoding::new().fit(&read(&file))?;
        let saved = serde_json::to_vec(&encoder)?;
        prop_assert_eq!(&serde_json::from_slice::<Encoder>(&saved)?, &encoder);
        if let Ok(encoder) = serde_json::from_slice::<Encoder>(&damaged(saved, edits)) {
            for row in streamed(&file, &encoder).unwrap_or_default() {
                prop_assert_eq!(row.len(), encoder.feature_names().count());
            }
        }
    }
}
