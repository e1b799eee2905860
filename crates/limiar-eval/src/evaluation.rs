//! Scores by label.

use std::collections::BTreeMap;
use std::ops::Deref;

use limiar_core::{Classifier, Dataset, Model, Result};

use crate::{Answers, ClassScores, Scores};

/// Scores `classifier` on labelled rows. Only rows that it was not fitted on say how it will do on
/// new data.
pub fn evaluate<M: Model, L: Ord + Clone>(
    classifier: &Classifier<M, L>,
    data: &Dataset<L>,
) -> Result<Evaluation<L>> {
    let mut evaluation = Evaluation::new(classifier.classes());
    let answers = Answers::of(classifier.model(), data.features())?;
    evaluation.add(&answers, data.labels(), data.batch().weights())?;
    Ok(evaluation)
}

/// [`Scores`], to which it dereferences, with the label of each class.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation<L> {
    /// The model's classes, and then the labels that it never saw.
    labels: Vec<L>,
    known: usize,
    numbers: BTreeMap<L, usize>,
    scores: Scores,
}

impl<L: Ord + Clone> Evaluation<L> {
    /// No rows yet, for a model with these classes, in its own order.
    pub fn new(classes: &[L]) -> Self {
        Self {
            labels: classes.to_vec(),
            known: classes.len(),
            numbers: classes.iter().cloned().zip(0..).collect(),
            scores: Scores::new(classes.len()),
        }
    }

    /// Adds a batch of rows. A true label that the model never saw counts as wrong.
    pub fn add<'a>(
        &mut self,
        answers: &Answers,
        truth: impl IntoIterator<Item = &'a L>,
        weights: Option<&[f64]>,
    ) -> Result<()>
    where
        L: 'a,
    {
        let truth: Vec<usize> = truth.into_iter().map(|label| self.number(label)).collect();
        self.scores.add(answers, &truth, weights)
    }

    fn number(&mut self, label: &L) -> usize {
        self.numbers.get(label).copied().unwrap_or_else(|| {
            self.numbers.insert(label.clone(), self.labels.len());
            self.labels.push(label.clone());
            self.labels.len() - 1
        })
    }
}

impl<L> Evaluation<L> {
    /// The label of each class number: the model's classes, and then the [`unseen`](Self::unseen).
    pub fn labels(&self) -> &[L] {
        &self.labels
    }

    /// The true labels that the model never saw, in the order met.
    pub fn unseen(&self) -> &[L] {
        &self.labels[self.known..]
    }

    /// Each label with its scores.
    pub fn per_class(&self) -> impl ExactSizeIterator<Item = (&L, ClassScores)> {
        self.labels.iter().enumerate().map(|(class, label)| (label, self.class(class)))
    }
}

impl<L> Deref for Evaluation<L> {
    type Target = Scores;

    fn deref(&self) -> &Scores {
        &self.scores
    }
}
