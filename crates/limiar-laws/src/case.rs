//! The data that the suite tries a learner on.

use limiar_core::{Dataset, Features, Result};
use limiar_synth::{Shape, Synth};
use proptest::prelude::*;

/// More than one block of predictions, and not a whole number of vectors.
const QUERIES: usize = 211;

/// The values that a learner's features may take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inputs {
    /// Any numbers.
    #[default]
    Reals,
    /// Whole numbers from 0.
    Counts,
    /// 0 and 1.
    Bits,
    /// The category codes 0, 1 and 2.
    Codes,
}

impl Inputs {
    /// Every value is exact in `f32`, and many are 0, so that all layouts hold the same rows.
    fn convert(self, x: f64) -> f64 {
        match self {
            Self::Reals if x.abs() < 0.5 => 0.0,
            Self::Reals => (x * 256.0).round() / 512.0,
            Self::Counts => (x + 1.0).round().max(0.0).abs(),
            Self::Bits => f64::from(x > 0.0),
            Self::Codes => f64::from(x > -1.0) + f64::from(x > 1.0),
        }
    }
}

/// The size and seed of a [`Case`], which is all that a failure needs to print.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub(crate) rows: usize,
    pub(crate) features: usize,
    pub(crate) classes: usize,
    pub(crate) seed: u64,
}

impl Plan {
    /// Each class has several rows per feature, so that rounding is not magnified by a singular
    /// fit.
    pub(crate) fn small() -> impl Strategy<Value = Self> {
        (0..20_usize, 1..20_usize, 2..5_usize, (0..1000_u64).no_shrink()).prop_map(
            |(spare, features, classes, seed)| Self {
                rows: classes * (4 * features + 12) + spare,
                features,
                classes,
                seed,
            },
        )
    }
}

/// Training rows, and queries from the same classes.
pub(crate) struct Case {
    pub(crate) rows: Features<'static>,
    pub(crate) labels: Vec<usize>,
    pub(crate) queries: Features<'static>,
}

impl Case {
    pub(crate) fn new(plan: Plan, inputs: Inputs) -> Result<Self> {
        let synth = Synth::new(Shape::Blobs).features(plan.features).classes(plan.classes);
        let (train, test) = synth.rows(plan.rows).noise(2.5).seed(plan.seed).split(QUERIES)?;
        let rows = mapped(train.features(), |x| inputs.convert(x))?;
        let queries = match inputs {
            // A code that training never saw may rightly be an error.
            Inputs::Codes => rows.select(&Vec::from_iter((0..QUERIES).map(|at| at % plan.rows))),
            _ => mapped(test.features(), |x| inputs.convert(x))?,
        };
        Ok(Self { rows, labels: train.labels().copied().collect(), queries })
    }

    pub(crate) fn data(&self) -> Result<Dataset<'static, String>> {
        self.data_with(self.rows.clone())
    }

    /// The same labels on other rows.
    pub(crate) fn data_with(&self, rows: Features<'static>) -> Result<Dataset<'static, String>> {
        Dataset::new(rows, self.labels.iter().map(usize::to_string))
    }
}

pub(crate) fn mapped(rows: &Features, map: impl Fn(f64) -> f64) -> Result<Features<'static>> {
    Features::dense(Vec::from_iter(rows.to_dense().iter().map(|&x| map(x))), rows.width())
}

pub(crate) fn sparse(rows: &Features) -> Result<Features<'static>> {
    Features::sparse(rows.rows().map(|row| row.non_zeros()), rows.width())
}

pub(crate) fn single(rows: &Features) -> Result<Features<'static>> {
    Features::dense(rows.to_dense::<f32>().into_owned(), rows.width())
}
