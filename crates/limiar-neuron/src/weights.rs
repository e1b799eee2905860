//! The weights of a team of neurons, laid out so that vectors are full.

use fearless_simd::{f64x8, prelude::*};
use limiar_core::{Features, Row};
use limiar_linalg::{Aligned, STACK, add_to_stacked, padded_dot, stacked_products};

use crate::lesson::Input;

/// One vector's worth of numbers.
pub(crate) type Line = [f64; STACK];

/// With more features than this, correcting a whole group for one neuron's sake costs too much.
const NARROW: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Layout {
    /// A vector holds one feature's weights in a group of neurons.
    ByFeature,
    /// A vector holds a run of one neuron's weights.
    ByNeuron,
    /// The same, when there is only one neuron.
    Lone,
}

impl Layout {
    /// Layouts round differently, so the choice depends on all the neurons, and never on a team's.
    pub(crate) fn choose(features: &Features, neurons: usize) -> Self {
        match (neurons, features.is_sparse()) {
            (1, _) => Self::Lone,
            (_, true) if neurons >= STACK / 2 => Self::ByFeature,
            (_, false) if features.width() <= NARROW.min(2 * STACK * neurons) => Self::ByFeature,
            _ => Self::ByNeuron,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Weights {
    values: Aligned<f64>,
    width: usize,
    layout: Layout,
}

impl Weights {
    pub(crate) fn zeros(neurons: usize, width: usize, layout: Layout) -> Self {
        let len = match layout {
            Layout::ByFeature => neurons.next_multiple_of(STACK) * width,
            _ => neurons * width.next_multiple_of(STACK),
        };
        Self { values: Aligned::zeros(len), width, layout }
    }

    pub(crate) fn is_lone(&self) -> bool {
        self.layout == Layout::Lone
    }

    /// Writes the weights of the first `neurons`, feature by feature, `stride` apart.
    pub(crate) fn write(&self, neurons: usize, out: &mut [f64], stride: usize) {
        let (values, step) = (&*self.values, self.places(0).1);
        let firsts: Vec<usize> = (0..neurons).map(|neuron| self.places(neuron).0).collect();
        for (j, out) in out.chunks_mut(stride).take(self.width).enumerate() {
            out.iter_mut().zip(&firsts).for_each(|(out, first)| *out = values[first + j * step]);
        }
    }

    pub(crate) fn set(&mut self, neuron: usize, weights: &[f64]) {
        let (first, step) = self.places(neuron);
        self.values[first..].iter_mut().step_by(step).zip(weights).for_each(|(out, &w)| *out = w);
    }

    /// Where a neuron's first weight lies, and how far apart the others do.
    fn places(&self, neuron: usize) -> (usize, usize) {
        match self.layout {
            Layout::ByFeature => (neuron / STACK * STACK * self.width + neuron % STACK, STACK),
            _ => (neuron * self.width.next_multiple_of(STACK), 1),
        }
    }

    #[inline(always)]
    pub(crate) fn borrow(&mut self) -> Lines<'_> {
        let by_feature = self.layout == Layout::ByFeature;
        let run = if by_feature { self.width } else { self.width.div_ceil(STACK) };
        Lines { lines: self.values.as_chunks_mut().0, run, by_feature }
    }
}

/// [`Weights`] in use.
pub(crate) struct Lines<'a> {
    lines: &'a mut [Line],
    /// The lines of one group if they lie by feature, and otherwise those of one neuron.
    run: usize,
    by_feature: bool,
}

impl Lines<'_> {
    /// Writes each neuron's `w·x + b`.
    #[inline(always)]
    pub(crate) fn write_nets<S: Simd>(
        &self,
        simd: S,
        input: Input,
        biases: &[Line],
        nets: &mut [Line],
    ) {
        match input {
            _ if self.by_feature => {}
            Input::Dense { padded, .. } => {
                stacked_products(simd, self.lines, padded.as_chunks().0, nets)
            }
            Input::Sparse(row) => {
                let neurons = self.lines.chunks_exact(self.run);
                for (net, weights) in nets.as_flattened_mut().iter_mut().zip(neurons) {
                    *net = row.dot(weights.as_flattened());
                }
            }
        }
        for (group, (nets, &biases)) in nets.iter_mut().zip(biases).enumerate() {
            let lines = || &self.lines[group * self.run..][..self.run];
            let products = match input {
                _ if !self.by_feature => f64x8::load_array(simd, *nets),
                Input::Dense { padded, .. } => combination(simd, lines(), &padded[..self.run]),
                Input::Sparse(row) => sparse_combination(simd, lines(), row),
            };
            *nets = (products + f64x8::load_array(simd, biases)).to_array();
        }
    }

    /// `w += step·x` for each neuron of a group. `moved` has a bit for each step that is not 0.
    #[inline(always)]
    pub(crate) fn add<S: Simd>(
        &mut self,
        simd: S,
        group: usize,
        steps: f64x8<S>,
        mut moved: u64,
        input: Input,
    ) {
        if self.by_feature {
            let lines = &mut self.lines[group * self.run..];
            let add = |line: &mut Line, x: f64| {
                (f64x8::load_array(simd, *line) + steps * x).store_array(line)
            };
            return match input {
                Input::Dense { padded, .. } => {
                    lines.iter_mut().zip(&padded[..self.run]).for_each(|(line, &x)| add(line, x))
                }
                Input::Sparse(row) => {
                    entries(row).for_each(|(column, x)| add(&mut lines[column], x))
                }
            };
        }
        while moved != 0 {
            let lane = moved.trailing_zeros() as usize % STACK;
            moved &= moved - 1;
            self.add_to_neuron(simd, group * STACK + lane, steps[lane], input);
        }
    }

    /// `w += step·x` for one neuron, if the weights do not lie by feature.
    #[inline(always)]
    pub(crate) fn add_to_neuron<S: Simd>(
        &mut self,
        simd: S,
        neuron: usize,
        step: f64,
        input: Input,
    ) {
        let weights = &mut self.lines[neuron * self.run..][..self.run];
        match input {
            Input::Dense { padded, .. } => {
                add_to_stacked(simd, weights, step, padded.as_chunks().0)
            }
            Input::Sparse(row) => row.add_to(step, weights.as_flattened_mut()),
        }
    }

    /// `w·x`, if there is only one neuron.
    #[inline(always)]
    pub(crate) fn lone_product<S: Simd>(&self, simd: S, input: Input) -> f64 {
        match input {
            Input::Dense { padded, .. } => padded_dot(simd, self.lines, padded.as_chunks().0),
            Input::Sparse(row) => row.dot(self.lines.as_flattened()),
        }
    }
}

/// `Σ xₖ·lineₖ`, in several running sums, so that each addition need not wait for the last.
#[inline(always)]
fn combination<S: Simd>(simd: S, lines: &[Line], x: &[f64]) -> f64x8<S> {
    let mut sums = [f64x8::splat(simd, 0.0); 4];
    let ((lines, last_lines), (x, last)) = (lines.as_chunks::<4>(), x.as_chunks::<4>());
    for (lines, x) in lines.iter().zip(x) {
        for k in 0..4 {
            sums[k] = f64x8::load_array(simd, lines[k]).mul_add(x[k], sums[k]);
        }
    }
    for (sum, (&line, &x)) in sums.iter_mut().zip(last_lines.iter().zip(last)) {
        *sum = f64x8::load_array(simd, line).mul_add(x, *sum);
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}

#[inline(always)]
fn sparse_combination<S: Simd>(simd: S, lines: &[Line], row: Row) -> f64x8<S> {
    let mut sums = [f64x8::splat(simd, 0.0); 2];
    for (column, x) in entries(row) {
        sums = [sums[1], f64x8::load_array(simd, lines[column]).mul_add(x, sums[0])];
    }
    sums[0] + sums[1]
}

#[inline(always)]
fn entries(row: Row<'_>) -> impl Iterator<Item = (usize, f64)> {
    let (columns, values) = row.as_sparse().unwrap_or_default();
    columns.iter().zip(values).map(|(&column, &x)| (column as usize, x))
}
