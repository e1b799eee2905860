//! Where each row stood in its file.

use limiar_core::Error as Core;

use crate::Error;

/// The line of each row. It takes memory only where rows are not on successive lines.
#[derive(Clone, Debug, Default)]
pub struct Lines {
    /// The first row of each run of successive lines, and its line.
    runs: Vec<(usize, u64)>,
    len: usize,
}

impl Lines {
    /// The line, from 1, on which a row starts.
    pub fn get(&self, row: usize) -> u64 {
        let before = &self.runs[..self.runs.partition_point(|run| run.0 <= row)];
        before.last().map_or(0, |&(first, line)| line + (row - first) as u64)
    }

    /// An error about one of these rows, with its line added; any other error as it is.
    pub fn locate(&self, error: Core) -> Error {
        let Some(row) = error.row().filter(|&row| row < self.len) else { return error.into() };
        let problem = match error {
            // Cells are finite when they are read, so only scaling can have made one infinite.
            Core::NotFinite { .. } | Core::Overflow { .. } => {
                "the values are so large that the arithmetic overflows".into()
            }
            other => other.to_string(),
        };
        Error::line(self.get(row), problem)
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Adds a row that starts on `line`.
    #[inline]
    pub fn push(&mut self, line: u64) {
        if self.runs.last().is_none_or(|&(row, first)| first + (self.len - row) as u64 != line) {
            self.runs.push((self.len, line));
        }
        self.len += 1;
    }

    pub(crate) fn append(&mut self, other: &Self) {
        self.runs.extend(other.runs.iter().map(|&(row, line)| (self.len + row, line)));
        self.len += other.len;
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let mut selected = Self::default();
        rows.iter().for_each(|&row| selected.push(self.get(row)));
        selected
    }
}
