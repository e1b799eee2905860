//! The order of a tree's rows: halved at the median of their most varied feature, again and again.

use limiar_linalg::PANEL;

/// Rows from which the features of a small part are judged; a large part uses the root of its size.
const SAMPLE: usize = 16;
/// Parts with fewer rows stay on one thread.
const THREADED_ROWS: usize = 2048;

/// Reorders `rows`, whose coordinates lie one row after another in `points`.
pub(super) fn leaf_order(
    rows: impl Iterator<Item = u32>,
    points: &[f32],
    width: usize,
) -> Vec<u32> {
    let row_mask = (points.len() / width).next_power_of_two() as u64 - 1;
    let mut entries: Vec<u64> = rows.map(u64::from).collect();
    Halving { points, width, row_mask }.arrange(&mut entries, &mut vec![0.0; 2 * width]);
    entries.into_iter().map(|entry| (entry & row_mask) as u32).collect()
}

/// An entry has a row's number in its lowest bits, and in the rest a key to sort it by.
struct Halving<'a> {
    points: &'a [f32],
    width: usize,
    row_mask: u64,
}

impl Halving<'_> {
    fn arrange(&self, entries: &mut [u64], sums: &mut [f32]) {
        if entries.len() <= PANEL {
            return;
        }
        // Rows that tie at the median are divided by a second feature, or else both halves would
        // reach over all of them.
        let [first, second] = self.most_varied(entries, sums);
        for entry in &mut *entries {
            let point = self.point(*entry);
            let key = ascending(point[first]) << 32 | ascending(point[second]);
            *entry = key & !self.row_mask | *entry & self.row_mask;
        }
        // A power of two, so that the children of any node come from one part.
        let middle = entries.len().next_power_of_two() / 2;
        entries.select_nth_unstable(middle);
        let (low, high) = entries.split_at_mut(middle);
        if middle >= THREADED_ROWS {
            let mut other_sums = sums.to_vec();
            rayon::join(|| self.arrange(low, sums), || self.arrange(high, &mut other_sums));
        } else {
            self.arrange(low, sums);
            self.arrange(high, sums);
        }
    }

    /// The two features of largest mean absolute deviation, which outliers sway less than a variance.
    fn most_varied(&self, entries: &[u64], sums: &mut [f32]) -> [usize; 2] {
        let sample = entries.iter().step_by((entries.len() / SAMPLE).min(entries.len().isqrt()));
        let sample = sample.map(|&entry| self.point(entry));
        let share = (sample.len() as f32).recip();
        sums.fill(0.0);
        let (means, deviations) = sums.split_at_mut(self.width);
        for point in sample.clone() {
            means.iter_mut().zip(point).for_each(|(mean, x)| *mean += share * x);
        }
        for point in sample {
            for (deviation, (x, mean)) in deviations.iter_mut().zip(point.iter().zip(&*means)) {
                *deviation += (x - mean).abs();
            }
        }
        [(); 2].map(|()| {
            let feature = (0..self.width).max_by_key(|&at| deviations[at].to_bits()).unwrap_or(0);
            deviations[feature] = 0.0;
            feature
        })
    }

    #[inline]
    fn point(&self, entry: u64) -> &[f32] {
        &self.points[(entry & self.row_mask) as usize * self.width..][..self.width]
    }
}

/// An integer that sorts as `value` does.
#[inline]
fn ascending(value: f32) -> u64 {
    let bits = value.to_bits();
    u64::from(bits ^ ((bits as i32 >> 31) as u32 | 1 << 31))
}
