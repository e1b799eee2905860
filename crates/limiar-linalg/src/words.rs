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

    /// Combines `count` rows, at most [`TILE_ROWS`], with every sample.
    ///
    /// The result for row `r` and the vector of samples from `i` on is `finish(r, about(i), totals)`.
    #[inline(always)]
    pub(crate) fn combine<'a, S: Simd, C: CombineWords, A: Copy>(
        &self,
        simd: S,
        count: usize,
        row: impl Fn(usize) -> &'a [u32],
        about: impl Fn(usize) -> A,
        finish: impl Fn(usize, A, S::u32s) -> S::f32s,
        out: &mut [f32],
    ) {
        if count < TILE_ROWS / 2 {
            for (r, out) in out.chunks_mut(self.padded_len).take(count).enumerate() {
                self.sweep::<S, C, A, 1>(
                    simd,
                    [row(r)],
                    &about,
                    #[inline(always)]
                    |_, about, totals| finish(r, about, totals),
                    out,
                );
            }
        } else {
            let rows = array::from_fn(|r| row(r.min(count - 1)));
            self.sweep::<S, C, A, TILE_ROWS>(simd, rows, &about, finish, out);
        }
    }

    #[inline(always)]
    fn sweep<S: Simd, C: CombineWords, A: Copy, const ROWS: usize>(
        &self,
        simd: S,
        mut rows: [&[u32]; ROWS],
        about: &impl Fn(usize) -> A,
        finish: impl Fn(usize, A, S::u32s) -> S::f32s,
        out: &mut [f32],
    ) {
        let (width, depth, panels) = (lanes::<f32, S>(), self.depth, self.padded_len / PANEL);
        // Slices of known length need no bounds checks in the loops.
        let mut rest = out.as_chunks_mut::<PANEL>().0;
        let mut outs: [&mut [[f32; PANEL]]; ROWS] = array::from_fn(|_| Default::default());
        for r in 0..ROWS {
            rows[r] = &rows[r][..depth];
            (outs[r], rest) = rest.split_at_mut(panels);
        }
        let words = self.words.as_chunks::<PANEL>().0;
        for index in 0..panels {
            let panel = &words[index * depth..][..depth];
            for lane in (0..PANEL).step_by(2 * width) {
                let (low, high) = (lane..lane + width, lane + width..lane + 2 * width);
                let mut totals = [[S::u32s::splat(simd, 0); 2]; ROWS];
                for k in 0..depth {
                    let low = S::u32s::from_slice(simd, &panel[k][low.clone()]);
                    let high = S::u32s::from_slice(simd, &panel[k][high.clone()]);
                    for r in 0..ROWS {
                        let word = S::u32s::splat(simd, rows[r][k]);
                        totals[r][0] = C::step(simd, totals[r][0], word, low);
                        totals[r][1] = C::step(simd, totals[r][1], word, high);
                    }
                }
                let samples = [about(index * PANEL + low.start), about(index * PANEL + high.start)];
                for r in 0..ROWS {
                    finish(r, samples[0], totals[r][0])
                        .store_slice(&mut outs[r][index][low.clone()]);
                    finish(r, samples[1], totals[r][1])
                        .store_slice(&mut outs[r][index][high.clone()]);
                }
            }
        }
    }
}
