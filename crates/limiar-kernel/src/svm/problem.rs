//! A set of variables that the solver works on, and the smaller sets that it can turn to.

use limiar_core::random;
use limiar_linalg::{PANEL, Real};

use crate::gram::Gram;
use crate::sums::Sums;

/// A problem of at most this many variables is a single working set.
pub(super) const SMALL: usize = 256;
/// Up to this many variables, even cheap kernel rows are worth caching.
const CACHED: usize = 2_400;
/// From this many variables, a problem starts with a sample of one in so many.
const LARGE: usize = 12_000;
const SAMPLE_RATIO: usize = 6;
/// The gap at which a sample, or the rows near its margin, are solved well enough.
const ROUGH_GAP: f64 = 0.1;
/// Rows that clear a sample's margin by less than this are near it.
const NEAR: f64 = 0.1;

pub(super) struct Problem<T: Real> {
    pub(super) sums: Sums<T>,
    /// `Cᵢyᵢ`
    pub(super) limits: Vec<f64>,
    /// Where its variables lie in the problem before it.
    pub(super) places: Vec<usize>,
    /// The gap at which it is solved.
    pub(super) tolerance: f64,
    pub(super) is_sample: bool,
    /// The variables that stay in the working set, so that it does not swing between two sets.
    pub(super) kept: Vec<usize>,
    /// How many variables the last round changed.
    pub(super) changed: usize,
}

impl<T: Real> Problem<T> {
    pub(super) fn new(sums: Sums<T>, limits: Vec<f64>, places: Vec<usize>, tolerance: f64) -> Self {
        Self { sums, limits, places, tolerance, is_sample: false, kept: Vec::new(), changed: 0 }
    }

    /// The problem in the variables at `places`, with the others held still.
    pub(super) fn part(&mut self, gram: Gram<T>, places: Vec<usize>, cache_bytes: usize) -> Self {
        let limits = places.iter().map(|&place| self.limits[place]).collect();
        Self::new(self.sums.subset(gram, &places, cache_bytes), limits, places, self.tolerance)
    }

    pub(super) fn roughly(self) -> Self {
        Self { tolerance: self.tolerance.max(ROUGH_GAP), ..self }
    }

    /// Where to start a large problem. Costly kernel rows are cached and computed about once each,
    /// so there a sample saves nothing.
    pub(super) fn sample(&mut self, gram: Gram<T>, cache_bytes: usize) -> Option<Self> {
        let len = self.limits.len();
        let untouched = || self.sums.betas().iter().all(|&beta| beta == 0.0);
        (len >= LARGE && !gram.is_costly() && untouched()).then(|| Self {
            is_sample: true,
            ..self
                .part(gram, random::spread(len, len / SAMPLE_RATIO).collect(), cache_bytes)
                .roughly()
        })
    }

    /// The support vectors, and the rows that are inside or near the margin of `f + bias`.
    pub(super) fn near_margin(&self, bias: f64) -> Vec<usize> {
        let is_near = |&i: &usize| {
            let margin = self.limits[i].signum() * (self.sums.values()[i] + bias);
            self.sums.betas()[i] != 0.0 || margin < 1.0 + NEAR
        };
        (0..self.limits.len()).filter(is_near).collect()
    }

    /// How few variables must be active for a smaller problem to pay. It starts with no cached rows.
    pub(super) fn shrinks_at(&self, gram: Gram<T>) -> usize {
        match self.limits.len() {
            len if len <= PANEL || (len <= SMALL && self.changed == 0) => 0,
            len if gram.is_costly() => len / 6,
            len if SMALL < len && len <= CACHED => len / 4,
            len => len * 11 / 20,
        }
    }

    /// A working set costs its size squared, so it grows only while most of it gets used.
    pub(super) fn working_size(&self, gram: Gram<T>) -> usize {
        let len = self.limits.len();
        let (least, most) =
            if gram.is_costly() { (96, 128) } else { (128, if len < LARGE { 384 } else { 512 }) };
        (self.changed * 5 / 2).min(len / 5).next_multiple_of(PANEL).clamp(least, most)
    }
}
