//! How numbers, and their absence, are spelled.

mod leading;

use crate::Decimal;
pub(crate) use leading::leading;

const GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];
const MISSING: [&str; 14] = [
    "", "?", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "null", "Null", "NULL",
];

/// Whether the cell is one of the usual spellings of a missing value.
pub(crate) fn is_missing(cell: &str) -> bool {
    MISSING.contains(&cell)
}

/// A finite number as programs write it.
pub(crate) fn plain(text: impl AsRef<[u8]>) -> Option<f64> {
    fast_float2::parse(text).ok().filter(|value: &f64| value.is_finite())
}

/// A finite number, perhaps with its thousands grouped. With no known decimal mark it is a point,
/// and `1,234`, which could be either, is not a number.
pub(crate) fn parse(cell: &str, decimal: Option<Decimal>) -> Option<f64> {
    match decimal {
        _ if cell.starts_with(|c: char| c.is_ascii_alphabetic()) => None,
        Some(Decimal::Comma) => local(cell, ',', '.'),
        Some(Decimal::Point) => plain(cell).or_else(|| local(cell, '.', ',')),
        None => plain(cell).or_else(|| {
            local(cell, '.', ',').filter(|&x| local(cell, ',', '.').is_none_or(|other| other == x))
        }),
    }
}

/// Whether the cell is a number with either decimal mark.
pub(crate) fn is_number(cell: &str) -> bool {
    [Decimal::Point, Decimal::Comma].into_iter().any(|mark| parse(cell, Some(mark)).is_some())
}

/// Whether the cell is a number to a person, though not to [`parse`]: `$5`, `12%`, `(3.5)`, `inf`.
pub(crate) fn is_dressed_number(cell: &str) -> bool {
    let dress = |c: char| "$€£¥₹₩¢%‰()'-+− \u{a0}".contains(c);
    let bare = cell.strip_prefix("R$").unwrap_or(cell).trim_matches(dress);
    is_number(bare) || fast_float2::parse::<f64, _>(cell).is_ok()
}

/// The unit of a cell such as `3.5 kg`.
pub(crate) fn unit(cell: &str) -> Option<&str> {
    let amount = cell.trim_end_matches(|c: char| !c.is_ascii_digit());
    is_number(amount).then(|| cell[amount.len()..].trim_start())
}

/// Why `cell` was not read as a number, as the end of a sentence about it.
pub(crate) fn complaint(cell: &str) -> &'static str {
    if is_number(cell) {
        "has another decimal mark than was expected; pass `--decimal ,` or `--decimal .`"
    } else if fast_float2::parse::<f64, _>(cell).is_ok() {
        "is not a finite number"
    } else {
        "is not a number"
    }
}

fn local(cell: &str, decimal: char, thousands: char) -> Option<f64> {
    let unsigned = cell.strip_prefix(['-', '−', '+']).unwrap_or(cell);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let (whole, rest) = unsigned.split_at(unsigned.find(decimal).unwrap_or(unsigned.len()));
    let is_mark = |c: char| c == thousands || GROUP_MARKS.contains(&c);
    if whole.contains(is_mark) {
        let mut groups = whole.split(is_mark);
        let leads = |group: &str| group.len() <= 3 && !group.starts_with('0');
        if !(groups.next().is_some_and(leads) && groups.all(|group| group.len() == 3)) {
            return None;
        }
    }
    let (mut spelled, mut len) = ([0; 128], 0);
    let point = |c: char| if c == decimal { '.' } else { c };
    for c in whole.chars().filter(|&c| !is_mark(c)).chain(rest.chars().map(point)) {
        *spelled.get_mut(len)? = u8::try_from(c).ok()?;
        len += 1;
    }
    plain(&spelled[..len]).map(|value| if cell.starts_with(['-', '−']) { -value } else { value })
}
