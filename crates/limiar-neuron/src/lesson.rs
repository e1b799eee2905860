//! Rows on their way to the neurons.
//!
//! Each row must wait for the changes that the one before it made. Fetching, converting and scaling
//! need not, so they are done for several rows at a time.

use fearless_simd::dispatch;
use limiar_core::{Batch, Features, Row};
use limiar_linalg::{Aligned, Real, STACK, level, prefetch};

use crate::Scaling;
use crate::rate::Rate;
use crate::weights::Layout;

/// A stage holds about this many values, and at most so many rows.
const STAGED_VALUES: usize = 1024;
const MAX_STAGED_ROWS: usize = 64;

/// What all the teams share.
pub(crate) struct Lesson<'a> {
    pub(crate) rate: Rate,
    pub(crate) batch: &'a Batch<'a>,
    /// Applied to dense rows; sparse ones come scaled already.
    pub(crate) scaling: Option<&'a Scaling>,
    pub(crate) rows: &'a [usize],
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Example {
    row: usize,
    pub(crate) class: usize,
    pub(crate) weight: f64,
    /// The factor on its corrections.
    pub(crate) step: f64,
}

/// `x`, without the constant input.
#[derive(Clone, Copy)]
pub(crate) enum Input<'a> {
    /// The first `width` values, and zeros to fill the last vector.
    Dense {
        padded: &'a [f64],
        width: usize,
    },
    Sparse(Row<'a>),
}

impl<'a> Input<'a> {
    #[inline(always)]
    pub(crate) fn row(self) -> Row<'a> {
        match self {
            Self::Dense { padded, width } => padded.get(..width).unwrap_or_default().into(),
            Self::Sparse(row) => row,
        }
    }
}

/// The next few rows.
#[derive(Clone, Debug)]
pub(crate) struct Stage {
    examples: Vec<Example>,
    /// Their values, `stride` to a row; none if they are sparse.
    values: Aligned<f64>,
    stride: usize,
    capacity: usize,
}

impl Stage {
    pub(crate) fn new(features: &Features, layout: Layout) -> Self {
        let stride = match layout {
            _ if features.is_sparse() => 0,
            Layout::ByFeature => features.width(),
            Layout::ByNeuron => features.width().next_multiple_of(STACK),
        };
        let capacity =
            STAGED_VALUES.checked_div(stride).map_or(4, |rows| rows.clamp(1, MAX_STAGED_ROWS));
        Self { examples: Vec::new(), values: Aligned::zeros(capacity * stride), stride, capacity }
    }

    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    /// Takes the lesson's rows from the place `first` on, and asks for those after them.
    pub(crate) fn fill(&mut self, lesson: &Lesson, first: usize) {
        let (batch, rest) = (lesson.batch, &lesson.rows[first..]);
        let (rows, later) = rest.split_at(self.capacity.min(rest.len()));
        let (features, labels) = (batch.features(), batch.labels());
        if let Some(values) = features.as_dense::<f32>() {
            self.write_values(lesson, values, rows, later);
        } else if let Some(values) = features.as_dense::<f64>() {
            self.write_values(lesson, values, rows, later);
        } else {
            later.iter().take(self.capacity).for_each(|&row| features.row(row).prefetch());
        }
        let (values, stride) = (&*self.values, self.stride);
        let example = |(at, &row): (usize, &usize)| {
            let input = || match stride {
                0 => features.row(row),
                _ => values[at * stride..][..stride].into(),
            };
            let weight = batch.weight(row);
            let step = lesson.rate.for_row(weight, || 1.0 + input().squared_norm());
            Example { row, class: labels[row], weight, step }
        };
        self.examples.clear();
        self.examples.extend(rows.iter().enumerate().map(example));
    }

    fn write_values<T: Real>(
        &mut self,
        lesson: &Lesson,
        all: &[T],
        rows: &[usize],
        later: &[usize],
    ) {
        let (width, labels) = (lesson.batch.width(), lesson.batch.labels());
        let outs = self.values.chunks_exact_mut(self.stride);
        dispatch!(level(), _simd => for (at, (&row, out)) in rows.iter().zip(outs).enumerate() {
            if let Some(&later) = later.get(at) {
                prefetch(&all[later * width..][..width]);
                prefetch(&labels[later..later]);
            }
            let values = &all[row * width..][..width];
            match lesson.scaling {
                Some(scaling) => scaling.write_dense(values, 0, out),
                None => out.iter_mut().zip(values).for_each(|(out, x)| *out = x.to_f64()),
            }
        });
    }

    #[inline(always)]
    pub(crate) fn examples<'a>(
        &'a self,
        lesson: &'a Lesson,
    ) -> impl Iterator<Item = (&'a Example, Input<'a>)> {
        let (values, stride, width) = (&*self.values, self.stride, lesson.batch.width());
        self.examples.iter().enumerate().map(
            #[inline(always)]
            move |(at, example)| match stride {
                0 => (example, Input::Sparse(lesson.batch.features().row(example.row))),
                _ => (example, Input::Dense { padded: &values[at * stride..][..stride], width }),
            },
        )
    }
}
