//! Putting features on one scale: `x′ = (x − shift) / scale`.
//!
//! | | shift | scale |
//! |---|---|---|
//! | standard | mean | standard deviation |
//! | minmax | least | greatest − least |
//!
//! Sparse rows are never shifted, so that their zeros stay; their `minmax` scale is the greatest
//! magnitude. A constant feature has a scale of 1.

use limiar_core::{Features, Moments, Result, SparseRows, check, predict, store};
use serde::{Deserialize, Serialize};

use crate::limits;

/// When at most one feature in this many is scaled, only those are kept.
const THIN: usize = 16;

/// How features are scaled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scale {
    /// To a mean of 0 and a variance of 1.
    #[default]
    Standard,
    /// To run from 0 to 1.
    Minmax,
    /// Not at all.
    None,
}

/// The fitted shift and scale of each feature: `x′ = (x − shift) / scale`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved")]
pub struct Scaler {
    width: usize,
    /// Empty if all are 0.
    #[serde(with = "store::numbers")]
    shift: Vec<f64>,
    /// Empty if all are 1.
    #[serde(with = "store::numbers")]
    scale: Vec<f64>,
    /// If any are listed, `scale` is for just these features, in ascending order, and the rest have 1.
    #[serde(with = "store::indices", skip_serializing_if = "Vec::is_empty")]
    only: Vec<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    width: usize,
    #[serde(with = "store::numbers")]
    shift: Vec<f64>,
    #[serde(with = "store::numbers")]
    scale: Vec<f64>,
    #[serde(with = "store::indices", default)]
    only: Vec<usize>,
}

impl TryFrom<Saved> for Scaler {
    type Error = limiar_core::Error;

    fn try_from(Saved { width, shift, scale, only }: Saved) -> Result<Self> {
        let fits = |values: &[f64]| values.is_empty() || values.len() == width;
        check::intact((1..=limits::SPARSE_WIDTH).contains(&width), "its width is out of range")?;
        let is_whole = match only.last() {
            None => fits(&shift) && fits(&scale) && shift.len() <= scale.len(),
            Some(&last) => {
                last < width
                    && only.is_sorted_by(|a, b| a < b)
                    && shift.is_empty()
                    && scale.len() == only.len()
            }
        };
        check::intact(is_whole, "its scaling does not match its width")?;
        check::intact(scale.iter().all(|&scale| scale > 0.0), "a scale is not above 0")?;
        Ok(Self { width, shift, scale, only })
    }
}

impl Scaler {
    /// Fits on the rows whose weight is above 0.
    pub fn fit(scale: Scale, features: &Features, weights: Option<&[f64]>) -> Result<Self> {
        check::count(
            "weights, one per row",
            features.len(),
            weights.map_or(features.len(), <[_]>::len),
        )?;
        Ok(match scale {
            Scale::None => Self::identity(features.width()),
            _ => Spread::of(features, weights).scaler(scale, features.is_sparse()),
        })
    }

    pub(crate) fn identity(width: usize) -> Self {
        Self { width, shift: Vec::new(), scale: Vec::new(), only: Vec::new() }
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.width
    }

    /// What is subtracted from a feature.
    pub fn shift(&self, feature: usize) -> f64 {
        self.shift.get(feature).copied().unwrap_or(0.0)
    }

    /// What a feature is then divided by.
    pub fn scale(&self, feature: usize) -> f64 {
        let place =
            if self.only.is_empty() { Ok(feature) } else { self.only.binary_search(&feature) };
        place.ok().and_then(|place| self.scale.get(place)).copied().unwrap_or(1.0)
    }

    /// Whether it changes nothing.
    pub fn is_identity(&self) -> bool {
        self.scale.is_empty()
    }

    /// The scaled rows. Sparse rows stay sparse unless there is a shift.
    pub fn transform<'a>(&self, features: &Features<'a>) -> Result<Features<'a>> {
        check::width(self.width, features.width())?;
        if self.is_identity() {
            return Ok(features.clone());
        } else if features.is_sparse() && self.shift.is_empty() {
            let mut scaled = SparseRows::new(self.width);
            for (index, row) in features.rows().enumerate() {
                let known = row.non_zeros().map(|(column, x)| (column, x / self.scale(column)));
                let surplus = (self.width..).zip(features.surplus(index).iter().copied());
                scaled.push_unbounded(known.chain(surplus))?;
            }
            return Ok(scaled.into());
        }
        let values = predict::map_blocks(features, self.width, self.width, |rows, out| {
            for (row, out) in rows.rows().zip(out.chunks_exact_mut(self.width)) {
                row.write(out);
                self.apply(out);
            }
            Ok(())
        })?;
        Features::dense(values, self.width)
    }

    /// Scales one row where it lies.
    #[inline]
    pub(crate) fn apply(&self, row: &mut [f64]) {
        row.iter_mut().zip(&self.shift).for_each(|(x, shift)| *x -= shift);
        if self.only.is_empty() {
            row.iter_mut().zip(&self.scale).for_each(|(x, scale)| *x /= scale);
        } else {
            self.only.iter().zip(&self.scale).for_each(|(&at, scale)| row[at] /= scale);
        }
    }

    /// The scaler of the features that `pairs` give the shift and scale of.
    pub(crate) fn of_pairs(pairs: impl Iterator<Item = (f64, f64)>) -> Self {
        let (mut shift, mut scale): (Vec<f64>, Vec<f64>) = pairs.unzip();
        let width = scale.len();
        let mut only = Vec::new();
        if shift.iter().all(|&shift| shift == 0.0) {
            shift = Vec::new();
            let scaled: Vec<usize> = (0..width).filter(|&at| scale[at] != 1.0).collect();
            // Hashed features, say, leave nearly all of a huge width unused.
            if scaled.len() <= width / THIN {
                (scale, only) = (scaled.iter().map(|&at| scale[at]).collect(), scaled);
            }
        }
        Self { width, shift, scale, only }
    }
}

/// All that scaling needs to know of some rows.
pub(crate) struct Spread {
    moments: Moments,
    least: Vec<f64>,
    greatest: Vec<f64>,
}

impl Spread {
    pub(crate) fn of(features: &Features, weights: Option<&[f64]>) -> Self {
        let start =
            |extreme| vec![if features.is_sparse() { 0.0 } else { extreme }; features.width()];
        let (mut least, mut greatest) = (start(f64::INFINITY), start(f64::NEG_INFINITY));
        let mut dense = Vec::new();
        for index in (0..features.len()).filter(|&row| weights.is_none_or(|all| all[row] > 0.0)) {
            let row = features.row(index);
            if features.is_sparse() {
                for (at, x) in row.non_zeros() {
                    (least[at], greatest[at]) = (x.min(least[at]), x.max(greatest[at]));
                }
            } else {
                dense.resize(features.width(), 0.0);
                row.write(&mut dense);
                widen(&mut least, &mut greatest, &dense, &dense);
            }
        }
        Self { moments: Moments::of(features, weights), least, greatest }
    }

    pub(crate) fn merged(mut self, other: Self) -> Self {
        widen(&mut self.least, &mut self.greatest, &other.least, &other.greatest);
        Self { moments: self.moments.merged(&other.moments), ..self }
    }

    pub(crate) fn scaler(&self, scale: Scale, is_sparse: bool) -> Scaler {
        Scaler::of_pairs(self.moments.variance().into_iter().enumerate().map(|(at, variance)| {
            let (mean, least, greatest) =
                (self.moments.mean[at], self.least[at], self.greatest[at]);
            let is_usable = |scale: &f64| scale.is_finite() && *scale > 0.0;
            // Squares overflow and underflow long before the values do.
            let half_range = greatest / 2.0 - least / 2.0;
            let (shift, spreads) = match scale {
                Scale::Minmax if is_sparse => (0.0, [greatest.max(-least), 1.0]),
                Scale::Minmax => (least, [greatest - least, half_range]),
                _ => (mean, [variance.sqrt(), half_range]),
            };
            let shift = if is_sparse || !shift.is_finite() { 0.0 } else { shift };
            (shift, spreads.into_iter().find(is_usable).unwrap_or(1.0))
        }))
    }
}

fn widen(least: &mut [f64], greatest: &mut [f64], lows: &[f64], highs: &[f64]) {
    least.iter_mut().zip(lows).for_each(|(least, &x)| *least = if x < *least { x } else { *least });
    greatest.iter_mut().zip(highs).for_each(|(most, &x)| *most = if x > *most { x } else { *most });
}
