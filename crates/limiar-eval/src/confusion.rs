//! The confusion matrix, and the scores that follow from it.
//!
//! For a class with `hits` right answers, `support` true rows and `claimed` predicted rows:
//! `precision = hits / claimed`, `recall = hits / support`, `F1 = 2·hits / (support + claimed)`.
//! A ratio with nothing to divide by is 0.

use std::collections::BTreeMap;

use limiar_core::{Result, check};

/// The normal deviate that leaves 2.5% in each tail.
const Z_95: f64 = 1.959_963_984_540_054;

/// How often each true class got each answer. It grows to hold any class that it is given.
///
/// ```
/// let confusion = limiar_eval::Confusion::of(&[1, 1, 1, 0], &[1, 0, 0, 0])?;
/// assert_eq!(confusion.class(1).precision, 1.0);
/// assert_eq!(confusion.class(1).recall, 1.0 / 3.0);
/// # Ok::<(), limiar_eval::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Confusion {
    classes: Vec<Totals>,
    /// Only the mistakes that occur, so that many classes do not take their square in memory.
    mistakes: BTreeMap<(usize, usize), f64>,
    rows: usize,
    squared_weights: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Totals {
    hits: f64,
    support: f64,
    claimed: f64,
}

/// The scores of one class, or their average over the classes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClassScores {
    /// The share of the rows given this class that have it.
    pub precision: f64,
    /// The share of the rows that have this class that were given it.
    pub recall: f64,
    /// The harmonic mean of the two.
    pub f1: f64,
    /// The rows that have this class, or their summed weight.
    pub support: f64,
}

impl Confusion {
    /// No rows yet.
    pub fn new(class_count: usize) -> Self {
        Self { classes: vec![Totals::default(); class_count], ..Self::default() }
    }

    /// Counts each row's true and predicted class number.
    pub fn of(truth: &[usize], predicted: &[usize]) -> Result<Self> {
        check::count("predictions, one per label", truth.len(), predicted.len())?;
        let mut confusion = Self::default();
        truth.iter().zip(predicted).for_each(|(&truth, &answer)| confusion.add(truth, answer, 1.0));
        Ok(confusion)
    }

    /// Counts one row, `weight` times.
    pub fn add(&mut self, truth: usize, predicted: usize, weight: f64) {
        let class_count = self.classes.len().max(truth.max(predicted) + 1);
        self.classes.resize(class_count, Totals::default());
        self.classes[truth].support += weight;
        self.classes[predicted].claimed += weight;
        if truth == predicted {
            self.classes[truth].hits += weight;
        } else {
            *self.mistakes.entry((truth, predicted)).or_default() += weight;
        }
        self.rows += usize::from(weight > 0.0);
        self.squared_weights += weight * weight;
    }

    /// The number of classes.
    pub fn class_count(&self) -> usize {
        self.classes.len()
    }

    /// The number of rows that have weight.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The summed weight of the rows.
    pub fn total(&self) -> f64 {
        self.sum(|class| class.support)
    }

    /// The rows of class `truth` that were given class `predicted`, or their summed weight.
    pub fn count(&self, truth: usize, predicted: usize) -> f64 {
        if truth == predicted {
            return self.totals(truth).hits;
        }
        self.mistakes.get(&(truth, predicted)).copied().unwrap_or(0.0)
    }

    /// Every [`count`](Self::count): a row per true class, a column per predicted class.
    pub fn matrix(&self) -> Vec<Vec<f64>> {
        let classes = || 0..self.class_count();
        classes().map(|truth| classes().map(|answer| self.count(truth, answer)).collect()).collect()
    }

    /// Each `(truth, predicted, count)` off the diagonal that occurs, the commonest first.
    pub fn mistakes(&self) -> Vec<(usize, usize, f64)> {
        let cells = self.mistakes.iter().map(|(&(truth, answer), &count)| (truth, answer, count));
        let mut cells: Vec<_> = cells.filter(|cell| cell.2 > 0.0).collect();
        cells.sort_by(|a, b| b.2.total_cmp(&a.2));
        cells
    }

    /// The share of the rows that were answered rightly.
    pub fn accuracy(&self) -> f64 {
        ratio(self.sum(|class| class.hits), self.total())
    }

    /// Wilson's 95% interval for the accuracy on other independent rows from the same source.
    /// Weighted rows count as `(Σw)² / Σw²` rows.
    pub fn accuracy_interval(&self) -> (f64, f64) {
        let (p, n) = (self.accuracy(), ratio(self.total().powi(2), self.squared_weights));
        let z2 = Z_95 * Z_95;
        let centre = (n * p + z2 / 2.0) / (n + z2);
        let reach = Z_95 * (n * p * (1.0 - p) + z2 / 4.0).sqrt() / (n + z2);
        ((centre - reach).clamp(0.0, p), (centre + reach).clamp(p, 1.0))
    }

    /// The mean recall of the classes that have rows.
    pub fn balanced_accuracy(&self) -> f64 {
        let present = self.classes.iter().filter(|class| class.support > 0.0).count();
        ratio(self.sum(|class| ratio(class.hits, class.support)), present as f64)
    }

    /// The scores of one class.
    pub fn class(&self, class: usize) -> ClassScores {
        self.totals(class).scores()
    }

    /// The plain mean of each score over the classes that have rows or were predicted.
    pub fn macro_average(&self) -> ClassScores {
        let met = self.classes.iter().filter(|class| class.support + class.claimed > 0.0).count();
        let mean = |score: fn(ClassScores) -> f64| {
            ratio(self.sum(|class| score(class.scores())), met as f64)
        };
        ClassScores {
            precision: mean(|class| class.precision),
            recall: mean(|class| class.recall),
            f1: mean(|class| class.f1),
            support: self.total(),
        }
    }

    /// Matthews' correlation between truth and prediction: 1 if all are right, 0 by chance.
    pub fn matthews(&self) -> f64 {
        let (truths, answers) = (self.total(), self.sum(|class| class.claimed));
        let truth = |class: &Totals| ratio(class.support, truths);
        let answer = |class: &Totals| ratio(class.claimed, answers);
        let covariance = self.accuracy() - self.sum(|class| truth(class) * answer(class));
        let truth_variance = self.sum(|class| truth(class) * (1.0 - truth(class)));
        let answer_variance = self.sum(|class| answer(class) * (1.0 - answer(class)));
        ratio(covariance, (truth_variance * answer_variance).sqrt()).clamp(-1.0, 1.0)
    }

    fn totals(&self, class: usize) -> Totals {
        self.classes.get(class).copied().unwrap_or_default()
    }

    fn sum(&self, term: impl Fn(&Totals) -> f64) -> f64 {
        self.classes.iter().map(term).sum()
    }
}

impl Totals {
    fn scores(&self) -> ClassScores {
        ClassScores {
            precision: ratio(self.hits, self.claimed),
            recall: ratio(self.hits, self.support),
            f1: ratio(2.0 * self.hits, self.support + self.claimed),
            support: self.support,
        }
    }
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
