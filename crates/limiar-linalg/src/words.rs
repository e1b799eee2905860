//! The tile for samples that are coded in 32-bit words: four bytes, or 32 bits, to a word.

use std::array;

use fearless_simd::prelude::*;

use crate::{Aligned, PANEL, TILE_ROWS, lanes};

/// How two words are folded into a running total, in each lane.
pub(crate) trait CombineWords {
    fn step<S: Simd>(simd: S, total: S::u32s, row: S::u32s, samples: S::u32s) -> S::u32s;
}

/// Samples of `depth` words each, 32 at a time, word by word.
#[derive(Clone, Debug)]
pub(crate) struct WordPanels {
    words: Aligned<u32>,
    padded_len: usize,
    depth: usize,
}

impl WordPanels {
    pub(crate) fn zeros(len: usize, depth: usize) -> Self {
        let padded_len = len.next_multiple_of(PANEL);
        Self { words: Aligned::zeros(padded_len * depth), padded_len, depth }
    }

    pub(crate) fn set(&mut self, sample: usize, words: impl Iterator<Item = u32>) {
        let panels = self.words.as_chunks_mut::<PANEL>().0;
        let panel = &mut panels[sample / PANEL * self.depth..][..self.depth];
        panel.iter_mut().zip(words).for_each(|(slots, word)| slots[sample % PANEL] = word);
    }

    /// Writes `finish(r, i, totals)` for up to [`TILE_ROWS`] rows `r` against the samples from `i` on.
    #[inline(always)]
    pub(crate) fn combine<'a, S: Simd, C: CombineWords>(
        &self,
        simd: S,
        count: usize,
        row: impl Fn(usize) -> &'a [u32],
        finish: impl Fn(usize, usize, S::u32s) -> S::f32s,
        out: &mut [f32],
    ) {
        if count < TILE_ROWS / 2 {
            for (r, out) in out.chunks_mut(self.padded_len).take(count).enumerate() {
                self.sweep::<S, C, 1>(
                    simd,
                    [row(r)],
                    #[inline(always)]
                    |_, at, totals| finish(r, at, totals),
                    out,
                );
            }
        } else {
            let rows = array::from_fn(|r| row(r.min(count - 1)));
            self.sweep::<S, C, TILE_ROWS>(simd, rows, finish, out);
        }
    }

    #[inline(always)]
    fn sweep<S: Simd, C: CombineWords, const ROWS: usize>(
        &self,
        simd: S,
        mut rows: [&[u32]; ROWS],
        finish: impl Fn(usize, usize, S::u32s) -> S::f32s,
        out: &mut [f32],
    ) {
        let (width, depth) = (lanes::<f32, S>(), self.depth);
        for row in &mut rows {
            *row = &row[..depth];
        }
        for (index, panel) in self.words.as_chunks::<PANEL>().0.chunks_exact(depth).enumerate() {
            for lane in (0..PANEL).step_by(2 * width) {
                let mut totals = [[S::u32s::splat(simd, 0); 2]; ROWS];
                for k in 0..depth {
                    let low = S::u32s::from_slice(simd, &panel[k][lane..lane + width]);
                    let high = S::u32s::from_slice(simd, &panel[k][lane + width..lane + 2 * width]);
                    for r in 0..ROWS {
                        let word = S::u32s::splat(simd, rows[r][k]);
                        totals[r][0] = C::step(simd, totals[r][0], word, low);
                        totals[r][1] = C::step(simd, totals[r][1], word, high);
                    }
                }
                let at = index * PANEL + lane;
                for (r, &[low, high]) in totals.iter().enumerate() {
                    let results = [finish(r, at, low), finish(r, at + width, high)];
                    let out = &mut out[r * self.padded_len + at..][..2 * width];
                    results[0].store_slice(&mut out[..width]);
                    results[1].store_slice(&mut out[width..]);
                }
            }
        }
    }
}
