//! Probabilities for a model that has only scores.
//!
//! A model's *margins* are its decision values, one per pair of classes, or else each class's lead
//! over its best rival. Each margin `m` gets a sigmoid `1 / (1 + e^−(slope·m + offset))`, fitted to
//! rows that the model did not learn from. The pairs' probabilities are then coupled, and the
//! classes' are divided by their sum.

mod coupling;
mod held_out;
mod sigmoid;

use limiar_core::multiclass::pair_count;
use limiar_core::{
    Error, Examples, Features, Learner, Model, Probabilistic, Report, Result, check, predict, store,
};
use serde::{Deserialize, Serialize};

use crate::answers::to_leads;
use held_out::Learn;

/// The most margins that are held at once for one run of rows.
const MARGINS_AT_ONCE: usize = 1 << 20;

/// Gives the models of any learner probabilities. The label is then always the likeliest class,
/// which near a boundary need not be the one that the plain model gives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibrated<L> {
    learner: L,
    folds: usize,
    seed: u64,
}

impl<L> Calibrated<L> {
    /// Calibrates `learner` on five folds.
    pub fn new(learner: L) -> Self {
        Self { learner, folds: 5, seed: 0 }
    }

    /// The number of folds, each of which costs one more fit.
    #[must_use]
    pub fn folds(self, folds: usize) -> Self {
        Self { folds, ..self }
    }

    /// The seed of the split into folds.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

impl<L: Default> Default for Calibrated<L> {
    fn default() -> Self {
        Self::new(L::default())
    }
}

impl<L: Learner> Learner for Calibrated<L> {
    type Model = CalibratedModel<L::Model>;

    fn learn(&self, examples: &Examples) -> Result<Self::Model> {
        let plan = held_out::Plan::new(examples, self.folds, self.seed)?;
        let model = plan.learn_all(|examples| self.learner.learn(examples))?;
        let learn: &Learn = &|examples| Ok(Box::new(self.learner.learn(examples)?));
        let calibration = plan.calibrate(Margins::of(&model), learn)?;
        CalibratedModel::new(model, calibration)
    }
}

/// The sigmoids that turn a model's margins into probabilities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calibration {
    per: Margins,
    #[serde(with = "store::numbers")]
    slopes: Vec<f64>,
    #[serde(with = "store::numbers")]
    offsets: Vec<f64>,
}

impl Calibration {
    /// The slope of each sigmoid, above 0: one per pair of classes if the model is
    /// [`Pairwise`](limiar_core::Pairwise), and otherwise one per class.
    pub fn slopes(&self) -> &[f64] {
        &self.slopes
    }

    /// The offset of each sigmoid.
    pub fn offsets(&self) -> &[f64] {
        &self.offsets
    }
}

/// What a model has one margin for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Margins {
    Pair,
    Class,
}

impl Margins {
    fn of(model: &dyn Model) -> Self {
        if model.as_pairwise().is_some() { Self::Pair } else { Self::Class }
    }

    fn count(self, class_count: usize) -> usize {
        if self == Self::Pair { pair_count(class_count) } else { class_count }
    }
}

/// Hands `take` the margins of the rows, a run at a time, with the number of the run's first row.
fn for_margins(
    model: &dyn Model,
    rows: &Features,
    mut take: impl FnMut(usize, &mut [f64]),
) -> Result<()> {
    let run = (MARGINS_AT_ONCE / Margins::of(model).count(model.class_count())).max(1);
    for start in (0..rows.len()).step_by(run) {
        let rows = rows.slice(start..rows.len().min(start + run));
        let margins = match model.as_pairwise() {
            Some(model) => predict::decisions(model, &rows),
            None => predict::scores(model, &rows).map(|s| to_leads(s, model.class_count())),
        };
        take(start, &mut margins.map_err(|error| error.map_row(|row| start + row))?);
    }
    Ok(())
}

/// A model with its [`Calibration`]. Its scores are its probabilities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts<M>", bound(deserialize = "M: Model + Deserialize<'de>"))]
pub struct CalibratedModel<M> {
    model: M,
    calibration: Calibration,
}

#[derive(Deserialize)]
struct Parts<M> {
    model: M,
    calibration: Calibration,
}

impl<M: Model> TryFrom<Parts<M>> for CalibratedModel<M> {
    type Error = Error;

    fn try_from(parts: Parts<M>) -> Result<Self> {
        Self::new(parts.model, parts.calibration)
    }
}

impl<M: Model> CalibratedModel<M> {
    /// Joins a model and a calibration, if they fit each other.
    pub fn new(model: M, calibration: Calibration) -> Result<Self> {
        let Calibration { per, slopes, offsets } = &calibration;
        let count = per.count(model.class_count());
        let fits = *per == Margins::of(&model) && slopes.len() == count && offsets.len() == count;
        check::intact(fits && model.class_count() >= 2, "its calibration is for another model")?;
        check::intact(
            slopes.iter().all(|&slope| slope > 0.0),
            "a calibration slope is not above 0",
        )?;
        Ok(Self { model, calibration })
    }
}

impl<M> CalibratedModel<M> {
    /// The plain model, which learned from all the rows.
    pub fn inner(&self) -> &M {
        &self.model
    }

    /// The sigmoids.
    pub fn calibration(&self) -> &Calibration {
        &self.calibration
    }

    /// The plain model and the sigmoids.
    pub fn into_parts(self) -> (M, Calibration) {
        (self.model, self.calibration)
    }
}

impl<M: Model> Model for CalibratedModel<M> {
    fn width(&self) -> usize {
        self.model.width()
    }

    fn class_count(&self) -> usize {
        self.model.class_count()
    }

    fn write_scores(&self, rows: &Features, scores: &mut [f64]) -> Result<()> {
        self.write_probabilities(rows, scores)
    }

    fn report(&self) -> Report {
        self.model.report()
    }

    fn work_per_row(&self) -> usize {
        let sigmoids = self.calibration.slopes.len();
        self.model.work_per_row().saturating_add(sigmoids.saturating_mul(32 + self.class_count()))
    }

    fn as_probabilistic(&self) -> Option<&dyn Probabilistic> {
        Some(self)
    }
}

impl<M: Model> Probabilistic for CalibratedModel<M> {
    fn write_probabilities(&self, rows: &Features, probabilities: &mut [f64]) -> Result<()> {
        write_probabilities(&self.model, &self.calibration, rows, probabilities)
    }
}

fn write_probabilities(
    model: &dyn Model,
    Calibration { per, slopes, offsets }: &Calibration,
    rows: &Features,
    probabilities: &mut [f64],
) -> Result<()> {
    let class_count = model.class_count();
    for_margins(model, rows, |start, margins| {
        let out = &mut probabilities[start * class_count..];
        let out = &mut out[..margins.len() / slopes.len() * class_count];
        sigmoid::apply(slopes, offsets, margins);
        match per {
            Margins::Pair => coupling::couple(class_count, margins, out),
            Margins::Class => out.copy_from_slice(margins),
        }
        for row in out.chunks_exact_mut(class_count) {
            let sum: f64 = row.iter().sum();
            row.iter_mut().for_each(|p| *p /= sum);
        }
    })
}
