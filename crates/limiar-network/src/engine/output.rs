//! The loss of each row, and the δ of its output units.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use limiar_linalg::{Block, PANEL, Real, Vector, exp, lanes, level, splat};

use super::dense::span;
use super::units::{activate, flush};
use crate::layer::Shape;
use crate::{Loss, Targets};

/// The net input of a unit that is only padding, to which a softmax gives nothing.
const ABSENT: f64 = -1e30;

/// What the outputs are compared with, and how.
pub(super) struct Goal<'a> {
    pub(super) data: &'a Targets<'a>,
    pub(super) loss: Loss,
    pub(super) softmax: bool,
    /// The part in a step of a row of weight 1.
    pub(super) share: f64,
}

/// Turns the `nets` of `rows` into `errors`, and gives their weighted loss.
pub(super) fn compare<T: Real>(
    goal: &Goal,
    last: Shape,
    rows: &[usize],
    nets: &mut [Block<T>],
    errors: &mut [Block<T>],
) -> f64 {
    write_targets(goal, last, rows, errors);
    if goal.softmax {
        return dispatch!(level(), simd => compare_softmax(simd, goal, last, rows, nets, errors));
    }
    let mut total = 0.0;
    for (index, (outputs, errors)) in nets.iter_mut().zip(errors).enumerate() {
        activate(last, &mut outputs[..rows.len()]);
        for ((outputs, errors), &row) in outputs.iter().zip(errors).zip(rows) {
            let weight = goal.data.batch.weight(row);
            for (output, error) in outputs.iter().zip(errors).take(span(last.units, index)) {
                let (loss, delta) = compare_unit(goal.loss, last, error.to_f64(), output.to_f64());
                total += weight * loss;
                *error = T::from_f64(goal.share * weight * delta);
            }
        }
    }
    total
}

/// The loss and δ of one unit, with target `t` and output `o`.
#[inline]
fn compare_unit(loss: Loss, shape: Shape, t: f64, o: f64) -> (f64, f64) {
    match loss {
        Loss::SquaredError => {
            (0.5 * (t - o) * (t - o), shape.activation.slope(o, shape.gain) * (t - o))
        }
        Loss::CrossEntropy => {
            // A saturated output rounds to 0 or 1, but its true loss is finite.
            let term = |t: f64, o: f64| if t == 0.0 { 0.0 } else { -t * (o + 1e-30).ln() };
            (term(t, o) + term(1.0 - t, 1.0 - o), shape.gain * (t - o))
        }
    }
}

/// Writes each row's targets, with 0 for padding.
fn write_targets<T: Real>(goal: &Goal, last: Shape, rows: &[usize], targets: &mut [Block<T>]) {
    let by_class = goal.data.vectors.is_none();
    let low = T::from_f64(if by_class && !goal.softmax { last.low_target() } else { 0.0 });
    for (index, targets) in targets.iter_mut().enumerate() {
        let mut line = [T::ZERO; PANEL];
        line[..span(last.units, index)].fill(low);
        targets[..rows.len()].fill(line);
    }
    for (place, &row) in rows.iter().enumerate() {
        let mut set =
            |(unit, t): (usize, f64)| targets[unit / PANEL][place][unit % PANEL] = T::from_f64(t);
        match (&goal.data.vectors, goal.data.batch.labels()[row]) {
            (Some(vectors), _) => vectors.row(row).non_zeros().for_each(set),
            (None, class) if last.units > 1 => set((class, 1.0)),
            (None, 1) => set((0, 1.0)),
            (None, _) => {}
        }
    }
}

/// With `xⱼ = z·netⱼ` and `oⱼ = exp xⱼ / Σ exp x`, the loss is `ln Σ exp x − Σ tⱼxⱼ`.
#[simd]
fn compare_softmax<S: Simd, T: Real>(
    simd: S,
    goal: &Goal,
    last: Shape,
    rows: &[usize],
    nets: &mut [Block<T>],
    errors: &mut [Block<T>],
) -> f64 {
    let (width, gain) = (lanes::<T, S>(), T::from_f64(last.gain));
    let lane_numbers = Vector::<T, S>::from_fn(simd, |lane| T::from_f64(lane as f64));
    let vectors = || (0..last.units).step_by(width).map(|unit| (unit, unit / PANEL, unit % PANEL));
    // Each stage runs over all the rows, so that no row waits for its own sums.
    let mut largest = [T::ZERO; PANEL];
    for place in 0..rows.len() {
        let mut most = splat::<T, S>(simd, ABSENT);
        for (unit, block, lane) in vectors() {
            let nets = &mut nets[block][place][lane..][..width];
            let present = lane_numbers.simd_lt(T::from_f64((last.units - unit) as f64));
            let x = present
                .select(Vector::<T, S>::from_slice(simd, nets) * gain, splat::<T, S>(simd, ABSENT));
            x.store_slice(nets);
            most = most.max(x);
        }
        largest[place] = most.reduce_max();
    }
    let (mut sums, mut hits) = ([T::ZERO; PANEL], [T::ZERO; PANEL]);
    for place in 0..rows.len() {
        let (mut sum, mut hit) = (splat::<T, S>(simd, 0.0), splat::<T, S>(simd, 0.0));
        for (_, block, lane) in vectors() {
            let nets = &mut nets[block][place][lane..][..width];
            let x = Vector::<T, S>::from_slice(simd, nets) - largest[place];
            let power = exp::<T, S>(simd, x);
            power.store_slice(nets);
            sum += power;
            hit += x * Vector::<T, S>::from_slice(simd, &errors[block][place][lane..][..width]);
        }
        (sums[place], hits[place]) = (sum.reduce_sum(), hit.reduce_sum());
    }
    let mut total = 0.0;
    for (place, &row) in rows.iter().enumerate() {
        let weight = goal.data.batch.weight(row);
        total += weight * (sums[place].to_f64().ln() - hits[place].to_f64());
        let (scale, reciprocal) =
            (T::from_f64(goal.share * weight * last.gain), T::ONE / sums[place]);
        for (_, block, lane) in vectors() {
            let errors = &mut errors[block][place][lane..][..width];
            let o =
                Vector::<T, S>::from_slice(simd, &nets[block][place][lane..][..width]) * reciprocal;
            let t = Vector::<T, S>::from_slice(simd, errors);
            (flush::<T, S>(simd, t - o) * scale).store_slice(errors);
        }
    }
    total
}
