//! Learning an encoding from some of a table's rows, and from nothing else.
//!
//! A missing number gets its column's weighted median, and a missing category the commonest one.
//! Scaling is fitted after that.

use limiar_core::Features;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Categories, Encoder, SHARE, check_rows, gather, impute};
use crate::scaler::Spread;
use crate::table::Cells;
use crate::{Column, Result, Scale, Scaler, Table};

/// The columns that are gathered together: those of two cache lines.
const BAND: usize = 16;

/// How to turn a table into features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[must_use]
pub struct Encoding {
    scale: Scale,
    categories: Categories,
}

impl Encoding {
    /// Standardised numbers and one-hot categories.
    pub fn new() -> Self {
        Self::default()
    }

    /// How numbers are scaled.
    pub fn scale(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    /// The form that categories take.
    pub fn categories(self, categories: Categories) -> Self {
        Self { categories, ..self }
    }

    /// Fits on all the rows, with the table's weights.
    pub fn fit(&self, table: &Table) -> Result<Encoder> {
        self.fit_rows(table, &(0..table.len()).collect::<Vec<_>>())
    }

    /// Fits on the given rows. The others, and those of weight 0, have no effect.
    pub fn fit_rows(&self, table: &Table, rows: &[usize]) -> Result<Encoder> {
        check_rows(table, rows)?;
        let weight = |row: &usize| table.weights().map_or(1.0, |weights| weights[*row]);
        let rows: Vec<usize> = rows.iter().copied().filter(|row| weight(row) > 0.0).collect();
        if rows.is_empty() {
            return Err(limiar_core::Error::NoRows.into());
        }
        let weights: Option<Vec<f64>> = table.weights().map(|_| rows.iter().map(weight).collect());
        let mut encoder = Encoder {
            schema: table.schema.clone(),
            columns: table.columns.clone(),
            fills: vec![0.0; table.columns.len()],
            categories: self.categories,
            scaler: Scaler::identity(table.width()),
        };
        match &table.cells {
            Cells::Sparse(_) if self.scale == Scale::None => {}
            Cells::Sparse(features) => {
                encoder.scaler =
                    Scaler::fit(self.scale, &features.select(&rows), weights.as_deref())?;
            }
            Cells::Dense(cells) => {
                let part =
                    Part { cells, width: table.width(), rows: &rows, weights: weights.as_deref() };
                encoder.fills = part.typical_values(&mut encoder.columns);
                encoder.check_one_hot_width()?;
                let by_column = part.scaler(self.scale, &encoder.fills)?;
                let pairs = encoder.columns.iter().enumerate().flat_map(|(at, column)| {
                    let pair = match column.categories {
                        Some(_) => (0.0, 1.0),
                        None => (by_column.shift(at), by_column.scale(at)),
                    };
                    std::iter::repeat_n(pair, encoder.features_of(column))
                });
                encoder.scaler = Scaler::of_pairs(pairs);
            }
        }
        if encoder.width() == 0 { Err(limiar_core::Error::NoFeatures.into()) } else { Ok(encoder) }
    }
}

/// Some rows of a dense table, with a weight for each of them.
struct Part<'a> {
    cells: &'a [f64],
    width: usize,
    rows: &'a [usize],
    weights: Option<&'a [f64]>,
}

impl Part<'_> {
    fn is_large(&self) -> bool {
        self.rows.len() * self.width > SHARE
    }

    /// The median or the commonest code of each column. Drops the categories that do not occur.
    fn typical_values(&self, columns: &mut [Column]) -> Vec<f64> {
        // Narrower bands keep the gathered columns to a small share of the table.
        let band = (self.width / 32).clamp(1, BAND);
        let of_band = |(index, columns): (usize, &mut [Column])| {
            let (first, count) = (index * band, columns.len());
            let cells_of = |row: &usize| &self.cells[row * self.width + first..][..count];
            let mut gathered = Vec::new();
            if count > 1 {
                gathered.reserve_exact(self.rows.len() * count);
                self.rows.iter().for_each(|row| gathered.extend_from_slice(cells_of(row)));
            }
            let typical = |(at, column): (usize, &mut Column)| {
                let cells = self.rows.iter().enumerate().map(|(place, row)| {
                    if count > 1 { gathered[place * count + at] } else { cells_of(row)[0] }
                });
                match &mut column.categories {
                    Some(categories) => self.commonest(categories, cells),
                    None => self.median(cells),
                }
            };
            columns.iter_mut().enumerate().map(typical).collect::<Vec<f64>>()
        };
        if self.is_large() {
            columns.par_chunks_mut(band).enumerate().flat_map_iter(of_band).collect()
        } else {
            columns.chunks_mut(band).enumerate().flat_map(of_band).collect()
        }
    }

    fn commonest(
        &self,
        categories: &mut Vec<crate::Label>,
        codes: impl Iterator<Item = f64>,
    ) -> f64 {
        let mut totals = vec![0.0; categories.len()];
        for (at, code) in codes.enumerate().filter(|(_, code)| !code.is_nan()) {
            totals[code as usize] += self.weights.map_or(1.0, |weights| weights[at]);
        }
        let mut occurs = totals.iter().map(|&total| total > 0.0);
        categories.retain(|_| occurs.next() == Some(true));
        totals.retain(|&total| total > 0.0);
        limiar_core::predict::arg_max(&totals) as f64
    }

    /// The lower of the two middle values, so that it is always one that occurs; 0 if none does.
    fn median(&self, cells: impl Iterator<Item = f64>) -> f64 {
        let Some(weights) = self.weights else {
            let mut present: Vec<f64> = cells.collect();
            present.retain(|cell| !cell.is_nan());
            let Some(last) = present.len().checked_sub(1) else { return 0.0 };
            // With no NaN left, one comparison orders them, which is quicker than `total_cmp`.
            let order = |a: &f64, b: &f64| (a > b).cmp(&(a < b));
            return *present.select_nth_unstable_by(last / 2, order).1;
        };
        let pairs = cells.zip(weights.iter().copied());
        let mut pairs: Vec<(f64, f64)> = pairs.filter(|pair| !pair.0.is_nan()).collect();
        pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut remaining = pairs.iter().map(|pair| pair.1).sum::<f64>() / 2.0;
        let middle = pairs.iter().find(|(_, weight)| {
            remaining -= weight;
            remaining <= 0.0
        });
        middle.or(pairs.last()).map_or(0.0, |pair| pair.0)
    }

    /// The scaling of the imputed columns, from a block of rows at a time.
    fn scaler(&self, scale: Scale, fills: &[f64]) -> Result<Scaler> {
        if scale == Scale::None {
            return Ok(Scaler::identity(self.width));
        }
        let block_rows = (SHARE / 2 / self.width).max(64);
        let of_block = |(index, rows): (usize, &[usize])| {
            let mut cells = gather(self.cells, self.width, rows);
            cells.chunks_exact_mut(self.width).for_each(|row| impute(row, fills));
            let weights = self.weights.map(|all| &all[index * block_rows..][..rows.len()]);
            Ok(Spread::of(&Features::dense(cells, self.width)?, weights))
        };
        let spreads: Result<Vec<Spread>> = if self.is_large() {
            self.rows.par_chunks(block_rows).enumerate().map(of_block).collect()
        } else {
            self.rows.chunks(block_rows).enumerate().map(of_block).collect()
        };
        let spread =
            spreads?.into_iter().reduce(Spread::merged).ok_or(limiar_core::Error::NoRows)?;
        Ok(spread.scaler(scale, false))
    }
}
