//! Training data as algorithms see it: rows, class numbers and weights.

use std::fmt;
use std::ops::{ControlFlow, Deref, Range};
use std::sync::Arc;

use crate::{Error, Features, Progress, Result, check};

const MIN_TOTAL_WEIGHT: f64 = 1e-150;

type Watcher<'a> = Arc<dyn Fn(Progress) -> ControlFlow<()> + Send + Sync + 'a>;

/// Rows with class numbers and weights. Any class may be absent, as in one batch of many.
#[derive(Clone)]
pub struct Batch<'a> {
    features: Features<'a>,
    labels: Arc<Vec<usize>>,
    class_count: usize,
    weights: Option<Arc<Vec<f64>>>,
    watcher: Option<Watcher<'a>>,
}

impl<'a> Batch<'a> {
    /// Pairs each row with its class number, which is below `class_count`.
    pub fn new(features: Features<'a>, labels: Vec<usize>, class_count: usize) -> Result<Self> {
        check::count("labels, one per row", features.len(), labels.len())?;
        if let Some(row) = labels.iter().position(|&class| class >= class_count) {
            return Err(Error::UnknownLabel { row });
        }
        Ok(Self { features, labels: labels.into(), class_count, weights: None, watcher: None })
    }

    /// Multiplies each row's weight by its entry.
    pub fn weighted(self, factors: impl IntoIterator<Item = f64>) -> Result<Self> {
        let mut weights: Vec<f64> = factors.into_iter().collect();
        check::count("weights, one per row", self.len(), weights.len())?;
        let mut total = 0.0;
        for (row, weight) in weights.iter_mut().enumerate() {
            let factor = *weight;
            *weight *= self.weight(row);
            total += *weight;
            if !(factor >= 0.0 && f64::is_finite(total)) {
                return Err(Error::Weight { row, value: factor });
            }
        }
        if 0.0 < total && total < MIN_TOTAL_WEIGHT {
            let reason = "the weights are so small that products with them vanish; scale them up";
            return Err(Error::Unsuitable { reason: reason.into() });
        }
        Ok(Self { weights: Some(weights.into()), ..self })
    }

    /// Multiplies each row's weight by its class's entry.
    pub fn class_weighted(self, by_class: &[f64]) -> Result<Self> {
        check::count("class weights", self.class_count, by_class.len())?;
        let labels = self.labels.clone();
        self.weighted(labels.iter().map(|&class| by_class[class]))
    }

    /// Reweights the classes that are present to weigh the same, keeping the total.
    pub fn balanced(self) -> Result<Self> {
        let totals = self.class_totals();
        let present = totals.iter().filter(|&&total| total > 0.0).count();
        let share = totals.iter().sum::<f64>() / present as f64;
        let factor = |&total: &f64| if total > 0.0 { share / total } else { 0.0 };
        self.class_weighted(&totals.iter().map(factor).collect::<Vec<_>>())
    }

    /// Sets what [`notify`](Self::notify) calls; see [`Dataset::watch`](crate::Dataset::watch).
    #[must_use]
    pub fn watch(self, watcher: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'a) -> Self {
        Self { watcher: Some(Arc::new(watcher)), ..self }
    }

    /// Tells the watcher, if any, that `done` of at most `total` `unit` are done.
    /// Pass on the error, which is its wish to cancel.
    pub fn notify(&self, unit: &'static str, done: usize, total: usize) -> Result<()> {
        let progress = Progress { unit, done: done as u64, total: total as u64 };
        let cancelled = self.watcher.as_ref().is_some_and(|watch| watch(progress).is_break());
        if cancelled { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// The same batch, borrowed.
    pub fn view(&self) -> Batch<'_> {
        self.with(self.features.view())
    }

    /// A copy of the given rows, in that order.
    ///
    /// # Panics
    /// If one of them does not exist.
    pub fn select(&self, rows: &[usize]) -> Batch<'a> {
        Batch {
            labels: Arc::new(rows.iter().map(|&row| self.labels[row]).collect()),
            weights: self.weights().map(|all| Arc::new(rows.iter().map(|&row| all[row]).collect())),
            ..self.with(self.features.select(rows))
        }
    }

    /// The same labels and weights on other features: the same rows scaled, say.
    pub fn with_features<'b>(&self, features: Features<'b>) -> Result<Batch<'b>>
    where
        'a: 'b,
    {
        check::count("rows", self.len(), features.len())?;
        Ok(self.with(features))
    }

    /// The same rows with each class renumbered, to below `class_count`.
    pub fn relabelled(self, class_count: usize, renumber: impl Fn(usize) -> usize) -> Result<Self> {
        let labels = self.labels.iter().map(|&class| renumber(class)).collect();
        let plain = Self::new(self.features, labels, class_count)?;
        Ok(Self { weights: self.weights, watcher: self.watcher, ..plain })
    }

    /// Drops the rows and classes that have no weight, as in a fold that lacks a rare class.
    /// Gives the examples, and the original number of each of their classes.
    pub fn present_classes(self) -> Result<(Examples<'a>, Vec<usize>)> {
        let totals = self.class_totals();
        let present: Vec<usize> = (0..totals.len()).filter(|&class| totals[class] > 0.0).collect();
        let rows = self.present_rows();
        let kept = if rows.len() == self.len() { self } else { self.select(&rows) };
        let renumber = |class| present.partition_point(|&other| other < class);
        Ok((Examples::new(kept.relabelled(present.len(), renumber)?)?, present))
    }

    /// The rows.
    pub fn features(&self) -> &Features<'a> {
        &self.features
    }

    /// The class number of each row.
    #[inline]
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// The number of classes.
    pub fn class_count(&self) -> usize {
        self.class_count
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.features.width()
    }

    /// The weight of each row, if any were given.
    #[inline]
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref().map(Vec::as_slice)
    }

    /// The weight of one row. A row of weight 0 must have no effect on a model.
    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights().map_or(1.0, |weights| weights[row])
    }

    /// The summed weight of each class.
    pub fn class_totals(&self) -> Vec<f64> {
        let Some(weights) = self.weights() else {
            return self.class_sizes(0..self.len()).into_iter().map(|size| size as f64).collect();
        };
        let mut totals = vec![0.0; self.class_count];
        self.labels.iter().zip(weights).for_each(|(&class, weight)| totals[class] += weight);
        totals
    }

    /// How many of a run of rows are in each class, whatever their weight.
    pub fn class_sizes(&self, rows: Range<usize>) -> Vec<usize> {
        let mut sizes = vec![0; self.class_count];
        self.labels[rows].iter().for_each(|&class| sizes[class] += 1);
        sizes
    }

    /// The rows that have weight, in order.
    pub fn present_rows(&self) -> Vec<usize> {
        let mut rows = Vec::from_iter(0..self.len());
        if let Some(weights) = self.weights() {
            rows.retain(|&row| weights[row] > 0.0);
        }
        rows
    }

    /// For each class, its rows that have weight, in order.
    pub fn rows_by_class(&self) -> Vec<Vec<usize>> {
        let mut rows = vec![Vec::new(); self.class_count];
        for row in (0..self.len()).filter(|&row| self.weight(row) > 0.0) {
            rows[self.labels[row]].push(row);
        }
        rows
    }

    /// It reads only as many rows as it takes to meet every class.
    fn first_empty_class(&self) -> Option<usize> {
        let (mut met, mut left) = (vec![false; self.class_count], self.class_count);
        for row in (0..self.len()).filter(|&row| self.weight(row) > 0.0) {
            left -= usize::from(!std::mem::replace(&mut met[self.labels[row]], true));
            if left == 0 {
                break;
            }
        }
        met.iter().position(|&met| !met)
    }

    fn with<'b>(&self, features: Features<'b>) -> Batch<'b>
    where
        'a: 'b,
    {
        Batch {
            features,
            labels: self.labels.clone(),
            class_count: self.class_count,
            weights: self.weights.clone(),
            watcher: self.watcher.clone(),
        }
    }
}

impl fmt::Debug for Batch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch")
            .field("features", &self.features)
            .field("labels", &self.labels)
            .field("weights", &self.weights)
            .finish_non_exhaustive()
    }
}

/// A [`Batch`] that a classifier can be learned from: it has features, at least two classes, and
/// some weight in every class.
#[derive(Clone, Debug)]
pub struct Examples<'a>(Batch<'a>);

impl<'a> Examples<'a> {
    /// Checks that `batch` is enough to learn from.
    pub fn new(batch: Batch<'a>) -> Result<Self> {
        if batch.is_empty() {
            Err(Error::NoRows)
        } else if batch.width() == 0 {
            Err(Error::NoFeatures)
        } else if batch.class_count() < 2 {
            Err(Error::OneClass)
        } else if let Some(class) = batch.first_empty_class() {
            Err(Error::EmptyClass { class })
        } else {
            Ok(Self(batch))
        }
    }
}

impl<'a> Deref for Examples<'a> {
    type Target = Batch<'a>;

    fn deref(&self) -> &Batch<'a> {
        &self.0
    }
}
