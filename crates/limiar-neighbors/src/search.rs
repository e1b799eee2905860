//! The search behind an index.
//!
//! Every method does one thing: it estimates distances cheaply, to within a known error, and offers
//! the rows that could be near to a [`Shortlist`]. That measures the few that remain in doubt with
//! the metric itself, so a method decides only how soon the answer comes.

mod bits;
mod choice;
mod copies;
mod frame;
mod halving;
mod inverted;
mod packed;
mod quantised;
mod scan;
mod shortlist;
mod sift;
mod tree;

use std::fmt::{self, Debug};
use std::sync::Arc;

use limiar_core::{Distance, Error, Features, Metric, Result};

use crate::{Neighbor, check_distance};
use copies::Copies;
use shortlist::{Shortlist, Task};

/// Neighbours that the queries in progress on one thread may have between them.
const NEIGHBORS_AT_ONCE: usize = 1 << 18;

/// A way to search. All of them give the same answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Measures every row. It serves any metric.
    Plain,
    /// Skips whole boxes of rows, in a k-d tree. For few features; not for Hamming.
    Tree,
    /// Estimates every distance, several queries against many rows at a time.
    Packed,
    /// Estimates every distance from one byte a feature. For Euclidean and cosine.
    Quantised,
    /// Compares one bit a feature. For Hamming, when no column has more than two values.
    Bits,
    /// Visits only the features that a query shares with a row. For sparse rows; not for Chebyshev.
    Inverted,
}

impl Method {
    /// Every method.
    pub const ALL: &[Self] =
        &[Self::Plain, Self::Tree, Self::Packed, Self::Quantised, Self::Bits, Self::Inverted];
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Plain => "plain scan",
            Self::Tree => "k-d tree",
            Self::Packed => "packed scan",
            Self::Quantised => "quantised filter",
            Self::Bits => "packed bits",
            Self::Inverted => "inverted index",
        })
    }
}

/// Rows in the form that one [`Method`] needs.
trait Filter: Debug + Send + Sync {
    fn method(&self) -> Method;

    /// Fills one shortlist for each of the task's queries, and hands them to `done` in order.
    /// Gives roughly the processor cycles that the estimates took.
    fn search(&self, task: &Task, done: &mut dyn FnMut(usize, &mut Shortlist)) -> usize;
}

#[derive(Debug)]
struct Plain;

impl Filter for Plain {
    fn method(&self) -> Method {
        Method::Plain
    }

    fn search(&self, task: &Task, done: &mut dyn FnMut(usize, &mut Shortlist)) -> usize {
        for query in 0..task.queries.len() {
            let mut shortlist = Shortlist::new(task);
            shortlist.start(query, None);
            done(query, &mut shortlist);
        }
        0
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Search {
    filter: Arc<dyn Filter>,
    /// Present if rows repeat so often that the filter holds only the distinct ones.
    copies: Option<Copies>,
}

impl Search {
    pub(crate) fn new(
        rows: &Features,
        metric: Option<Metric>,
        method: Option<Method>,
    ) -> Result<Self> {
        let copies = Copies::find(rows);
        let rows = copies.as_ref().map_or(rows, |copies| copies.distinct());
        let filter = match (metric, method) {
            (Some(metric), None) => choice::fastest(rows, metric),
            (None, None | Some(Method::Plain)) => Arc::new(Plain),
            (_, Some(method)) => {
                let reason = format!("the {method} cannot search these rows by this metric");
                let filter = metric.and_then(|metric| choice::build(rows, metric, method));
                filter.ok_or(Error::Unsuitable { reason })?
            }
        };
        Ok(Self { filter, copies })
    }

    pub(crate) fn method(&self) -> Method {
        self.filter.method()
    }

    /// Shows `visit` what was found for each query. The earliest query's error is returned.
    pub(crate) fn run(
        &self,
        rows: &Features,
        metric: &dyn Distance,
        queries: &Features,
        k: usize,
        visit: &mut dyn FnMut(usize, Found) -> Result<()>,
    ) -> Result<()> {
        let copies = self.copies.as_ref();
        let rows = copies.map_or(rows, |copies| copies.distinct());
        let (mut expanded, mut failure) = (Vec::new(), None);
        let at_once = NEIGHBORS_AT_ONCE.div_ceil(k);
        for first in (0..queries.len()).step_by(at_once) {
            let queries = queries.slice(first..queries.len().min(first + at_once));
            // Two sparse rows are measured in the time of their non-zeros.
            let queries = if rows.is_sparse() && !queries.is_sparse() {
                Features::sparse(queries.rows().map(|row| row.non_zeros()), queries.width())?
            } else {
                queries
            };
            let task = Task { rows, metric, queries: &queries, k: k.min(rows.len()) };
            self.filter.search(&task, &mut |at, shortlist| {
                let query = first + at;
                let found = Found { shortlist, copies, expanded: &mut expanded, metric, query, k };
                if let Err(error) = visit(query, found) {
                    failure.get_or_insert(error);
                }
            });
        }
        failure.map_or(Ok(()), Err)
    }
}

/// What a filter has left for one query, not yet measured.
pub(crate) struct Found<'a, 'task> {
    shortlist: &'a mut Shortlist<'task>,
    copies: Option<&'a Copies>,
    expanded: &'a mut Vec<Neighbor>,
    metric: &'a dyn Distance,
    query: usize,
    k: usize,
}

impl<'a> Found<'a, '_> {
    /// Rows, in no order, among which are the `k` nearest; if that is known without measuring.
    pub(crate) fn candidates(&mut self) -> Option<impl ExactSizeIterator<Item = usize> + Clone> {
        self.shortlist.candidates().filter(|_| self.copies.is_none())
    }

    /// The `k` nearest rows, in order of distance and then of row.
    pub(crate) fn neighbors(self) -> Result<&'a [Neighbor]> {
        let mut found = self.shortlist.finish();
        if let Some(copies) = self.copies {
            found = copies.expand(found, self.k, self.expanded);
        }
        found.iter().try_for_each(|one| check_distance(one.distance, self.query, self.metric))?;
        Ok(found)
    }
}
