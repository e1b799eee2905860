//! A model's errors, which count rows and features, in terms of a file's lines and columns.

use limiar_core::Error as Core;
use limiar_data::{Encoder, Lines};

use crate::Error;

pub(crate) fn locate(error: Core, lines: &Lines, encoder: &Encoder) -> Error {
    let Core::Value { row, column, value, expected } = error else {
        return lines.locate(error).into();
    };
    let name = encoder.feature_names().nth(column).unwrap_or_default();
    let scaled = if encoder.scaler().is_identity() { "" } else { " after scaling" };
    let problem = format!("feature `{name}` is {value}{scaled}; this model needs {expected}");
    limiar_data::Error::Line { line: lines.get(row), problem }.into()
}
