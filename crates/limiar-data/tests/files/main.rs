//! Small files of every form, and what must come of them.

mod columns;
mod encoding;
mod forms;
mod labels;
mod output;
mod properties;
mod sparse;
mod streaming;

use limiar_core::Features;
use limiar_data::{Encoder, Encoding, ReadOptions, Scale, Stream, Table};

/// All that a model would learn from a table.
#[derive(Debug, PartialEq)]
struct Contents {
    names: Vec<String>,
    rows: Vec<Vec<f64>>,
    labels: Vec<String>,
}

fn options() -> ReadOptions {
    ReadOptions::new()
}

#[track_caller]
fn read(file: impl AsRef<[u8]>) -> Table {
    options().read(file.as_ref()).unwrap()
}

#[track_caller]
fn refusal(file: impl AsRef<[u8]>) -> String {
    options().read(file.as_ref()).unwrap_err().to_string()
}

fn unscaled(table: &Table) -> Encoder {
    Encoding::new().scale(Scale::None).fit(table).unwrap()
}

fn rows_of(features: &Features) -> Vec<Vec<f64>> {
    features.rows().map(|row| row.to_vec()).collect()
}

fn contents(table: &Table) -> Contents {
    let encoder = unscaled(table);
    Contents {
        names: encoder.feature_names().collect(),
        rows: rows_of(&encoder.encode(table).unwrap()),
        labels: table.labels().iter().map(|&class| table.classes()[class].to_string()).collect(),
    }
}

fn streamed(file: impl AsRef<[u8]>, encoder: &Encoder) -> limiar_data::Result<Vec<Vec<f64>>> {
    let mut all = Vec::new();
    for rows in Stream::new(file.as_ref(), encoder, &options())? {
        all.extend(rows_of(rows?.features()));
    }
    Ok(all)
}

fn notices(table: &Table) -> Vec<String> {
    table.notices().iter().map(ToString::to_string).collect()
}

#[track_caller]
fn assert_says(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    use std::io::Write;
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}
