//! Memory for large arrays.
//!
//! The first write to each 4 KB page stops for the system, which on a large array can cost more
//! than all the arithmetic done on it. Linux gives pages of 2 MB to those who ask.

use std::borrow::Borrow;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

/// A fixed-length slice, on huge pages if it is large and the system has them.
#[derive(Debug)]
pub struct Buffer<T>(Memory<T>);

#[derive(Debug)]
enum Memory<T> {
    Heap(Vec<T>),
    #[cfg(target_os = "linux")]
    Mapped {
        pages: memmap2::MmapMut,
        len: usize,
    },
}

impl<T: Pod> Buffer<T> {
    /// `len` zeros.
    pub fn zeros(len: usize) -> Self {
        #[cfg(target_os = "linux")]
        if let Some(pages) = len.checked_mul(size_of::<T>()).and_then(huge_pages) {
            return Self(Memory::Mapped { pages, len });
        }
        vec![T::zeroed(); len].into()
    }
}

#[cfg(target_os = "linux")]
fn huge_pages(bytes: usize) -> Option<memmap2::MmapMut> {
    const HUGE_PAGE: usize = 2 << 20;
    if bytes < HUGE_PAGE * 3 / 4 {
        return None;
    }
    let pages = memmap2::MmapMut::map_anon(bytes.checked_next_multiple_of(HUGE_PAGE)?).ok()?;
    pages.advise(memmap2::Advice::HugePage).ok().map(|()| pages)
}

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Buffer<T> {
    fn from(values: Vec<T>) -> Self {
        Self(Memory::Heap(values))
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Memory::Heap(values) => values,
            #[cfg(target_os = "linux")]
            Memory::Mapped { pages, len } => bytemuck::cast_slice(&pages[..len * size_of::<T>()]),
        }
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.0 {
            Memory::Heap(values) => values,
            #[cfg(target_os = "linux")]
            Memory::Mapped { pages, len } => {
                bytemuck::cast_slice_mut(&mut pages[..*len * size_of::<T>()])
            }
        }
    }
}

impl<T: Pod> Borrow<[T]> for Buffer<T> {
    #[inline]
    fn borrow(&self) -> &[T] {
        self
    }
}
