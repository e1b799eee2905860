//! A training run, which advances by one row or one epoch.

use limiar_core::nalgebra::DMatrix;
use limiar_core::{
    Batch, Error, Features, LinearModel, Model, Report, Result, Stop, check, predict, random,
};
use limiar_linalg::STACK;
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::lesson::Lesson;
use crate::model::neuron_count;
use crate::pass::{Halt, Team};
use crate::patience::Patience;
use crate::pocket::{Best, MAX_WAITING_WEIGHTS};
use crate::rate::{Rate, diverged};
use crate::weights::Layout;
use crate::{Coding, NeuronModel, Online, Rule, Scaling, Start};

/// The multiplications in an epoch from which a second thread pays.
const THREADED_WORK: usize = 2_000_000;
/// Least squares has diverged once its loss is this many times what it began with.
const RUNAWAY: f64 = 100.0;
/// The rows whose lengths set the automatic rate.
const SAMPLED_ROWS: usize = 1024;

/// What one row did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visit {
    /// Which row it was.
    pub row: usize,
    /// Whether it changed any neuron.
    pub corrected: bool,
}

/// Neurons part way through training; see [`Online::start`].
#[derive(Clone, Debug)]
pub struct NeuronTraining<'a, R> {
    settings: Online<R>,
    batch: Batch<'a>,
    scaling: Option<Scaling>,
    centred_columns: Vec<usize>,
    teams: Vec<Team>,
    rate: Rate,
    pocket: Option<Best>,
    /// Weights that are yet to be counted against the pocket's.
    candidates: Vec<LinearModel>,
    generator: random::Generator,
    /// The rows that have weight, in this epoch's order, of which `visited` are done.
    order: Vec<usize>,
    visited: usize,
    total_weight: f64,
    rows_seen: u64,
    runaway_loss: f64,
    history: Vec<f64>,
    /// The length of the history at which training must stop.
    last_epoch: usize,
    patience: Option<Patience>,
    /// The corrections in the epochs that are over.
    corrections: u64,
    stop: Option<Stop>,
}

impl<'a, R: Rule> NeuronTraining<'a, R> {
    pub(crate) fn new(
        settings: Online<R>,
        from: Option<&NeuronModel>,
        batch: &Batch<'a>,
    ) -> Result<Self> {
        settings.check()?;
        let order = batch.present_rows();
        if order.is_empty() {
            return Err(Error::NoRows);
        }
        let mut count = neuron_count(batch.width(), batch.class_count())?;
        if let Some(model) = from {
            check::width(model.width(), batch.width())?;
            check::count("classes", model.class_count(), batch.class_count())?;
            count = model.neurons.function_count();
        }
        let falling = R::LEAST_SQUARES && settings.rate.given().is_none();
        let scaling = match (settings.coding, from.and_then(|model| model.scaling.clone())) {
            (Coding::Bipolar, _) => Some(bipolar(batch.features(), &order)?),
            (Coding::AsGiven, _) if !falling => None,
            (Coding::AsGiven, None) => Some(Scaling::fit(batch.features(), batch.weights())?),
            (Coding::AsGiven, earlier) => earlier,
        };
        let threaded = !R::POCKET && count * batch.features().stored_count() >= THREADED_WORK;
        let layout = Layout::choose(batch.features(), count);
        let team_len = count
            .div_ceil(if threaded { rayon::current_num_threads() } else { 1 })
            .next_multiple_of(if layout == Layout::ByFeature { STACK } else { 1 });
        let team = |first: usize| {
            Team::new(
                first + usize::from(count == 1),
                team_len.min(count - first),
                batch.features(),
                layout,
            )
        };
        let history = from.map_or(Vec::new(), |model| model.history.clone());
        let mut training = Self {
            batch: batch.clone(),
            centred_columns: scaling.as_ref().map_or(Vec::new(), Scaling::centred_columns),
            scaling,
            teams: (0..count).step_by(team_len).map(team).collect(),
            rate: Rate::Fixed(settings.rate.given().unwrap_or(1.0)),
            pocket: None,
            candidates: Vec::new(),
            generator: random::generator(random::derive_seed(settings.seed, history.len())),
            visited: 0,
            total_weight: order.iter().map(|&row| batch.weight(row)).sum(),
            rows_seen: from.map_or(0, |model| model.rows).saturating_add(order.len() as u64),
            runaway_loss: f64::MAX,
            patience: (!R::LEAST_SQUARES && settings.epochs.given().is_none())
                .then(|| Patience::new(order.len())),
            last_epoch: history.len().saturating_add(settings.epoch_limit(order.len())),
            order,
            history,
            corrections: from.map_or(0, |model| model.corrections),
            stop: None,
            settings,
        };
        training.prepare(from, falling)?;
        Ok(training)
    }

    /// Sets the first weights, and whatever depends on them or on the scaled rows.
    fn prepare(&mut self, from: Option<&NeuronModel>, falling: bool) -> Result<()> {
        let width = self.batch.width();
        let random = from.is_none() && self.settings.initial == Start::Random;
        if let Some(model) = from {
            self.load(&model.neurons)?;
        } else if random {
            let mut draw = || self.generator.random_range(-0.05..0.05);
            for team in &mut self.teams {
                team.set_neurons(|| ((0..width).map(|_| draw()).collect(), draw()));
            }
        }
        if falling {
            self.rate = Rate::falling(self.typical_squared_norm(), width, self.rows_seen);
        } else if R::LEAST_SQUARES {
            let mut largest_net = 0.0;
            if from.is_some() || random {
                let nets = predict::scores(&self.current()?, self.batch.features())?;
                largest_net = nets.into_iter().map(f64::abs).fold(0.0, f64::max);
            }
            self.runaway_loss = (RUNAWAY * (1.0 + largest_net).powi(2)).min(f64::MAX);
        }
        if R::POCKET && (from.is_some() || random) {
            self.pocket = Best::among(vec![self.current()?], &self.batch, self.total_weight);
        } else if R::POCKET {
            // With no weights every row is a tie.
            self.pocket = Some(Best { neurons: self.current()?, error: 1.0 });
        }
        Ok(())
    }

    /// Finishes the current epoch, or runs the next. Gives the reason once training has stopped.
    pub fn step(&mut self) -> Result<Option<Stop>> {
        if self.stop.is_none() {
            self.visit(self.order.len())?;
            self.end_epoch()?;
        }
        Ok(self.stop)
    }

    /// Learns from the next row alone. Gives nothing once training has stopped.
    pub fn step_row(&mut self) -> Result<Option<Visit>> {
        if self.stop.is_some() {
            return Ok(None);
        }
        let before = self.epoch_corrections();
        self.visit(self.visited + 1)?;
        let row = self.order[self.visited - 1];
        let corrected = self.epoch_corrections() > before;
        if self.visited == self.order.len() {
            self.end_epoch()?;
        }
        self.count_candidates();
        Ok(Some(Visit { row, corrected }))
    }

    /// Steps until training stops, and tells the data's watcher of each epoch.
    pub fn finish(mut self) -> Result<NeuronModel> {
        let first = self.history.len();
        while self.stop.is_none() {
            self.step()?;
            self.batch.notify("epochs", self.history.len() - first, self.last_epoch - first)?;
        }
        self.model()
    }

    /// The model so far: the pocket's weights if there is one, and otherwise the latest.
    pub fn model(&self) -> Result<NeuronModel> {
        match &self.pocket {
            Some(best) => Ok(self.describe(best.neurons.clone())),
            None => self.latest(),
        }
    }

    /// The weights that the rule is working on, even if the pocket holds better.
    pub fn latest(&self) -> Result<NeuronModel> {
        Ok(self.describe(self.current()?))
    }

    /// Learns from the rows of this epoch up to the place `end`.
    fn visit(&mut self, end: usize) -> Result<()> {
        if self.visited == 0 && self.settings.shuffle {
            self.order.shuffle(&mut self.generator);
        }
        loop {
            let lesson = Lesson {
                rate: self.rate,
                batch: &self.batch,
                centred_columns: &self.centred_columns,
                scaling: self.scaling.as_ref(),
                rows: &self.order[self.visited..end],
            };
            let learn = |team: &mut Team| team.learn(&self.settings.rule, &lesson);
            let halt = match &mut self.teams[..] {
                [team] => learn(team),
                teams => teams.par_iter_mut().filter_map(learn).min(),
            };
            match halt {
                None => break,
                Some(Halt::Record(place)) => self.visited += place,
                Some(Halt::Overflow(place)) => return Err(self.overflow(lesson.rows[place])),
            }
            // Weights that have seen fewer rows than they have features are not worth counting.
            if !self.history.is_empty() || self.visited >= self.batch.width() {
                self.offer_to_pocket()?;
            }
        }
        self.visited = end;
        Ok(())
    }

    fn end_epoch(&mut self) -> Result<()> {
        let corrections = self.epoch_corrections();
        self.teams.iter_mut().for_each(|team| team.corrections = 0);
        self.corrections = self.corrections.saturating_add(corrections);
        self.visited = 0;

        let losses = self.teams.iter_mut().flat_map(Team::take_losses);
        let (sum, count) = losses.fold((0.0, 0.0), |(sum, count), loss| (sum + loss, count + 1.0));
        let loss = sum / count / self.total_weight;
        if loss.is_nan() || loss > self.runaway_loss {
            return Err(self.diverged());
        }
        self.offer_to_pocket()?;
        self.count_candidates();
        let pocket_error = self.pocket.as_ref().map(|best| best.error);
        self.history.push(pocket_error.unwrap_or(loss));
        let mistakes = corrections as f64 / self.order.len() as f64;
        let gives_up = self.patience.as_mut().is_some_and(|patience| patience.runs_out(mistakes));
        if self.rate.settles(loss) || corrections == 0 || pocket_error == Some(0.0) {
            self.stop = Some(Stop::Converged);
        } else if gives_up || self.history.len() >= self.last_epoch {
            self.stop = Some(Stop::Limit);
        }
        Ok(())
    }

    fn offer_to_pocket(&mut self) -> Result<()> {
        if R::POCKET {
            let candidate = self.current()?;
            let waiting = candidate.weights().len() * (self.candidates.len() + 1);
            self.candidates.push(candidate);
            if waiting > MAX_WAITING_WEIGHTS {
                self.count_candidates();
            }
        }
        Ok(())
    }

    fn count_candidates(&mut self) {
        let best =
            Best::among(std::mem::take(&mut self.candidates), &self.batch, self.total_weight);
        self.pocket = self.pocket.take().into_iter().chain(best).reduce(Best::or_better);
    }

    fn epoch_corrections(&self) -> u64 {
        self.teams.iter().map(|team| team.corrections).sum()
    }

    fn diverged(&self) -> Error {
        diverged(self.history.len() as u64 + 1)
    }

    /// Blames the rate if one was given, and otherwise the row.
    fn overflow(&self, row: usize) -> Error {
        if self.settings.rate.given().is_some() { self.diverged() } else { Error::Overflow { row } }
    }

    fn describe(&self, neurons: LinearModel) -> NeuronModel {
        let report =
            Report { steps: self.history.len() as u64, stop: self.stop.unwrap_or(Stop::Limit) };
        NeuronModel {
            neurons: neurons.with_report(report),
            history: self.history.clone(),
            corrections: self.corrections.saturating_add(self.epoch_corrections()),
            rows: self.rows_seen,
            scaling: self.scaling.clone(),
        }
    }

    /// The latest weights, in the units of the raw rows.
    fn current(&self) -> Result<LinearModel> {
        let biases: Vec<f64> = self.teams.iter().flat_map(Team::biases).copied().collect();
        let (mut weights, count) = (DMatrix::zeros(biases.len(), self.batch.width()), biases.len());
        let mut first = 0;
        for team in &self.teams {
            team.write_weights(&mut weights.as_mut_slice()[first..], count);
            first += team.biases().len();
        }
        let factors = self.scaling.iter().flat_map(Scaling::factors);
        weights.column_iter_mut().zip(factors).for_each(|(mut column, &factor)| column *= factor);
        match &self.scaling {
            Some(scaling) => LinearModel::centred(&weights, biases, scaling.centre().to_vec()),
            None => LinearModel::new(&weights, biases),
        }
        .map_err(|_| self.diverged())
    }

    /// The reverse of [`current`](Self::current).
    fn load(&mut self, model: &LinearModel) -> Result<()> {
        let mut biases = model.biases().to_vec();
        if let Some(scaling) = &self.scaling {
            model.write_values(&Features::dense(scaling.centre(), model.width())?, &mut biases);
        }
        let factor = |j: usize| self.scaling.as_ref().map_or(1.0, |scaling| scaling.factors()[j]);
        let neuron = |(i, bias): (usize, f64)| {
            let raw = model.weights();
            ((0..model.width()).map(|j| raw[(i, j)] / factor(j)).collect(), bias)
        };
        let mut neurons = biases.into_iter().enumerate().map(neuron);
        for team in &mut self.teams {
            team.set_neurons(|| neurons.next().unwrap_or_default());
        }
        Ok(())
    }

    /// The mean `‖x‖²` of a sample of the scaled rows, times the mean weight.
    fn typical_squared_norm(&self) -> f64 {
        let Some(scaling) = &self.scaling else { return 1.0 };
        let sample = self.order.iter().step_by(self.order.len().div_ceil(SAMPLED_ROWS));
        let count = sample.len() as f64;
        let (mut columns, mut values, mut squares) = (Vec::new(), Vec::new(), 0.0);
        for &row in sample {
            scaling.append(
                self.batch.features().row(row),
                &self.centred_columns,
                &mut columns,
                &mut values,
            );
            squares += values.drain(..).map(|z| z * z).sum::<f64>();
            columns.clear();
        }
        (1.0 + squares / count) * self.total_weight / self.order.len() as f64
    }
}

/// The bipolar coding, once `rows` are known to be binary.
fn bipolar(features: &Features, rows: &[usize]) -> Result<Scaling> {
    for &row in rows {
        if let Some((column, value)) = features.row(row).non_zeros().find(|entry| entry.1 != 1.0) {
            let expected = "0 or 1, when `coding` is `bipolar`".into();
            return Err(Error::Value { row, column, value, expected });
        }
    }
    Ok(Scaling::bipolar(features.width()))
}
