//! Rows that repeat. No estimate can tell copies apart, so each would have to be measured.
//!
//! The `k` nearest rows are all copies of the `k` nearest distinct rows, if those are numbered in
//! order of their first appearance.

use std::collections::HashMap;

use limiar_core::random::spread;
use limiar_core::{Distance, Features, Metric, Row};

use super::shortlist::keep_nearest;
use crate::Neighbor;

/// Up to this many rows, measuring copies costs less than looking for them.
const FEW_ROWS: usize = 256;

#[derive(Clone, Debug)]
pub(super) struct Copies {
    distinct: Features<'static>,
    /// The copies of distinct row `i` are `rows[starts[i]..starts[i + 1]]`, in ascending order.
    starts: Vec<u32>,
    rows: Vec<u32>,
}

impl Copies {
    /// Groups equal rows, if a sample suggests that the average row has several copies.
    pub(super) fn find(rows: &Features) -> Option<Self> {
        if rows.len() <= FEW_ROWS || !repeats_often(rows) {
            return None;
        }
        let (mut firsts, mut starts) = (Vec::new(), vec![0]);
        let mut by_hash: HashMap<u64, u32> = HashMap::new();
        let group_of = |(at, row): (usize, Row)| {
            let new = firsts.len() as u32;
            let mut group = *by_hash.entry(hash(row)).or_insert(new);
            if group == new || Metric::Hamming.distance(row, rows.row(firsts[group as usize])) > 0.0
            {
                group = new;
                firsts.push(at);
                starts.push(0);
            }
            starts[group as usize] += 1;
            group
        };
        let groups: Vec<u32> = rows.rows().enumerate().map(group_of).collect();
        (1..starts.len()).for_each(|group| starts[group] += starts[group - 1]);
        let mut members = vec![0; rows.len()];
        for (row, &group) in groups.iter().enumerate().rev() {
            starts[group as usize] -= 1;
            members[starts[group as usize] as usize] = row as u32;
        }
        Some(Self { distinct: rows.select(&firsts), starts, rows: members })
    }

    pub(super) fn distinct(&self) -> &Features<'static> {
        &self.distinct
    }

    /// The `k` nearest rows, given the nearest distinct ones.
    pub(super) fn expand<'a>(
        &self,
        distinct: &[Neighbor],
        k: usize,
        found: &'a mut Vec<Neighbor>,
    ) -> &'a [Neighbor] {
        found.clear();
        for &Neighbor { row: group, distance } in distinct {
            if found.len() >= k {
                keep_nearest(found, k);
                if distance > found[k - 1].distance {
                    break;
                }
            }
            let copies = &self.rows[self.starts[group] as usize..self.starts[group + 1] as usize];
            found
                .extend(copies.iter().take(k).map(|&row| Neighbor { row: row as usize, distance }));
        }
        keep_nearest(found, k);
        found
    }
}

/// Among `2√n` rows there are `2n` pairs, of which about two are equal for each copy of a row.
fn repeats_often(rows: &Features) -> bool {
    const PAIRS: usize = 16;
    let sample = spread(rows.len(), 2 * rows.len().isqrt());
    let mut hashes: Vec<u64> = sample.map(|row| hash(rows.row(row))).collect();
    hashes.sort_unstable();
    let pairs = |run: &[u64]| run.len() * (run.len() - 1) / 2;
    hashes.chunk_by(|a, b| a == b).map(pairs).sum::<usize>() >= PAIRS
}

fn hash(row: Row) -> u64 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    let mix = |(column, value): (usize, f64)| {
        let product =
            u128::from(value.to_bits() ^ (column as u64).wrapping_mul(ODD)) * u128::from(ODD);
        (product >> 64) as u64 ^ product as u64
    };
    row.non_zeros().map(mix).fold(0, u64::wrapping_add)
}
