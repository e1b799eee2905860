//! Rows on their way to the neurons.
//!
//! Each row must wait for the changes that the one before it made. Fetching, converting and scaling
//! need not, so they are done for several rows at a time.

use fearless_simd::{Simd, dispatch};
use limiar_core::{Batch, Features, Row};
use limiar_linalg::{Aligned, Real, STACK, level, padded_dot, prefetch};

use crate::Scaling;
use crate::rate::Rate;

/// A stage holds about this many values, and at most so many rows.
const STAGED_VALUES: usize = 1024;
const MAX_STAGED_ROWS: usize = 64;
const SPARSE_ROWS: usize = 4;

/// What all the teams share.
pub(crate) struct Lesson<'a> {
    pub(crate) rate: Rate,
    pub(crate) batch: &'a Batch<'a>,
    pub(crate) scaling: Option<&'a Scaling>,
    pub(crate) centred_columns: &'a [usize],
    pub(crate) rows: &'a [usize],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Example {
    row: usize,
    pub(crate) class: usize,
    pub(crate) weight: f64,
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

    #[inline(always)]
    pub(crate) fn squared_norm<S: Simd>(self, simd: S) -> f64 {
        match self {
            Self::Dense { padded, .. } => {
                padded_dot(simd, padded.as_chunks().0, padded.as_chunks().0)
            }
            Self::Sparse(row) => row.squared_norm(),
        }
    }
}

/// The next few rows.
#[derive(Clone, Debug)]
pub(crate) struct Stage {
    examples: Vec<Example>,
    /// Their values, `stride` to a row; none if they are sparse.
    values: Aligned<f64>,
    /// Sparse rows once scaled, and where each starts and ends.
    scaled: (Vec<u32>, Vec<f64>),
    bounds: Vec<usize>,
    stride: usize,
    capacity: usize,
}

impl Stage {
    pub(crate) fn new(features: &Features) -> Self {
        let stride =
            if features.is_sparse() { 0 } else { features.width().next_multiple_of(STACK) };
        let capacity = STAGED_VALUES
            .checked_div(stride)
            .map_or(SPARSE_ROWS, |rows| rows.clamp(1, MAX_STAGED_ROWS));
        Self {
            examples: Vec::new(),
            values: Aligned::zeros(capacity * stride),
            scaled: Default::default(),
            bounds: Vec::new(),
            stride,
            capacity,
        }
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
            self.scale_sparse(lesson, rows);
        }
        self.examples.clear();
        let example = |&row: &usize| Example { row, class: labels[row], weight: batch.weight(row) };
        self.examples.extend(rows.iter().map(example));
    }

    fn scale_sparse(&mut self, lesson: &Lesson, rows: &[usize]) {
        let Some(scaling) = lesson.scaling else { return };
        let (columns, values) = &mut self.scaled;
        columns.clear();
        values.clear();
        self.bounds.resize(1, 0);
        for &row in rows {
            scaling.append(
                lesson.batch.features().row(row),
                lesson.centred_columns,
                columns,
                values,
            );
            self.bounds.push(values.len());
        }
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
        let (columns, scaled) = &self.scaled;
        self.examples.iter().enumerate().map(
            #[inline(always)]
            move |(at, example)| {
                let input = if stride > 0 {
                    Input::Dense { padded: &values[at * stride..][..stride], width }
                } else if let Some(&[start, end]) = self.bounds.get(at..at + 2) {
                    Input::Sparse(Row::sparse(&columns[start..end], &scaled[start..end], width))
                } else {
                    Input::Sparse(lesson.batch.features().row(example.row))
                };
                (example, input)
            },
        )
    }
}
