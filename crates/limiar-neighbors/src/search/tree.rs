//! A k-d tree, 32 wide.
//!
//! The rows are halved again and again until 32 remain, which make a leaf.
//! Each 32 leaves share a node, each 32 nodes share one above, and so on. A node holds the bounding
//! boxes of its children, so one pass of vector arithmetic gives the distance to them all. A search
//! enters the nearest box first, and none that lies beyond the shortlist's limit.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use limiar_core::{Features, Metric};
use limiar_linalg::{AbsoluteDifference, Combine, LargestDifference, SquaredDifference};
use limiar_linalg::{Aligned, PANEL, level, prefetch};
use rayon::prelude::*;

use super::frame::Frame;
use super::halving::leaf_order;
use super::scan::THREADED_VALUES;
use super::shortlist::{Shortlist, Task};
use super::sift::{Lanes, estimate, kth_smallest, load, set_bits};
use super::{Filter, Method};

#[derive(Debug)]
pub(super) struct Tree {
    frame: Frame,
    /// The number of the row in each lane of each leaf.
    rows: Vec<u32>,
    /// Rows that have no place in the frame, and so are always measured.
    strays: Vec<u32>,
    /// Each leaf feature by feature; spare lanes are infinite.
    leaves: Aligned<f32>,
    /// From the leaves' parents up to the root. A node has, for each feature, the low ends of its
    /// children's boxes and then the high ends.
    tiers: Vec<Aligned<f32>>,
}

impl Tree {
    pub(super) fn new(rows: &Features, frame: &Frame) -> Self {
        let width = rows.width();
        let pieces = THREADED_VALUES.div_ceil(width);
        let mut points = vec![0.0; rows.len() * width];
        let place =
            |(row, point)| frame.place(rows.row(row), &[], point).is_none().then_some(row as u32);
        let strays: Vec<u32> = points
            .par_chunks_mut(width)
            .enumerate()
            .with_min_len(pieces)
            .filter_map(place)
            .collect();
        let placed = (0..rows.len() as u32).filter(|row| strays.binary_search(row).is_err());
        let rows = leaf_order(placed, &points, width);

        let mut leaves = Aligned::zeros(rows.len().div_ceil(PANEL).max(1) * PANEL * width);
        leaves.fill(f32::INFINITY);
        let packing = leaves.as_chunks_mut().0.par_chunks_mut(width).zip(rows.par_chunks(PANEL));
        packing.with_min_len(pieces.div_ceil(PANEL)).for_each(|(leaf, rows): (&mut [Lanes], _)| {
            for (lane, &row) in rows.iter().enumerate() {
                let point = &points[row as usize * width..][..width];
                leaf.iter_mut().zip(point).for_each(|(feature, &x)| feature[lane] = x);
            }
        });

        let mut tiers = vec![parents(&leaves, width, 1)];
        while let Some(top) = tiers.last().filter(|top| top.len() > 2 * width * PANEL) {
            tiers.push(parents(top, width, 2));
        }
        Self { frame: frame.clone(), rows, strays, leaves, tiers }
    }
}

/// The nodes above `children`, which have `ends` runs of lanes to a feature: 1 in a leaf, 2 in a node.
fn parents(children: &[f32], width: usize, ends: usize) -> Aligned<f32> {
    let children = children.as_chunks::<PANEL>().0.chunks(width * ends);
    let mut tier = Aligned::zeros(children.len().div_ceil(PANEL) * 2 * width * PANEL);
    tier.fill(f32::INFINITY);
    let nodes = tier.as_chunks_mut::<PANEL>().0.as_chunks_mut::<2>().0;
    dispatch!(level(), simd => {
        for (index, child) in children.enumerate() {
            let node = &mut nodes[index / PANEL * width..][..width];
            for ([low, high], feature) in node.iter_mut().zip(child.chunks(ends)) {
                [low[index % PANEL], high[index % PANEL]] = span(simd, &feature[0], &feature[ends - 1]);
            }
        }
    });
    tier
}

/// The least of `lows` and the greatest of `highs`, spare lanes aside.
#[inline(always)]
fn span<S: Simd>(simd: S, lows: &Lanes, highs: &Lanes) -> [f32; 2] {
    let (mut least, mut greatest) = (load(simd, lows, 0), S::f32s::splat(simd, f32::MIN));
    for at in (0..PANEL).step_by(S::f32s::LEN) {
        let high = load(simd, highs, at);
        least = least.min(load(simd, lows, at));
        greatest = high.is_finite().select(greatest.max(high), greatest);
    }
    [least.reduce_min(), greatest.reduce_max()]
}

impl Filter for Tree {
    fn method(&self) -> Method {
        Method::Tree
    }

    fn search(&self, task: &Task, done: &mut dyn FnMut(usize, &mut Shortlist)) -> usize {
        let point = vec![0.0; self.frame.width()];
        let mut walk =
            Walk { tree: self, point, shortlist: Shortlist::new(task), leaves: 0, nodes: 0 };
        let root = self.tiers.len() - 1;
        for query in 0..task.queries.len() {
            let tolerance = self.frame.place_query(task.queries, query, &mut walk.point);
            walk.shortlist.start(query, tolerance);
            if walk.shortlist.is_open() {
                dispatch!(level(), simd => match self.frame.metric() {
                    Metric::Manhattan => visit::<_, AbsoluteDifference>(simd, &mut walk, root, 0),
                    Metric::Chebyshev => visit::<_, LargestDifference>(simd, &mut walk, root, 0),
                    _ => visit::<_, SquaredDifference>(simd, &mut walk, root, 0),
                });
                self.strays.iter().for_each(|&row| walk.shortlist.offer(row, 0.0, f32::INFINITY));
            }
            done(query, &mut walk.shortlist);
        }
        (walk.leaves + 2 * walk.nodes) * (3 * self.frame.width() + 40)
    }
}

/// One query's way through a tree.
struct Walk<'a> {
    tree: &'a Tree,
    point: Vec<f32>,
    shortlist: Shortlist<'a>,
    leaves: usize,
    nodes: usize,
}

impl Walk<'_> {
    /// A bit for each key that is within the limit.
    #[inline(always)]
    fn within<S: Simd>(&self, simd: S, keys: &Lanes) -> u32 {
        let limit = self.shortlist.limit();
        at_most(simd, keys, if self.tree.frame.is_squared() { limit * limit } else { limit })
    }
}

#[simd]
fn visit<S: Simd, C: Combine>(simd: S, walk: &mut Walk, tier: usize, node: usize) {
    let width = walk.point.len();
    let boxes = &walk.tree.tiers[tier].as_chunks::<PANEL>().0.as_chunks::<2>().0[node * width..];
    let gaps = distances::<S, C, _>(
        simd,
        &walk.point,
        boxes,
        #[inline(always)]
        |[low, high], at, x| load(simd, high, at).min(load(simd, low, at).max(x)),
    );
    walk.nodes += 1;
    let mut unvisited = u32::MAX;
    loop {
        unvisited &= walk.within(simd, &gaps);
        if unvisited == 0 {
            return;
        }
        let lane = nearest(simd, &gaps, unvisited);
        unvisited &= !(1 << lane);
        if tier == 0 {
            visit_leaf::<S, C>(simd, walk, node * PANEL + lane);
        } else {
            visit::<S, C>(simd, walk, tier - 1, node * PANEL + lane);
        }
    }
}

#[inline(always)]
fn visit_leaf<S: Simd, C: Combine>(simd: S, walk: &mut Walk, leaf: usize) {
    let (tree, k) = (walk.tree, walk.shortlist.k());
    let squared = tree.frame.is_squared();
    prefetch(&tree.rows[leaf * PANEL..tree.rows.len().min((leaf + 1) * PANEL)]);
    let features = &tree.leaves.as_chunks::<PANEL>().0[leaf * walk.point.len()..];
    let keys = distances::<S, C, _>(
        simd,
        &walk.point,
        features,
        #[inline(always)]
        |lanes, at, _| load(simd, lanes, at),
    );
    walk.leaves += 1;
    let mut hits = walk.within(simd, &keys);
    if hits.count_ones() as usize > k + 2 {
        walk.shortlist.tighten(estimate(kth_smallest(simd, &keys, k), squared));
        hits = walk.within(simd, &keys);
    }
    for lane in set_bits(hits) {
        walk.shortlist.offer(tree.rows[leaf * PANEL + lane], estimate(keys[lane], squared), 0.0);
    }
}

/// The keys from `point` to 32 others, whose values `value` reads from each of the `features`.
#[inline(always)]
fn distances<S: Simd, C: Combine, F>(
    simd: S,
    point: &[f32],
    features: &[F],
    value: impl Fn(&F, usize, S::f32s) -> S::f32s,
) -> Lanes {
    let width = S::f32s::LEN;
    let mut totals = [S::f32s::splat(simd, 0.0); PANEL / 4];
    for (&x, feature) in point.iter().zip(features) {
        let x = S::f32s::splat(simd, x);
        for (part, total) in totals[..PANEL / width].iter_mut().enumerate() {
            *total = C::step(*total, x, value(feature, part * width, x));
        }
    }
    let mut keys = [0.0; PANEL];
    keys.chunks_exact_mut(width).zip(totals).for_each(|(keys, total)| total.store_slice(keys));
    keys
}

#[inline(always)]
fn at_most<S: Simd>(simd: S, keys: &Lanes, bound: f32) -> u32 {
    let mut bits = 0;
    for at in (0..PANEL).step_by(S::f32s::LEN) {
        bits |= (load(simd, keys, at).simd_le(bound).to_bitmask() as u32) << at;
    }
    bits
}

/// The lane with the least key, of those whose bit is set in `among`.
#[inline(always)]
fn nearest<S: Simd>(simd: S, keys: &Lanes, among: u32) -> usize {
    let mut least = S::f32s::splat(simd, f32::INFINITY);
    for at in (0..PANEL).step_by(S::f32s::LEN) {
        let mask = S::mask32s::from_bitmask(simd, u64::from(among >> at));
        least = mask.select(least.min(load(simd, keys, at)), least);
    }
    (at_most(simd, keys, least.reduce_min()) & among).trailing_zeros() as usize
}
