//! A number for each neuron that learns at once: eight of them in a vector, or a lone one's.

use std::array;
use std::ops::{Add, Mul};

use fearless_simd::{f64x8, prelude::*};

use crate::lesson::Input;
use crate::weights::{Line, Lines};

pub(crate) trait Group<S: Simd>:
    Copy + Add<Output = Self> + Mul<Output = Self> + Mul<f64, Output = Self>
{
    fn load(simd: S, line: &Line) -> Self;

    fn store(self, line: &mut Line);

    /// `number(i)` for the first `count` neurons, and 0 for the rest.
    fn each(simd: S, count: usize, number: impl Fn(usize) -> f64) -> Self;

    fn is_finite(self) -> bool;

    /// A bit for each number that is not 0.
    fn non_zeros(self) -> u64;

    /// Writes each neuron's `w·x + b`.
    fn write_nets(simd: S, weights: &Lines, input: Input, biases: &[Line], nets: &mut [Line]);

    /// `w += step·x` for each neuron of the `group`-th group, where these are the steps.
    fn move_weights(self, simd: S, weights: &mut Lines, group: usize, input: Input);
}

impl<S: Simd> Group<S> for f64x8<S> {
    #[inline(always)]
    fn load(simd: S, line: &Line) -> Self {
        Self::load_array(simd, *line)
    }

    #[inline(always)]
    fn store(self, line: &mut Line) {
        self.store_array(line);
    }

    #[inline(always)]
    fn each(simd: S, count: usize, number: impl Fn(usize) -> f64) -> Self {
        let present = Self::from_fn(simd, |lane| lane as f64).simd_lt(count as u32 as f64);
        present.select(Self::load_array(simd, array::from_fn(number)), Self::splat(simd, 0.0))
    }

    #[inline(always)]
    fn is_finite(self) -> bool {
        SimdFloat::is_finite(self).all_true()
    }

    #[inline(always)]
    fn non_zeros(self) -> u64 {
        (!self.simd_eq(0.0)).to_bitmask()
    }

    #[inline(always)]
    fn write_nets(simd: S, weights: &Lines, input: Input, biases: &[Line], nets: &mut [Line]) {
        weights.write_nets(simd, input, biases, nets);
    }

    #[inline(always)]
    fn move_weights(self, simd: S, weights: &mut Lines, group: usize, input: Input) {
        weights.add(simd, group, self, self.non_zeros(), input);
    }
}

impl<S: Simd> Group<S> for f64 {
    #[inline(always)]
    fn load(_: S, line: &Line) -> Self {
        line[0]
    }

    #[inline(always)]
    fn store(self, line: &mut Line) {
        line[0] = self;
    }

    #[inline(always)]
    fn each(_: S, _: usize, number: impl Fn(usize) -> f64) -> Self {
        number(0)
    }

    #[inline(always)]
    fn is_finite(self) -> bool {
        Self::is_finite(self)
    }

    #[inline(always)]
    fn non_zeros(self) -> u64 {
        u64::from(self != 0.0)
    }

    #[inline(always)]
    fn write_nets(simd: S, weights: &Lines, input: Input, biases: &[Line], nets: &mut [Line]) {
        nets[0][0] = weights.lone_product(simd, input) + biases[0][0];
    }

    #[inline(always)]
    fn move_weights(self, simd: S, weights: &mut Lines, _: usize, input: Input) {
        weights.add_to_neuron(simd, 0, self, input);
    }
}
