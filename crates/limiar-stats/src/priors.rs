//! `P(G)`: how likely each class is before its features are seen.

use limiar_core::{Result, check};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where the prior probabilities come from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Priors {
    /// Each class's share of the training weight.
    #[default]
    Counts,
    /// The same for every class.
    Uniform,
    /// In proportion to these numbers, one per class, in the order of the sorted labels.
    #[serde(untagged)]
    Given(Vec<f64>),
}

impl Priors {
    /// A number for each class, to which its prior is proportional.
    pub(crate) fn proportions(&self, class_weights: &[f64]) -> Result<Vec<f64>> {
        let proportions = match self {
            Self::Counts => class_weights.to_vec(),
            Self::Uniform => vec![1.0; class_weights.len()],
            Self::Given(given) => given.clone(),
        };
        let expected = format!("one number for each of the {} classes", class_weights.len());
        check::parameter(
            "priors",
            &proportions,
            proportions.len() == class_weights.len(),
            &expected,
        )?;
        Ok(proportions)
    }
}

impl From<Vec<f64>> for Priors {
    fn from(given: Vec<f64>) -> Self {
        Self::Given(given)
    }
}

impl<const CLASSES: usize> From<[f64; CLASSES]> for Priors {
    fn from(given: [f64; CLASSES]) -> Self {
        Self::Given(given.into())
    }
}

/// The `proportions`, which are the setting `name`, scaled to sum to 1.
pub(crate) fn shares(name: &'static str, proportions: &[f64]) -> Result<Vec<f64>> {
    let total: f64 = proportions.iter().sum();
    let valid = proportions.iter().all(|&part| part >= 0.0) && total > 0.0 && total.is_finite();
    check::parameter(name, proportions, valid, "finite numbers, at least 0 and not all 0")?;
    Ok(proportions.iter().map(|part| part / total).collect())
}

/// Whether loaded `shares` are what [`shares`] gives.
pub(crate) fn are_shares(shares: &[f64]) -> bool {
    shares.iter().all(|&share| share >= 0.0) && (shares.iter().sum::<f64>() - 1.0).abs() < 1e-9
}
