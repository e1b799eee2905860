//! A model's errors, which count rows and features, in terms of a file's lines and columns.

use limiar_core::Error as Core;
use limiar_data::{Encoder, Lines};

use crate::Error;

pub(crate) fn locate(error: Core, lines: &Lines, encoder: &Encoder) -> Error {
    let (row, problem) = match error {
        Core::Value { row, column, value, expected } => {
            let name = encoder.feature_names().nth(column).unwrap_or_default();
            let scaled = if encoder.scaler().is_identity() { "" } else { " after scaling" };
            (row, format!("feature `{name}` is {value}{scaled}; this model needs {expected}"))
        }
        Core::Overflow { row } => {
            (row, "the values are so large that the arithmetic overflows".into())
        }
        other => return lines.locate(other).into(),
    };
    limiar_data::Error::Line { line: lines.get(row), problem }.into()
}
