//! The dual perceptron: the perceptron rule, written with dot products only, so that a kernel fits.
//!
//! `αᵢ` counts the mistakes on point `i`, so `w = Σ αᵢyᵢφ(xᵢ)` and `f(x) = Σ αᵢyᵢK(xᵢ, x) + b`.
//! When a point's margin `yᵢf(xᵢ)` is at most 0, `αᵢ += 1` and `b += yᵢ`. A margin of exactly 0 has
//! to be a mistake, or training would stop at `α = 0`.

use std::sync::atomic::{AtomicUsize, Ordering};

use limiar_core::random::{Generator, derive_seed, generator};
use limiar_core::{Examples, Learner, Report, Result, Stop, check};
use limiar_linalg::add_scaled;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gram::{Gram, Points, Route};
use crate::pair::{Pair, Solution, assemble};
use crate::sums::Sums;
use crate::{Kernel, KernelFunction, KernelModel, cache};

/// Points that are visited between two updates of `f` at all the others.
const STRETCH: usize = 256;
/// A stretch or two of rows with this many features make too few mistakes to repay packing them.
const WIDE: usize = 1024;

/// The settings of the dual perceptron. Many classes are set one against one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, bound(deserialize = "K: Default + Deserialize<'de>"))]
#[schemars(bound = "K: Default + Serialize + JsonSchema")]
pub struct DualPerceptron<K = Kernel> {
    #[serde(flatten)]
    kernel: K,
    /// The most passes over the data; training ends sooner after a pass with no mistake.
    epochs: usize,
    /// Whether to return the counts that made the fewest errors, and not simply the last.
    pocket: bool,
    /// Whether each pass visits the rows in a new random order, and not in the order given.
    shuffle: bool,
    /// The seed of that order.
    seed: u64,
}

impl<K: Default> Default for DualPerceptron<K> {
    fn default() -> Self {
        Self { kernel: K::default(), epochs: 50, pocket: true, shuffle: true, seed: 0 }
    }
}

impl DualPerceptron {
    /// An RBF kernel, at most 50 epochs in random order, and a pocket.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<K: KernelFunction + Clone> DualPerceptron<K> {
    /// Sets the kernel: a [`Kernel`], a [`Precomputed`](crate::Precomputed) matrix or your own.
    pub fn kernel<Other: KernelFunction>(self, kernel: Other) -> DualPerceptron<Other> {
        let Self { epochs, pocket, shuffle, seed, .. } = self;
        DualPerceptron { kernel, epochs, pocket, shuffle, seed }
    }

    /// Sets the most passes over the data. On inseparable data α grows without bound.
    #[must_use]
    pub fn epochs(self, epochs: usize) -> Self {
        Self { epochs, ..self }
    }

    /// Sets whether to return the counts that made the fewest errors, and not simply the last.
    #[must_use]
    pub fn pocket(self, pocket: bool) -> Self {
        Self { pocket, ..self }
    }

    /// Sets whether the rows are visited in random order, and not in the order given.
    #[must_use]
    pub fn shuffle(self, shuffle: bool) -> Self {
        Self { shuffle, ..self }
    }

    /// Sets the seed of the random order.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Begins training, to be advanced an epoch at a time.
    pub fn start<'a>(&self, examples: &Examples<'a>) -> Result<DualPerceptronTraining<'a, K>> {
        let job = Job::new(self, examples)?;
        let rows_by_class = examples.rows_by_class();
        let pairs = Pair::all(&rows_by_class)?.into_iter().enumerate();
        let runs = pairs.map(|(index, pair)| job.begin(index, pair)).collect();
        Ok(DualPerceptronTraining { job, runs })
    }
}

impl<K: KernelFunction + Clone> Learner for DualPerceptron<K> {
    type Model = KernelModel<K>;

    /// Each pair runs to its end in turn, so that only those in progress take memory.
    fn learn(&self, examples: &Examples) -> Result<KernelModel<K>> {
        let job = Job::new(self, examples)?;
        let rows_by_class = examples.rows_by_class();
        let pairs = Pair::all(&rows_by_class)?;
        let epochs_done = AtomicUsize::new(0);
        let solve = |(index, &pair): (usize, &Pair)| {
            let mut run = job.begin(index, pair);
            while run.stop.is_none() {
                job.advance(&mut run)?;
                let skipped = if run.stop.is_some() { self.epochs - run.epochs } else { 0 };
                let done = epochs_done.fetch_add(1 + skipped, Ordering::Relaxed);
                examples.notify("epochs", done / pairs.len(), self.epochs)?;
            }
            Ok(job.solution(&run))
        };
        let pairs = pairs.par_iter().enumerate().with_max_len(1);
        job.model(rayon::scope(|_| pairs.map(solve).collect::<Result<_>>())?)
    }
}

/// A dual perceptron in the middle of its training; see [`DualPerceptron::start`].
pub struct DualPerceptronTraining<'a, K> {
    job: Job<'a, K>,
    runs: Vec<Run>,
}

impl<K: KernelFunction + Clone> DualPerceptronTraining<'_, K> {
    /// One pass over the data. Gives the reason once training has stopped.
    pub fn step(&mut self) -> Result<Option<Stop>> {
        let mut unfinished = self.runs.iter_mut().filter(|run| run.stop.is_none());
        unfinished.try_for_each(|run| self.job.advance(run))?;
        Ok(self.runs.iter().try_fold(Stop::Converged, |worst, run| Some(worst.max(run.stop?))))
    }

    /// α: the mistakes so far on each training row, times its weight, summed over the pairs.
    pub fn mistakes(&self) -> Vec<f64> {
        let mut mistakes = vec![0.0; self.job.examples.len()];
        for Run { sums, .. } in &self.runs {
            sums.samples()
                .iter()
                .zip(sums.betas())
                .for_each(|(&row, beta)| mistakes[row] += beta.abs());
        }
        mistakes
    }

    /// The model as it stands, or as the pocket holds it.
    pub fn model(&self) -> Result<KernelModel<K>> {
        self.job.model(self.runs.iter().map(|run| self.job.solution(run)).collect())
    }
}

/// What the pairs of one fit share. It works in `f64`, so that on integers it is exact.
struct Job<'a, K> {
    settings: DualPerceptron<K>,
    examples: Examples<'a>,
    route: Route,
    points: Points<'a, f64>,
}

impl<'a, K: KernelFunction + Clone> Job<'a, K> {
    fn new(settings: &DualPerceptron<K>, examples: &Examples<'a>) -> Result<Self> {
        check::at_least_one("epochs", settings.epochs)?;
        let kernel = settings.kernel.fitted(examples)?;
        let few_and_wide = examples.len() <= 2 * STRETCH
            && !examples.features().is_sparse()
            && examples.width() >= WIDE;
        let route = Route::choose(
            kernel.formula().filter(|_| !few_and_wide),
            examples.features(),
            &examples.rows_by_class().concat(),
            false,
        );
        let points = Points::new(&route, examples.features().clone());
        Ok(Self {
            settings: DualPerceptron { kernel, ..*settings },
            examples: examples.clone(),
            route,
            points,
        })
    }

    fn gram(&self) -> Gram<'_, f64> {
        Gram {
            kernel: &self.settings.kernel,
            route: &self.route,
            rows: &self.points,
            columns: &self.points,
        }
    }

    fn begin(&self, index: usize, pair: Pair) -> Run {
        let (rows, steps) = pair.rows_and_signed_weights(&self.examples);
        Run {
            order: (0..rows.len()).collect(),
            shuffler: self
                .settings
                .shuffle
                .then(|| generator(derive_seed(self.settings.seed, index))),
            pocket: Pocket { errors: f64::INFINITY, betas: vec![0.0; rows.len()], bias: 0.0 },
            sums: Sums::new(self.gram(), rows, cache::bytes(cache::DEFAULT_MEGABYTES)),
            steps,
            bias: 0.0,
            epochs: 0,
            stop: None,
        }
    }

    fn advance(&self, run: &mut Run) -> Result<()> {
        if run.epoch(self.gram())? == 0 {
            run.stop = Some(Stop::Converged);
        } else if run.epochs == self.settings.epochs {
            run.stop = Some(Stop::Limit);
        }
        Ok(())
    }

    fn solution(&self, run: &Run) -> Solution {
        let report = Report { steps: run.epochs as u64, stop: run.stop.unwrap_or(Stop::Limit) };
        let (betas, bias) = match self.settings.pocket {
            true => (run.pocket.betas.as_slice(), run.pocket.bias),
            false => (run.sums.betas(), run.bias),
        };
        Solution::new(run.sums.samples(), betas, bias, report)
    }

    fn model(&self, solutions: Vec<Solution>) -> Result<KernelModel<K>> {
        assemble(self.settings.kernel.clone(), &self.examples, solutions, None)
    }
}

/// One pair's training, with `βᵢ = αᵢyᵢ`.
struct Run {
    sums: Sums<f64>,
    bias: f64,
    /// What a mistake adds to each point's β: its target, times its weight.
    steps: Vec<f64>,
    order: Vec<usize>,
    shuffler: Option<Generator>,
    pocket: Pocket,
    epochs: usize,
    stop: Option<Stop>,
}

struct Pocket {
    errors: f64,
    betas: Vec<f64>,
    bias: f64,
}

fn is_mistake(target: f64, output: f64) -> bool {
    target.signum() * output <= 0.0
}

impl Run {
    /// Visits every point once, and returns the number of mistakes.
    fn epoch(&mut self, gram: Gram<f64>) -> Result<usize> {
        if let Some(shuffler) = &mut self.shuffler {
            self.order.shuffle(shuffler);
        }
        self.epochs += 1;
        let mut mistakes = 0;
        for start in (0..self.order.len()).step_by(STRETCH) {
            let stretch = self.order[start..self.order.len().min(start + STRETCH)].to_vec();
            // Values that come one call at a time gain nothing from waiting for each other.
            let at_once = if matches!(gram.route, Route::Calls) { 1 } else { STRETCH };
            let before = mistakes;
            for points in stretch.chunks(at_once) {
                let corrected = self.visit(gram, points);
                if !corrected.is_empty() {
                    mistakes += corrected.len();
                    self.sums.set(gram, corrected.into_iter())?;
                }
            }
            if mistakes > before {
                self.offer_to_pocket();
            }
        }
        Ok(mistakes)
    }

    /// Applies the rule to each point in turn, following `f` on these points only. Gives the new βs.
    fn visit(&mut self, gram: Gram<f64>, points: &[usize]) -> Vec<(usize, f64)> {
        let samples: Vec<usize> = points.iter().map(|&i| self.sums.samples()[i]).collect();
        let mut sums: Vec<f64> = points.iter().map(|&i| self.sums.values()[i]).collect();
        let (mut columns, mut corrected) = (None, Vec::new());
        for (turn, &i) in points.iter().enumerate() {
            let step = self.steps[i];
            if is_mistake(step, sums[turn] + self.bias) {
                corrected.push((i, self.sums.betas()[i] + step));
                self.bias += step;
                if turn + 1 < points.len() {
                    let (columns, kernel_row) = columns.get_or_insert_with(|| {
                        (gram.columns.columns(gram.route, &samples), [0.0; STRETCH])
                    });
                    gram.write(&samples[turn..=turn], columns, kernel_row);
                    add_scaled(&mut sums, step, kernel_row);
                }
            }
        }
        corrected
    }

    /// `f` is known at every point, so counting errors takes no kernel values.
    fn offer_to_pocket(&mut self) {
        let error = |(&step, sum): (&f64, &f64)| {
            if is_mistake(step, sum + self.bias) { step.abs() } else { 0.0 }
        };
        let errors = self.steps.iter().zip(self.sums.values()).map(error).sum();
        if errors < self.pocket.errors {
            self.pocket = Pocket { errors, betas: self.sums.betas().to_vec(), bias: self.bias };
        }
    }
}
