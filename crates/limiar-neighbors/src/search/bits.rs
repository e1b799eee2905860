//! Hamming distances from one bit a feature, for columns that hold two values at most.

use limiar_core::{Features, Row};
use limiar_linalg::{BitPanels, pack_bits};

use super::Method;
use super::scan::Code;
use super::shortlist::Tolerance;

/// The value for which each column's bit is clear, and the one for which it is set.
#[derive(Debug)]
pub(super) struct Bits {
    clear: Vec<f64>,
    /// NaN, in a column that has one value only.
    set: Vec<f64>,
}

impl Bits {
    /// Takes the first two values of each column.
    pub(super) fn new(rows: &Features) -> Self {
        let clear = rows.row(0).to_vec();
        let mut set = vec![f64::NAN; rows.width()];
        let mut constant: Vec<usize> = (0..rows.width()).collect();
        for row in rows.rows() {
            constant.retain(|&column| {
                let value = row.get(column);
                if value != clear[column] {
                    set[column] = value;
                }
                value == clear[column]
            });
            if constant.is_empty() {
                break;
            }
        }
        Self { clear, set }
    }

    /// Writes a row's bits, and gives how many of its values are neither of their column's two.
    fn pack(&self, row: Row, words: &mut [u32]) -> usize {
        match row.as_dense::<f32>() {
            Some(values) => pack_bits(values, &self.clear, &self.set, words),
            None => match row.as_dense::<f64>() {
                Some(values) => pack_bits(values, &self.clear, &self.set, words),
                None => pack_bits(&row.to_vec(), &self.clear, &self.set, words),
            },
        }
    }

    fn words(&self) -> Vec<u32> {
        vec![0; self.clear.len().div_ceil(32)]
    }
}

impl Code for Bits {
    type Block = BitPanels;
    type Query = Vec<u32>;

    const METHOD: Method = Method::Bits;

    fn is_squared(&self) -> bool {
        false
    }

    fn bytes_per_row(&self) -> usize {
        self.clear.len().div_ceil(8)
    }

    fn cycles_per_panel(&self) -> usize {
        self.clear.len() / 16 + 2
    }

    fn block(&self, rows: &Features, _: &mut [f32]) -> Option<BitPanels> {
        let (mut panels, mut words) = (BitPanels::zeros(rows.len(), rows.width()), self.words());
        for (at, row) in rows.rows().enumerate() {
            if self.pack(row, &mut words) > 0 {
                return None;
            }
            panels.set(at, &words);
        }
        Some(panels)
    }

    fn query(&self, queries: &Features, query: usize) -> Option<(Vec<u32>, Tolerance)> {
        let mut words = self.words();
        // An unseen value differs from every row's, but its bit does not.
        let unseen = self.pack(queries.row(query), &mut words);
        Some((words, Tolerance { absolute: unseen as f32, ..Tolerance::EXACT }))
    }

    fn keys(&self, block: &BitPanels, queries: &[Vec<u32>], keys: &mut [f32]) {
        block.count_differences(queries, keys);
    }
}
