//! The two sides of a split, ready to learn from and to test on.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use limiar_core::{Batch, Dataset, Error, Examples, Result};

use crate::Split;

/// Labelled rows that can be cut into [`Fold`]s.
///
/// Whatever is fitted to make features (an encoding, a scaling, a choice of columns) is fitted in
/// [`fold`](Self::fold), to the training rows alone.
pub trait Foldable: Sync {
    /// The class number of each row.
    fn class_numbers(&self) -> &[usize];

    /// The rows that `split` names, in its order.
    fn fold(&self, split: &Split) -> Result<Fold<'_>>;
}

/// The rows of one [`Split`]. Either side may lack a class.
#[derive(Clone, Debug)]
pub struct Fold<'a> {
    /// The rows to learn from. Their watcher, if any, hears how many `"fits"` are done.
    pub train: Batch<'a>,
    /// The rows to test on. Each counts in a score as often as its weight says.
    pub test: Batch<'a>,
}

impl Foldable for Batch<'_> {
    fn class_numbers(&self) -> &[usize] {
        self.labels()
    }

    fn fold(&self, split: &Split) -> Result<Fold<'_>> {
        Ok(Fold { train: self.select(&split.train), test: self.select(&split.test) })
    }
}

impl<L: Ord + Clone + Sync> Foldable for Dataset<'_, L> {
    fn class_numbers(&self) -> &[usize] {
        self.batch().labels()
    }

    fn fold(&self, split: &Split) -> Result<Fold<'_>> {
        self.batch().fold(split)
    }
}

/// The part of a fold's training rows that has weight, with its classes renumbered.
pub(crate) struct Present<'a> {
    /// `None` if fewer than two classes are present, which leaves nothing to learn.
    pub(crate) examples: Option<Examples<'a>>,
    /// The original number of each class that is present.
    pub(crate) classes: Vec<usize>,
    rows: Vec<usize>,
}

impl<'a> Present<'a> {
    /// `rows` holds the number that each row of `train` has in the whole data.
    pub(crate) fn new(train: Batch<'a>, rows: &[usize]) -> Result<Self> {
        let weighty = |&(place, _): &(usize, &usize)| train.weight(place) > 0.0;
        let rows = rows.iter().enumerate().filter(weighty).map(|(_, &row)| row).collect();
        let totals = train.class_totals();
        let classes: Vec<usize> = (0..totals.len()).filter(|&class| totals[class] > 0.0).collect();
        let examples = if classes.len() < 2 { None } else { Some(train.present_classes()?.0) };
        Ok(Self { examples, classes, rows })
    }

    /// An error from learning, with its row numbered as in the whole data.
    pub(crate) fn locate(&self, error: Error) -> Error {
        locate(error, &self.rows)
    }
}

/// An error that arose among `rows`, with its row numbered as in the whole data.
pub(crate) fn locate(error: Error, rows: &[usize]) -> Error {
    error.map_row(|place| rows.get(place).copied().unwrap_or(place))
}

/// Counts the finished fits of many that run at once.
pub(crate) struct Fits {
    done: AtomicUsize,
    total: usize,
}

impl Fits {
    pub(crate) fn new(total: usize) -> Self {
        Self { done: AtomicUsize::new(0), total }
    }

    /// Counts `count` more as done, and tells the watcher of `batch`.
    pub(crate) fn advance(&self, count: usize, batch: &Batch) -> Result<()> {
        batch.notify("fits", self.done.fetch_add(count, Ordering::Relaxed) + count, self.total)
    }

    /// The same rows, but their watcher hears of fits in place of each fit's own steps.
    pub(crate) fn counted<'a>(&'a self, batch: &'a Batch) -> Batch<'a> {
        batch.view().watch(move |_| match self.advance(0, batch) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        })
    }
}
