//! Ranges, and the round numbers that mark them.

use std::ops::Range;

/// The space left on each side of the data, as a share of its span.
const PADDING: f64 = 0.07;

/// One side of a [`Chart`](crate::Chart).
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub(crate) label: String,
    range: Range<f64>,
    scale: Scale,
}

#[derive(Clone, Debug, PartialEq)]
enum Scale {
    Linear,
    Whole,
    Logarithmic,
    Names(Vec<String>),
}

impl Axis {
    /// An axis over exactly this range.
    pub fn new(label: impl Into<String>, range: Range<f64>) -> Self {
        Self { label: label.into(), range, scale: Scale::Linear }
    }

    /// An axis that holds the values, with a little to spare.
    pub fn around(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let bounds = values.into_iter().filter(|x| x.is_finite()).map(|x| (x, x));
        let (low, high) = bounds.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        let spare = if high > low { PADDING * (high - low) } else { 0.5_f64.max(low.abs() * 1e-6) };
        Self::new(label, low - spare..high + spare)
    }

    /// An axis with a name at each of 0, 1, 2, …
    pub fn names(label: impl Into<String>, names: impl IntoIterator<Item = String>) -> Self {
        let names: Vec<String> = names.into_iter().collect();
        let range = -0.6..names.len() as f64 - 0.4;
        Self { label: label.into(), range, scale: Scale::Names(names) }
    }

    /// An axis with no label and no marks, for a diagram.
    pub fn hidden(range: Range<f64>) -> Self {
        Self { label: String::new(), range, scale: Scale::Names(Vec::new()) }
    }

    /// Marks only whole numbers.
    #[must_use]
    pub fn whole(self) -> Self {
        Self { scale: Scale::Whole, ..self }
    }

    /// Gives each power of ten the same room. The range must lie above 0.
    #[must_use]
    pub fn logarithmic(self) -> Self {
        Self { scale: Scale::Logarithmic, ..self }
    }

    /// From its low end to its high end.
    pub fn range(&self) -> Range<f64> {
        self.range.clone()
    }

    pub(crate) fn span(&self) -> f64 {
        self.range.end - self.range.start
    }

    /// The same axis with this span, about the same middle.
    pub(crate) fn spanning(self, span: f64) -> Self {
        let middle = self.value(0.5);
        Self { range: middle - span / 2.0..middle + span / 2.0, ..self }
    }

    /// How far along a value lies: 0 at the low end, and 1 at the high end.
    pub(crate) fn share(&self, value: f64) -> f64 {
        let Range { start, end } = self.range;
        match self.scale {
            Scale::Logarithmic => (value / start).ln() / (end / start).ln(),
            _ => (value - start) / (end - start),
        }
    }

    /// The inverse of [`share`](Self::share).
    pub(crate) fn value(&self, share: f64) -> f64 {
        let Range { start, end } = self.range;
        match self.scale {
            Scale::Logarithmic => start * (end / start).powf(share),
            _ => start + share * (end - start),
        }
    }

    /// The values to mark, with their text: about `most` of them at most, unless they are names.
    pub(crate) fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let Range { start, end } = self.range;
        match &self.scale {
            Scale::Names(names) => (0..).map(f64::from).zip(names.iter().cloned()).collect(),
            Scale::Logarithmic => {
                let powers = multiples(start.log10()..end.log10(), most, 1.0).0;
                let tick = |power: f64| 10_f64.powi(power as i32);
                powers.into_iter().map(tick).map(|value| (value, text(value, value))).collect()
            }
            scale => {
                let least_step = if *scale == Scale::Whole { 1.0 } else { 0.0 };
                let (values, step) = multiples(start..end, most, least_step);
                values.into_iter().map(|value| (value, text(value, step))).collect()
            }
        }
    }
}

/// The multiples in `range` of the smallest step of 1, 2 or 5 times a power of ten that has no
/// more than `most` intervals; and that step.
fn multiples(range: Range<f64>, most: usize, least_step: f64) -> (Vec<f64>, f64) {
    let wanted = ((range.end - range.start) / most as f64).max(least_step);
    let power = 10_f64.powf(wanted.log10().floor());
    let step = [1.0, 2.0, 5.0].map(|by| by * power).into_iter().find(|&step| step >= wanted);
    let step = step.unwrap_or(10.0 * power);
    let first = (range.start / step - 1e-9).ceil();
    let values = (0..=most).map(|at| (first + at as f64) * step);
    (values.filter(|&value| value <= range.end + 1e-9 * step).collect(), step)
}

/// The value, with just the digits that tell it from one a step away.
fn text(value: f64, step: f64) -> String {
    let last_digit = (step.log10() + 1e-9).floor();
    let written = if value == 0.0 {
        "0".into()
    } else if (-5.0..6.0).contains(&last_digit) {
        format!("{value:.*}", (-last_digit).max(0.0) as usize)
    } else {
        format!("{value:.*e}", (value.abs().log10().floor() - last_digit).max(0.0) as usize)
    };
    written.replace('-', "−")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_distinct_at_any_scale() {
        let texts =
            |axis: Axis| Vec::from_iter(axis.ticks(4).into_iter().map(|tick| tick.1)).join(" ");
        assert_eq!(texts(Axis::new("", -0.5..1.0)), "−0.5 0 0.5 1.0");
        assert_eq!(texts(Axis::new("", 0.0..1.2).whole()), "0 1");
        assert_eq!(
            texts(Axis::new("", 1e9..1e9 + 2.0).whole()),
            "1000000000 1000000001 1000000002"
        );
        assert_eq!(texts(Axis::new("", 0.0..3.5e-8)), "0 1e−8 2e−8 3e−8");
        assert_eq!(texts(Axis::new("", 0.01..20.0).logarithmic()), "0.01 0.1 1 10");
    }
}
