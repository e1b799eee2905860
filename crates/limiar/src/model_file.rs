//! A [`Pipeline`] on disk: one JSON document with a version and a checksum.

mod checksum;
mod layout;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use limiar_core::Classifier;
use limiar_data::{Encoder, Label};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{AnyModel, Error, OutputFile, Pipeline, Result};
use checksum::Digest;

const FORMAT: &str = "limiar-model";
const VERSION: u32 = 1;
/// Enough of a file's start to tell what it is.
const OPENING: u64 = 256;

#[derive(Serialize)]
struct Saving<'a> {
    format: &'static str,
    version: u32,
    settings: &'a Map<String, Value>,
    encoder: &'a Encoder,
    classes: &'a [Label],
    model: &'a AnyModel,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Loading {
    #[serde(rename = "format")]
    _format: IgnoredAny,
    #[serde(rename = "version")]
    _version: IgnoredAny,
    settings: Map<String, Value>,
    encoder: Encoder,
    classes: Vec<Label>,
    model: AnyModel,
    #[serde(rename = "checksum", default)]
    _checksum: IgnoredAny,
}

impl Pipeline {
    /// Saves the model file. If that fails, any file that was there is still whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let save = || {
            let mut file = OutputFile::create(path)?;
            self.write(&mut file)?;
            Ok(file.commit()?)
        };
        save().map_err(|error: Error| error.in_file(path))
    }

    /// Writes what [`save`](Self::save) saves.
    pub fn write(&self, writer: &mut dyn Write) -> Result<()> {
        let saving = Saving {
            format: FORMAT,
            version: VERSION,
            settings: self.settings(),
            encoder: self.encoder(),
            classes: self.classes(),
            model: self.model(),
        };
        let json = layout::to_vec(&saving).map_err(io::Error::from)?;
        let checksum = checksum::of_fields(&fields(&json)?);
        writer.write_all(json.strip_suffix(b"\n}").unwrap_or(&json))?;
        Ok(writeln!(writer, ",\n  \"checksum\": \"{checksum}\"\n}}")?)
    }

    /// Opens a model file, or one of LIBSVM's C-SVC models.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let load = |path| Self::read(&mut File::open(path)?);
        load(path.as_ref()).map_err(|error| error.in_file(path.as_ref()))
    }

    /// Reads what [`load`](Self::load) opens.
    pub fn read(reader: &mut dyn Read) -> Result<Self> {
        let mut bytes = Vec::new();
        reader.take(OPENING).read_to_end(&mut bytes)?;
        let parse = match unpadded(&bytes) {
            [b'{', ..] => parse,
            #[cfg(feature = "kernel")]
            opening if opening.starts_with(b"svm_type") => crate::libsvm::parse,
            _ => return Err(Error::NotAModel),
        };
        reader.read_to_end(&mut bytes)?;
        parse(unpadded(&bytes))
    }
}

/// Without the byte-order mark or blank lines that an editor may have put first.
fn unpadded(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start()
}

fn parse(json: &[u8]) -> Result<Pipeline> {
    check_envelope(fields(json)?)?;
    let Loading { settings, encoder, classes, model, .. } =
        serde_json::from_slice(json).map_err(Error::damaged)?;
    let classifier = Classifier::new(model, classes).map_err(Error::damaged)?;
    Pipeline::new(encoder, classifier, settings).map_err(Error::damaged)
}

fn fields(json: &[u8]) -> Result<BTreeMap<String, Digest>> {
    let damaged = |error: serde_json::Error| match error.is_eof() {
        true => Error::damaged("it is cut short"),
        false => Error::damaged(error),
    };
    serde_json::from_slice(json).map_err(damaged)
}

fn check_envelope(mut fields: BTreeMap<String, Digest>) -> Result<()> {
    if fields.get("format") != Some(&Digest::of_text(FORMAT)) {
        return Err(Error::NotAModel);
    }
    match fields.get("version").and_then(Digest::number) {
        Some(found) if found == f64::from(VERSION) => {}
        Some(found) if found > f64::from(VERSION) => {
            return Err(Error::Newer { found: found as u64, known: VERSION });
        }
        _ => return Err(Error::damaged("it has no valid format version")),
    }
    match fields.remove("checksum") {
        Some(saved) if saved != Digest::of_text(&checksum::of_fields(&fields)) => {
            Err(Error::Edited)
        }
        _ => Ok(()),
    }
}
