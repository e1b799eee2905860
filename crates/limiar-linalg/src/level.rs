//! The choice of instruction set.

use std::cell::Cell;
use std::sync::LazyLock;

use fearless_simd::Level;
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
use fearless_simd::Simd;

static CHOSEN: LazyLock<Level> = LazyLock::new(|| {
    let wanted = std::env::var("LIMIAR_SIMD").unwrap_or_default();
    let named = levels().into_iter().find(|(name, _)| *name == wanted);
    named.map_or_else(Level::new, |(_, level)| level)
});

thread_local! {
    static FORCED: Cell<Option<Level>> = const { Cell::new(None) };
}

/// The instruction set to dispatch on: the widest that the processor has, unless the environment
/// variable `LIMIAR_SIMD` names another of its [`levels`].
#[inline]
pub fn level() -> Level {
    FORCED.get().unwrap_or_else(|| *CHOSEN)
}

/// Every instruction set that this processor can run, by name, widest first.
pub fn levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    let candidates = [
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx512", best.as_avx512().map(Simd::level)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx2", best.as_avx2().map(Simd::level)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("sse4.2", best.as_sse4_2().map(Simd::level)),
        #[cfg(target_arch = "aarch64")]
        ("neon", best.as_neon().map(Level::Neon)),
        ("baseline", Some(Level::baseline())),
    ];
    candidates.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
}

/// Runs `work`, and the parallel work that it starts, on one instruction set. For tests.
///
/// # Panics
/// If the system cannot start a thread.
pub fn with_level<R: Send>(level: Level, work: impl FnOnce() -> R + Send) -> R {
    let pool = rayon::ThreadPoolBuilder::new().start_handler(move |_| FORCED.set(Some(level)));
    pool.build().expect("the system can start threads").install(work)
}
