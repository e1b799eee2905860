//! Many classes from a learner of two.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Error, Examples, Features, Learner, Model, Pairwise, Report, Result, check, predict};

/// The most classes that are set one against one, which takes a model for every pair.
pub const MAX_PAIRED_CLASSES: usize = 1_000;

/// The pairs of classes, in the order of their decision values: (0, 1), (0, 2), …, (1, 2), …
pub fn pairs(class_count: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..class_count).flat_map(move |a| (a + 1..class_count).map(move |b| (a, b)))
}

/// The number of [`pairs`].
pub fn pair_count(class_count: usize) -> usize {
    class_count * class_count.saturating_sub(1) / 2
}

/// The number of classes that make `pair_count` [`pairs`].
pub fn paired_classes(pair_count: usize) -> usize {
    (2 * pair_count).isqrt() + 1
}

/// The place among the [`pairs`] of two different classes, in either order.
pub fn pair_place(a: usize, b: usize, class_count: usize) -> usize {
    let (first, second) = (a.min(b), a.max(b));
    pair_count(class_count) - pair_count(class_count - first) + (second - first - 1)
}

/// Refuses more than [`MAX_PAIRED_CLASSES`].
pub fn check_pairable(class_count: usize) -> Result<()> {
    check::size("the classes to set one against one", &[class_count], MAX_PAIRED_CLASSES).map(drop)
}

/// Scores `n` rows from their decision values, which lie pair by pair: `decision_of(pair)[row]`.
///
/// Each pair gives a vote to the class that it favours. A class's summed decision values add less
/// than half a vote, so they settle ties and nothing else.
pub fn vote<'a>(class_count: usize, decision_of: impl Fn(usize) -> &'a [f64], scores: &mut [f64]) {
    let len = scores.len() / class_count;
    let mut tallies = vec![0.0; 2 * scores.len()];
    let (votes, sums) = tallies.split_at_mut(scores.len());
    for (pair, (first, second)) in pairs(class_count).enumerate() {
        for (class, sign) in [(first, -1.0), (second, 1.0)] {
            let tallies = votes[class * len..][..len].iter_mut().zip(&mut sums[class * len..]);
            for ((votes, sum), decision) in tallies.zip(decision_of(pair)) {
                *votes += if sign * decision > 0.0 { 1.0 } else { 0.0 };
                *sum += sign * decision;
            }
        }
    }
    for (row, scores) in scores.chunks_exact_mut(class_count).enumerate() {
        for (class, score) in scores.iter_mut().enumerate() {
            let sum = sums[class * len + row];
            *score = votes[class * len + row] + sum / (3.0 * (sum.abs() + 1.0));
        }
    }
}

/// Learns each class against all the others; the most confident model wins.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OneVsRest<L>(pub L);

impl<L: Learner> Learner for OneVsRest<L> {
    type Model = OneVsRestModel<L::Model>;

    fn learn(&self, examples: &Examples) -> Result<Self::Model> {
        let learn = |class| {
            let batch = examples.view().relabelled(2, |other| usize::from(other == class))?;
            self.0.learn(&Examples::new(batch)?)
        };
        let models: Vec<_> = (0..examples.class_count()).into_par_iter().map(learn).collect();
        Ok(OneVsRestModel(models.into_iter().collect::<Result<Vec<_>>>()?.try_into()?))
    }
}

/// A two-class model for each class, in which that class is the second.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "M: Model + Deserialize<'de>"))]
pub struct OneVsRestModel<M>(TwoClassModels<M>);

impl<M> OneVsRestModel<M> {
    /// The model of each class.
    pub fn models(&self) -> &[M] {
        &self.0.0
    }
}

impl<M: Model> Model for OneVsRestModel<M> {
    fn width(&self) -> usize {
        self.0.width()
    }

    fn class_count(&self) -> usize {
        self.models().len()
    }

    fn write_scores(&self, rows: &Features, scores: &mut [f64]) -> Result<()> {
        self.0.write_decisions(rows, scores)
    }

    fn report(&self) -> Report {
        self.0.report()
    }

    fn work_per_row(&self) -> usize {
        self.0.work_per_row()
    }
}

/// Learns each pair of classes from their rows alone; the pairs then [`vote`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OneVsOne<L>(pub L);

impl<L: Learner> Learner for OneVsOne<L> {
    type Model = OneVsOneModel<L::Model>;

    fn learn(&self, examples: &Examples) -> Result<Self::Model> {
        check_pairable(examples.class_count())?;
        let by_class = examples.rows_by_class();
        let learn = |(first, second): (usize, usize)| {
            let mut rows = [by_class[first].as_slice(), &by_class[second]].concat();
            rows.sort_unstable();
            let batch =
                examples.select(&rows).relabelled(2, |class| usize::from(class == second))?;
            self.0.learn(&Examples::new(batch)?).map_err(|error| error.map_row(|row| rows[row]))
        };
        let pairs: Vec<_> = pairs(examples.class_count()).collect();
        let models: Vec<_> = pairs.into_par_iter().map(learn).collect();
        TwoClassModels::try_from(models.into_iter().collect::<Result<Vec<_>>>()?)?.try_into()
    }
}

/// A two-class model for each of the [`pairs`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "TwoClassModels<M>", bound(deserialize = "M: Model + Deserialize<'de>"))]
pub struct OneVsOneModel<M>(TwoClassModels<M>);

impl<M> OneVsOneModel<M> {
    /// The model of each pair.
    pub fn models(&self) -> &[M] {
        &self.0.0
    }
}

impl<M: Model> TryFrom<TwoClassModels<M>> for OneVsOneModel<M> {
    type Error = Error;

    fn try_from(models: TwoClassModels<M>) -> Result<Self> {
        let model = Self(models);
        check::count(
            "models, one per pair",
            pair_count(model.class_count()),
            model.models().len(),
        )?;
        Ok(model)
    }
}

impl<M: Model> Model for OneVsOneModel<M> {
    fn width(&self) -> usize {
        self.0.width()
    }

    fn class_count(&self) -> usize {
        paired_classes(self.models().len())
    }

    fn write_scores(&self, rows: &Features, scores: &mut [f64]) -> Result<()> {
        let decisions = self.0.decisions(rows)?;
        vote(self.class_count(), |pair| &decisions[pair], scores);
        Ok(())
    }

    fn report(&self) -> Report {
        self.0.report()
    }

    fn work_per_row(&self) -> usize {
        self.0.work_per_row()
    }

    fn as_pairwise(&self) -> Option<&dyn Pairwise> {
        Some(self)
    }
}

impl<M: Model> Pairwise for OneVsOneModel<M> {
    fn write_decisions(&self, rows: &Features, decisions: &mut [f64]) -> Result<()> {
        self.0.write_decisions(rows, decisions)
    }
}

/// At least one model, each of two classes and the same width.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Vec<M>", bound(deserialize = "M: Model + Deserialize<'de>"))]
struct TwoClassModels<M>(Vec<M>);

impl<M: Model> TryFrom<Vec<M>> for TwoClassModels<M> {
    type Error = Error;

    fn try_from(models: Vec<M>) -> Result<Self> {
        let alike = |model: &M| model.class_count() == 2 && model.width() == models[0].width();
        let intact = !models.is_empty() && models.iter().all(alike);
        check::intact(intact, "its parts are not two-class models of one width")?;
        Ok(Self(models))
    }
}

impl<M: Model> TwoClassModels<M> {
    fn width(&self) -> usize {
        self.0[0].width()
    }

    fn report(&self) -> Report {
        Report::worst(self.0.iter().map(M::report))
    }

    fn work_per_row(&self) -> usize {
        self.0.iter().map(M::work_per_row).sum()
    }

    /// For each model, how much it favours its second class on each row.
    fn decisions(&self, rows: &Features) -> Result<Vec<Vec<f64>>> {
        let decide = |model: &M| match model.as_pairwise() {
            Some(model) => predict::decisions(model, rows),
            None => Ok(predict::scores(model, rows)?.chunks(2).map(|s| s[1] - s[0]).collect()),
        };
        self.0.iter().map(decide).collect()
    }

    fn write_decisions(&self, rows: &Features, by_row: &mut [f64]) -> Result<()> {
        let by_model = self.decisions(rows)?;
        for (at, decision) in by_row.iter_mut().enumerate() {
            *decision = by_model[at % self.0.len()][at / self.0.len()];
        }
        Ok(())
    }
}
