//! The k nearest neighbours vote: `P(G|x) = Σ vᵢ[Gᵢ = G] / Σ vᵢ`, over the `k` rows nearest to `x`.
//!
//! A row's vote `vᵢ` is its weight, or its weight divided by its distance.

use std::sync::Arc;

use limiar_core::{Distance, Examples, Features, Learner, Metric, Model, Probabilistic};
use limiar_core::{Result, check, store};
use serde::{Deserialize, Serialize};

use crate::index::{Index, Neighbor, check_k};

/// What a neighbour's vote is worth.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Vote {
    /// The same for all.
    #[default]
    Uniform,
    /// The inverse of its distance. If some are at distance 0, only they vote.
    Distance,
}

/// The settings of k nearest neighbours.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "kebab-case", bound(deserialize = "M: Default + Deserialize<'de>"))]
#[schemars(bound = "M: Default + Serialize + schemars::JsonSchema")]
pub struct Knn<M = Metric> {
    /// How many of the nearest training rows vote.
    k: usize,
    /// How the distance between two rows is measured.
    metric: M,
    /// Whether the neighbours vote equally, or by the inverse of their distance.
    vote: Vote,
}

impl<M: Default> Default for Knn<M> {
    fn default() -> Self {
        Self { k: 5, metric: M::default(), vote: Vote::default() }
    }
}

impl Knn {
    /// Five neighbours by Euclidean distance, with equal votes.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<M> Knn<M> {
    /// Sets how many neighbours vote.
    #[must_use]
    pub fn k(self, k: usize) -> Self {
        Self { k, ..self }
    }

    /// Sets the measure of distance: a [`Metric`], a closure, or any other [`Distance`].
    #[must_use]
    pub fn metric<N: Distance>(self, metric: N) -> Knn<N> {
        Knn { k: self.k, metric, vote: self.vote }
    }

    /// Sets what a vote is worth.
    #[must_use]
    pub fn vote(self, vote: Vote) -> Self {
        Self { vote, ..self }
    }
}

impl<M: Distance + Clone> Learner for Knn<M> {
    type Model = KnnModel<M>;

    fn learn(&self, examples: &Examples) -> Result<KnnModel<M>> {
        let weights = examples.weights().unwrap_or_default();
        if weights.contains(&0.0) {
            return self.learn(&examples.view().present_classes()?.0);
        }
        check_k(self.k, examples.len())?;
        Ok(KnnModel {
            k: self.k,
            vote: self.vote,
            class_count: examples.class_count(),
            labels: examples.labels().to_vec(),
            weights: weights.to_vec(),
            index: Arc::new(Index::new(examples.features(), self.metric.clone())?),
        })
    }

    /// Settings with the same built-in metric share one index.
    fn learn_many(settings: &[Self], examples: &Examples) -> Vec<Result<KnnModel<M>>> {
        let mut models: Vec<Result<KnnModel<M>>> = Vec::new();
        for one in settings {
            let metric = one.metric.as_metric();
            let alike = models
                .iter()
                .flatten()
                .find(|model| metric.is_some() && model.index.metric().as_metric() == metric);
            models.push(match alike {
                Some(model) => check_k(one.k, model.labels.len()).map(|()| KnnModel {
                    k: one.k,
                    vote: one.vote,
                    ..model.clone()
                }),
                None => one.learn(examples),
            });
        }
        models
    }
}

/// The training rows, ready to vote. Rows of weight 0 are not among them.
///
/// Its scores are its probabilities. Of classes with equal votes, the one whose neighbours have the
/// least summed distance wins, and any that come before it lose the last bit of their probability.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", try_from = "Saved<M>")]
#[serde(bound(deserialize = "M: Distance + Deserialize<'de>"))]
pub struct KnnModel<M = Metric> {
    k: usize,
    vote: Vote,
    class_count: usize,
    #[serde(with = "store::indices")]
    labels: Vec<usize>,
    /// Empty if the rows have no weights.
    #[serde(with = "store::numbers")]
    weights: Vec<f64>,
    index: Arc<Index<M>>,
}

impl<M> KnnModel<M> {
    /// How many neighbours vote.
    pub fn k(&self) -> usize {
        self.k
    }

    /// What a vote is worth.
    pub fn vote(&self) -> Vote {
        self.vote
    }

    /// The training rows, which can be asked for the neighbours behind an answer.
    pub fn index(&self) -> &Index<M> {
        &self.index
    }

    /// The class number of each of the index's rows.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    fn count_votes(&self, neighbors: &[Neighbor], shares: &mut [f64]) {
        let nearest = neighbors[0].distance;
        let mut total = 0.0;
        for &Neighbor { row, distance } in neighbors {
            // Relative to the nearest, so that no distance is too small to divide by.
            let closeness = match self.vote {
                Vote::Distance if distance > nearest => nearest / distance,
                _ => 1.0,
            };
            let vote = closeness * self.weights.get(row).unwrap_or(&1.0);
            shares[self.labels[row]] += vote;
            total += vote;
        }
        shares.iter_mut().for_each(|share| *share /= total);
        self.break_tie(neighbors, shares);
    }

    /// Writes the shares if they follow from `candidates` alone, whatever their exact distances.
    fn settle_early(
        &self,
        candidates: impl ExactSizeIterator<Item = usize> + Clone,
        shares: &mut [f64],
    ) -> bool {
        let count = candidates.len();
        let classes = candidates.map(|row| self.labels[row]);
        let first = classes.clone().next();
        if let Some(first) = first.filter(|&first| classes.clone().all(|class| class == first)) {
            shares[first] = 1.0;
            return true;
        } else if count != self.k || self.vote != Vote::Uniform || !self.weights.is_empty() {
            return false;
        }
        classes.clone().for_each(|class| shares[class] += 1.0);
        let most = classes.clone().map(|class| shares[class] as usize).max().unwrap_or(0);
        let leaders = classes.filter(|&class| shares[class] as usize == most).count();
        let settled = leaders == most;
        if settled {
            shares.iter_mut().for_each(|share| *share /= count as f64);
        } else {
            shares.fill(0.0);
        }
        settled
    }

    fn break_tie(&self, neighbors: &[Neighbor], shares: &mut [f64]) {
        let class_of = |neighbor: &Neighbor| self.labels[neighbor.row];
        let most = neighbors.iter().map(|one| shares[class_of(one)]).fold(0.0, f64::max);
        if most > 0.5 {
            return;
        }
        let summed_distance = |class: usize| -> f64 {
            neighbors.iter().filter(|one| class_of(one) == class).map(|one| one.distance).sum()
        };
        let tied = (0..shares.len()).filter(|&class| shares[class] == most);
        let winner =
            tied.map(|class| (summed_distance(class), class)).min_by(|a, b| a.0.total_cmp(&b.0));
        for share in &mut shares[..winner.map_or(0, |(_, class)| class)] {
            *share = share.min(most.next_down());
        }
    }
}

impl<M: Distance> Model for KnnModel<M> {
    fn width(&self) -> usize {
        self.index.rows().width()
    }

    fn class_count(&self) -> usize {
        self.class_count
    }

    fn write_scores(&self, rows: &Features, scores: &mut [f64]) -> Result<()> {
        self.index.visit_nearest(rows, self.k, &mut |row, mut found| {
            let shares = &mut scores[row * self.class_count..][..self.class_count];
            if !found.candidates().is_some_and(|rows| self.settle_early(rows, shares)) {
                self.count_votes(found.neighbors()?, shares);
            }
            Ok(())
        })
    }

    fn work_per_row(&self) -> usize {
        self.index.work_per_query()
    }

    fn as_probabilistic(&self) -> Option<&dyn Probabilistic> {
        Some(self)
    }
}

impl<M: Distance> Probabilistic for KnnModel<M> {
    fn write_probabilities(&self, rows: &Features, probabilities: &mut [f64]) -> Result<()> {
        self.write_scores(rows, probabilities)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[serde(bound = "M: Distance + Deserialize<'de>")]
struct Saved<M> {
    k: usize,
    vote: Vote,
    class_count: usize,
    #[serde(with = "store::indices")]
    labels: Vec<usize>,
    #[serde(with = "store::numbers")]
    weights: Vec<f64>,
    index: Arc<Index<M>>,
}

impl<M> TryFrom<Saved<M>> for KnnModel<M> {
    type Error = limiar_core::Error;

    fn try_from(saved: Saved<M>) -> Result<Self> {
        let Saved { k, vote, class_count, labels, weights, index } = saved;
        let len = index.rows().len();
        check_k(k, len)?;
        check::count("labels, one per row", len, labels.len())?;
        check::intact((2..=len).contains(&class_count), "it has too few or too many classes")?;
        check::intact(labels.iter().all(|&class| class < class_count), "a label is not a class")?;
        if !weights.is_empty() {
            check::count("weights, one per row", len, weights.len())?;
        }
        let usable = weights.iter().all(|&w| w > 0.0) && weights.iter().sum::<f64>().is_finite();
        check::intact(usable, "its weights are not above 0, with a finite sum")?;
        Ok(Self { k, vote, class_count, labels, weights, index })
    }
}
