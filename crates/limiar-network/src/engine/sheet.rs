//! Up to 32 rows on their way forward through the layers, and their errors on the way back.

use fearless_simd::dispatch;
use limiar_core::{Features, Row};
use limiar_linalg::{Blocks, Extent, PANEL, Real, add_product, level};
use limiar_neuron::Scaling;

use super::dense::{Dense, span};
use super::output::{self, Goal};
use super::units::{activate, add_line, apply_slopes};
use super::update::State;
use crate::layer::Shape;

/// How rows become the first layer's inputs.
#[derive(Debug)]
pub(crate) struct Inputs {
    scaling: Option<Scaling>,
    centred_columns: Vec<usize>,
}

impl Inputs {
    pub(crate) fn new(scaling: Option<Scaling>) -> Self {
        let centred_columns = scaling.as_ref().map_or(Vec::new(), Scaling::centred_columns);
        Self { scaling, centred_columns }
    }

    pub(crate) fn scaling(&self) -> Option<&Scaling> {
        self.scaling.as_ref()
    }

    fn write<T: Real>(&self, row: Row, out: &mut [T]) {
        dispatch!(level(), _simd => match &self.scaling {
            Some(scaling) => scaling.write(row, out),
            None => row.write(out),
        });
    }
}

/// An input of a sparse row that is not 0.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry<T> {
    pub(super) column: u32,
    pub(super) row: u32,
    pub(super) value: T,
}

/// In each list of blocks, a row is a sample and a column is a unit.
pub(super) struct Sheet<T: Real> {
    pub(super) len: usize,
    /// The inputs, if the rows are sparse.
    pub(super) entries: Option<Vec<Entry<T>>>,
    /// The inputs, if the rows are dense; then each layer's outputs; but for the last, its net inputs.
    pub(super) signals: Vec<Blocks<T>>,
    /// Each layer's δ.
    pub(super) errors: Vec<Blocks<T>>,
    /// The weighted sum of the rows' losses.
    pub(super) loss: f64,
    /// One dense row of inputs.
    row: Vec<[T; PANEL]>,
}

impl<T: Real> Sheet<T> {
    pub(super) fn new(layers: &[Dense<T>], sparse: bool, with_errors: bool) -> Self {
        let input_blocks = if sparse { 0 } else { layers[0].shape.inputs.div_ceil(PANEL) };
        let by_layer = || layers.iter().map(|layer| Blocks::zeros(layer.biases.len()));
        Self {
            len: 0,
            entries: sparse.then(Vec::new),
            signals: [Blocks::zeros(input_blocks)].into_iter().chain(by_layer()).collect(),
            errors: if with_errors { by_layer().collect() } else { Vec::new() },
            loss: 0.0,
            row: vec![[T::ZERO; PANEL]; input_blocks],
        }
    }

    pub(super) fn load(&mut self, inputs: &Inputs, features: &Features, rows: &[usize]) {
        self.len = rows.len();
        self.entries.iter_mut().for_each(Vec::clear);
        let ahead = (1024 / features.width()).clamp(2, PANEL);
        rows.iter().take(ahead).for_each(|&row| features.row(row).prefetch());
        for (place, &index) in rows.iter().enumerate() {
            rows.get(place + ahead).into_iter().for_each(|&later| features.row(later).prefetch());
            let row = features.row(index);
            let entry = |(column, value)| Entry {
                column: column as u32,
                row: place as u32,
                value: T::from_f64(value),
            };
            match (&mut self.entries, &inputs.scaling) {
                (Some(entries), None) => entries.extend(row.non_zeros().map(entry)),
                (Some(entries), Some(scaling)) => {
                    entries.extend(scaling.entries(row, &inputs.centred_columns).map(entry));
                }
                (None, _) => {
                    inputs.write(row, self.row.as_flattened_mut());
                    let lines = self.signals[0].iter_mut().zip(&self.row);
                    dispatch!(level(), _simd => lines.for_each(|(block, line)| block[place] = *line));
                }
            }
        }
    }

    /// `netⱼ = bⱼ + Σ wᵢⱼoᵢ` and `oⱼ = f(z·netⱼ)`, layer by layer.
    pub(super) fn forward(&mut self, layers: &[Dense<T>]) {
        for (depth, layer) in layers.iter().enumerate() {
            let (before, after) = self.signals.split_at_mut(depth + 1);
            let (inputs, nets, shape) = (&*before[depth], &mut *after[0], layer.shape);
            // Products run in tiles of up to 8 rows; spare ones must not pile up stale sums.
            let tiled = self.len.next_multiple_of(8);
            dispatch!(level(), simd => {
                for (nets, biases) in nets.iter_mut().zip(&layer.biases) {
                    nets[..tiled].iter_mut().for_each(|line| *line = *biases);
                }
                for entry in self.entries.iter().filter(|_| depth == 0).flatten() {
                    let (column, row) = (entry.column as usize, entry.row as usize);
                    for (nets, weights) in nets.iter_mut().zip(layer.strip(column / PANEL)) {
                        add_line(simd, &mut nets[row], entry.value, &weights[column % PANEL]);
                    }
                }
            });
            for (i, inputs) in inputs.iter().enumerate() {
                for (j, (nets, weights)) in nets.iter_mut().zip(layer.strip(i)).enumerate() {
                    let extent = Extent {
                        rows: self.len,
                        depth: span(shape.inputs, i),
                        columns: span(shape.units, j),
                    };
                    add_product(nets, inputs, weights, extent);
                }
            }
            if depth + 1 < layers.len() {
                nets.iter_mut().for_each(|nets| activate(shape, &mut nets[..self.len]));
            }
        }
    }

    /// Writes the last layer's net inputs, row by row.
    pub(super) fn write_nets(&self, out: &mut [f64]) {
        let (nets, units) = (&self.signals[self.signals.len() - 1], out.len() / self.len);
        for (row, out) in out.chunks_exact_mut(units).enumerate() {
            for (out, nets) in out.chunks_mut(PANEL).zip(nets.iter()) {
                out.iter_mut().zip(&nets[row]).for_each(|(out, net)| *out = net.to_f64());
            }
        }
    }

    /// Finds the loss, and the δ of the output units.
    pub(super) fn compare(&mut self, goal: &Goal, last: Shape, rows: &[usize]) {
        let depth = self.errors.len();
        self.loss = output::compare(
            goal,
            last,
            rows,
            &mut self.signals[depth],
            &mut self.errors[depth - 1],
        );
    }

    /// `δⱼ = z·f′·Σₖ δₖwⱼₖ`, from the last hidden layer to the first.
    pub(super) fn backward(&mut self, layers: &[Dense<T>], states: &[State<T>]) {
        for depth in (1..layers.len()).rev() {
            let (before, after) = self.errors.split_at_mut(depth);
            let (hidden, later, shape) = (&mut *before[depth - 1], &*after[0], layers[depth].shape);
            let strips = states[depth].transposed.chunks_exact(later.len());
            for (j, (errors, strip)) in hidden.iter_mut().zip(strips).enumerate() {
                errors[..self.len.next_multiple_of(8)].as_flattened_mut().fill(T::ZERO);
                for (k, (later, weights)) in later.iter().zip(strip).enumerate() {
                    let extent = Extent {
                        rows: self.len,
                        depth: span(shape.units, k),
                        columns: span(shape.inputs, j),
                    };
                    add_product(errors, later, weights, extent);
                }
                let outputs = &self.signals[depth][j][..self.len];
                apply_slopes(layers[depth - 1].shape, outputs, &mut errors[..self.len]);
            }
        }
    }
}
