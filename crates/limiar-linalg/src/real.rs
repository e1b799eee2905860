//! The two float types behind one trait.

use bytemuck::Pod;
use fearless_simd::{SimdFloatElement, prelude::*};

/// As many `T` as fit in one register of the instruction set `S`.
pub type Vector<T, S> = <T as SimdFloatElement>::Native<S>;

/// The number of `T` in one [`Vector`].
pub const fn lanes<T: Real, S: Simd>() -> usize {
    <Vector<T, S> as SimdBase<S>>::LEN
}

/// The most lanes that a vector of `f64` has.
pub(crate) const MAX_F64_LANES: usize = 8;

/// A [`Vector`] with the nearest `T` to `value` in every lane.
#[inline(always)]
pub fn splat<T: Real, S: Simd>(simd: S, value: f64) -> Vector<T, S> {
    Vector::<T, S>::splat(simd, T::from_f64(value))
}

/// `f32` or `f64`.
pub trait Real: SimdFloatElement + Pod + Send + Sync {
    /// 0.
    const ZERO: Self;
    /// 1.
    const ONE: Self;
    /// +∞.
    const INFINITY: Self;
    /// The stored bits of the significand.
    const FRACTION_BITS: u32;
    /// The largest relative error of one rounding.
    const ROUNDOFF: f64 = 0.5 / (1u64 << Self::FRACTION_BITS) as f64;

    /// The nearest value of this type.
    fn from_f64(value: f64) -> Self;

    /// The same value as an `f64`.
    fn to_f64(self) -> f64;

    /// Adds each lane of `vector` to the matching one of `sums`.
    fn add_lanes<S: Simd>(simd: S, vector: Vector<Self, S>, sums: &mut [f64]);
}

impl Real for f32 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;
    const INFINITY: Self = Self::INFINITY;
    const FRACTION_BITS: u32 = Self::MANTISSA_DIGITS - 1;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value as Self
    }

    #[inline(always)]
    fn to_f64(self) -> f64 {
        self.into()
    }

    #[inline(always)]
    fn add_lanes<S: Simd>(simd: S, vector: S::f32s, sums: &mut [f64]) {
        let (low, high) = vector.widen();
        let (first, second) = sums.split_at_mut(lanes::<f64, S>());
        f64::add_lanes(simd, low, first);
        f64::add_lanes(simd, high, second);
    }
}

impl Real for f64 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;
    const INFINITY: Self = Self::INFINITY;
    const FRACTION_BITS: u32 = Self::MANTISSA_DIGITS - 1;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn to_f64(self) -> f64 {
        self
    }

    #[inline(always)]
    fn add_lanes<S: Simd>(simd: S, vector: S::f64s, sums: &mut [f64]) {
        (S::f64s::from_slice(simd, sums) + vector).store_slice(sums);
    }
}
