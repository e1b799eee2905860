//! Rows that are hard to search.

use limiar_core::random::{Generator, generator};
use limiar_core::{Features, SparseRows};
use proptest::prelude::*;
use proptest::sample::select;
use rand::RngExt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Noise,
    /// A few integers, so that many distances tie.
    Grid,
    Bits,
    MostlyZero,
    /// Two clouds, far apart beside their spread.
    FarClouds,
    /// Rows that differ by less than an `f32` can tell.
    NearlyEqual,
    /// Each column has a unit of its own.
    MixedUnits,
    /// Some rows are all zeros, and some are enormous.
    Outliers,
    /// The rows come in order along a line.
    Sorted,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Layout {
    Single,
    Double,
    Sparse,
}

#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    pub(crate) kind: Kind,
    pub(crate) width: usize,
    pub(crate) scale: f64,
    pub(crate) offset: f64,
    pub(crate) seed: u64,
}

impl Recipe {
    pub(crate) fn plain(kind: Kind, width: usize) -> Self {
        Self { kind, width, scale: 1.0, offset: 0.0, seed: 0 }
    }

    /// `len` rows, of which at most `distinct` differ. Each `part` gives other rows.
    pub(crate) fn rows(&self, len: usize, distinct: usize, part: u64) -> Vec<Vec<f64>> {
        let mut random = generator(self.seed.wrapping_add(part));
        let mut rows: Vec<_> = (0..len.min(distinct)).map(|at| self.row(at, &mut random)).collect();
        while rows.len() < len {
            rows.push(rows[random.random_range(0..rows.len())].clone());
        }
        rows
    }

    fn row(&self, at: usize, random: &mut Generator) -> Vec<f64> {
        let (side, odd) = (random.random_range(0..2), random.random_range(0..20));
        let value = |column: usize| {
            let noise: f64 = random.random_range(-1.0..1.0);
            let value = match self.kind {
                Kind::Noise => noise,
                Kind::Grid => (2.0 * noise).round(),
                Kind::Bits => f64::from(noise > 0.2),
                Kind::MostlyZero => f64::from(noise.abs() > 0.9) * (noise * 40.0 % 4.0).round(),
                Kind::FarClouds => [-1e9, 1e9][side] + 3.0 * noise,
                Kind::NearlyEqual => [-1.0, 1.0][side] + 1e-7 * noise,
                Kind::MixedUnits => noise * 30f64.powi(column as i32 % 5),
                Kind::Outliers => noise * [0.0, 1e25, 1e9, 1e-25].get(odd).unwrap_or(&1.0),
                Kind::Sorted => at as f64 + 0.1 * noise,
            };
            (value + self.offset) * self.scale
        };
        (0..self.width).map(value).collect()
    }
}

pub(crate) fn recipes() -> impl Strategy<Value = Recipe> {
    use Kind::*;
    let kinds = select(&[
        Noise,
        Grid,
        Bits,
        MostlyZero,
        FarClouds,
        NearlyEqual,
        MixedUnits,
        Outliers,
        Sorted,
    ]);
    let widths = prop_oneof![1..4usize, 4..20usize, 20..80usize];
    let scales = select(&[1.0, 1.0, 1.0, 1.0, 0.1, 1e-7, 1e-30, 1e-200, 1e-318, 1e10, 1e200]);
    let offsets = select(&[0.0, 0.0, 0.0, 1e3, 1e9, -1e15]);
    (kinds, widths, scales, offsets, any::<u64>())
        .prop_map(|(kind, width, scale, offset, seed)| Recipe { kind, width, scale, offset, seed })
}

pub(crate) fn layouts() -> impl Strategy<Value = Layout> {
    select(&[Layout::Single, Layout::Double, Layout::Sparse])
}

/// The rows in that layout, or in `f64` if `f32` cannot hold them. Values beyond `width` are surplus.
pub(crate) fn features(rows: &[Vec<f64>], width: usize, layout: Layout) -> Features<'static> {
    let values: Vec<f64> = rows.iter().flat_map(|row| &row[..width]).copied().collect();
    match layout {
        Layout::Single if values.iter().all(|&x| (x as f32).is_finite()) => {
            Features::dense(values.iter().map(|&x| x as f32).collect::<Vec<_>>(), width).unwrap()
        }
        Layout::Single | Layout::Double => Features::dense(values, width).unwrap(),
        Layout::Sparse => {
            let mut sparse = SparseRows::new(width);
            rows.iter()
                .for_each(|row| sparse.push_unbounded(row.iter().copied().enumerate()).unwrap());
            sparse.into()
        }
    }
}

/// Each row with its surplus, padded with zeros to `width`.
pub(crate) fn written_out(features: &Features, width: usize) -> Vec<Vec<f64>> {
    let row = |at| {
        let mut row = [&features.row(at).to_vec(), features.surplus(at)].concat();
        row.resize(width, 0.0);
        row
    };
    (0..features.len()).map(row).collect()
}
