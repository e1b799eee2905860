//! Rows, and the outputs that a network should give for them.

use limiar_core::{Batch, Error, Examples, Features, IntoFeatures, Result, check};

use crate::Loss;
use crate::layer::Shape;

/// How far from 1 the targets of a softmax may sum.
const SUM_TOLERANCE: f64 = 1e-5;

/// Training data: a vector of wanted outputs for each row, or, made from a [`Batch`], a class.
#[derive(Clone, Debug)]
pub struct Targets<'a> {
    pub(crate) batch: Batch<'a>,
    pub(crate) vectors: Option<Features<'a>>,
}

impl<'a> Targets<'a> {
    /// Pairs each row of `inputs` with the same row of `outputs`.
    pub fn new(inputs: impl IntoFeatures<'a>, outputs: impl IntoFeatures<'a>) -> Result<Self> {
        let (inputs, outputs) = (inputs.into_features()?, outputs.into_features()?);
        check::count("target vectors, one per row", inputs.len(), outputs.len())?;
        Ok(Self { batch: Batch::new(inputs, vec![0; outputs.len()], 1)?, vectors: Some(outputs) })
    }

    /// Multiplies each row's weight, at first 1, by its entry.
    pub fn weighted(self, weights: impl IntoIterator<Item = f64>) -> Result<Self> {
        Ok(Self { batch: self.batch.weighted(weights)?, ..self })
    }

    /// The output units of a new network for this data.
    pub(crate) fn output_count(&self, softmax: bool) -> usize {
        match (&self.vectors, self.batch.class_count()) {
            (Some(vectors), _) => vectors.width(),
            (None, 2) if !softmax => 1,
            (None, classes) => classes,
        }
    }

    /// Checks that the `last` layer can be trained towards these targets.
    pub(crate) fn check(&self, last: Shape, softmax: bool, loss: Loss) -> Result<()> {
        let Some(vectors) = &self.vectors else {
            return check::count("classes", last.units.max(2), self.batch.class_count());
        };
        check::count("targets in each row", last.units, vectors.width())?;
        if loss == Loss::SquaredError {
            return Ok(());
        }
        for (row, targets) in vectors.rows().enumerate() {
            let outside = targets.non_zeros().any(|(_, target)| !(0.0..=1.0).contains(&target));
            let sum: f64 = targets.non_zeros().map(|entry| entry.1).sum();
            if outside || softmax && (sum - 1.0).abs() > SUM_TOLERANCE {
                let reason = format!(
                    "the targets of row {row} are not probabilities, as cross-entropy needs; \
                     for other targets, set `loss` to `squared-error`"
                );
                return Err(Error::Unsuitable { reason });
            }
        }
        Ok(())
    }
}

impl<'a> From<&Batch<'a>> for Targets<'a> {
    fn from(batch: &Batch<'a>) -> Self {
        Self { batch: batch.clone(), vectors: None }
    }
}

impl<'a> From<&Examples<'a>> for Targets<'a> {
    fn from(examples: &Examples<'a>) -> Self {
        Self::from(&**examples)
    }
}

impl<'a> From<&Targets<'a>> for Targets<'a> {
    fn from(targets: &Targets<'a>) -> Self {
        targets.clone()
    }
}
