//! Reading the optimality conditions: how far they are broken, and by which variables.
//!
//! At the optimum, no variable that can rise has a larger gradient than one that can fall.

use fearless_simd::dispatch;
use limiar_linalg::level;

use super::smo::Variable;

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
        dispatch!(level(), _simd => {
            let sides = self.rising.iter_mut().zip(&mut self.falling);
            for ((rising, falling), ((&beta, &limit), sum)) in sides.zip(betas.iter().zip(limits).zip(sums)) {
                let (variable, gradient) = (Variable { beta, limit }, 1f64.copysign(limit) - sum);
                *rising = if variable.can_rise() { gradient } else { f64::NEG_INFINITY };
                *falling = if variable.can_fall() { -gradient } else { f64::NEG_INFINITY };
            }
            (self.top, self.bottom) = (largest(&self.rising), -largest(&self.falling));
        });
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

/// The places of the `count` largest values above `floor`.
fn best_above(values: &[f64], mut floor: f64, count: usize) -> Vec<usize> {
    let mut found: Vec<(f64, usize)> = Vec::with_capacity(4 * count);
    let keep_best = |found: &mut Vec<(f64, usize)>| {
        let least = found.select_nth_unstable_by(count - 1, |a, b| b.0.total_cmp(&a.0)).1.0;
        found.truncate(count);
        least
    };
    for (place, &value) in values.iter().enumerate() {
        if value > floor {
            found.push((value, place));
            if found.len() == 4 * count {
                floor = keep_best(&mut found);
            }
        }
    }
    if found.len() > count {
        keep_best(&mut found);
    }
    found.into_iter().map(|(_, place)| place).collect()
}
