//! Gallant's pocket: the best weights seen so far.
//!
//! Weights that have just got a record number of rows right in succession are likely to be good,
//! so only those, and the weights at each epoch's end, are counted against all the data. Records
//! grow rare quickly: `n` visits set about `ln n` of them.

use std::ops::Range;

use limiar_core::{Batch, LinearModel};
use rayon::prelude::*;

/// Rows that stay in cache while every candidate is tried on them.
const SHARE_ROWS: usize = 96;
/// The multiplications that are worth a thread.
const THREADED_WORK: usize = 400_000;
/// What it costs to bring one weight to another core, in multiplications.
const FETCH: usize = 8;
/// The most weights that may wait to be counted.
pub(crate) const MAX_WAITING_WEIGHTS: usize = 1 << 17;

/// Whether the net inputs put `class` strictly first. A tie is a mistake.
#[inline(always)]
pub(crate) fn is_right(nets: &[f64], class: usize) -> bool {
    match *nets {
        [net] => (class == 1) & (net > 0.0) | (class != 1) & (net < 0.0),
        _ => nets.iter().filter(|&&net| net >= nets[class]).count() == 1,
    }
}

/// The current run of right answers, and the longest before it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Streak {
    length: u64,
    record: u64,
}

impl Streak {
    /// Counts one answer, and says whether it ends a record run.
    #[inline(always)]
    pub(crate) fn ends_record(&mut self, right: bool) -> bool {
        let broken = !right & (self.length > self.record);
        self.record = if broken { self.length } else { self.record };
        self.length = if right { self.length + 1 } else { 0 };
        broken
    }
}

/// The weights in the pocket.
#[derive(Clone, Debug)]
pub(crate) struct Best {
    pub(crate) neurons: LinearModel,
    /// The weighted share of rows that they get wrong.
    pub(crate) error: f64,
}

impl Best {
    /// The first of `candidates` that makes the fewest mistakes. One pass over the rows serves all.
    pub(crate) fn among(
        candidates: Vec<LinearModel>,
        batch: &Batch,
        total_weight: f64,
    ) -> Option<Self> {
        let count = candidates.first()?.function_count() * candidates.len();
        let share_work =
            count * SHARE_ROWS * batch.features().stored_count().div_ceil(batch.len()).max(1);
        // Each thread has to fetch the weights, too.
        let least_shares = (THREADED_WORK + FETCH * count * batch.width()).div_ceil(share_work);
        let share =
            |first: usize| mistakes(&candidates, batch, first..batch.len().min(first + SHARE_ROWS));
        let firsts = (0..batch.len()).into_par_iter().step_by(SHARE_ROWS);
        let shares: Vec<_> = firsts.with_min_len(least_shares).map(share).collect();
        let error = |at: usize| shares.iter().map(|wrong| wrong[at]).sum::<f64>() / total_weight;
        let all = candidates
            .into_iter()
            .enumerate()
            .map(|(at, neurons)| Self { neurons, error: error(at).min(1.0) });
        all.reduce(Self::or_better)
    }

    /// Keeps `other` only if it makes fewer mistakes.
    pub(crate) fn or_better(self, other: Self) -> Self {
        if other.error < self.error { other } else { self }
    }
}

/// For each candidate, the weight of the rows that it gets wrong.
fn mistakes(candidates: &[LinearModel], batch: &Batch, rows: Range<usize>) -> Vec<f64> {
    let (features, count) = (batch.features().slice(rows.clone()), candidates[0].function_count());
    let mut nets = vec![0.0; rows.len() * count];
    let (labels, weights) = (&batch.labels()[rows.clone()], batch.weights().map(|all| &all[rows]));
    let wrong = |neurons: &LinearModel| {
        neurons.write_values(&features, &mut nets);
        let wrong =
            nets.chunks_exact(count).zip(labels).map(|(nets, &class)| !is_right(nets, class));
        match weights {
            Some(weights) => {
                wrong.zip(weights).map(|(wrong, weight)| f64::from(wrong) * weight).sum()
            }
            None => wrong.map(u32::from).sum::<u32>().into(),
        }
    };
    candidates.iter().map(wrong).collect()
}
