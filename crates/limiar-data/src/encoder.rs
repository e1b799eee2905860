//! From a table's cells to features: imputing, encoding categories, and scaling.

mod fit;
mod record;
mod saved;

use limiar_core::{Features, SparseRows, check, store};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::quoted;
use crate::names::Names;
use crate::schema::Schema;
use crate::table::Cells;
use crate::{Column, Error, Result, Scaler, Table, limits};
pub use fit::Encoding;
pub(crate) use record::Meaning;
pub use record::Value;

/// Cells in one thread's share of a pass over memory.
const SHARE: usize = 1 << 17;

/// The form that categories take as features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Categories {
    /// A feature per category, 1 for the row's own and otherwise 0. An unseen one is all zeros.
    #[default]
    OneHot,
    /// One feature: the category's place from 0. An unseen one is one past the last.
    Codes,
}

/// A fitted [`Encoding`]: all that a model needs to turn cells into its features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "saved::Saved")]
pub struct Encoder {
    #[serde(rename = "file")]
    pub(crate) schema: Schema,
    /// Empty if features are known by index.
    columns: Vec<Column>,
    /// For each column, the number or the code that a missing cell gets.
    #[serde(with = "store::numbers")]
    fills: Vec<f64>,
    categories: Categories,
    #[serde(rename = "scaling")]
    scaler: Scaler,
}

impl Encoder {
    /// The encoder of a model that takes LIBSVM rows as they are; `first_index` is 0 or 1.
    pub fn indexed(width: usize, first_index: usize) -> Self {
        Self {
            schema: Schema { first_index: Some(first_index), ..Schema::default() },
            columns: Vec::new(),
            fills: Vec::new(),
            categories: Categories::OneHot,
            scaler: Scaler::identity(width),
        }
    }

    /// The number of features that it makes.
    pub fn width(&self) -> usize {
        self.scaler.width()
    }

    /// The columns that it needs, with the categories that it was fitted on.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The form that it gives to categories.
    pub fn categories(&self) -> Categories {
        self.categories
    }

    /// The name of the label's column in the training file.
    pub fn label_name(&self) -> Option<&str> {
        self.schema.label.as_ref().map(Column::name)
    }

    /// The index of the first feature, if it was fitted on LIBSVM rows.
    pub fn first_index(&self) -> Option<usize> {
        self.schema.first_index
    }

    /// The shift and scale of each feature. Categories are never scaled.
    pub fn scaler(&self) -> &Scaler {
        &self.scaler
    }

    /// The name of each feature: its column's, `column=category`, or its index.
    pub fn feature_names(&self) -> impl Iterator<Item = String> {
        let indices = self.first_index().map(|first| first..first + self.width());
        let named = self.columns.iter().flat_map(|column| match self.indicators(column) {
            Some(all) => all.iter().map(|category| format!("{}={category}", column.name)).collect(),
            None => vec![column.name.clone()],
        });
        named.chain(indices.into_iter().flatten().map(|index| index.to_string()))
    }

    /// The features of all of a table's rows.
    pub fn encode(&self, table: &Table) -> Result<Features<'static>> {
        self.encode_cells(table.cells.clone(), table)
    }

    /// The features of some of a table's rows, in the order given.
    pub fn encode_rows(&self, table: &Table, rows: &[usize]) -> Result<Features<'static>> {
        check_rows(table, rows)?;
        let cells = match &table.cells {
            Cells::Dense(cells) => Cells::Dense(gather(cells, table.width(), rows)),
            Cells::Sparse(features) => Cells::Sparse(features.select(rows)),
        };
        self.encode_cells(cells, table)
    }

    /// Encodes cells whose columns and codes are those of `table`.
    pub(crate) fn encode_cells(&self, cells: Cells, table: &Table) -> Result<Features<'static>> {
        let is_same = |(own, other): (&Column, &Column)| own.name == other.name;
        let in_order = self.columns.len() == table.columns.len()
            && self.columns.iter().zip(&table.columns).all(is_same);
        let mut cells = match cells {
            Cells::Dense(cells) if !self.columns.is_empty() => cells,
            Cells::Sparse(features)
                if in_order
                    && self.is_numeric()
                    && self.first_index() == table.schema.first_index =>
            {
                return Ok(self.scaler.transform(&features)?);
            }
            _ => return Err(unlike("is laid out differently")),
        };
        let mut sources: Vec<usize> = (0..self.columns.len()).collect();
        if !in_order {
            let names: Vec<String> =
                table.columns.iter().map(|column| column.name.clone()).collect();
            sources = Names::new(&names).require(self.columns.iter().map(Column::name))?;
            let rows = cells.chunks_exact(names.len());
            cells = rows.flat_map(|row| sources.iter().map(|&at| row[at])).collect();
        }
        for (at, (own, source)) in self.columns.iter().zip(sources).enumerate() {
            match (own.categories(), table.columns[source].categories()) {
                (known, given) if known == given => {}
                (Some(known), Some(given)) => {
                    let code =
                        |category| known.binary_search(category).unwrap_or(known.len()) as f64;
                    let codes: Vec<f64> = given.iter().map(code).collect();
                    let column = cells.iter_mut().skip(at).step_by(self.columns.len());
                    column
                        .filter(|cell| !cell.is_nan())
                        .for_each(|cell| *cell = codes[*cell as usize]);
                }
                _ => return Err(unlike(&format!("has another type in {}", quoted(&own.name)))),
            }
        }
        Ok(self.encode_coded(cells)?)
    }

    /// Encodes cells that are in this encoder's columns and codes, where they lie if they can be.
    pub(crate) fn encode_coded(
        &self,
        mut cells: Vec<f64>,
    ) -> limiar_core::Result<Features<'static>> {
        let (count, width) = (self.column_count(), self.width());
        if self.categories == Categories::Codes || self.is_numeric() {
            let encode = |rows: &mut [f64]| {
                for row in rows.chunks_exact_mut(count) {
                    impute(row, &self.fills);
                    self.scaler.apply(row);
                }
            };
            match cells.len() > SHARE {
                true => cells.par_chunks_mut(SHARE.next_multiple_of(count)).for_each(encode),
                false => encode(&mut cells),
            }
            return Features::dense(cells, width);
        }
        cells.chunks_exact_mut(count).for_each(|row| impute(row, &self.fills));
        // Mostly zeros. The layout depends on the encoder alone, so a row's answer never varies.
        if width > 256 && width > 16 * count {
            let mut rows = SparseRows::new(width);
            cells.chunks_exact(count).try_for_each(|row| rows.push(self.one_hot(row)))?;
            return Ok(rows.into());
        }
        let mut values = vec![0.0; cells.len() / count * width];
        for (row, out) in cells.chunks_exact(count).zip(values.chunks_exact_mut(width)) {
            self.one_hot(row).for_each(|(feature, value)| out[feature] = value);
        }
        Features::dense(values, width)
    }

    /// The place and the value of the feature that each cell of a row sets.
    fn one_hot(&self, row: &[f64]) -> impl Iterator<Item = (usize, f64)> {
        let mut next = 0;
        self.columns.iter().zip(row).filter_map(move |(column, &cell)| {
            let at = next;
            next += self.features_of(column);
            match column.categories() {
                Some(all) => ((cell as usize) < all.len()).then_some((at + cell as usize, 1.0)),
                None => Some((at, (cell - self.scaler.shift(at)) / self.scaler.scale(at))),
            }
        })
    }

    /// The cells in a dense row.
    pub(crate) fn column_count(&self) -> usize {
        if self.columns.is_empty() { self.width() } else { self.columns.len() }
    }

    pub(crate) fn is_numeric(&self) -> bool {
        self.columns.iter().all(|column| column.categories.is_none())
    }

    fn indicators<'a>(&self, column: &'a Column) -> Option<&'a [crate::Label]> {
        column.categories().filter(|_| self.categories == Categories::OneHot)
    }

    fn features_of(&self, column: &Column) -> usize {
        self.indicators(column).map_or(1, <[_]>::len)
    }

    fn check_one_hot_width(&self) -> limiar_core::Result<usize> {
        let indicators = self.columns.iter().filter_map(|column| self.indicators(column));
        let count = indicators.map(<[_]>::len).sum();
        check::size("the number of one-hot features", &[count], limits::ONE_HOT_WIDTH)
    }
}

#[inline]
fn impute(row: &mut [f64], fills: &[f64]) {
    row.iter_mut().zip(fills).for_each(|(x, &fill)| *x = if x.is_nan() { fill } else { *x });
}

fn gather(cells: &[f64], width: usize, rows: &[usize]) -> Vec<f64> {
    let mut gathered = Vec::with_capacity(rows.len() * width);
    for run in rows.chunk_by(|row, next| row + 1 == *next) {
        gathered.extend_from_slice(&cells[run[0] * width..][..run.len() * width]);
    }
    gathered
}

fn check_rows(table: &Table, rows: &[usize]) -> Result<()> {
    match rows.iter().find(|&&row| row >= table.len()) {
        Some(row) => Err(Error::usage(format!("there is no row {row} among {}", table.len()))),
        None => Ok(()),
    }
}

fn unlike(how: &str) -> Error {
    Error::data(format!(
        "the table {how} from the one that the encoder was fitted on; read it as a `Stream`"
    ))
}
