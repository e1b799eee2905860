//! Compressed sparse rows.

use std::ops::Range;

use super::row::{Layout, Row};
use crate::{Error, Result, check};

/// Rows that store only their non-zero values, built one at a time.
#[derive(Clone, Debug)]
pub struct SparseRows {
    /// Row `i` is the entries `starts[i]..starts[i + 1]`, in ascending order of column.
    starts: Vec<usize>,
    /// Whether any row may have a surplus. If not, a row is found without reading its columns.
    has_surplus: bool,
    columns: Vec<u32>,
    values: Vec<f64>,
    width: usize,
}

impl SparseRows {
    /// The most columns that sparse rows can have. Models keep dense vectors of this length.
    pub const MAX_WIDTH: usize = 1 << 27;

    /// No rows yet, of `width` features.
    pub fn new(width: usize) -> Self {
        Self { starts: vec![0], has_surplus: false, columns: Vec::new(), values: Vec::new(), width }
    }

    /// Adds a row of `(column, value)` pairs, in ascending order of column, counted from 0.
    pub fn push(&mut self, entries: impl IntoIterator<Item = (usize, f64)>) -> Result<()> {
        self.push_below(self.width, entries)
    }

    /// Like [`push`](Self::push), but columns beyond the width are accepted, and kept as the row's
    /// [`surplus`](super::Features::surplus): features of a query that training never saw.
    pub fn push_unbounded(
        &mut self,
        entries: impl IntoIterator<Item = (usize, f64)>,
    ) -> Result<()> {
        self.push_below(Self::MAX_WIDTH, entries)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.width
    }

    fn push_below(
        &mut self,
        width: usize,
        entries: impl IntoIterator<Item = (usize, f64)>,
    ) -> Result<()> {
        check::size("the width of sparse rows", &[self.width], Self::MAX_WIDTH)?;
        let row = self.len();
        let mut least_column = 0;
        let outcome = entries.into_iter().try_for_each(|(column, value)| {
            if !(least_column..width).contains(&column) {
                return Err(Error::SparseColumn { row, column, width });
            } else if !value.is_finite() {
                return Err(Error::NotFinite { row, column, value });
            } else if value != 0.0 {
                self.columns.push(column as u32);
                self.values.push(value);
            }
            least_column = column + 1;
            Ok(())
        });
        if outcome.is_ok() {
            self.starts.push(self.values.len());
            self.has_surplus |= least_column > self.width;
        } else {
            self.columns.truncate(self.starts[row]);
            self.values.truncate(self.starts[row]);
        }
        outcome
    }

    /// Where a row's entries start, where its surplus starts, and where it ends.
    #[inline]
    fn bounds(&self, index: usize) -> [usize; 3] {
        let (start, end) = (self.starts[index], self.starts[index + 1]);
        if !self.has_surplus {
            return [start, end, end];
        }
        let beyond = |column: &&u32| **column as usize >= self.width;
        [start, end - self.columns[start..end].iter().rev().take_while(beyond).count(), end]
    }

    #[inline]
    pub(super) fn row(&self, index: usize) -> Row<'_> {
        let [start, end, _] = self.bounds(index);
        let (columns, values) = (&self.columns[start..end], &self.values[start..end]);
        Row(Layout::Sparse { columns, values, width: self.width })
    }

    pub(super) fn surplus(&self, index: usize) -> &[f64] {
        let [_, start, end] = self.bounds(index);
        &self.values[start..end]
    }

    pub(super) fn stored_in(&self, rows: Range<usize>) -> usize {
        self.starts[rows.end] - self.starts[rows.start]
    }

    pub(super) fn select(&self, indices: impl Iterator<Item = usize>) -> Self {
        let mut selected = Self { has_surplus: self.has_surplus, ..Self::new(self.width) };
        for index in indices {
            let span = self.starts[index]..self.starts[index + 1];
            selected.columns.extend_from_slice(&self.columns[span.clone()]);
            selected.values.extend_from_slice(&self.values[span]);
            selected.starts.push(selected.values.len());
        }
        selected
    }
}
