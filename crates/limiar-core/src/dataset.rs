//! Labelled data. Labels stop here: each becomes its place in a sorted table.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use crate::{Batch, Error, Examples, Features, IntoFeatures, Progress, Result};

/// Rows of features, each with a label and, optionally, a weight.
#[derive(Clone, Debug)]
pub struct Dataset<'a, L> {
    batch: Batch<'a>,
    classes: Vec<L>,
}

impl<'a, L: Ord + Clone> Dataset<'a, L> {
    /// Pairs each row with its label. The classes are the labels that occur.
    pub fn new(rows: impl IntoFeatures<'a>, labels: impl IntoIterator<Item = L>) -> Result<Self> {
        // Labels are numbered as they first occur, and renumbered once their order is known.
        let mut seen = BTreeMap::new();
        let number = |label| {
            let next = seen.len();
            seen.get(&label).copied().unwrap_or_else(|| *seen.entry(label).or_insert(next))
        };
        let mut labels: Vec<usize> = labels.into_iter().map(number).collect();
        let mut places = vec![0; seen.len()];
        seen.values().enumerate().for_each(|(place, &number)| places[number] = place);
        labels.iter_mut().for_each(|label| *label = places[*label]);
        let batch = Batch::new(rows.into_features()?, labels, seen.len())?;
        Ok(Self { batch, classes: seen.into_keys().collect() })
    }

    /// Like [`new`](Self::new), for one batch of many, which need not hold every class.
    pub fn with_classes(
        rows: impl IntoFeatures<'a>,
        labels: impl IntoIterator<Item = L>,
        classes: &[L],
    ) -> Result<Self> {
        let classes: Vec<L> = BTreeSet::from_iter(classes).into_iter().cloned().collect();
        let number = |(row, label): (usize, L)| {
            classes.binary_search(&label).map_err(|_| Error::UnknownLabel { row })
        };
        let labels = labels.into_iter().enumerate().map(number).collect::<Result<Vec<_>>>()?;
        Ok(Self { batch: Batch::new(rows.into_features()?, labels, classes.len())?, classes })
    }

    /// Pairs each row with its label's place in `classes`, which are distinct and in ascending order.
    pub fn numbered(rows: Features<'a>, labels: Vec<usize>, classes: Vec<L>) -> Result<Self> {
        if !classes.is_sorted_by(|a, b| a < b) {
            let reason = "the classes are not distinct and in ascending order".into();
            return Err(Error::Unsuitable { reason });
        }
        Ok(Self { batch: Batch::new(rows, labels, classes.len())?, classes })
    }

    /// Multiplies each row's weight, at first 1, by its entry. A weight of 2 counts a row twice.
    pub fn weighted(self, weights: impl IntoIterator<Item = f64>) -> Result<Self> {
        Ok(Self { batch: self.batch.weighted(weights)?, ..self })
    }

    /// Multiplies each row's weight by that of its label.
    pub fn class_weighted(self, weight_of: impl Fn(&L) -> f64) -> Result<Self> {
        let by_class: Vec<f64> = self.classes.iter().map(weight_of).collect();
        Ok(Self { batch: self.batch.class_weighted(&by_class)?, ..self })
    }

    /// Reweights the classes to weigh the same, keeping the total.
    pub fn balanced(self) -> Result<Self> {
        Ok(Self { batch: self.batch.balanced()?, ..self })
    }

    /// Calls `watcher` now and then during any fit on this data, from any thread. If it answers
    /// `Break`, the fit ends with [`Error::Cancelled`].
    #[must_use]
    pub fn watch(self, watcher: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'a) -> Self {
        Self { batch: self.batch.watch(watcher), ..self }
    }

    /// The given rows, in that order, with the same table of classes.
    ///
    /// # Panics
    /// If one of them does not exist.
    pub fn select(&self, rows: &[usize]) -> Dataset<'a, L> {
        Dataset { batch: self.batch.select(rows), classes: self.classes.clone() }
    }

    /// The distinct labels, in ascending order.
    pub fn classes(&self) -> &[L] {
        &self.classes
    }

    /// The label of each row.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = &L> {
        self.batch.labels().iter().map(|&class| &self.classes[class])
    }

    /// The rows.
    pub fn features(&self) -> &Features<'a> {
        self.batch.features()
    }

    /// The data with classes as numbers.
    pub fn batch(&self) -> &Batch<'a> {
        &self.batch
    }

    /// The data with each class numbered by its place in `classes`, a model's sorted labels.
    pub fn batch_among(&self, classes: &[L]) -> Result<Batch<'_>> {
        let places: Vec<_> = self.classes.iter().map(|own| classes.binary_search(own)).collect();
        if let Some(row) = self.batch.labels().iter().position(|&class| places[class].is_err()) {
            return Err(Error::UnknownLabel { row });
        }
        self.batch.view().relabelled(classes.len(), |class| places[class].unwrap_or_default())
    }

    /// The data with classes as numbers, if a classifier can be learned from it.
    pub fn examples(&self) -> Result<Examples<'_>> {
        Examples::new(self.batch.view())
    }
}
