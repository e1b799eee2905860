//! Estimating the distance to every row, from some compact code for them.
//!
//! The rows are coded in blocks that fit in cache, and all the queries in hand pass over one block
//! before the next, so only a few queries' keys for one block exist at a time.

use std::fmt::Debug;

use limiar_core::Features;
use limiar_linalg::{Aligned, PANEL, TILE_ROWS};
use rayon::prelude::*;

use super::shortlist::{Shortlist, Task, Tolerance};
use super::sift::sift;
use super::{Filter, Method};

/// A block is to stay in the second-level cache, and its keys in the first.
const BLOCK_BYTES: usize = 1 << 18;
const BLOCK_ROWS: usize = 1024;
/// Coding fewer values than this is not worth a second thread.
pub(super) const THREADED_VALUES: usize = 1 << 15;

/// A compact form for rows, from which distances can be estimated.
pub(super) trait Code: Debug + Send + Sync {
    type Block: Debug + Send + Sync;
    type Query;

    const METHOD: Method;

    /// Whether keys are the squares of estimates.
    fn is_squared(&self) -> bool;

    fn bytes_per_row(&self) -> usize;

    /// Roughly the processor cycles for the keys of one query against one panel.
    fn cycles_per_panel(&self) -> usize;

    /// Codes some rows and writes their errors; a stray's is infinite. Fails if the code is unfit.
    fn block(&self, rows: &Features, errors: &mut [f32]) -> Option<Self::Block>;

    /// Codes a query, unless it is a stray.
    fn query(&self, queries: &Features, query: usize) -> Option<(Self::Query, Tolerance)>;

    /// Writes the keys of up to [`TILE_ROWS`] queries, each padded to whole panels.
    fn keys(&self, block: &Self::Block, queries: &[Self::Query], keys: &mut [f32]);
}

#[derive(Debug)]
pub(super) struct Scan<C: Code> {
    code: C,
    blocks: Vec<C::Block>,
    block_rows: usize,
    errors: Aligned<f32>,
    len: usize,
}

impl<C: Code> Scan<C> {
    pub(super) fn new(code: C, rows: &Features) -> Option<Self> {
        let len = rows.len();
        let block_rows =
            (BLOCK_BYTES / code.bytes_per_row()).clamp(1, BLOCK_ROWS).next_multiple_of(PANEL);
        let mut errors = Aligned::zeros(len.next_multiple_of(PANEL));
        let block = |(index, errors): (usize, &mut [f32])| {
            code.block(&rows.slice(index * block_rows..index * block_rows + errors.len()), errors)
        };
        let blocks: Option<_> = if len * rows.width() >= THREADED_VALUES {
            errors[..len].par_chunks_mut(block_rows).enumerate().map(block).collect()
        } else {
            errors[..len].chunks_mut(block_rows).enumerate().map(block).collect()
        };
        Some(Self { code, blocks: blocks?, block_rows, errors, len })
    }
}

impl<C: Code> Filter for Scan<C> {
    fn method(&self) -> Method {
        C::METHOD
    }

    fn search(&self, task: &Task, done: &mut dyn FnMut(usize, &mut Shortlist)) -> usize {
        let start = |query| {
            let (coded, tolerance) = self.code.query(task.queries, query).unzip();
            let mut shortlist = Shortlist::new(task);
            shortlist.start(query, tolerance);
            (coded, shortlist)
        };
        let (queries, mut shortlists): (Vec<_>, Vec<_>) =
            (0..task.queries.len()).map(start).unzip();
        let queries: Vec<C::Query> = queries.into_iter().flatten().collect();
        let mut open: Vec<_> = shortlists.iter_mut().filter(|one| one.is_open()).collect();

        let mut keys = Aligned::zeros(TILE_ROWS * self.block_rows.min(self.errors.len()));
        let blocks = self.blocks.iter().zip(self.errors.chunks(self.block_rows));
        for (first, (block, errors)) in (0..).step_by(self.block_rows).zip(blocks) {
            for (queries, open) in queries.chunks(TILE_ROWS).zip(open.chunks_mut(TILE_ROWS)) {
                self.code.keys(block, queries, &mut keys);
                for (keys, shortlist) in keys.chunks_exact_mut(errors.len()).zip(open) {
                    keys[errors.len().min(self.len - first)..].fill(f32::NAN);
                    sift(keys, errors, self.code.is_squared(), first, shortlist);
                }
            }
        }
        shortlists.iter_mut().enumerate().for_each(|(query, shortlist)| done(query, shortlist));
        queries.len() * cycles(&self.code, self.len)
    }
}

/// Roughly the processor cycles for one query to scan `len` rows.
pub(super) fn cycles(code: &impl Code, len: usize) -> usize {
    const SIFTING: usize = 3;
    const OFFERS: usize = 1_500;
    OFFERS + len.div_ceil(PANEL) * (code.cycles_per_panel() + SIFTING)
}
