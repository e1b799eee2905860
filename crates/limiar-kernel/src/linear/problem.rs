//! One class against the rest: the objective, and the proof that a solution is good enough.
//!
//! The dual gives each row a force `αᵢ ≥ 0`, with `Σ αᵢyᵢ = 0`. Every such choice bounds the
//! objective from below, and at the minimum `w = Σ αᵢyᵢxᵢ` and the bound is met:
//!
//! - hinge: `Σ αᵢ − ½‖Σ αᵢyᵢxᵢ‖²`, with `αᵢ ≤ Cᵢ`;
//! - squared hinge: the same, less `Σ αᵢ²/4Cᵢ`, with no upper limit.
//!
//! The solvers work with each row's *pull*, `αᵢ/Cᵢ`.

use std::sync::Arc;

use limiar_linalg::dot;

use super::MarginLoss;
use super::centred::Centred;

impl MarginLoss {
    #[inline(always)]
    pub(super) fn of(self, shortfall: f64) -> f64 {
        let shortfall = if shortfall > 0.0 { shortfall } else { 0.0 };
        if self == Self::Hinge { shortfall } else { shortfall * shortfall }
    }

    /// The largest pull.
    #[inline(always)]
    pub(super) fn cap(self) -> f64 {
        if self == Self::Hinge { 1.0 } else { f64::INFINITY }
    }

    /// At the minimum, a row whose pull is inside its limits falls this many pulls short.
    #[inline(always)]
    pub(super) fn give(self) -> f64 {
        if self == Self::Hinge { 0.0 } else { 0.5 }
    }

    /// One row's part in the duality gap, for a cost of 1: 0 if its pull suits its shortfall.
    #[inline(always)]
    pub(super) fn mismatch(self, shortfall: f64, pull: f64) -> f64 {
        self.of(shortfall) - pull * (shortfall - self.give() * pull / 2.0)
    }
}

/// The function `w·x + b` of a centred row.
#[derive(Clone, Debug)]
pub(super) struct Plane {
    pub w: Vec<f64>,
    pub b: f64,
}

pub(super) struct Problem<'a> {
    pub rows: Arc<Centred<'a>>,
    /// Each row's `y`: +1 for the class, and −1 for the rest.
    pub signs: Vec<f64>,
    pub loss: MarginLoss,
    pub tolerance: f64,
}

impl<'a> Problem<'a> {
    pub(super) fn new(
        rows: Arc<Centred<'a>>,
        class: usize,
        loss: MarginLoss,
        tolerance: f64,
    ) -> Self {
        let signs =
            rows.labels.iter().map(|&label| if label == class { 1.0 } else { -1.0 }).collect();
        // With the squared hinge the last digit costs a step or so, and is thrown in.
        let tolerance = if loss == MarginLoss::Hinge { tolerance } else { tolerance / 10.0 };
        Self { rows, signs, loss, tolerance }
    }

    /// `y(w·x + b)` for every row.
    pub(super) fn margins(&self, plane: &Plane) -> Vec<f64> {
        let mut margins = self.rows.values(&self.rows.all, &plane.w, plane.b);
        margins.iter_mut().zip(&self.signs).for_each(|(margin, sign)| *margin *= sign);
        margins
    }

    /// `1 − y(w·x + b)` for every row.
    pub(super) fn shortfalls(&self, plane: &Plane) -> Vec<f64> {
        self.margins(plane).into_iter().map(|margin| 1.0 - margin).collect()
    }

    /// `½‖w‖² + Σ Cᵢ loss(rᵢ)`
    pub(super) fn objective(&self, plane: &Plane, shortfalls: &[f64]) -> f64 {
        let losses: Vec<f64> = shortfalls.iter().map(|&r| self.loss.of(r)).collect();
        dot(&plane.w, &plane.w) / 2.0 + dot(&self.rows.costs, &losses)
    }

    /// `Σ αᵢyᵢxᵢ` and `Σ αᵢyᵢ`
    pub(super) fn resultant(&self, pulls: &[f64]) -> Plane {
        let support = rows_where(pulls, |pull| pull > 0.0);
        let force = |&row: &u32| {
            let row = row as usize;
            self.rows.costs[row] * pulls[row] * self.signs[row]
        };
        let forces: Vec<f64> = support.iter().map(force).collect();
        Plane { w: self.rows.sum(&support, &forces), b: forces.iter().sum() }
    }

    /// Whether these pulls prove that an objective is within the tolerance of the minimum.
    pub(super) fn proves(&self, pulls: &[f64], objective: f64) -> bool {
        let alphas = self.alphas(pulls);
        let (total, excess) = (dot(pulls, &self.rows.costs), dot(&alphas, &self.signs));
        // The stronger side is weakened until Σαy = 0.
        let factor =
            if total > 0.0 { (total - excess.abs()) / (total + excess.abs()) } else { 0.0 };
        let weakened = |(pull, sign): (&f64, &f64)| {
            pull * if sign * excess > 0.0 { factor.max(0.0) } else { 1.0 }
        };
        let pulls: Vec<f64> = pulls.iter().zip(&self.signs).map(weakened).collect();

        let w = self.resultant(&pulls).w;
        let squares = dot(&w, &w) + self.loss.give() * dot(&self.alphas(&pulls), &pulls);
        let bound = dot(&pulls, &self.rows.costs) - squares / 2.0;
        objective <= bound * (1.0 + self.tolerance)
    }

    /// The mean of the pulls that are not 0. It is small if the margin is all but hard.
    pub(super) fn typical_pull(&self, pulls: &[f64]) -> Option<f64> {
        let support: f64 = rows_where(pulls, |pull| pull > 0.0)
            .iter()
            .map(|&row| self.rows.costs[row as usize])
            .sum();
        (support > 0.0).then(|| dot(pulls, &self.rows.costs) / support)
    }

    fn alphas(&self, pulls: &[f64]) -> Vec<f64> {
        pulls.iter().zip(&self.rows.costs).map(|(pull, cost)| pull * cost).collect()
    }
}

/// The places of the values that pass a test. It has no branch, which could not be foreseen.
pub(super) fn rows_where<T: Copy>(values: &[T], test: impl Fn(T) -> bool) -> Vec<u32> {
    let (mut rows, mut count) = (vec![0; values.len()], 0);
    for (row, &value) in values.iter().enumerate() {
        rows[count] = row as u32;
        count += usize::from(test(value));
    }
    rows.truncate(count);
    rows
}
