//! Learning from one side of each split, and scoring on the other.

use std::time::Instant;

use limiar_core::{Batch, Error, Examples, Learner, Model, Result, Stop, predict};
use rayon::prelude::*;

use crate::fold::{Fits, Present, locate};
use crate::{Answers, Foldable, Score, Scores, Split, Splitter, Standings, Validation};

/// How to estimate a score on new data. At first, accuracy over five stratified folds.
///
/// Folds, candidates and the learners' own parallel work all run in the current rayon pool, and
/// its size changes no score.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CrossValidation {
    splitter: Splitter,
    score: Score,
}

/// One candidate on one fold.
struct Trial {
    score: Option<f64>,
    seconds: f64,
    stop: Stop,
}

/// Learns with each candidate of the group that has the given number.
type LearnGroup<'a> = dyn Fn(usize, &Examples) -> Vec<Result<Box<dyn Model + 'a>>> + Sync + 'a;

impl CrossValidation {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// How the rows are split.
    #[must_use]
    pub fn splitter(self, splitter: Splitter) -> Self {
        Self { splitter, ..self }
    }

    /// What is measured on each fold.
    #[must_use]
    pub fn score(self, score: Score) -> Self {
        Self { score, ..self }
    }

    /// The splits of rows that have these class numbers.
    pub fn splits(&self, classes: &[usize]) -> Result<Vec<Split>> {
        let first = classes.first().ok_or(Error::NoRows)?;
        if classes.iter().all(|class| class == first) {
            return Err(Error::OneClass);
        }
        self.splitter.split(classes)
    }

    /// Ranks candidates by their outcomes. Of those that tie, the earlier comes first.
    pub fn rank<C>(
        &self,
        outcomes: impl IntoIterator<Item = (C, Result<Validation>)>,
    ) -> Standings<C> {
        Standings::new(self.score, outcomes)
    }

    /// Scores one learner.
    pub fn validate<L: Learner>(&self, learner: &L, data: &impl Foldable) -> Result<Validation> {
        self.validate_groups(&[std::slice::from_ref(learner)], data)?.remove(0)
    }

    /// Scores many candidates on the same folds, and gives their outcomes in order, group after
    /// group. One that fails does not stop the rest.
    ///
    /// The candidates of a group are learned together, by [`Learner::learn_many`].
    pub fn validate_groups<L: Learner>(
        &self,
        groups: &[&[L]],
        data: &impl Foldable,
    ) -> Result<Vec<Result<Validation>>> {
        let sizes: Vec<usize> = groups.iter().map(|group| group.len()).collect();
        self.run(data, &sizes, &|group, examples| {
            let models = L::learn_many(groups[group], examples).into_iter();
            models.map(|model| Ok(Box::new(model?) as Box<dyn Model>)).collect()
        })
    }

    fn run(
        &self,
        data: &dyn Foldable,
        sizes: &[usize],
        learn: &LearnGroup,
    ) -> Result<Vec<Result<Validation>>> {
        let splits = self.splits(data.class_numbers())?;
        let candidates: usize = sizes.iter().sum();
        let fits = Fits::new(splits.len() * candidates);

        let run_fold = |split: &Split| -> Result<Vec<Result<Trial>>> {
            let fold = data.fold(split)?;
            let train = Present::new(fits.counted(&fold.train), &split.train)?;
            let run_group = |group: usize| {
                fits.advance(0, &fold.train)?;
                let trials = match &train.examples {
                    Some(examples) => {
                        self.try_group(|| learn(group, examples), &train, &fold.test, split)
                    }
                    None => {
                        (0..sizes[group]).map(|_| self.try_constant(&train, &fold.test)).collect()
                    }
                };
                if trials.iter().any(|trial| matches!(trial, Err(Error::Cancelled))) {
                    return Err(Error::Cancelled);
                }
                fits.advance(sizes[group], &fold.train).map(|()| trials)
            };
            let groups = (0..sizes.len()).into_par_iter().with_max_len(1).map(run_group);
            Ok(groups.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
        };
        // Collected in order first, so that the error is the same at any thread count.
        let by_fold: Vec<_> = splits.par_iter().with_max_len(1).map(run_fold).collect();
        let by_fold = by_fold.into_iter().collect::<Result<Vec<_>>>()?;
        let gather = |candidate: usize| self.gather(by_fold.iter().map(|fold| &fold[candidate]));
        Ok((0..candidates).map(gather).collect())
    }

    fn try_group<'a>(
        &self,
        learn: impl FnOnce() -> Vec<Result<Box<dyn Model + 'a>>>,
        train: &Present,
        test: &Batch,
        split: &Split,
    ) -> Vec<Result<Trial>> {
        let start = Instant::now();
        let models = learn();
        let learning = start.elapsed().as_secs_f64() / models.len() as f64;
        let try_model = |model: Result<Box<dyn Model + 'a>>| {
            let (start, model) = (Instant::now(), model.map_err(|error| train.locate(error))?);
            let answers = self.ask(&*model, test).map_err(|error| locate(error, &split.test))?;
            let score = self.mark(&answers, &train.classes, test)?;
            let seconds = learning + start.elapsed().as_secs_f64();
            Ok(Trial { score, seconds, stop: model.report().stop })
        };
        models.into_par_iter().map(try_model).collect()
    }

    /// From one class, all that any method can learn is to answer with it.
    fn try_constant(&self, train: &Present, test: &Batch) -> Result<Trial> {
        let answers = Answers::from_probabilities(vec![1.0; test.len()], 1)?;
        let score = match train.classes[..] {
            [] => None,
            _ => self.mark(&answers, &train.classes, test)?,
        };
        Ok(Trial { score, seconds: 0.0, stop: Stop::Direct })
    }

    fn ask(&self, model: &dyn Model, test: &Batch) -> Result<Answers> {
        if self.score.needs_classes_only() {
            predict::classes(model, test.features()).map(Answers::from_classes)
        } else if self.score == Score::LogLoss && model.as_probabilistic().is_none() {
            let reason = "log loss needs probabilities, which this model has only if calibrated";
            Err(Error::Unsuitable { reason: reason.into() })
        } else {
            Answers::of(model, test.features())
        }
    }

    /// Scores the answers of a model that knows only the classes in `known`.
    fn mark(&self, answers: &Answers, known: &[usize], test: &Batch) -> Result<Option<f64>> {
        let renumber = |class: &usize| known.binary_search(class).unwrap_or(known.len() + class);
        let truth: Vec<usize> = test.labels().iter().map(renumber).collect();
        let mut scores = Scores::new(known.len());
        scores.add(answers, &truth, test.weights())?;
        Ok(self.score.of(&scores))
    }

    fn gather<'a>(&self, trials: impl Iterator<Item = &'a Result<Trial>>) -> Result<Validation> {
        let mut all = Validation {
            score: self.score,
            fold_scores: Vec::new(),
            seconds: 0.0,
            stop: Stop::Direct,
        };
        for trial in trials {
            let trial = trial.as_ref().map_err(Error::clone)?;
            all.fold_scores.extend(trial.score);
            all.seconds += trial.seconds;
            all.stop = all.stop.max(trial.stop);
        }
        if all.fold_scores.is_empty() {
            let reason = format!("no fold tests on enough classes to measure {}", self.score);
            return Err(Error::Unsuitable { reason });
        }
        Ok(all)
    }
}
