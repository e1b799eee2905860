//! Loading an encoder, with every shape and value checked.

use limiar_core::{Error, check, store};
use serde::Deserialize;

use super::{Categories, Encoder};
use crate::schema::Schema;
use crate::{Column, Scaler, limits};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Saved {
    file: Schema,
    columns: Vec<Column>,
    #[serde(with = "store::numbers")]
    fills: Vec<f64>,
    categories: Categories,
    scaling: Scaler,
}

impl TryFrom<Saved> for Encoder {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self, Error> {
        let Saved { file: schema, columns, fills, categories, scaling: scaler } = saved;
        let encoder = Self { schema, columns, fills, categories, scaler };
        let Self { schema, columns, fills, .. } = &encoder;
        check::intact(fills.len() == columns.len(), "it lacks a fill for each column")?;
        if let Some(first_index) = schema.first_index {
            check::intact(first_index <= 1 && columns.is_empty(), "its indices are malformed")?;
            return Ok(encoder);
        }
        let width: usize = columns.iter().map(|column| encoder.features_of(column)).sum();
        check::intact(width == encoder.width(), "its columns do not match its width")?;
        encoder.check_one_hot_width()?;

        let label = schema.label.as_ref().map(|label| label.position);
        let mut positions = columns.iter().map(|column| column.position);
        let are_placed = schema.column_count <= limits::COLUMNS
            && positions.clone().is_sorted_by(|a, b| a < b)
            && positions.clone().chain(label).all(|position| position < schema.column_count)
            && positions.all(|position| Some(position) != label);
        check::intact(are_placed, "the positions of its columns are malformed")?;
        for (column, &fill) in columns.iter().zip(fills) {
            let Some(all) = column.categories() else { continue };
            let is_code = fill.fract() == 0.0 && (0.0..all.len().max(1) as f64).contains(&fill);
            check::intact(is_code, "the fill of a column is not one of its categories")?;
            check::intact(all.is_sorted_by(|a, b| a < b), "its categories are not in order")?;
        }
        Ok(encoder)
    }
}
