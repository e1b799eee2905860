//! The number at the start of some text, which is where a large file's time goes.
//!
//! A decimal of up to 19 digits is `m / 10ᵏ` for whole `m` and `k`, and one division rounds that
//! correctly. Its digits are found and converted with no branch per digit, since their number
//! varies from cell to cell. Anything else is left to the general parser.

use fearless_simd::{Level, dispatch, prelude::*, u8x32};

use crate::Decimal;

/// The most digits that always fit in a `u64`, and in an `f64`.
const MAX_DIGITS: usize = 19;
const EXACT_DIGITS: usize = 15;
const POWERS_OF_TEN: [u64; MAX_DIGITS + 1] = {
    let (mut powers, mut at) = ([1; MAX_DIGITS + 1], 1);
    while at < powers.len() {
        powers[at] = 10 * powers[at - 1];
        at += 1;
    }
    powers
};

/// The text that is looked at: the longest number, and room to read eight bytes past it.
type Window = [u8; 32];

/// The finite number that `bytes` start with, and its length.
#[inline(always)]
pub(crate) fn leading(bytes: &[u8], decimal: Decimal) -> Option<(f64, usize)> {
    let mark = if decimal == Decimal::Point { b'.' } else { b',' };
    match bytes.first_chunk().and_then(|window| short_decimal(window, mark)) {
        None if decimal == Decimal::Point => general(bytes),
        found => found,
    }
}

fn general(bytes: &[u8]) -> Option<(f64, usize)> {
    fast_float2::parse_partial(bytes).ok().filter(|(value, _): &(f64, usize)| value.is_finite())
}

#[inline(always)]
fn short_decimal(window: &Window, mark: u8) -> Option<(f64, usize)> {
    let sign = usize::from(window[0] == b'-');
    let stops = non_digits(window) & !(sign as u32);
    let point = stops.trailing_zeros() as usize;
    let whole_digits = point - sign;
    if !(1..=8).contains(&whole_digits) {
        return None;
    }
    let mut mantissa = digits(window, sign, whole_digits);
    let (mut end, mut value) = (point, mantissa as i64 as f64);
    if window[point] == mark {
        end = (stops & (stops - 1)).trailing_zeros() as usize;
        let places = end - point - 1;
        if whole_digits + places > MAX_DIGITS {
            return None;
        }
        let mut append = |from: usize| {
            let count = places.saturating_sub(from).min(8);
            mantissa = mantissa * POWERS_OF_TEN[count]
                + digits(window, point + 1 + from.min(places), count);
        };
        // The bounds avoid the lengths that `f32` and `f64` print to, so these branches are steady.
        append(0);
        if places > 5 {
            append(8);
        }
        if places > 12 {
            append(16);
        }
        value = if places > 12 || whole_digits + places > EXACT_DIGITS {
            long_quotient(mantissa, POWERS_OF_TEN[places])
        } else {
            mantissa as i64 as f64 / POWERS_OF_TEN[places] as i64 as f64
        };
    }
    let signed = f64::from_bits(value.to_bits() | (sign as u64) << 63);
    (!window[end].eq_ignore_ascii_case(&b'e')).then_some((signed, end))
}

/// A bit for each byte that is not a digit. Every processor's baseline has these instructions.
#[inline(always)]
fn non_digits(window: &Window) -> u32 {
    dispatch!(Level::baseline(), simd => {
        (u8x32::from_slice(simd, window) - b'0').simd_ge(10).to_bitmask() as u32
    })
}

/// The value of up to eight digits, summed in pairs, then in fours, then all together.
#[inline(always)]
fn digits(window: &Window, start: usize, count: usize) -> u64 {
    let bytes = window[start..].first_chunk().copied().unwrap_or_default();
    let ones =
        u64::from_le_bytes(bytes).unbounded_shl(64 - 8 * count as u32) & 0x0f0f_0f0f_0f0f_0f0f;
    let pairs = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// The `f64` nearest to `numerator / denominator`. The quotient is taken to over 60 bits, and its
/// last bit is set if there is a remainder, so that converting it rounds as the exact value would.
#[inline(always)]
fn long_quotient(numerator: u64, denominator: u64) -> f64 {
    let (up, down) = ((numerator | 1).leading_zeros(), denominator.leading_zeros());
    let (dividend, divisor) = (u128::from(numerator << up) << 62, denominator << down);
    let quotient = (dividend / u128::from(divisor)) as u64;
    let is_inexact = quotient.wrapping_mul(divisor) != dividend as u64;
    let power_of_two = f64::from_bits(u64::from(1023 + down - up - 62) << 52);
    (quotient | u64::from(is_inexact)) as i64 as f64 * power_of_two
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 5000,
            rng_seed: RngSeed::Fixed(0),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn every_number_gets_the_bits_that_the_standard_library_gives(
            number in "[-+]?[0-9]{1,10}(\\.[0-9]{0,22}|\\.0{0,20}|\\.[059]{12,18})?(e-?[0-9]){0,1}",
        ) {
            let expected = Some((number.parse::<f64>().unwrap().to_bits(), number.len()));
            let read = |text: String, mark| leading(text.as_bytes(), mark).map(|it| (it.0.to_bits(), it.1));
            let text = format!("{number};{}", "7".repeat(32));
            let with_comma = read(text.replace('.', ","), Decimal::Comma);
            prop_assert!(with_comma.is_none() || with_comma == expected);
            prop_assert_eq!(read(text, Decimal::Point), expected);
        }
    }

    #[test]
    fn ties_round_to_even_and_anything_past_them_rounds_up() {
        let tie = (1 << 53) + 1;
        assert_eq!(long_quotient(1000 * tie, 1000), (tie - 1) as f64);
        assert_eq!(long_quotient(1000 * tie + 1, 1000), (tie + 1) as f64);
    }
}
