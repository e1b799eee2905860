//! Buffers that start on a cache line, so that no vector load straddles two.

use std::ops::{Deref, DerefMut, Range};

use bytemuck::Pod;

use crate::Buffer;

const CACHE_LINE: usize = 64;

/// A fixed-length slice whose first element lies on a 64-byte boundary.
#[derive(Debug, Default)]
pub struct Aligned<T> {
    storage: Buffer<T>,
    used: Range<usize>,
}

impl<T: Pod> Aligned<T> {
    /// `len` zeros.
    pub fn zeros(len: usize) -> Self {
        if len == 0 {
            return Self { storage: Buffer::default(), used: 0..0 };
        }
        let storage = Buffer::<T>::zeros(len + CACHE_LINE / size_of::<T>());
        let start = (storage.as_ptr().addr().wrapping_neg() % CACHE_LINE) / size_of::<T>();
        Self { storage, used: start..start + len }
    }
}

impl<T: Pod> From<&[T]> for Aligned<T> {
    fn from(values: &[T]) -> Self {
        let mut aligned = Self::zeros(values.len());
        aligned.copy_from_slice(values);
        aligned
    }
}

impl<T: Pod> Clone for Aligned<T> {
    fn clone(&self) -> Self {
        Self::from(&**self)
    }
}

impl<T: Pod> Deref for Aligned<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.storage[self.used.clone()]
    }
}

impl<T: Pod> DerefMut for Aligned<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.used.clone()]
    }
}
