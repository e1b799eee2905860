//! The linear support vector machine, one class against the rest.
//!
//! It minimises `½‖w‖² + C Σᵢ loss(rᵢ)`, where `rᵢ = 1 − yᵢ(w·xᵢ + b)` is how far a point falls
//! short of the margin. The bias `b` is free.

mod centred;
mod curvature;
mod descent;
mod newton;
mod problem;
mod products;
mod row_set;
mod runs;
mod shares;
mod training;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use limiar_core::{Examples, Learner, LinearModel, Result, check, random};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use centred::Centred;
use problem::Problem;
pub use training::LinearSvmTraining;

/// Below this many values, counted once for each class, one thread finishes sooner than two.
const THREADED_VALUES: usize = 10_000;

/// What [`LinearSvm`] learns.
pub type LinearSvmModel = LinearModel;

/// What a point pays for falling `r` short of the margin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MarginLoss {
    /// `max(0, r)²`, which is smooth and so quicker to minimise.
    #[default]
    SquaredHinge,
    /// `max(0, r)`, as in the kernel SVM, which outliers sway less.
    Hinge,
}

/// The settings of a linear SVM.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct LinearSvm {
    /// The price of a point inside the margin; higher fits the training rows more closely.
    c: f64,
    /// How that price grows with the point's shortfall.
    loss: MarginLoss,
    /// Training ends when the objective is proved to be within this share of its minimum.
    tolerance: f64,
    /// The seed of the order in which wide rows are visited.
    seed: u64,
}

impl Default for LinearSvm {
    fn default() -> Self {
        Self { c: 1.0, loss: MarginLoss::default(), tolerance: 1e-3, seed: 0 }
    }
}

impl LinearSvm {
    /// The squared hinge, and `C = 1`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets `C`, the price of a point inside the margin. A row's weight multiplies it.
    #[must_use]
    pub fn c(self, c: f64) -> Self {
        Self { c, ..self }
    }

    /// Sets the loss.
    #[must_use]
    pub fn loss(self, loss: MarginLoss) -> Self {
        Self { loss, ..self }
    }

    /// Sets the largest duality gap at the end, as a share of the objective; 0.001 by default.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Sets the seed of the order in which wide rows are visited.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Begins training on two classes, to be advanced a step at a time.
    pub fn start<'a>(&self, examples: &'a Examples) -> Result<LinearSvmTraining<'a>> {
        check::count("classes, to train step by step", 2, examples.class_count())?;
        Ok(self.against_the_rest(1, &self.centre(examples)?))
    }

    fn centre<'a>(&self, examples: &'a Examples) -> Result<Arc<Centred<'a>>> {
        check::positive("c", self.c)?;
        check::fraction("tolerance", self.tolerance)?;
        let shape = [positive_classes(examples).len(), examples.width()];
        check::size("the weights of all the classes", &shape, LinearModel::MAX_WEIGHTS)?;
        Ok(Arc::new(Centred::new(examples, self.c)?))
    }

    fn against_the_rest<'a>(&self, class: usize, rows: &Arc<Centred<'a>>) -> LinearSvmTraining<'a> {
        let problem = Problem::new(rows.clone(), class, self.loss, self.tolerance);
        LinearSvmTraining::new(problem, random::derive_seed(self.seed, class))
    }
}

/// The classes that get a function. Of two, the second's is enough.
fn positive_classes(examples: &Examples) -> std::ops::Range<usize> {
    usize::from(examples.class_count() == 2)..examples.class_count()
}

impl Learner for LinearSvm {
    type Model = LinearSvmModel;

    fn learn(&self, examples: &Examples) -> Result<LinearSvmModel> {
        let rows = self.centre(examples)?;
        let (classes, done) = (positive_classes(examples), AtomicUsize::new(0));
        let solve = |class| {
            let mut training = self.against_the_rest(class, &rows);
            while training.step()?.is_none() {
                examples.notify("classes", done.load(Ordering::Relaxed), classes.len())?;
            }
            examples.notify("classes", done.fetch_add(1, Ordering::Relaxed) + 1, classes.len())?;
            Ok(training.solution())
        };
        let solutions: Result<Vec<_>> =
            if rows.len() * rows.row_size * classes.len() < THREADED_VALUES {
                classes.clone().map(solve).collect()
            } else {
                classes.clone().into_par_iter().with_max_len(1).map(solve).collect()
            };
        training::model(&rows, &solutions?)
    }
}
