//! Every score of a model on some rows, gathered a batch at a time.

use std::ops::Deref;

use limiar_core::{Error, Result, check};
use rayon::prelude::*;

use crate::curve::Ranked;
use crate::{Answers, Confusion, Ranking};

/// Curves need a number per class for every row. Past this many they are given up.
const MAX_RANKED: usize = 1 << 26;

/// The scores of a model whose classes are numbers. It dereferences to the [`Confusion`] matrix.
///
/// A true class beyond the model's own is one that it never saw: such a row counts as wrong.
#[derive(Clone, Debug, PartialEq)]
pub struct Scores {
    class_count: usize,
    confusion: Confusion,
    /// `Σ −w·ln p`, as long as every batch has had probabilities.
    loss: Option<f64>,
    ranked: Option<Kept>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Kept {
    strengths: Vec<f64>,
    truth_and_weight: Vec<(usize, f64)>,
}

impl Scores {
    /// No rows yet, for a model of `class_count` classes.
    pub fn new(class_count: usize) -> Self {
        let confusion = Confusion::new(class_count);
        Self { class_count, confusion, loss: Some(0.0), ranked: Some(Kept::default()) }
    }

    /// Adds a batch of rows: the model's answers, the true classes and, optionally, weights.
    pub fn add(
        &mut self,
        answers: &Answers,
        truth: &[usize],
        weights: Option<&[f64]>,
    ) -> Result<()> {
        self.check(answers, truth, weights)?;
        if truth.is_empty() {
            return Ok(());
        }
        let rows = || (0..truth.len()).map(|row| (truth[row], weights.map_or(1.0, |w| w[row])));
        for ((truth, weight), &predicted) in rows().zip(answers.classes()) {
            self.confusion.add(truth, predicted, weight);
        }

        self.loss = self.loss.zip(answers.probabilities()).map(|(loss, probabilities)| {
            let rows = rows().zip(probabilities.chunks_exact(self.class_count));
            rows.fold(loss, |loss, ((truth, weight), probabilities)| {
                let p = probabilities.get(truth).copied().unwrap_or(0.0);
                loss - weight * p.clamp(f64::EPSILON, 1.0).ln()
            })
        });

        let added = answers.strengths();
        self.ranked.take_if(|kept| added.is_empty() || kept.strengths.len() > MAX_RANKED);
        if let Some(ranked) = &mut self.ranked {
            ranked.strengths.extend(added);
            ranked.truth_and_weight.extend(rows());
        }
        Ok(())
    }

    fn check(&self, answers: &Answers, truth: &[usize], weights: Option<&[f64]>) -> Result<()> {
        check::count("predictions, one per label", truth.len(), answers.classes().len())?;
        if let found @ 1.. = answers.strengths().len() {
            check::count(
                "numbers, one per class for each row",
                truth.len() * self.class_count,
                found,
            )?;
        }
        let Some(weights) = weights else { return Ok(()) };
        check::count("weights, one per row", truth.len(), weights.len())?;
        let bad = weights.iter().position(|&weight| !(weight >= 0.0 && weight.is_finite()));
        bad.map_or(Ok(()), |row| Err(Error::Weight { row, value: weights[row] }))
    }

    /// The confusion matrix.
    pub fn confusion(&self) -> &Confusion {
        &self.confusion
    }

    /// The mean of `−ln p(true class)`, if the model has probabilities. A probability counts as at
    /// least 2⁻⁵², so one row costs at most 36.
    pub fn log_loss(&self) -> Option<f64> {
        self.loss.filter(|_| self.rows() > 0).map(|loss| loss / self.total())
    }

    /// The rows in the order of one class's probability or, for a model with none, of the class's
    /// lead over its best rival. There is none past 2²⁶ rows times classes.
    pub fn ranking(&self, class: usize) -> Option<Ranking> {
        self.rows_for(class).map(Ranking::weighted)
    }

    /// The area under the ROC curve: of the second class if there are two, and otherwise the mean
    /// over the classes that have rows, each against the rest.
    pub fn roc_auc(&self) -> Option<f64> {
        self.areas()[0]
    }

    /// The area under the precision-recall curve, of the same classes as [`roc_auc`](Self::roc_auc).
    pub fn average_precision(&self) -> Option<f64> {
        self.areas()[1]
    }

    /// The [`roc_auc`](Self::roc_auc) and the [`average_precision`](Self::average_precision), for
    /// the cost of one.
    pub fn areas(&self) -> [Option<f64>; 2] {
        let of_class = |class| {
            let ranking = Ranking::for_areas(self.rows_for(class)?);
            Some([Ranking::roc, Ranking::precision_recall].map(|curve| Some(curve(&ranking)?.area)))
        };
        let classes = usize::from(self.class_count == 2)..self.class_count;
        let by_class: Vec<_> = classes.into_par_iter().filter_map(of_class).collect();
        [0, 1].map(|curve| {
            let areas: Vec<f64> = by_class.iter().filter_map(|areas| areas[curve]).collect();
            (!areas.is_empty()).then(|| areas.iter().sum::<f64>() / areas.len() as f64)
        })
    }

    fn rows_for(&self, class: usize) -> Option<impl Iterator<Item = Ranked> + Clone> {
        let kept = self.ranked.as_ref().filter(|_| class < self.class_count)?;
        let rows = kept.strengths.chunks_exact(self.class_count).zip(&kept.truth_and_weight);
        Some(rows.map(move |(of, &(truth, weight))| (of[class], truth == class, weight)))
    }
}

impl Deref for Scores {
    type Target = Confusion;

    fn deref(&self) -> &Confusion {
        &self.confusion
    }
}
