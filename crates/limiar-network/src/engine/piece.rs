//! The first layer's work on dense rows, which is most of all the work when they are wide.
//!
//! Wide rows are cut into bands of columns. A thread then keeps the same band's inputs and weights
//! in its own cache, both forward and in the update, and passes on only partial net inputs.

use std::ops::Range;

use fearless_simd::dispatch;
use limiar_core::{Features, Row};
use limiar_linalg::{Block, Blocks, PANEL, Real, level, prefetch};

use super::dense::Dense;
use super::sheet::Inputs;

/// The fewest strips in a band for which its partial sums are worth their cost.
const BAND_STRIPS: usize = 8;
const MAX_BANDS: usize = 8;
/// How far ahead rows are asked for, in values.
const LOOKAHEAD_VALUES: usize = 2048;

/// The strips of each band. Their number is a power of two, as threads share work by halving it.
pub(super) fn bands(width: usize, split: bool) -> Vec<Range<usize>> {
    let strips = width.div_ceil(PANEL);
    let count = if split { 1 << (strips / BAND_STRIPS).clamp(1, MAX_BANDS).ilog2() } else { 1 };
    (0..count).map(|band| band * strips / count..(band + 1) * strips / count).collect()
}

/// One band of up to 32 rows.
pub(super) struct Piece<T: Real> {
    strips: Range<usize>,
    inputs: Blocks<T>,
    /// This band's part of the first layer's net inputs. The first band's includes the biases.
    pub(super) nets: Blocks<T>,
    row: Vec<[T; PANEL]>,
}

impl<T: Real> Piece<T> {
    pub(super) fn new(layer: &Dense<T>, strips: Range<usize>) -> Self {
        let (inputs, nets) = (Blocks::zeros(strips.len()), Blocks::zeros(layer.biases.len()));
        Self { inputs, nets, row: vec![[T::ZERO; PANEL]; strips.len()], strips }
    }

    /// The inputs that a strip of weights multiplies, if they lie in this band.
    #[inline]
    pub(super) fn inputs(&self, strip: usize) -> Option<&Block<T>> {
        self.inputs.get(strip.checked_sub(self.strips.start)?)
    }

    pub(super) fn forward(
        &mut self,
        layer: &Dense<T>,
        inputs: &Inputs,
        features: &Features,
        rows: &[usize],
    ) {
        let columns = self.strips.start * PANEL..features.width().min(self.strips.end * PANEL);
        if let Some(values) = features.as_dense::<f32>() {
            self.load(inputs, rows, |row| &values[row * features.width()..][columns.clone()]);
        } else if let Some(values) = features.as_dense::<f64>() {
            self.load(inputs, rows, |row| &values[row * features.width()..][columns.clone()]);
        }
        layer.begin_nets(&mut self.nets, rows.len(), self.strips.start == 0);
        layer.add_nets(&mut self.nets, rows.len(), self.strips.start, &self.inputs);
    }

    fn load<'a, U: Real>(
        &mut self,
        inputs: &Inputs,
        rows: &[usize],
        values_of: impl Fn(usize) -> &'a [U],
    ) where
        Row<'a>: From<&'a [U]>,
    {
        let ahead = (LOOKAHEAD_VALUES / PANEL / self.row.len()).max(2);
        rows.iter().take(ahead).for_each(|&row| prefetch(values_of(row)));
        for (place, &row) in rows.iter().enumerate() {
            if let Some(&later) = rows.get(place + ahead) {
                prefetch(values_of(later));
            }
            self.load_row(inputs, place, values_of(row).into());
        }
    }

    fn load_row(&mut self, inputs: &Inputs, place: usize, values: Row) {
        let (first, row, blocks) =
            (self.strips.start * PANEL, &mut self.row[..], &mut *self.inputs);
        dispatch!(level(), _simd => {
            match inputs.scaling() {
                Some(scaling) => scaling.write(values, first, row.as_flattened_mut()),
                None => values.write(row.as_flattened_mut()),
            }
            blocks.iter_mut().zip(row).for_each(|(block, line)| block[place] = *line);
        });
    }
}
