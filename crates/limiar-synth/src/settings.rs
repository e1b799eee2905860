//! What to generate.

use std::f64::consts::SQRT_2;

use limiar_core::{Dataset, Result, check};

use crate::clouds::Separator;
use crate::shape::Size;
use crate::{Shape, Stream};

const DEFAULT_ROWS: usize = 1000;
/// Keeps every value finite, with room to spare.
const MAX_SPREAD: f64 = 1e100;

/// The settings of a data set. Each [`Shape`] has its own defaults for features, classes and noise.
#[derive(Clone, Debug, PartialEq)]
pub struct Synth {
    pub(crate) shape: Shape,
    rows: Option<usize>,
    pub(crate) features: usize,
    pub(crate) classes: usize,
    pub(crate) noise: f64,
    pub(crate) margin: f64,
    pub(crate) words: usize,
    pub(crate) bipolar: bool,
    pub(crate) seed: u64,
}

impl Synth {
    /// The defaults for `shape`.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            rows: None,
            features: shape.features().0,
            classes: shape.classes().0,
            noise: shape.noise(),
            margin: 0.1,
            words: 96,
            bipolar: false,
            seed: 0,
        }
    }

    /// The number of rows: by default 1,000, or the truth table of a gate of up to 16 bits.
    #[must_use]
    pub fn rows(self, rows: usize) -> Self {
        Self { rows: Some(rows), ..self }
    }

    /// The number of features.
    #[must_use]
    pub fn features(self, features: usize) -> Self {
        Self { features, ..self }
    }

    /// The number of classes.
    #[must_use]
    pub fn classes(self, classes: usize) -> Self {
        Self { classes, ..self }
    }

    /// How much the classes are blurred; see [`Shape`].
    #[must_use]
    pub fn noise(self, noise: f64) -> Self {
        Self { noise, ..self }
    }

    /// For [`Shape::Separable`], the least distance from a row to a boundary (default 0.1).
    #[must_use]
    pub fn margin(self, margin: f64) -> Self {
        Self { margin, ..self }
    }

    /// For [`Shape::Text`], the words in a row (default 96, of which about 80 are distinct).
    #[must_use]
    pub fn words(self, words: usize) -> Self {
        Self { words, ..self }
    }

    /// For shapes of bits, whether a bit that is off is −1 and not 0.
    #[must_use]
    pub fn bipolar(self, bipolar: bool) -> Self {
        Self { bipolar, ..self }
    }

    /// The seed (default 0). It also places the classes, so see [`split`](Self::split) for a test
    /// set.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The rows, one at a time.
    pub fn stream(&self) -> Result<Stream> {
        self.check()?;
        Stream::new(self)
    }

    /// All the rows: sparse for [`Shape::Text`], and otherwise dense.
    pub fn dataset(&self) -> Result<Dataset<'static, usize>> {
        self.stream()?.collect_rows(self.row_count(), self.shape == Shape::Text)
    }

    /// All the rows, sparse whatever the shape.
    pub fn sparse_dataset(&self) -> Result<Dataset<'static, usize>> {
        self.stream()?.collect_rows(self.row_count(), true)
    }

    /// The [`dataset`](Self::dataset), and a test set of the `test_rows` rows that would follow it.
    pub fn split(
        &self,
        test_rows: usize,
    ) -> Result<(Dataset<'static, usize>, Dataset<'static, usize>)> {
        let (rows, sparse) = (self.row_count(), self.shape == Shape::Text);
        let mut stream = self.stream()?;
        Ok((stream.collect_rows(rows, sparse)?, stream.collect_rows(test_rows, sparse)?))
    }

    /// For [`Shape::Gaussians`], the least error that any classifier can have on new rows:
    /// `2(k−1)/k · Φ(−1/σ)` for k classes and noise σ.
    pub fn bayes_error(&self) -> Option<f64> {
        let tail = libm::erfc(1.0 / (self.noise * SQRT_2)) / 2.0;
        let classes = self.classes as f64;
        (self.shape == Shape::Gaussians).then_some(2.0 * (classes - 1.0) / classes * tail)
    }

    /// For [`Shape::Separable`] with two classes, the plane that the margin is measured from.
    pub fn separator(&self) -> Option<Separator> {
        let known = self.shape == Shape::Separable && self.classes == 2 && self.check().is_ok();
        known.then(|| Separator::of(self))
    }

    pub(crate) fn row_count(&self) -> usize {
        let tabulated = self.shape.is_gate() && self.features <= 16;
        self.rows.unwrap_or_else(|| if tabulated { 1 << self.features } else { DEFAULT_ROWS })
    }

    fn check(&self) -> Result<()> {
        self.check_size("features", self.features, self.shape.features())?;
        self.check_size("classes", self.classes, self.shape.classes())?;
        let most_noise = if self.shape.noise_is_a_chance() { 1.0 } else { MAX_SPREAD };
        check_up_to("noise", self.noise, most_noise)?;
        check_up_to("margin", self.margin, MAX_SPREAD)?;
        self.check_size("words", self.words, (0, 1..=1_000_000))?;
        let (enough, expected) = match self.shape {
            Shape::Separable => (self.features > 1 || self.classes == 2, "2 or more for 3 classes"),
            Shape::Text => (self.features >= self.classes, "at least the number of classes"),
            _ => return Ok(()),
        };
        check::parameter("features", self.features, enough, expected)
    }

    fn check_size(&self, name: &'static str, value: usize, (_, allowed): Size) -> Result<()> {
        let (least, most, shape) = (allowed.start(), allowed.end(), self.shape.name());
        let expected = if least == most {
            format!("{least} for {shape}")
        } else {
            format!("from {least} to {most} for {shape}")
        };
        check::parameter(name, value, allowed.contains(&value), &expected)
    }
}

fn check_up_to(name: &'static str, value: f64, most: f64) -> Result<()> {
    check::parameter(name, value, (0.0..=most).contains(&value), &format!("from 0 to {most:?}"))
}
