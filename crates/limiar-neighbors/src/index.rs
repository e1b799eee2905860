//! Exact search for the rows nearest to a query.

use std::slice::ChunksExact;

use limiar_core::{Distance, Error, Features, IntoFeatures, Metric, Result, check, predict};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::search::{Found, Method, Search};

/// The most neighbours that one call gives, over all its queries.
const MAX_RESULTS: usize = 1 << 28;

/// One row that a search found.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Neighbor {
    /// Its place among the index's rows, counted from 0.
    pub row: usize,
    /// Its distance from the query.
    pub distance: f64,
}

/// The `k` nearest rows to each of some queries, in order of distance and then of row.
#[derive(Clone, Debug, PartialEq)]
pub struct Neighbors {
    found: Vec<Neighbor>,
    k: usize,
}

impl Neighbors {
    /// The neighbours of one query.
    ///
    /// # Panics
    /// If there was no such query.
    pub fn of(&self, query: usize) -> &[Neighbor] {
        &self.found[query * self.k..][..self.k]
    }

    /// The neighbours of each query in turn.
    pub fn iter(&self) -> ChunksExact<'_, Neighbor> {
        self.found.chunks_exact(self.k)
    }
}

/// Rows arranged for finding those nearest to a query.
///
/// Whatever its [`Method`], it gives exactly the answer of measuring every row.
///
/// ```
/// use limiar_neighbors::{Index, Metric, Neighbor};
///
/// let index = Index::new(&[[0.0, 0.0], [3.0, 4.0], [9.0, 9.0]], Metric::Euclidean)?;
/// let found = index.nearest(&[[6.0, 8.0]], 2)?;
/// assert_eq!(found.of(0)[1], Neighbor { row: 1, distance: 5.0 });
/// # Ok::<(), limiar_neighbors::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
pub struct Index<M = Metric> {
    metric: M,
    rows: Features<'static>,
    #[serde(skip)]
    search: Search,
}

impl<M: Distance> Index<M> {
    /// Arranges the rows by the method that suits them.
    pub fn new<'a>(rows: impl IntoFeatures<'a>, metric: M) -> Result<Self> {
        Self::build(&rows.into_features()?, metric, None)
    }

    /// Arranges the rows by the given method. It is an error if that cannot serve them.
    pub fn with_method<'a>(rows: impl IntoFeatures<'a>, metric: M, method: Method) -> Result<Self> {
        Self::build(&rows.into_features()?, metric, Some(method))
    }

    fn build(rows: &Features, metric: M, method: Option<Method>) -> Result<Self> {
        if rows.is_empty() {
            return Err(Error::NoRows);
        } else if rows.width() == 0 {
            return Err(Error::NoFeatures);
        }
        check::size("the number of rows", &[rows.len()], u32::MAX as usize)?;
        let rows = rows.to_owned();
        Ok(Self { search: Search::new(&rows, metric.as_metric(), method)?, rows, metric })
    }

    /// The `k` rows nearest to each query.
    pub fn nearest<'a>(&self, queries: impl IntoFeatures<'a>, k: usize) -> Result<Neighbors> {
        let queries = queries.into_features()?;
        check_k(k, self.rows.len())?;
        check::size("the number of neighbours to return", &[queries.len(), k], MAX_RESULTS)?;
        check::queries(self.rows.width(), &queries)?;
        let found = predict::map_blocks(&queries, k, self.work_per_query(), |queries, out| {
            self.visit_nearest(queries, k, &mut |at, found| {
                out[at * k..][..k].copy_from_slice(found.neighbors()?);
                Ok(())
            })
        })?;
        Ok(Neighbors { found, k })
    }

    /// Shows `visit` each query's number and what was found for it, on the calling thread.
    pub(crate) fn visit_nearest(
        &self,
        queries: &Features,
        k: usize,
        visit: &mut dyn FnMut(usize, Found) -> Result<()>,
    ) -> Result<()> {
        self.search.run(&self.rows, &self.metric, queries, k, visit)
    }
}

impl<M> Index<M> {
    /// The rows.
    pub fn rows(&self) -> &Features<'static> {
        &self.rows
    }

    /// The measure of distance.
    pub fn metric(&self) -> &M {
        &self.metric
    }

    /// How it searches.
    pub fn method(&self) -> Method {
        self.search.method()
    }

    pub(crate) fn work_per_query(&self) -> usize {
        // Even the smallest search costs as much as this many multiplications.
        const OVERHEAD: usize = 2_000;
        OVERHEAD + self.rows.stored_count()
    }
}

impl<'de, M: Distance + Deserialize<'de>> Deserialize<'de> for Index<M> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Saved<M> {
            metric: M,
            rows: Features<'static>,
        }
        let Saved { metric, rows } = Saved::deserialize(deserializer)?;
        Self::new(rows, metric).map_err(de::Error::custom)
    }
}

pub(crate) fn check_k(k: usize, rows: usize) -> Result<()> {
    if (1..=rows).contains(&k) {
        return Ok(());
    }
    let expected = format!("from 1 to the number of rows, which is {rows}");
    Err(Error::Parameter { name: "k", value: k.to_string(), expected })
}
