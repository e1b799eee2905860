//! Distances between sparse rows, from the features that both have.
//!
//! A sum over features is what each row would add against a row of zeros, less a term for each
//! feature that they share: `‖x − z‖² = ‖x‖² + ‖z‖² − Σ 2xᵢzᵢ`, and likewise for the other sums.

use limiar_core::random::spread;
use limiar_core::{Features, Metric, Row};
use limiar_linalg::{InvertedIndex, PANEL};

use super::frame::{REACH, UNDERFLOW, cosine_rounding, factor, is_squared, scale_for};
use super::shortlist::{Shortlist, Task, Tolerance};
use super::sift::sift;
use super::{Filter, Method};

/// A sum that starts at −0 is +0 if its terms cancel, so this marks a row that had none.
const UNTOUCHED: f64 = -0.0;

#[derive(Debug)]
pub(super) struct Inverted {
    measure: Measure,
    index: InvertedIndex<f64>,
    /// Each row's sum against a row of zeros.
    sizes: Vec<f64>,
    errors: Vec<f32>,
    /// The most values in a row.
    longest: usize,
}

#[derive(Clone, Copy, Debug)]
struct Measure {
    metric: Metric,
    scale: f64,
}

/// A row as the index sees it.
#[derive(Clone, Copy, Default)]
struct Placed {
    factor: f64,
    size: f64,
    /// The most that the cancellation in the sum changes an estimate, on this row's account.
    error: f32,
    terms: usize,
}

impl Measure {
    /// Nothing, for a stray.
    fn place(self, row: Row, surplus: &[f64]) -> Option<Placed> {
        let factor = factor(row, surplus, self.metric)? * self.scale;
        let alone = |x: f64| match self.metric {
            Metric::Hamming => 1.0,
            Metric::Manhattan => x.abs(),
            _ => x * x,
        };
        let (size, terms) = entries(row, factor)
            .fold((0.0, 0), |(size, terms), (_, x)| (size + alone(x), terms + 1));
        let rounding = 8.0 * f64::EPSILON * (terms + 2) as f64 * size;
        let error = match self.metric {
            Metric::Hamming => 0.0,
            Metric::Manhattan => rounding,
            _ => rounding.sqrt(),
        };
        (size <= REACH.into()).then_some(Placed { factor, size, error: error as f32, terms })
    }
}

impl Inverted {
    pub(super) fn new(rows: &Features, metric: Metric) -> Self {
        let largest = |row| rows.row(row).largest_magnitude();
        let mut sample: Vec<f64> = spread(rows.len(), 32).map(largest).collect();
        sample.sort_by(f64::total_cmp);
        let scale = scale_for(sample[sample.len() / 2..].iter().copied(), metric);
        let measure = Measure { metric, scale };

        let stray = Placed { error: f32::INFINITY, ..Placed::default() };
        let placed: Vec<_> =
            rows.rows().map(|row| measure.place(row, &[]).unwrap_or(stray)).collect();
        let samples = rows.rows().zip(&placed).map(|(row, placed)| entries(row, placed.factor));
        let mut errors: Vec<f32> = placed.iter().map(|row| row.error).collect();
        errors.resize(rows.len().next_multiple_of(PANEL), 0.0);
        Self {
            measure,
            index: InvertedIndex::new(samples, rows.width()),
            sizes: placed.iter().map(|row| row.size).collect(),
            errors,
            longest: placed.iter().map(|row| row.terms).max().unwrap_or(0),
        }
    }

    fn tolerance(&self, query: Placed) -> Tolerance {
        let Measure { metric, scale } = self.measure;
        let terms = query.terms + self.longest;
        if metric == Metric::Hamming && terms < 1 << f32::MANTISSA_DIGITS {
            return Tolerance::EXACT;
        }
        let absolute = query.error + UNDERFLOW + cosine_rounding(metric, terms as f32);
        Tolerance { scale, relative: 4.0 * f32::EPSILON, absolute }
    }

    /// By the cosine, all rows that share no feature with a query tie at 1. Only the first `k` matter.
    fn drop_unrelated(&self, shared: &mut [f64], k: usize) {
        let unrelated =
            |shared: f64, size: f64| (shared.to_bits() == UNTOUCHED.to_bits()) & (size > 0.0);
        let mut rows = shared.iter_mut().zip(&self.sizes);
        rows.by_ref().filter(|(shared, size)| unrelated(**shared, **size)).nth(k - 1);
        rows.for_each(|(shared, &size)| {
            *shared = if unrelated(*shared, size) { f64::NAN } else { *shared }
        });
    }

    fn add_shared(&self, query: impl Iterator<Item = (usize, f64)>, shared: &mut [f64]) {
        match self.measure.metric {
            Metric::Hamming => self.index.add_terms(query, shared, |x, z| 1.0 + f64::from(x == z)),
            Metric::Manhattan => {
                self.index.add_terms(query, shared, |x, z| x.abs() + z.abs() - (x - z).abs())
            }
            _ => self.index.add_products(query.map(|(column, x)| (column, 2.0 * x)), shared),
        }
    }
}

impl Filter for Inverted {
    fn method(&self) -> Method {
        Method::Inverted
    }

    fn search(&self, task: &Task, done: &mut dyn FnMut(usize, &mut Shortlist)) -> usize {
        let mut shared = vec![UNTOUCHED; self.sizes.len()];
        let mut keys = vec![f32::NAN; self.errors.len()];
        let mut shortlist = Shortlist::new(task);
        for (query, row) in task.queries.rows().enumerate() {
            let placed = self.measure.place(row, task.queries.surplus(query));
            shortlist.start(query, placed.map(|placed| self.tolerance(placed)));
            if let Some(placed) = placed {
                self.add_shared(entries(row, placed.factor), &mut shared);
                if self.measure.metric == Metric::Cosine {
                    self.drop_unrelated(&mut shared, task.k);
                }
                for (key, (size, shared)) in keys.iter_mut().zip(self.sizes.iter().zip(&mut shared))
                {
                    *key = (placed.size + size - std::mem::replace(shared, UNTOUCHED)) as f32;
                }
                sift(&keys, &self.errors, is_squared(self.measure.metric), 0, &mut shortlist);
            }
            done(query, &mut shortlist);
        }
        task.queries.len() * self.sizes.len()
    }
}

fn entries(row: Row<'_>, factor: f64) -> impl Iterator<Item = (usize, f64)> {
    row.non_zeros().map(move |(column, x)| (column, x * factor))
}
