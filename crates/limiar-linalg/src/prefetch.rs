//! Asking for memory ahead of its use, for rows that are visited in a random order.

/// Beyond this many bytes the processor's own guesses keep up, and more hints only queue.
#[cfg(target_arch = "x86_64")]
const MAX_BYTES: usize = 4096;

/// Starts loading `values` into the cache, on processors that take such hints.
#[inline(always)]
pub fn prefetch<T>(values: &[T]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        hint(sse2, values.as_ptr().cast(), size_of_val(values).min(MAX_BYTES));
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = values;
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline]
    fn hint(_sse2: Sse2, start: *const i8, bytes: usize) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // The values need not start on a line, so the last byte may lie in one more.
        for line in 0..bytes / 64 + 1 {
            _mm_prefetch::<_MM_HINT_T1>(start.wrapping_add(64 * line));
        }
        _mm_prefetch::<_MM_HINT_T1>(start.wrapping_add(bytes.saturating_sub(1)));
    }
);
