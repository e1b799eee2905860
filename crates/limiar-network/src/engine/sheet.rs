//! Up to 32 rows on their way forward through the layers, and their errors on the way back.

use fearless_simd::dispatch;
use limiar_core::Features;
use limiar_linalg::{Blocks, Extent, PANEL, Real, add_product, add_scaled, level};
use limiar_neuron::Scaling;

use super::dense::{Dense, span};
use super::output::{self, Goal};
use super::piece::Piece;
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
    /// Each layer's outputs; but for the last, its net inputs.
    pub(super) outputs: Vec<Blocks<T>>,
    /// Each layer's δ.
    pub(super) errors: Vec<Blocks<T>>,
    /// The weighted sum of the rows' losses.
    pub(super) loss: f64,
}

impl<T: Real> Sheet<T> {
    pub(super) fn new(layers: &[Dense<T>], sparse: bool, with_errors: bool) -> Self {
        let by_layer = || layers.iter().map(|layer| Blocks::zeros(layer.biases.len())).collect();
        let errors = if with_errors { by_layer() } else { Vec::new() };
        Self { len: 0, entries: sparse.then(Vec::new), outputs: by_layer(), errors, loss: 0.0 }
    }

    /// Finds the first layer's net inputs: from the rows if they are sparse, and otherwise by
    /// adding up their `pieces`.
    pub(super) fn load<'a>(
        &mut self,
        layer: &Dense<T>,
        inputs: &Inputs,
        features: &Features,
        rows: &[usize],
        pieces: impl Iterator<Item = &'a Piece<T>>,
    ) {
        self.len = rows.len();
        let nets = &mut *self.outputs[0];
        layer.begin_nets(nets, rows.len(), self.entries.is_some());
        let Some(entries) = &mut self.entries else {
            for piece in pieces {
                for (nets, part) in nets.iter_mut().zip(piece.nets.iter()) {
                    add_scaled(nets.as_flattened_mut(), T::ONE, part[..rows.len()].as_flattened());
                }
            }
            return;
        };
        entries.clear();
        let (mut columns, mut scaled) = (Vec::new(), Vec::new());
        rows.iter().for_each(|&row| features.row(row).prefetch());
        for (row, &index) in (0..).zip(rows) {
            let entry = |(column, x)| Entry { column: column as u32, row, value: T::from_f64(x) };
            let values = features.row(index);
            match &inputs.scaling {
                None => entries.extend(values.non_zeros().map(entry)),
                Some(scaling) => {
                    scaling.append(values, &inputs.centred_columns, &mut columns, &mut scaled);
                    entries.extend(
                        columns
                            .drain(..)
                            .map(|column| column as usize)
                            .zip(scaled.drain(..))
                            .map(entry),
                    );
                }
            }
        }
        dispatch!(level(), simd => for entry in entries.iter() {
            let (column, row) = (entry.column as usize, entry.row as usize);
            for (nets, weights) in nets.iter_mut().zip(layer.strip(column / PANEL)) {
                add_line(simd, &mut nets[row], entry.value, &weights[column % PANEL]);
            }
        });
    }

    /// `oᵢ = f(z·netᵢ)` and `netⱼ = bⱼ + Σ wᵢⱼoᵢ`, layer by layer.
    pub(super) fn forward(&mut self, layers: &[Dense<T>]) {
        for depth in 1..layers.len() {
            let (before, after) = self.outputs.split_at_mut(depth);
            let (senders, nets) = (&mut *before[depth - 1], &mut *after[0]);
            for senders in senders.iter_mut() {
                activate(layers[depth - 1].shape, &mut senders[..self.len]);
            }
            layers[depth].begin_nets(nets, self.len, true);
            layers[depth].add_nets(nets, self.len, 0, senders);
        }
    }

    /// Writes the last layer's net inputs, row by row.
    pub(super) fn write_nets(&self, out: &mut [f64]) {
        let (nets, units) = (&self.outputs[self.outputs.len() - 1], out.len() / self.len);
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
            &mut self.outputs[depth - 1],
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
                let outputs = &self.outputs[depth - 1][j][..self.len];
                apply_slopes(layers[depth - 1].shape, outputs, &mut errors[..self.len]);
            }
        }
    }
}
