//! The Rust examples in `README.md` and `docs/`, as doctests.

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/doctests.rs"));
