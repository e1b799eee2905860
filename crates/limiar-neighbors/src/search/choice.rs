//! Which method suits the rows.
//!
//! What a scan costs follows from their shape. How much a tree skips, and how many rows rounding to
//! bytes leaves in doubt, depends on their values, so those two are tried on a few of the rows. The
//! trial counts work and reads no clock, so the same rows get the same method.

use std::cell::LazyCell;
use std::sync::Arc;

use limiar_core::random::spread;
use limiar_core::{Features, Metric};
use limiar_linalg::TILE_ROWS;

use super::bits::Bits;
use super::frame::Frame;
use super::inverted::Inverted;
use super::packed::{Floats, Symbols};
use super::quantised::Bytes;
use super::scan::{self, Code, Scan};
use super::shortlist::{BATCH, Task};
use super::tree::Tree;
use super::{Filter, Method, Plain};

/// Sparse rows with at least one value in this many are searched as if they were dense.
const DENSE_ENOUGH: usize = 8;
/// The most values to which thinner rows are filled in, for a method that was asked for by name.
const MAX_FILLED: usize = 1 << 27;
/// With up to this many features a tree always wins.
const NARROW: usize = 6;
/// With more features than this a tree seldom skips enough to repay the building of it.
const WIDE: usize = 48;
/// Among fewer rows than this, rounding to bytes saves less than the doubtful rows cost.
const FEW_ROWS: usize = 512;
/// A scan that takes fewer cycles than this leaves nothing to gain.
const CHEAP: usize = 2_500;
/// Neighbours in a trial: the usual five, and the row itself.
const TRIAL_K: usize = 6;

/// A tree of one row in `THINNING` is about `GROWTH` times as quick to search, if either is quick.
const THINNING: usize = 8;
const GROWTH: usize = 4;

type Built = Arc<dyn Filter>;

pub(super) fn fastest(rows: &Features, metric: Metric) -> Built {
    let fallback = || Arc::new(Plain) as Built;
    let build = |method| build(rows, metric, method);
    if rows.len() <= BATCH {
        fallback()
    } else if rows.is_thinner_than(DENSE_ENOUGH) {
        build(Method::Inverted).unwrap_or_else(fallback)
    } else if metric == Metric::Hamming || rows.width() > Frame::MAX_WIDTH {
        build(Method::Bits).or_else(|| build(Method::Packed)).unwrap_or_else(fallback)
    } else {
        by_trial(rows, &Frame::new(rows, metric)).unwrap_or_else(fallback)
    }
}

fn by_trial(rows: &Features, frame: &Frame) -> Option<Built> {
    if rows.width() <= NARROW {
        return Some(Arc::new(Tree::new(rows, frame)));
    }
    let floats = Floats(frame.clone());
    let float_cost = scan::cycles(&floats, rows.len());
    let bytes = Bytes::new(frame).filter(|_| rows.len() >= FEW_ROWS);
    let least_cost = bytes.as_ref().map_or(float_cost, |bytes| scan::cycles(bytes, rows.len()));
    let tried = |filter: Built| (trial(&*filter, rows, frame.metric()), filter);

    let mut best = None;
    let mut beats = |(cost, filter): (usize, Built), goal: usize| {
        if cost < best.as_ref().map_or(float_cost, |(least, _)| *least) {
            best = Some((cost, filter));
        }
        cost <= goal
    };
    if float_cost > CHEAP {
        let tree = || tried(Arc::new(Tree::new(rows, frame)));
        let forecast = LazyCell::new(|| forecast_tree(rows, frame));
        let tree_first = rows.width() <= WIDE && least_cost > 2 * CHEAP && *forecast < least_cost;
        if !(tree_first && beats(tree(), least_cost)) {
            let filter = bytes.and_then(|bytes| scan_of(bytes, rows));
            let fine =
                filter.is_some_and(|filter| beats(tried(filter), (float_cost + least_cost) / 2));
            // Rounding does badly where a few features dwarf the rest, and there a tree does well.
            let may_suit = rows.width() <= 4 * WIDE && float_cost > 2 * CHEAP;
            if !fine && !tree_first && may_suit && *forecast < float_cost {
                beats(tree(), 0);
            }
        }
    }
    best.map(|(_, filter)| filter).or_else(|| scan_of(floats, rows))
}

/// Roughly what a [`trial`] of a tree would give, from one that is much quicker to build.
fn forecast_tree(rows: &Features, frame: &Frame) -> usize {
    let sample = rows.select(&Vec::from_iter(spread(rows.len(), rows.len().div_ceil(THINNING))));
    GROWTH * trial(&Tree::new(&sample, frame), &sample, frame.metric())
}

/// Roughly the cycles that a query takes, beyond measuring the neighbours that it finds.
fn trial(filter: &dyn Filter, rows: &Features, metric: Metric) -> usize {
    let count = if filter.method() == Method::Tree { 4 * TILE_ROWS } else { TILE_ROWS };
    let queries = rows.select(&spread(rows.len(), count).collect::<Vec<_>>());
    let task = Task { rows, metric: &metric, queries: &queries, k: TRIAL_K.min(rows.len()) };
    let mut wasted = 0;
    let cycles = filter.search(&task, &mut |_, shortlist| {
        shortlist.finish();
        wasted += shortlist.measured.saturating_sub(2 * TRIAL_K);
    });
    (cycles + wasted * (100 + rows.width())) / queries.len()
}

/// The rows arranged for `method`, if it can serve them.
pub(super) fn build(rows: &Features, metric: Metric, method: Method) -> Option<Built> {
    let frame = || Frame::new(rows, metric);
    match (method, metric) {
        (Method::Plain, _) => Some(Arc::new(Plain)),
        (Method::Inverted, Metric::Chebyshev) => None,
        (Method::Inverted, _) => Some(Arc::new(Inverted::new(rows, metric))),
        _ if rows.width() > Frame::MAX_WIDTH => None,
        _ if rows.is_thinner_than(DENSE_ENOUGH) && rows.len() * rows.width() > MAX_FILLED => None,
        (Method::Bits, Metric::Hamming) => scan_of(Bits::new(rows), rows),
        (Method::Packed, Metric::Hamming) => scan_of(Symbols { width: rows.width() }, rows),
        (Method::Bits, _) | (_, Metric::Hamming) => None,
        (Method::Packed, _) => scan_of(Floats(frame()), rows),
        (Method::Quantised, _) => scan_of(Bytes::new(&frame())?, rows),
        (Method::Tree, _) => Some(Arc::new(Tree::new(rows, &frame()))),
    }
}

fn scan_of(code: impl Code + 'static, rows: &Features) -> Option<Built> {
    Some(Arc::new(Scan::new(code, rows)?))
}
