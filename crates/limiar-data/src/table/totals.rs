//! The row of totals with which a spreadsheet often ends.

use crate::block::{Block, word_in};

/// Whether the last row is called a total, and has the sum of a column above it.
pub(super) fn ends_in_totals(block: &Block, width: usize) -> bool {
    if block.len() < 3 || block.cells.is_empty() {
        return false;
    }
    let (above, last) = block.cells.split_at(block.cells.len() - width);
    let words = last.iter().filter_map(|&cell| Some(block.words.get(word_in(cell)?)));
    let mut words = words.chain(block.asides.iter().map(|aside| aside.get(block.len() - 1)));
    let is_sum = |(column, &total): (usize, &f64)| {
        let cells = above[column..].iter().step_by(width).filter(|cell| !cell.is_nan());
        (cells.sum::<f64>() - total).abs() < 1e-6 * total.abs()
    };
    words.any(names_total) && last.iter().enumerate().any(is_sum)
}

fn names_total(word: &str) -> bool {
    let word = word.trim_end_matches(':');
    ["total", "totals", "grand total", "sum"].iter().any(|name| word.eq_ignore_ascii_case(name))
}
