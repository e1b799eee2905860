//! What a search finds.

use std::collections::BTreeSet;
use std::ops::Deref;

use limiar_core::{Batch, Features, Result};
use limiar_data::{Label, Table};
use limiar_eval::{CrossValidation, Majority, Split, Standings, Validation};

use crate::Trainer;

/// The candidates' [`Standings`], to which it dereferences, and what to weigh them against.
#[derive(Clone, Debug)]
pub struct Findings {
    standings: Standings<Trainer>,
    baseline: Validation,
    folds: usize,
    scarce: Vec<Label>,
    unlearned: Vec<Label>,
}

impl Findings {
    pub(super) fn new(
        standings: Standings<Trainer>,
        baseline: Validation,
        table: &Table,
        splits: &[Split],
    ) -> Self {
        let labels = table.labels();
        let count = |rows: &[usize]| {
            let mut counts = vec![0; table.classes().len()];
            let weighs = |row: &&usize| table.weights().is_none_or(|weights| weights[**row] > 0.0);
            rows.iter().filter(weighs).for_each(|&row| counts[labels[row]] += 1);
            counts
        };
        let all = count(&Vec::from_iter(0..table.len()));
        let scarce = (0..all.len()).filter(|&class| all[class] < splits.len());
        let unlearned = splits.iter().flat_map(|split| {
            let (learned, tested) = (count(&split.train), count(&split.test));
            (0..all.len()).filter(move |&class| learned[class] == 0 && tested[class] > 0)
        });
        let label = |class: usize| table.classes()[class].clone();
        Self {
            standings,
            baseline,
            folds: splits.len(),
            scarce: scarce.map(label).collect(),
            unlearned: BTreeSet::from_iter(unlearned).into_iter().map(label).collect(),
        }
    }

    /// How well always answering with the commonest class does, on the same folds.
    pub fn baseline(&self) -> &Validation {
        &self.baseline
    }

    /// The number of folds.
    pub fn folds(&self) -> usize {
        self.folds
    }

    /// The classes that have fewer rows than there are folds, so that some folds never test them.
    pub fn scarce_classes(&self) -> &[Label] {
        &self.scarce
    }

    /// The classes that some fold tests without having learned them. Those rows count as wrong.
    pub fn unlearned_classes(&self) -> &[Label] {
        &self.unlearned
    }
}

impl Deref for Findings {
    type Target = Standings<Trainer>;

    fn deref(&self) -> &Standings<Trainer> {
        &self.standings
    }
}

pub(super) fn baseline(table: &Table, validation: &CrossValidation) -> Result<Validation> {
    let unused = Features::dense(vec![0.0f32; table.len()], 1)?;
    let rows = Batch::new(unused, table.labels(), table.classes().len())?;
    let rows = match table.weights() {
        Some(weights) => rows.weighted(weights.iter().copied())?,
        None => rows,
    };
    validation.validate(&Majority, &rows)
}
