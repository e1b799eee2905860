//! Tuning and comparing models on a table.

mod findings;
mod folds;

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::ControlFlow;
use std::sync::Arc;

use limiar_core::{Error as Core, Progress, check};
use limiar_data::Table;
use limiar_eval::{CrossValidation, Validation};

use crate::registry::{METHODS, Profile};
use crate::trainer::Watcher;
use crate::{AnyLearner, Result, Trainer};
pub use findings::Findings;
pub use folds::TableFolds;
use folds::as_core;

const MAX_CANDIDATES: usize = 100_000;

type Outcome = limiar_core::Result<Validation>;

/// Candidates to cross-validate on a table. Its columns are encoded, imputed and scaled afresh in
/// each fold, from that fold's training rows alone.
///
/// ```
/// use limiar::prelude::*;
///
/// let table = limiar::samples::WINE.table();
/// let search = Search::new(Trainer::of(Svm::new())?).vary("c", [0.001, 1.0])?;
/// let findings = search.run(&table)?;
/// assert_eq!(findings.best()?.learner().settings()["c"], 1.0);
/// let pipeline = findings.best()?.fit(table)?;
/// # Ok::<(), limiar::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Search {
    candidates: Vec<Trainer>,
    validation: CrossValidation,
    suitable_only: bool,
    watcher: Option<Watcher>,
}

impl FromIterator<Trainer> for Search {
    fn from_iter<I: IntoIterator<Item = Trainer>>(candidates: I) -> Self {
        Self {
            candidates: candidates.into_iter().collect(),
            validation: CrossValidation::new(),
            suitable_only: false,
            watcher: None,
        }
    }
}

impl Search {
    /// One candidate, to [`vary`](Self::vary) or simply to cross-validate.
    pub fn new(trainer: Trainer) -> Self {
        Self::from_iter([trainer])
    }

    /// The settings that are usually worth trying for this trainer's model.
    pub fn usual_grid(trainer: Trainer) -> Result<Self> {
        let mut grid = trainer.learner().method().grid().iter();
        grid.try_fold(Self::new(trainer), |search, (key, values)| search.vary(key, *values))
    }

    /// Every model that suits the table, at its default settings. `trainer` says how each is
    /// trained: [`Trainer::new`], say.
    pub fn every_model(trainer: impl FnMut(AnyLearner) -> Trainer) -> Self {
        let all = METHODS.iter().map(|method| method.learner()).map(trainer);
        Self { suitable_only: true, ..all.collect() }
    }

    /// Replaces each candidate with one for each of the `values` of the parameter `key`, which are
    /// written as for [`AnyLearner::set`].
    pub fn vary(self, key: &str, values: impl IntoIterator<Item: ToString>) -> Result<Self> {
        let values: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
        let factors = [self.candidates.len(), values.len()];
        let count = check::size("the number of candidates", &factors, MAX_CANDIDATES)?;
        let mut candidates = Vec::with_capacity(count);
        for base in &self.candidates {
            for value in &values {
                candidates.push(base.with_learner(base.learner().set(key, value)?));
            }
        }
        Ok(Self { candidates, ..self })
    }

    /// How the candidates are scored; at first by accuracy, over five stratified folds.
    pub fn validation(self, validation: CrossValidation) -> Self {
        Self { validation, ..self }
    }

    /// Tells `watcher` now and then how many fits are done. It cancels by answering `Break`.
    pub fn watch(
        self,
        watcher: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self { watcher: Some(Arc::new(watcher)), ..self }
    }

    /// The candidates.
    pub fn candidates(&self) -> &[Trainer] {
        &self.candidates
    }

    /// Cross-validates every candidate on the same folds. One that fails does not stop the rest.
    pub fn run(&self, table: &Table) -> Result<Findings> {
        let splits = self.validation.splits(&table.labels())?;
        let baseline = findings::baseline(table, &self.validation)?;

        // Candidates that want the same features share each fold's encoding.
        let all = 0..self.candidates.len();
        let mut kinds = gather(all, |place| self.candidates[place].preparation());
        let mut outcomes: Vec<(usize, Outcome)> = Vec::new();
        if self.suitable_only {
            kinds.iter_mut().for_each(|alike| outcomes.extend(self.take_unsuitable(alike, table)));
            kinds.retain(|alike| !alike.is_empty());
        }
        let fits = |kinds: &[Vec<usize>]| (kinds.concat().len() * splits.len()) as u64;
        for (index, alike) in kinds.iter().enumerate() {
            outcomes.extend(self.validate(alike, table, fits(&kinds[..index]), fits(&kinds))?);
        }

        outcomes.sort_by_key(|&(place, _)| place);
        let outcomes =
            outcomes.into_iter().map(|(_, outcome)| outcome.map_err(|error| by_line(error, table)));
        let standings = self.validation.rank(self.candidates.iter().cloned().zip(outcomes));
        Ok(Findings::new(standings, baseline, table, &splits))
    }

    /// Removes the candidates that are not worth trying, and gives each with the reason.
    fn take_unsuitable(&self, alike: &mut Vec<usize>, table: &Table) -> Vec<(usize, Outcome)> {
        let rows: Vec<usize> = (0..table.len()).collect();
        let prepared = self.candidates[alike[0]].prepare(table, &rows);
        let profile = prepared.map(|(_, data)| Profile::of(data.batch())).map_err(as_core);
        let objection = |place: usize| match &profile {
            Ok(profile) => {
                let reason = self.candidates[place].learner().method().objection(profile)?;
                Some(Core::Unsuitable { reason: reason.into() })
            }
            Err(error) => Some(error.clone()),
        };
        let mut unsuitable = Vec::new();
        alike.retain(|&place| {
            objection(place).map(|reason| unsuitable.push((place, Err(reason)))).is_none()
        });
        unsuitable
    }

    /// Scores candidates that want the same features, once `earlier` of `total` fits are done.
    fn validate(
        &self,
        alike: &[usize],
        table: &Table,
        earlier: u64,
        total: u64,
    ) -> Result<Vec<(usize, Outcome)>> {
        let watcher = self.watcher.clone();
        let trainer = self.candidates[alike[0]].clone().watch(move |progress| {
            let progress = Progress { done: earlier + progress.done, total, ..progress };
            watcher.as_ref().map_or(ControlFlow::Continue(()), |watcher| watcher(progress))
        });
        let learner = |&place: &usize| self.candidates[place].learner();
        let groups = gather(alike.iter().copied(), |place| path_of(place, learner(&place)));
        let learners: Vec<Vec<AnyLearner>> =
            groups.iter().map(|group| group.iter().map(learner).cloned().collect()).collect();
        let learners: Vec<&[AnyLearner]> = learners.iter().map(Vec::as_slice).collect();

        let folds = TableFolds::prepared_by(table, &trainer);
        let outcomes = match self.validation.validate_groups(&learners, &folds) {
            Ok(outcomes) => outcomes,
            Err(error @ Core::Cancelled) => return Err(error.into()),
            // Candidates that want other features may fare better.
            Err(error) => vec![Err(error); alike.len()],
        };
        Ok(groups.into_iter().flatten().zip(outcomes).collect())
    }
}

/// An error about a row, in terms of the file. Each fold numbers its features in its own way.
fn by_line(error: Core, table: &Table) -> Core {
    let reason = match error {
        Core::Value { row, value, expected, .. } => format!(
            "line {}: a feature is {value} once encoded and scaled; this model needs {expected}",
            table.lines().get(row)
        ),
        error if error.row().is_some() => table.lines().locate(error).to_string(),
        error => return error,
    };
    Core::Unsuitable { reason }
}

/// What a learner has in common with those that it shares work with. Others are learned one by one,
/// so that each has a time of its own.
fn path_of(place: usize, learner: &AnyLearner) -> String {
    let Some(key) = learner.method().path() else { return place.to_string() };
    let mut values = learner.settings();
    values.shift_remove(key);
    format!("{} {values:?}", learner.name())
}

/// The places in sets that have the same key, in order of their first members.
fn gather<K: Eq + Hash>(
    places: impl Iterator<Item = usize>,
    key: impl Fn(usize) -> K,
) -> Vec<Vec<usize>> {
    let mut sets = HashMap::<K, Vec<usize>>::new();
    places.for_each(|place| sets.entry(key(place)).or_default().push(place));
    let mut sets: Vec<_> = sets.into_values().collect();
    sets.sort_unstable();
    sets
}
