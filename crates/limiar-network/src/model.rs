//! A network as a classifier, with the record of its training.

use limiar_core::{Error, Features, Model, Probabilistic, Report, Result, check, store};
use serde::{Deserialize, Serialize};

use crate::Network;
use crate::engine::Memory;

/// A network whose largest output names the class. A single output unit stands for two classes.
///
/// The scores are the last layer's net inputs, which unlike its outputs never saturate into ties.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved", rename_all = "kebab-case")]
pub struct MlpModel {
    pub(crate) network: Network,
    pub(crate) report: Report,
    #[serde(with = "store::numbers")]
    pub(crate) history: Vec<f64>,
    #[serde(with = "store::numbers")]
    pub(crate) validation_history: Vec<f64>,
    /// The rows in all the batches so far, which the automatic penalty shrinks with.
    pub(crate) rows: u64,
    /// Kept only between further batches, as it is twice the size of the weights.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) memory: Option<Memory>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Saved {
    network: Network,
    report: Report,
    #[serde(with = "store::numbers")]
    history: Vec<f64>,
    #[serde(with = "store::numbers")]
    validation_history: Vec<f64>,
    rows: u64,
    memory: Option<Memory>,
}

impl TryFrom<Saved> for MlpModel {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self> {
        let Saved { network, report, history, validation_history, rows, memory } = saved;
        let fits = memory.as_ref().is_none_or(|memory| memory.fits(&network.shapes));
        check::intact(fits, "its optimizer's memory does not fit its layers")?;
        Ok(Self { network, report, history, validation_history, rows, memory })
    }
}

impl From<Network> for MlpModel {
    /// A model with known weights, to use as it is or to train further.
    fn from(network: Network) -> Self {
        let (history, validation_history) = Default::default();
        Self {
            network,
            report: Report::default(),
            history,
            validation_history,
            rows: 0,
            memory: None,
        }
    }
}

impl MlpModel {
    /// The network, which gives the weights and the output vectors.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The mean loss of the training rows in each epoch, each row's taken just before it was
    /// learned. The penalty is not included.
    pub fn history(&self) -> &[f64] {
        &self.history
    }

    /// The mean loss that early stopping saw after each epoch: on the held-out rows or, with none,
    /// on the training rows. The model has the weights of the least. Empty if `patience` was 0.
    pub fn validation_history(&self) -> &[f64] {
        &self.validation_history
    }
}

impl Model for MlpModel {
    fn width(&self) -> usize {
        self.network.width()
    }

    fn class_count(&self) -> usize {
        self.network.last().units.max(2)
    }

    fn write_scores(&self, rows: &Features, scores: &mut [f64]) -> Result<()> {
        let last = self.network.last();
        self.network.write_nets(rows, &mut scores[..rows.len() * last.units])?;
        if last.units == 1 {
            for row in (0..rows.len()).rev() {
                let lead = scores[row] - last.midpoint() / last.gain;
                (scores[2 * row], scores[2 * row + 1]) = (-lead, lead);
            }
        }
        Ok(())
    }

    fn report(&self) -> Report {
        self.report
    }

    fn work_per_row(&self) -> usize {
        self.network.weight_count()
    }

    fn as_probabilistic(&self) -> Option<&dyn Probabilistic> {
        self.network.softmax.then_some(self)
    }
}

impl Probabilistic for MlpModel {
    fn write_probabilities(&self, rows: &Features, probabilities: &mut [f64]) -> Result<()> {
        if !self.network.softmax {
            let reason = "only a network with a softmax output gives probabilities".into();
            return Err(Error::Unsuitable { reason });
        }
        self.network.write_outputs(rows, probabilities)
    }
}
