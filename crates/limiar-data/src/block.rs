//! Parsed rows, before anything is known of what their words mean.
//!
//! Every format fills a [`Block`] as a [`Plan`] directs, for training and for prediction alike.
//! A feature's cell is one `f64`: the number itself, or a NaN that carries the number of a word.
//! So a table of numbers is already its matrix.

use indexmap::IndexSet;
use limiar_core::SparseRows;

use crate::{Decimal, Lines, Result, number};

const WORD_BITS: u64 = 0x7ff8 << 48;
/// The cell of the empty word.
pub(crate) const MISSING: f64 = f64::from_bits(WORD_BITS);

/// The number of the word in a cell, if it holds a word.
#[inline]
pub(crate) fn word_in(cell: f64) -> Option<usize> {
    cell.is_nan().then_some(cell.to_bits() as u32 as usize)
}

fn cell_of(word: u32) -> f64 {
    f64::from_bits(WORD_BITS | u64::from(word))
}

/// What to do with each column of a file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    pub(crate) roles: Vec<Role>,
    /// The features in a row.
    pub(crate) width: usize,
    /// The columns that are held apart as text: labels, weights, groups and kept columns.
    pub(crate) asides: usize,
    /// Whether features are stored as [`Entries`].
    pub(crate) sparse: bool,
    pub(crate) decimal: Option<Decimal>,
    /// The numbers that stand for a missing value.
    pub(crate) missing: Vec<f64>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Role {
    pub(crate) feature: Option<usize>,
    /// Whether the feature's numbers are words too.
    pub(crate) is_text: bool,
    pub(crate) aside: Option<usize>,
}

impl Role {
    pub(crate) fn is_read(self) -> bool {
        self.feature.is_some() || self.aside.is_some()
    }
}

impl Plan {
    pub(crate) fn new(columns: usize) -> Self {
        Self { roles: vec![Role::default(); columns], ..Self::default() }
    }

    /// Makes a column the next feature.
    pub(crate) fn add_feature(&mut self, position: usize, is_text: bool) {
        self.roles[position] = Role { feature: Some(self.width), is_text, ..self.roles[position] };
        self.width += 1;
    }

    /// Holds a column apart, and gives its place in [`Block::asides`].
    pub(crate) fn set_aside(&mut self, position: usize) -> usize {
        *self.roles[position].aside.get_or_insert_with(|| {
            self.asides += 1;
            self.asides - 1
        })
    }
}

/// Distinct words, numbered. Word 0 is the empty one.
#[derive(Clone, Debug)]
pub(crate) struct Words(IndexSet<Box<str>, foldhash::fast::RandomState>);

impl Default for Words {
    fn default() -> Self {
        Self([Box::default()].into_iter().collect())
    }
}

impl Words {
    pub(crate) fn get(&self, number: usize) -> &str {
        &self.0[number]
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.iter().map(|word| &**word)
    }

    fn number(&mut self, word: &str) -> u32 {
        self.0.get_index_of(word).unwrap_or_else(|| self.0.insert_full(word.into()).0) as u32
    }

    /// Takes in other words, and gives the number that each has here.
    fn absorb(&mut self, other: Self) -> Vec<u32> {
        other.0.into_iter().map(|word| self.0.insert_full(word).0 as u32).collect()
    }
}

/// A column of text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Aside {
    pub(crate) words: Words,
    pub(crate) cells: Vec<u32>,
}

impl Aside {
    pub(crate) fn get(&self, row: usize) -> &str {
        self.words.get(self.cells[row] as usize)
    }
}

/// Sparse rows, by index as written.
#[derive(Debug, Default)]
pub(crate) struct Entries {
    pub(crate) ends: Vec<usize>,
    pub(crate) indices: Vec<u32>,
    pub(crate) values: Vec<f64>,
}

#[derive(Debug, Default)]
pub(crate) struct Block {
    pub(crate) lines: Lines,
    /// Dense features, row after row.
    pub(crate) cells: Vec<f64>,
    pub(crate) words: Words,
    /// Sparse features, in runs of rows, so that each run can be freed once it is used.
    pub(crate) entries: Vec<Entries>,
    pub(crate) asides: Vec<Aside>,
    /// Runs of all-empty records: the row that each comes before, and its length.
    pub(crate) gaps: Vec<(usize, usize)>,
}

impl Block {
    pub(crate) fn new(plan: &Plan) -> Self {
        Self { asides: vec![Aside::default(); plan.asides], ..Self::default() }
    }

    pub(crate) fn len(&self) -> usize {
        self.lines.len()
    }

    /// The number of values that are held.
    pub(crate) fn stored(&self) -> usize {
        self.cells.len() + self.entries.iter().map(|run| run.values.len()).sum::<usize>()
    }

    /// Starts a row whose cells are all empty, and gives the place of its first feature.
    #[inline]
    pub(crate) fn start_row(&mut self, plan: &Plan) -> usize {
        let start = self.cells.len();
        if !plan.sparse {
            self.cells.resize(start + plan.width, MISSING);
        }
        self.asides.iter_mut().for_each(|aside| aside.cells.push(0));
        start
    }

    /// Drops the row that was started.
    pub(crate) fn cancel_row(&mut self, start: usize) {
        self.cells.truncate(start);
        self.asides.iter_mut().for_each(|aside| aside.cells.truncate(self.lines.len()));
    }

    /// Sets a cell of the row that was started.
    #[inline]
    pub(crate) fn put(&mut self, plan: &Plan, role: Role, start: usize, text: &str) {
        self.put_aside(role, text);
        if let Some(feature) = role.feature {
            let number = if role.is_text { None } else { number::parse(text, plan.decimal) };
            self.cells[start + feature] = match number {
                Some(value) if plan.missing.contains(&value) => MISSING,
                Some(value) => value,
                None => cell_of(self.words.number(text)),
            };
        }
    }

    #[inline]
    pub(crate) fn put_aside(&mut self, role: Role, text: &str) {
        if let Some(aside) = role.aside.map(|at| &mut self.asides[at]) {
            aside.cells[self.lines.len()] = aside.words.number(text);
        }
    }

    pub(crate) fn add_gap(&mut self, before_row: usize, length: usize) {
        match self.gaps.last_mut() {
            Some(gap) if gap.0 == before_row => gap.1 += length,
            _ => self.gaps.push((before_row, length)),
        }
    }

    pub(crate) fn append(&mut self, mut other: Self) {
        for (row, length) in other.gaps {
            self.add_gap(self.len() + row, length);
        }
        self.lines.append(&other.lines);
        self.entries.append(&mut other.entries);
        let numbers = self.words.absorb(other.words);
        if numbers.iter().enumerate().any(|(old, &new)| old != new as usize) {
            for cell in &mut other.cells {
                *cell = word_in(*cell).map_or(*cell, |word| cell_of(numbers[word]));
            }
        }
        if self.cells.is_empty() {
            self.cells = other.cells;
        } else {
            // Doubling could ask for twice the matrix.
            if self.cells.capacity() - self.cells.len() < other.cells.len() {
                self.cells.reserve_exact(other.cells.len().max(self.cells.len() / 4));
            }
            self.cells.extend_from_slice(&other.cells);
        }
        for (aside, other) in self.asides.iter_mut().zip(other.asides) {
            let numbers = aside.words.absorb(other.words);
            aside.cells.extend(other.cells.iter().map(|&word| numbers[word as usize]));
        }
    }

    /// Keeps only the given rows, which are in order.
    pub(crate) fn retain(&mut self, rows: &[usize]) {
        let width = self.cells.len() / self.len();
        for (to, &from) in rows.iter().enumerate() {
            self.cells.copy_within(from * width..(from + 1) * width, to * width);
        }
        self.cells.truncate(rows.len() * width);
        for aside in self.asides.iter_mut().filter(|aside| !aside.cells.is_empty()) {
            aside.cells = rows.iter().map(|&row| aside.cells[row]).collect();
        }
        self.lines = self.lines.select(rows);
    }

    /// The lowest and highest index of the sparse features.
    pub(crate) fn index_range(&self) -> Option<(usize, usize)> {
        let indices = || self.entries.iter().flat_map(|run| &run.indices).map(|&at| at as usize);
        indices().min().zip(indices().max())
    }

    /// Takes out the sparse rows that are `wanted`, with `first_index` as column 0.
    pub(crate) fn take_sparse(
        &mut self,
        width: usize,
        first_index: usize,
        wanted: impl Fn(usize) -> bool,
    ) -> Result<SparseRows> {
        let (mut rows, mut row) = (SparseRows::new(width), 0);
        for run in self.entries.drain(..) {
            let mut start = 0;
            for &end in &run.ends {
                let indices = &run.indices[start..end];
                if indices.first().is_some_and(|&index| (index as usize) < first_index) {
                    let problem = "index 0 is used, but the model's indices start at 1";
                    return Err(crate::Error::line(self.lines.get(row), problem));
                } else if wanted(row) {
                    let columns = indices.iter().map(|&index| index as usize - first_index);
                    rows.push_unbounded(columns.zip(run.values[start..end].iter().copied()))
                        .map_err(|error| self.lines.locate(error.map_row(|_| row)))?;
                }
                (start, row) = (end, row + 1);
            }
        }
        Ok(rows)
    }
}

impl Entries {
    /// Adds a row, in any order. The error is an index that it has twice.
    pub(crate) fn push(&mut self, row: &mut [(u32, f64)]) -> Result<(), u32> {
        if !row.is_sorted_by(|a, b| a.0 < b.0) {
            row.sort_unstable_by_key(|entry| entry.0);
            if let Some(pair) = row.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                return Err(pair[0].0);
            }
        }
        self.indices.extend(row.iter().map(|entry| entry.0));
        self.values.extend(row.iter().map(|entry| entry.1));
        self.ends.push(self.values.len());
        Ok(())
    }
}
