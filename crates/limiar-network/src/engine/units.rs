//! What [`Activation`] does to one number, done to whole vectors.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use limiar_linalg::{PANEL, Real, Vector, exp, lanes, level, splat, tanh};
use limiar_neuron::Activation;

use crate::layer::Shape;

/// Replaces each net input with its output.
pub(super) fn activate<T: Real>(shape: Shape, nets: &mut [[T; PANEL]]) {
    dispatch!(level(), simd => activate_with(simd, shape, nets.as_flattened_mut()));
}

/// Multiplies each error by the slope at its unit's output.
pub(super) fn apply_slopes<T: Real>(
    shape: Shape,
    outputs: &[[T; PANEL]],
    errors: &mut [[T; PANEL]],
) {
    dispatch!(level(), simd => slopes_with(simd, shape, outputs.as_flattened(), errors.as_flattened_mut()));
}

#[simd]
fn activate_with<S: Simd, T: Real>(simd: S, shape: Shape, nets: &mut [T]) {
    let (zero, one) = (splat::<T, S>(simd, 0.0), splat::<T, S>(simd, 1.0));
    let gain = T::from_f64(shape.gain);
    for nets in nets.chunks_exact_mut(lanes::<T, S>()) {
        let x = Vector::<T, S>::from_slice(simd, nets) * gain;
        // Each of these passes a NaN on, so that an overflow is noticed at the output.
        let output = match shape.activation {
            Activation::Relu => x.simd_lt(zero).select(zero, x),
            Activation::Step => x.simd_gt(zero).select(one, x.simd_le(zero).select(zero, x)),
            Activation::Sign => x.simd_gt(zero).select(one, x.simd_le(zero).select(-one, x)),
            Activation::Linear => x,
            Activation::SemiLinear => x.simd_gt(one).select(one, x.simd_lt(zero).select(zero, x)),
            Activation::Sigmoid => one / (one + exp::<T, S>(simd, -x)),
            Activation::Tanh => tanh::<T, S>(simd, x),
        };
        output.store_slice(nets);
    }
}

#[simd]
fn slopes_with<S: Simd, T: Real>(simd: S, shape: Shape, outputs: &[T], errors: &mut [T]) {
    let (zero, one) = (splat::<T, S>(simd, 0.0), splat::<T, S>(simd, 1.0));
    let (gain, width) = (T::from_f64(shape.gain), lanes::<T, S>());
    for (outputs, errors) in outputs.chunks_exact(width).zip(errors.chunks_exact_mut(width)) {
        let o = Vector::<T, S>::from_slice(simd, outputs);
        let slope = match shape.activation {
            Activation::Relu => o.simd_gt(zero).select(one, zero),
            Activation::Step | Activation::Sign => zero,
            Activation::Linear => one,
            Activation::SemiLinear => (o.simd_gt(zero) & o.simd_lt(one)).select(one, zero),
            Activation::Sigmoid => o * (one - o),
            Activation::Tanh => one - o * o,
        };
        flush::<T, S>(simd, Vector::<T, S>::from_slice(simd, errors) * slope * gain)
            .store_slice(errors);
    }
}

/// Makes 0 of values so small that their products would be subnormal, which is slow.
#[inline(always)]
pub(super) fn flush<T: Real, S: Simd>(simd: S, x: Vector<T, S>) -> Vector<T, S> {
    let least = if size_of::<T>() == 4 { 1e-17 } else { 1e-150 };
    x.abs().simd_lt(T::from_f64(least)).select(splat::<T, S>(simd, 0.0), x)
}

/// `sums += scale·line`, rounded as in a product of blocks, so sparse rows give dense rows' bits.
#[inline(always)]
pub(super) fn add_line<T: Real, S: Simd>(
    simd: S,
    sums: &mut [T; PANEL],
    scale: T,
    line: &[T; PANEL],
) {
    let width = lanes::<T, S>();
    for (sums, line) in sums.chunks_exact_mut(width).zip(line.chunks_exact(width)) {
        let line = Vector::<T, S>::from_slice(simd, line);
        line.mul_add(scale, Vector::<T, S>::from_slice(simd, sums)).store_slice(sums);
    }
}
