//! The baseline that a model must beat.

use limiar_core::{Examples, Features, Learner, Model, Probabilistic, Result};

/// Ignores the features, and always answers with the class that has the most weight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Majority;

/// Gives every row the same probabilities: the classes' shares of the training weight.
#[derive(Clone, Debug, PartialEq)]
pub struct MajorityModel {
    width: usize,
    shares: Vec<f64>,
}

impl Learner for Majority {
    type Model = MajorityModel;

    fn learn(&self, examples: &Examples) -> Result<MajorityModel> {
        let totals = examples.class_totals();
        let sum: f64 = totals.iter().sum();
        let shares = totals.iter().map(|total| total / sum).collect();
        Ok(MajorityModel { width: examples.width(), shares })
    }
}

impl Model for MajorityModel {
    fn width(&self) -> usize {
        self.width
    }

    fn class_count(&self) -> usize {
        self.shares.len()
    }

    fn write_scores(&self, rows: &Features, scores: &mut [f64]) -> Result<()> {
        self.write_probabilities(rows, scores)
    }

    fn as_probabilistic(&self) -> Option<&dyn Probabilistic> {
        Some(self)
    }
}

impl Probabilistic for MajorityModel {
    fn write_probabilities(&self, _: &Features, probabilities: &mut [f64]) -> Result<()> {
        let rows = probabilities.chunks_exact_mut(self.shares.len());
        rows.for_each(|row| row.copy_from_slice(&self.shares));
        Ok(())
    }
}
