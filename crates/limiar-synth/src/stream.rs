//! Rows, one at a time.

use limiar_core::random::{Generator, derive_seed, generator};
use limiar_core::{Dataset, Features, Result, SparseRows, check};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::{Shape, Synth, bits, clouds, planar, text};

/// The most values that are held in memory at once.
pub(crate) const MAX_VALUES: usize = 1 << 31;

/// Draws the row with the given number.
pub(crate) type Draw = Box<dyn Fn(usize, &mut Generator) -> Sample + Send + Sync>;

/// One generated row and its class.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    class: usize,
    width: usize,
    non_zeros: Vec<(usize, f64)>,
}

impl Sample {
    pub(crate) fn dense(class: usize, values: Vec<f64>) -> Self {
        let width = values.len();
        let mut non_zeros = Vec::with_capacity(width);
        non_zeros.extend(values.into_iter().enumerate().filter(|&(_, value)| value != 0.0));
        Self { class, width, non_zeros }
    }

    pub(crate) fn sparse(class: usize, width: usize, non_zeros: Vec<(usize, f64)>) -> Self {
        Self { class, width, non_zeros }
    }

    /// The class, counted from 0.
    pub fn class(&self) -> usize {
        self.class
    }

    /// The `(column, value)` of each feature that is not 0, in order.
    pub fn non_zeros(&self) -> &[(usize, f64)] {
        &self.non_zeros
    }

    /// Every feature.
    pub fn to_vec(&self) -> Vec<f64> {
        let mut values = vec![0.0; self.width];
        self.non_zeros.iter().for_each(|&(column, value)| values[column] = value);
        values
    }
}

/// An iterator over generated rows, in memory that does not grow with their number.
pub struct Stream {
    draw: Draw,
    random: Generator,
    drawn: usize,
    rows: usize,
    width: usize,
}

impl Stream {
    pub(crate) fn new(synth: &Synth) -> Result<Self> {
        let draw = match synth.shape {
            Shape::And => bits::gate(synth, |on, all| on == all),
            Shape::Or => bits::gate(synth, |on, _| on > 0),
            Shape::Nand => bits::gate(synth, |on, all| on < all),
            Shape::Nor => bits::gate(synth, |on, _| on == 0),
            Shape::Xor | Shape::Parity => bits::gate(synth, |on, _| on % 2 == 1),
            Shape::Patterns => bits::patterns(synth)?,
            Shape::Glyphs => bits::glyphs(synth),
            Shape::Separable => clouds::separable(synth),
            Shape::Gaussians => clouds::gaussians(synth),
            Shape::Blobs => clouds::blobs(synth)?,
            Shape::Moons => planar::figure(synth, planar::moon),
            Shape::Circles => planar::figure(synth, planar::ring),
            Shape::Spirals => planar::figure(synth, planar::spiral),
            Shape::Checkerboard => planar::figure(synth, planar::square),
            Shape::Text => text::documents(synth),
        };
        let random = generator(derive_seed(synth.seed, 0));
        Ok(Self { draw, random, drawn: 0, rows: synth.row_count(), width: synth.features })
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.width
    }

    fn draw(&mut self) -> Sample {
        self.drawn += 1;
        (self.draw)(self.drawn - 1, &mut self.random)
    }

    pub(crate) fn collect_rows(
        &mut self,
        count: usize,
        sparse: bool,
    ) -> Result<Dataset<'static, usize>> {
        let width = self.width;
        let stored_width = if sparse { 1 } else { width };
        let size = check::size("the values to generate", &[count, stored_width], MAX_VALUES)?;
        let mut labels = Vec::with_capacity(count);
        let samples = (0..count).map(|_| self.draw()).inspect(|sample| labels.push(sample.class));
        let features = if sparse {
            let mut rows = SparseRows::new(width);
            samples.map(|sample| sample.non_zeros).try_for_each(|row| rows.push(row))?;
            rows.into()
        } else {
            let mut values = Vec::with_capacity(size);
            samples.for_each(|sample| values.extend(sample.to_vec()));
            Features::dense(values, width)?
        };
        Dataset::new(features, labels)
    }
}

impl Iterator for Stream {
    type Item = Sample;

    fn next(&mut self) -> Option<Sample> {
        (self.drawn < self.rows).then(|| self.draw())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.rows - self.drawn;
        (left, Some(left))
    }
}

impl ExactSizeIterator for Stream {}

/// A standard normal number.
pub(crate) fn normal(random: &mut Generator) -> f64 {
    random.sample(StandardNormal)
}

/// The values, each with a normal error of standard deviation `noise`.
pub(crate) fn blurred(mut values: Vec<f64>, noise: f64, random: &mut Generator) -> Vec<f64> {
    if noise > 0.0 {
        values.iter_mut().for_each(|value| *value += noise * normal(random));
    }
    values
}
