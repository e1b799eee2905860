//! A training run: epochs, early stopping, and the watch for divergence.

use std::fmt;

use limiar_core::random::{self, Generator};
use limiar_core::{Error, Report, Result, Stop, check};
use rand::seq::SliceRandom;

use crate::engine::{self, Descent, Engine};
use crate::network::Parts;
use crate::{Mlp, MlpModel, Network, Targets};

/// Patience counts epochs, or this many steps if an epoch has fewer.
const STEPS_PER_WAIT: usize = 20;
/// A loss so small that further progress is of no use.
const NEGLIGIBLE_LOSS: f64 = 1e-4;
/// Training has diverged once its loss is this many times 1 more than it began with…
const RUNAWAY_LOSS: f64 = 20.0;
/// …or the weights are this many times as large, and the loss is no better.
const RUNAWAY_WEIGHTS: f64 = 100.0;
/// No class labels call for this much growth, even where a huge step happens to fit a few rows.
const WILD_WEIGHTS: f64 = 1e4;
/// How often an automatic rate may fall to a quarter.
const MAX_RETRIES: u32 = 24;

/// A network part way through training; see [`Mlp::start`].
pub struct MlpTraining<'a> {
    settings: Mlp,
    data: Targets<'a>,
    descent: Descent,
    engine: Box<dyn Engine>,
    generator: Generator,
    /// The rows to train on, in the latest epoch's order.
    order: Vec<usize>,
    held_out: Vec<usize>,
    first: Start,
    /// The record so far, with the network that early stopping would restore.
    best: MlpModel,
    best_loss: f64,
    /// The loss at the last epoch that made progress, and the epochs since.
    progress: (f64, usize),
    epochs: usize,
    retries: u32,
    stop: Option<Stop>,
}

/// Where training began, to tell divergence by.
struct Start {
    network: Network,
    weight_norm: f64,
    /// Measured only once something looks wrong.
    loss: Option<f64>,
}

impl<'a> MlpTraining<'a> {
    pub(crate) fn new(settings: &Mlp, from: Option<&MlpModel>, data: Targets<'a>) -> Result<Self> {
        settings.check()?;
        let earlier_epochs = from.map_or(0, |model| model.history.len());
        let mut generator = random::generator(random::derive_seed(settings.seed, earlier_epochs));
        let [order, held_out] = settings.split(&data.batch, &mut generator);
        if order.is_empty() {
            return Err(Error::NoRows);
        } else if data.batch.width() == 0 || data.output_count(true) == 0 {
            return Err(Error::NoFeatures);
        }
        let mut best = match from {
            Some(model) => model.clone(),
            None => settings.first_network(&data, &mut generator)?.into(),
        };
        if best.network.precision != settings.precision {
            best.network =
                Parts { precision: settings.precision, ..best.network.into() }.try_into()?;
        }
        let network = best.network.clone();
        settings.check_trainable(&network)?;
        check::width(network.width(), data.batch.width())?;
        data.check(network.last(), network.softmax, settings.loss)?;

        best.rows = best.rows.saturating_add(order.len() as u64);
        let descent = settings.descent(&network, order.len(), best.rows)?;
        let engine = engine::start(&network, descent, best.memory.take().as_ref());
        Ok(Self {
            settings: settings.clone(),
            first: Start { network, weight_norm: engine.weight_norm(), loss: None },
            data,
            descent,
            engine,
            generator,
            order,
            held_out,
            best,
            best_loss: f64::INFINITY,
            progress: (f64::INFINITY, 0),
            epochs: 0,
            retries: 0,
            stop: None,
        })
    }

    /// One pass over the data. Gives the reason once training has stopped.
    pub fn step(&mut self) -> Result<Option<Stop>> {
        if self.stop.is_some() {
            return Ok(self.stop);
        }
        if self.settings.shuffle {
            self.order.shuffle(&mut self.generator);
        }
        let last = self.epochs + 1 == self.settings.epochs;
        let loss = loop {
            let loss = self.engine.learn(&self.data, &self.order);
            if !self.has_diverged(loss, last) {
                break loss;
            }
            self.retreat()?;
        };
        self.epochs += 1;
        self.best.history.push(loss);
        if self.settings.patience > 0 {
            self.stop = self.validate()?;
        }
        self.stop = self.stop.or(last.then_some(Stop::Limit));
        Ok(self.stop)
    }

    /// Steps until training stops, and tells the data's watcher of each epoch.
    pub fn finish(mut self) -> Result<MlpModel> {
        while self.stop.is_none() {
            self.step()?;
            self.data.batch.notify("epochs", self.epochs, self.settings.epochs)?;
        }
        Ok(self.model())
    }

    /// The model so far: with early stopping the best, and otherwise the latest.
    pub fn model(&self) -> MlpModel {
        let network =
            if self.settings.patience > 0 { self.best.network.clone() } else { self.latest() };
        let report = Report {
            steps: self.best.history.len() as u64,
            stop: self.stop.unwrap_or(Stop::Limit),
        };
        MlpModel { network, report, ..self.best.clone() }
    }

    /// The network as it is now, even if an earlier one was better.
    pub fn latest(&self) -> Network {
        Network { weights: self.engine.snapshot(), ..self.first.network.clone() }
    }

    /// The rows that early stopping judges by, and training never sees.
    pub fn held_out(&self) -> &[usize] {
        &self.held_out
    }

    pub(crate) fn resumable(&self) -> MlpModel {
        MlpModel { memory: self.engine.memory(), ..self.model() }
    }

    /// Keeps the weights if they are the best yet, and says whether to stop early.
    fn validate(&mut self) -> Result<Option<Stop>> {
        let rows = if self.held_out.is_empty() { &self.order } else { &self.held_out };
        let loss = self.engine.loss(&self.data, rows);
        if !loss.is_finite() {
            return self.retreat().map(|()| None);
        }
        self.best.validation_history.push(loss);
        if loss < self.best_loss {
            (self.best.network, self.best_loss) = (self.latest(), loss);
        }
        let (mark, waited) = self.progress;
        let progressed = loss < (1.0 - self.settings.tolerance) * mark;
        self.progress = if progressed { (loss, 0) } else { (mark, waited + 1) };
        let epochs_per_wait =
            STEPS_PER_WAIT.div_ceil(self.order.len().div_ceil(self.descent.batch));
        let exhausted = self.progress.1 / epochs_per_wait >= self.settings.patience;
        let classified = self.data.vectors.is_none() && loss < NEGLIGIBLE_LOSS;
        Ok(if classified { Some(Stop::Converged) } else { exhausted.then_some(Stop::Plateau) })
    }

    fn has_diverged(&mut self, mut loss: f64, last: bool) -> bool {
        if last && loss.is_finite() {
            // No later epoch will show what the last step did.
            let sample = &self.order[..self.order.len().min(256)];
            let after = self.engine.loss(&self.data, sample) * sample.len() as f64
                / self.order.len() as f64;
            loss = if after <= loss { loss } else { after };
        }
        let growth = self.engine.weight_norm() / self.first.weight_norm.max(1.0);
        let is_wild = growth > WILD_WEIGHTS && self.data.vectors.is_none();
        if is_wild || !(loss.is_finite() && growth.is_finite()) {
            return true;
        } else if loss < RUNAWAY_LOSS && growth < RUNAWAY_WEIGHTS {
            return false;
        }
        let measure =
            || engine::start(&self.first.network, self.descent, None).loss(&self.data, &self.order);
        let first_loss = *self.first.loss.get_or_insert_with(measure);
        loss > RUNAWAY_LOSS * (1.0 + first_loss) || growth > RUNAWAY_WEIGHTS && loss > first_loss
    }

    /// Goes back to the first weights with a lower rate, if the rate is ours to choose.
    fn retreat(&mut self) -> Result<()> {
        if self.settings.rate.given().is_some() || self.retries == MAX_RETRIES {
            return Err(self.diverged());
        }
        self.retries += 1;
        self.descent.rate /= 4.0;
        self.engine = engine::start(&self.first.network, self.descent, None);
        self.best.network = self.first.network.clone();
        (self.best_loss, self.progress) = (f64::INFINITY, (f64::INFINITY, 0));
        Ok(())
    }

    fn diverged(&self) -> Error {
        let advice = match self.settings.rate.given() {
            Some(_) => "lower `rate`, or leave it at `auto`",
            None => "scale the features and targets, or lower `gain`",
        };
        Error::Diverged { step: self.best.history.len() as u64 + 1, advice }
    }
}

impl fmt::Debug for MlpTraining<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("MlpTraining");
        fields.field("epochs", &self.epochs).field("stop", &self.stop).finish_non_exhaustive()
    }
}
