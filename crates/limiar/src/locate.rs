//! A model's errors, which count rows and features, in terms of a file's lines and columns.

use limiar_core::Error as Core;
use limiar_data::{Encoder, Lines};

use crate::Error;

pub(crate) fn locate(error: Core, lines: &Lines, encoder: &Encoder) -> Error {
    let name = |column| encoder.feature_names().nth(column).unwrap_or_default();
    match error {
        Core::Value { row, column, value, expected } => {
            let scaled = if encoder.scaler().is_identity() { "" } else { " after scaling" };
            let name = name(column);
            let problem =
                format!("feature `{name}` is {value}{scaled}; this model needs {expected}");
            limiar_data::Error::Line { line: lines.get(row), problem }.into()
        }
        Core::Unscaled { column, problem } => {
            let reason =
                format!("feature `{}` has {problem}; try `--scale standard`", name(column));
            Core::Unsuitable { reason }.into()
        }
        error => lines.locate(error).into(),
    }
}
