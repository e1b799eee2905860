//! The inner loop: for each row, every neuron's net input, and then `w += η·c·x`.
//!
//! The neurons learn independently, so they are dealt into teams, one for each thread, and a row
//! is read once for a whole team. A neuron's arithmetic is the same in any team.

use std::array;

use fearless_simd::{dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;
use limiar_core::{Batch, Row};
use limiar_linalg::{Aligned, Real, STACK, add_to_stacked, level, prefetch, stacked_products};

use crate::pocket::{Streak, is_right};
use crate::rate::Rate;
use crate::{Response, Rule, Scaling};

/// How far ahead rows are asked for: about this many values, and at least two rows.
const LOOKAHEAD_VALUES: usize = 256;

/// Numbers for each neuron of a team, padded to whole groups.
type Groups = Vec<[f64; STACK]>;

/// Some of the neurons, and what they have been through.
#[derive(Clone, Debug)]
pub(crate) struct Team {
    /// The class for which the first neuron should fire.
    first_class: usize,
    len: usize,
    /// The padded length of one neuron's weights.
    stride: usize,
    weights: Aligned<f64>,
    biases: Groups,
    /// Each neuron's weighted sum of squared corrections in this epoch.
    losses: Groups,
    nets: Groups,
    input: Aligned<f64>,
    pub(crate) corrections: u64,
    pub(crate) streak: Streak,
}

/// What all the teams share.
pub(crate) struct Lesson<'a, R> {
    pub(crate) rule: &'a R,
    pub(crate) rate: Rate,
    pub(crate) batch: &'a Batch<'a>,
    /// Applied to dense rows; sparse ones come scaled already.
    pub(crate) scaling: Option<&'a Scaling>,
    pub(crate) rows: &'a [usize],
}

/// Why a pass ended before the row at some place in [`Lesson::rows`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Halt {
    /// The weights have set a record, and that row would change them.
    Record(usize),
    /// A net input is not finite.
    Overflow(usize),
}

impl Team {
    pub(crate) fn new(first_class: usize, len: usize, width: usize) -> Self {
        let stride = width.next_multiple_of(STACK);
        let groups = vec![[0.0; STACK]; len.div_ceil(STACK)];
        Self {
            first_class,
            len,
            stride,
            weights: Aligned::zeros(len * stride),
            biases: groups.clone(),
            losses: groups.clone(),
            nets: groups,
            input: Aligned::zeros(stride),
            corrections: 0,
            streak: Streak::default(),
        }
    }

    /// Each neuron's padded weights and its bias.
    pub(crate) fn neurons(&self) -> impl Iterator<Item = (&[f64], f64)> {
        self.weights.chunks_exact(self.stride).zip(self.biases.as_flattened().iter().copied())
    }

    pub(crate) fn neurons_mut(&mut self) -> impl Iterator<Item = (&mut [f64], &mut f64)> {
        self.weights.chunks_exact_mut(self.stride).zip(self.biases.as_flattened_mut())
    }

    /// Each neuron's loss since the last call.
    pub(crate) fn take_losses(&mut self) -> impl Iterator<Item = f64> {
        self.losses.as_flattened_mut()[..self.len].iter_mut().map(std::mem::take)
    }

    pub(crate) fn learn<R: Rule>(&mut self, lesson: &Lesson<R>) -> Option<Halt> {
        dispatch!(level(), simd => learn(simd, self, lesson))
    }
}

#[simd]
fn learn<S: Simd, R: Rule>(simd: S, team: &mut Team, lesson: &Lesson<R>) -> Option<Halt> {
    let Lesson { rule, rate, batch, scaling, rows } = *lesson;
    let (features, width, stride) = (batch.features(), batch.width(), team.stride);
    let (weights, buffer) = (&mut *team.weights, &mut *team.input);
    let lookahead = (LOOKAHEAD_VALUES / width).clamp(2, 8);
    let lane_numbers = f64x8::from_fn(simd, |lane| lane as f64);
    let (singles, doubles) = (features.as_dense::<f32>(), features.as_dense::<f64>());
    // A narrow row takes so little time that finding its layout anew would show.
    let row_at = |index: usize| match (singles, doubles) {
        (Some(values), _) => Row::from(&values[index * width..][..width]),
        (_, Some(values)) => Row::from(&values[index * width..][..width]),
        _ => features.row(index),
    };
    for (place, &index) in rows.iter().enumerate() {
        if let Some(&later) = rows.get(place + lookahead) {
            row_at(later).prefetch();
            prefetch(&batch.labels()[later..later]);
        }
        let (row, class, weight) = (row_at(index), batch.labels()[index], batch.weight(index));
        let sparse = row.as_sparse();
        let input = if sparse.is_some() {
            let nets = team.nets.as_flattened_mut().iter_mut();
            nets.zip(weights.chunks_exact(stride)).for_each(|(net, w)| *net = row.dot(w));
            row
        } else {
            write_input(simd, row, scaling, buffer);
            stacked_products(simd, weights.as_chunks().0, buffer.as_chunks().0, &mut team.nets);
            Row::from(&buffer[..width])
        };
        let mut finite = true;
        for (nets, biases) in team.nets.iter_mut().zip(&team.biases) {
            let sums = f64x8::load_array(simd, *nets) + f64x8::load_array(simd, *biases);
            finite &= sums.is_finite().all_true();
            *nets = sums.to_array();
        }
        if !finite {
            return Some(Halt::Overflow(place));
        }
        if R::POCKET
            && team.streak.ends_record(is_right(&team.nets.as_flattened()[..team.len], class))
        {
            return Some(Halt::Record(place));
        }

        let step = rate.for_row(weight, || 1.0 + input.squared_norm());
        for (group, nets) in team.nets.iter().enumerate() {
            let neurons = lane_numbers + (group * STACK) as f64;
            let own = neurons.simd_eq(class as f64 - team.first_class as f64);
            let targets = own.select(f64x8::splat(simd, 1.0), f64x8::splat(simd, -1.0));
            let respond =
                |i: usize| rule.correction(Response { net: nets[i], target: targets[i], input });
            let corrections = f64x8::load_array(simd, array::from_fn(respond));
            let corrections =
                neurons.simd_lt(team.len as f64).select(corrections, f64x8::splat(simd, 0.0));

            let mut corrected = (!corrections.simd_eq(0.0)).to_bitmask();
            // The next row can then start without waiting for the biases.
            if corrected == 0 {
                continue;
            }

            let (losses, biases) = (&mut team.losses[group], &mut team.biases[group]);
            *losses =
                (f64x8::load_array(simd, *losses) + corrections * corrections * weight).to_array();
            let steps = corrections * step;
            *biases = (f64x8::load_array(simd, *biases) + steps).to_array();

            team.corrections += u64::from(corrected.count_ones());
            while corrected != 0 {
                let lane = corrected.trailing_zeros() as usize % STACK;
                corrected &= corrected - 1;
                let weights = &mut weights[(group * STACK + lane) * stride..][..stride];
                if sparse.is_some() {
                    row.add_to(steps[lane], weights);
                } else {
                    add_to_stacked(
                        simd,
                        weights.as_chunks_mut().0,
                        steps[lane],
                        buffer.as_chunks().0,
                    );
                }
            }
        }
    }
    None
}

#[inline(always)]
fn write_input<S: Simd>(simd: S, row: Row, scaling: Option<&Scaling>, buffer: &mut [f64]) {
    match (scaling, row.as_dense::<f32>(), row.as_dense::<f64>()) {
        (Some(scaling), ..) => scaling.write(row, 0, buffer),
        (_, Some(values), _) => widen(simd, values, buffer),
        (_, _, values) => widen(simd, values.unwrap_or_default(), buffer),
    }
}

/// Stores whole vectors, which the products can then load without waiting.
#[inline(always)]
fn widen<S: Simd, T: Real>(simd: S, values: &[T], buffer: &mut [f64]) {
    let ((whole, rest), buffer) = (values.as_chunks::<STACK>(), buffer.as_chunks_mut::<STACK>().0);
    for (values, out) in whole.iter().zip(buffer.iter_mut()) {
        f64x8::from_fn(simd, |lane| values[lane].to_f64()).store_array(out);
    }
    if let Some(out) = buffer.get_mut(whole.len()) {
        f64x8::from_fn(simd, |lane| rest.get(lane).map_or(0.0, |x| x.to_f64())).store_array(out);
    }
}
