//! Reading the optimality conditions: how far they are broken, and by which variables.
//!
//! At the optimum, no variable that can rise has a larger gradient than one that can fall.

use fearless_simd::dispatch;
use limiar_linalg::level;
use rayon::prelude::*;

use super::smo::Variable;

/// Variables that are worth reading on another thread.
const SHARE: usize = 8_192;

/// The gradients of a set of variables, as seen by those that can rise and those that can fall.
#[derive(Default)]
pub(super) struct Violations {
    /// `g` where a variable can rise, and otherwise −∞.
    rising: Vec<f64>,
    /// `−g` where a variable can fall, and otherwise −∞.
    falling: Vec<f64>,
    /// The largest gradient that can rise.
    pub(super) top: f64,
    /// The smallest gradient that can fall.
    pub(super) bottom: f64,
}

impl Violations {
    /// Reads the variables, given their kernel sums: `g = y − f`.
    pub(super) fn measure(&mut self, betas: &[f64], limits: &[f64], sums: &[f64]) {
        self.rising.resize(betas.len(), 0.0);
        self.falling.resize(betas.len(), 0.0);
        let read = |(share, (rising, falling)): (usize, (&mut [f64], &mut [f64]))| {
            let first = share * SHARE;
            let given = betas[first..].iter().zip(&limits[first..]).zip(&sums[first..]);
            dispatch!(level(), _simd => {
                for ((rising, falling), ((&beta, &limit), sum)) in rising.iter_mut().zip(&mut *falling).zip(given) {
                    let (variable, gradient) = (Variable { beta, limit }, 1f64.copysign(limit) - sum);
                    *rising = if variable.can_rise() { gradient } else { f64::NEG_INFINITY };
                    *falling = if variable.can_fall() { -gradient } else { f64::NEG_INFINITY };
                }
                (largest(rising), -largest(falling))
            })
        };
        let shares = self.rising.par_chunks_mut(SHARE).zip(self.falling.par_chunks_mut(SHARE));
        let none = || (f64::NEG_INFINITY, f64::INFINITY);
        (self.top, self.bottom) =
            shares.enumerate().map(read).reduce(none, |a, b| (a.0.max(b.0), a.1.min(b.1)));
    }

    /// How far the conditions are broken; the fit's tolerance bounds this.
    pub(super) fn gap(&self) -> f64 {
        self.top - self.bottom
    }

    /// The variables that are part of some violation, or are off their bounds, if they are at most `most`.
    pub(super) fn active(&self, most: usize) -> Option<Vec<usize>> {
        let sides = || self.rising.iter().zip(&self.falling);
        let is_active =
            |(&rising, &falling): (&f64, &f64)| (rising >= self.bottom) | (falling >= -self.top);
        let count = dispatch!(level(), _simd => sides().filter(|&side| is_active(side)).count());
        let places = sides().enumerate().filter(|&(_, side)| is_active(side));
        (count <= most).then(|| places.map(|(place, _)| place).collect())
    }

    /// The worst `count` offenders in each direction, leaving out those that are `taken`.
    pub(super) fn worst(&mut self, count: usize, taken: &[usize]) -> Vec<usize> {
        for &place in taken {
            (self.rising[place], self.falling[place]) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
        }
        let mut worst = best_above(&self.rising, self.bottom, count);
        worst.iter().for_each(|&place| self.falling[place] = f64::NEG_INFINITY);
        worst.extend(best_above(&self.falling, -self.top, 2 * count - worst.len()));
        worst
    }
}

#[inline(always)]
fn largest(values: &[f64]) -> f64 {
    let larger = |a: f64, b: f64| if b > a { b } else { a };
    let (chunks, rest) = values.as_chunks::<16>();
    let mut lanes = [f64::NEG_INFINITY; 16];
    for chunk in chunks {
        lanes.iter_mut().zip(chunk).for_each(|(lane, &value)| *lane = larger(*lane, value));
    }
    lanes.iter().chain(rest).copied().fold(f64::NEG_INFINITY, larger)
}

/// The places of about the `count` largest values above `floor`, the very largest among them.
///
/// The values are dealt into more groups than that, and only each group's best is a candidate, which
/// takes one pass with no branches.
fn best_above(values: &[f64], floor: f64, count: usize) -> Vec<usize> {
    let groups = (4 * count).next_multiple_of(8).min(values.len());
    let mut best = vec![floor; groups];
    let mut starts = vec![0; groups];
    dispatch!(level(), _simd => {
        for (start, deal) in (0..).step_by(groups).zip(values.chunks(groups)) {
            for ((best, source), &value) in best.iter_mut().zip(&mut starts).zip(deal) {
                (*best, *source) = if value > *best { (value, start) } else { (*best, *source) };
            }
        }
    });
    let mut found: Vec<usize> = (0..groups).filter(|&group| best[group] > floor).collect();
    if found.len() > count {
        found.select_nth_unstable_by(count - 1, |&a, &b| best[b].total_cmp(&best[a]));
        found.truncate(count);
    }
    found.into_iter().map(|group| starts[group] + group).collect()
}
