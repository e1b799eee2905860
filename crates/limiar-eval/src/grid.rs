//! Choosing settings by cross-validation.

use limiar_core::{Batch, Examples, Learner, Result};

use crate::{CrossValidation, Foldable, Standings};

/// Candidate settings of one method.
///
/// It is itself a learner, which refits the best candidate on all the rows. Cross-validating it
/// is nested cross-validation, whose score, unlike the winner's own, is not optimistic.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid<L> {
    candidates: Vec<L>,
    validation: CrossValidation,
}

impl<L> Grid<L> {
    /// One candidate, to [`vary`](Self::vary).
    pub fn new(settings: L) -> Self {
        Self::from_iter([settings])
    }

    /// Replaces each candidate with one for each of the `values`, which `set` puts in place:
    /// `.vary([1.0, 10.0], Svm::c)`.
    #[must_use]
    pub fn vary<V: Clone>(
        self,
        values: impl IntoIterator<Item = V>,
        set: impl Fn(L, V) -> L,
    ) -> Self
    where
        L: Clone,
    {
        let values: Vec<V> = values.into_iter().collect();
        let variants = |base: &L| -> Vec<L> {
            values.iter().map(|value| set(base.clone(), value.clone())).collect()
        };
        Self { candidates: self.candidates.iter().flat_map(variants).collect(), ..self }
    }

    /// How the candidates are scored.
    #[must_use]
    pub fn validation(self, validation: CrossValidation) -> Self {
        Self { validation, ..self }
    }

    /// The candidates.
    pub fn candidates(&self) -> &[L] {
        &self.candidates
    }
}

impl<L> FromIterator<L> for Grid<L> {
    fn from_iter<I: IntoIterator<Item = L>>(candidates: I) -> Self {
        Self { candidates: candidates.into_iter().collect(), validation: CrossValidation::new() }
    }
}

impl<L: Learner> Grid<L> {
    /// Cross-validates every candidate on the same folds, and ranks them.
    pub fn search(&self, data: &impl Foldable) -> Result<Standings<&L>> {
        let outcomes = self.validation.validate_groups(&[&self.candidates], data)?;
        Ok(self.validation.rank(self.candidates.iter().zip(outcomes)))
    }
}

impl<L: Learner> Learner for Grid<L> {
    type Model = L::Model;

    fn learn(&self, examples: &Examples) -> Result<L::Model> {
        let batch: &Batch = examples;
        self.search(batch)?.best()?.learn(examples)
    }
}
