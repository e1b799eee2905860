//! Checks on settings, sizes, results and loaded models, each with its error.

use std::fmt::Debug;

use crate::{Error, Features, Result};

/// The setting `name` must be `expected`, which `holds` says that it is.
pub fn parameter(name: &'static str, value: impl Debug, holds: bool, expected: &str) -> Result<()> {
    if holds {
        return Ok(());
    }
    Err(Error::Parameter { name, value: format!("{value:?}"), expected: expected.into() })
}

/// A setting must be finite.
pub fn finite(name: &'static str, value: f64) -> Result<()> {
    parameter(name, value, value.is_finite(), "a finite number")
}

/// A setting must be finite and above 0.
pub fn positive(name: &'static str, value: f64) -> Result<()> {
    parameter(name, value, value.is_finite() && value > 0.0, "a finite number above 0")
}

/// A setting must be finite and at least 0.
pub fn non_negative(name: &'static str, value: f64) -> Result<()> {
    parameter(name, value, value.is_finite() && value >= 0.0, "a finite number, at least 0")
}

/// A setting must be above 0 and at most 1.
pub fn fraction(name: &'static str, value: f64) -> Result<()> {
    parameter(name, value, 0.0 < value && value <= 1.0, "above 0 and at most 1")
}

/// A setting must be at least 1.
pub fn at_least_one(name: &'static str, value: usize) -> Result<()> {
    parameter(name, value, value >= 1, "at least 1")
}

/// There must be `expected` of `what`.
pub fn count(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found { Ok(()) } else { Err(Error::Count { what, expected, found }) }
}

/// Rows must have the width that a model takes.
pub fn width(expected: usize, found: usize) -> Result<()> {
    if expected == found { Ok(()) } else { Err(Error::Width { expected, found }) }
}

/// Queries must have the [`width`] that a model takes, unless there are none.
pub fn queries(expected: usize, rows: &Features) -> Result<()> {
    if rows.is_empty() { Ok(()) } else { width(expected, rows.width()) }
}

/// Results, of which each row has `per_row`, must be finite; the first row that has another
/// overflowed.
pub fn no_overflow(results: &[f64], per_row: usize) -> Result<()> {
    if limiar_linalg::all_finite(results) {
        return Ok(());
    }
    let first = results.iter().take_while(|result| result.is_finite()).count();
    Err(Error::Overflow { row: first / per_row })
}

/// The error for a sum over `rows` that overflowed. It blames the row with the largest value.
pub fn overflow_among(features: &Features, rows: impl IntoIterator<Item = usize>) -> Error {
    let size = |&row: &usize| features.row(row).largest_magnitude().to_bits();
    Error::Overflow { row: rows.into_iter().max_by_key(size).unwrap_or(0) }
}

/// The product of `factors` must not pass `limit`. Call it before allocating; it gives the product.
pub fn size(what: &'static str, factors: &[usize], limit: usize) -> Result<usize> {
    let found = factors.iter().fold(1u128, |product, &by| product.saturating_mul(by as u128));
    if found <= limit as u128 {
        return Ok(found as usize);
    }
    Err(Error::TooLarge { what, found, limit: limit as u128 })
}

/// A loaded model must hold together; `reason` says what is wrong if it does not.
pub fn intact(holds: bool, reason: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Damaged { reason: reason.into() }) }
}
