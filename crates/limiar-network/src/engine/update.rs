//! The second half of a step: `Σ δⱼoᵢ` over the batch for each weight, and the move that follows.

use fearless_simd::dispatch;
use limiar_linalg::{
    Block, Blocks, Extent, PANEL, Real, add_transposed_product, level, transpose_block,
};
use rayon::prelude::*;

use super::Descent;
use super::dense::{Dense, span};
use super::optimizer::{Lines, Memory, Step};
use super::piece::Piece;
use super::sheet::{Entry, Sheet};
use super::units::add_line;
use crate::layer::Shape;

/// What training keeps beside a layer's weights.
pub(super) struct State<T: Real> {
    /// Each block of the weights, transposed, for sending errors back. None for the first layer.
    pub(super) transposed: Blocks<T>,
    velocities: Option<Dense<T>>,
    squares: Option<Dense<T>>,
}

impl<T: Real> State<T> {
    pub(super) fn all(layers: &[Dense<T>], descent: Descent, memory: Option<&Memory>) -> Vec<Self> {
        let mut start = 0;
        let state = |(depth, layer): (usize, &Dense<T>)| {
            let (shape, first) = (layer.shape, start);
            start += (shape.inputs + 1) * shape.units;
            let recall = |values: Option<&Vec<f64>>| match values {
                Some(values) => Dense::from_lines(shape, |input, line| {
                    line.copy_from_slice(&values[first + input * shape.units..][..shape.units]);
                }),
                None => Dense::zeros(shape),
            };
            let mut transposed = Blocks::zeros(if depth == 0 { 0 } else { layer.weights.len() });
            layer
                .weights
                .iter()
                .zip(transposed.iter_mut())
                .for_each(|(from, to)| transpose_block(from, to));
            Self {
                transposed,
                velocities: descent.has_velocity().then(|| recall(memory.map(|m| &m.velocities))),
                squares: descent.adam.then(|| recall(memory.map(|m| &m.squares))),
            }
        };
        layers.iter().enumerate().map(state).collect()
    }

    pub(super) fn memory(states: &[Self], steps: u64) -> Option<Memory> {
        let gather = |part: fn(&Self) -> &Option<Dense<T>>| -> Vec<f64> {
            states.iter().flat_map(part).flat_map(Dense::values).flatten().collect()
        };
        let (velocities, squares) =
            (gather(|state| &state.velocities), gather(|state| &state.squares));
        (!velocities.is_empty()).then_some(Memory { steps, velocities, squares })
    }
}

/// Weights that one thread moves.
struct Task<'a, T> {
    depth: usize,
    shape: Shape,
    step: Step,
    lines: Lines<'a, T>,
    part: Part<'a, T>,
}

enum Part<'a, T> {
    Biases,
    /// The weights of the `index`-th 32 inputs.
    Strip {
        index: usize,
        transposed: &'a mut [Block<T>],
    },
    /// The same for sparse rows, with those inputs' entries in order of column and row.
    SparseStrip {
        index: usize,
        entries: &'a [Entry<T>],
    },
}

/// A block on the stack, as well aligned as those on the heap.
#[repr(align(64))]
struct Scratch<T>(Block<T>);

pub(super) fn move_weights<T: Real>(
    layers: &mut [Dense<T>],
    states: &mut [State<T>],
    sheets: &[Sheet<T>],
    bands: &[Vec<Piece<T>>],
    step: Step,
    threaded: bool,
) {
    let entries = entries_by_column(sheets);
    let mut tasks = Vec::with_capacity(64);
    for (depth, (layer, state)) in layers.iter_mut().zip(states).enumerate() {
        let entries = entries.as_deref().filter(|_| depth == 0);
        add_tasks(&mut tasks, depth, layer, state, step, entries);
    }
    let scratch = || Scratch([[T::ZERO; PANEL]; PANEL]);
    if threaded {
        // With the first layer's strips in the middle, halving the list parts them as the bands do.
        let later = tasks.iter().filter(|task| task.depth > 0).count();
        tasks.rotate_right(later / 2);
        tasks
            .par_iter_mut()
            .for_each_init(scratch, |scratch, task| task.run(sheets, bands, &mut scratch.0));
    } else {
        let mut scratch = scratch();
        tasks.iter_mut().for_each(|task| task.run(sheets, bands, &mut scratch.0));
    }
}

/// The entries of all the sheets, if they are sparse, with rows counted through the whole batch.
fn entries_by_column<T: Real>(sheets: &[Sheet<T>]) -> Option<Vec<Entry<T>>> {
    let mut all = Vec::new();
    for (sheet, first) in sheets.iter().zip((0..).step_by(PANEL)) {
        all.extend(
            sheet.entries.as_ref()?.iter().map(|&entry| Entry { row: first + entry.row, ..entry }),
        );
    }
    all.sort_unstable_by_key(|entry| u64::from(entry.column) << 32 | u64::from(entry.row));
    Some(all)
}

fn add_tasks<'a, T: Real>(
    tasks: &mut Vec<Task<'a, T>>,
    depth: usize,
    layer: &'a mut Dense<T>,
    state: &'a mut State<T>,
    step: Step,
    mut entries: Option<&'a [Entry<T>]>,
) {
    /// The lines of the weights and of the biases.
    fn split<T: Real>(dense: Option<&mut Dense<T>>) -> [&mut [[T; PANEL]]; 2] {
        dense.map_or_else(Default::default, |dense| {
            [dense.weights.as_flattened_mut(), &mut dense.biases]
        })
    }
    fn take<'a, T>(items: &mut &'a mut [T], count: usize) -> &'a mut [T] {
        items.split_off_mut(..count).unwrap_or_default()
    }
    let (shape, across) = (layer.shape, layer.biases.len());
    let [mut weights, biases] = split(Some(layer));
    let [mut velocities, bias_velocities] = split(state.velocities.as_mut());
    let [mut squares, bias_squares] = split(state.squares.as_mut());
    let mut transposed = &mut *state.transposed;

    let lines = Lines { weights: biases, velocities: bias_velocities, squares: bias_squares };
    tasks.push(Task { depth, shape, step: step.for_biases(), lines, part: Part::Biases });
    let step = if depth == 0 { step.for_first_layer() } else { step };
    for index in 0..shape.inputs.div_ceil(PANEL) {
        let lines = Lines {
            weights: take(&mut weights, across * PANEL),
            velocities: take(&mut velocities, across * PANEL),
            squares: take(&mut squares, across * PANEL),
        };
        let part = match &mut entries {
            None => Part::Strip { index, transposed: take(&mut transposed, across) },
            Some(rest) => {
                let count =
                    rest.iter().take_while(|entry| entry.column as usize / PANEL == index).count();
                if count == 0 && step.is_lazy() {
                    continue;
                }
                Part::SparseStrip { index, entries: rest.split_off(..count).unwrap_or_default() }
            }
        };
        tasks.push(Task { depth, shape, step, lines, part });
    }
}

impl<T: Real> Task<'_, T> {
    /// `downhill` is all 0 before and after.
    fn run(&mut self, sheets: &[Sheet<T>], bands: &[Vec<Piece<T>>], downhill: &mut Block<T>) {
        let (depth, shape, step) = (self.depth, self.shape, self.step);
        for j in 0..shape.units.div_ceil(PANEL) {
            match &mut self.part {
                Part::Biases => {
                    let mut sums = [T::ZERO; PANEL];
                    dispatch!(level(), simd => for sheet in sheets {
                        for errors in &sheet.errors[depth][j][..sheet.len] {
                            add_line(simd, &mut sums, T::ONE, errors);
                        }
                    });
                    step.apply(&mut self.lines, j, &mut [sums]);
                }
                Part::Strip { index, transposed } => {
                    let (rows, columns) = (span(shape.inputs, *index), span(shape.units, j));
                    for (place, sheet) in sheets.iter().enumerate() {
                        let inputs = bands.iter().find_map(|band| band[place].inputs(*index));
                        let senders = match inputs {
                            Some(inputs) if depth == 0 => inputs,
                            _ => &sheet.outputs[depth - 1][*index],
                        };
                        let errors = &sheet.errors[depth][j];
                        add_transposed_product(
                            downhill,
                            senders,
                            errors,
                            Extent { rows, depth: sheet.len, columns },
                        );
                    }
                    step.apply(&mut self.lines, j * PANEL, &mut downhill[..rows]);
                    downhill[rows..rows.next_multiple_of(8)].as_flattened_mut().fill(T::ZERO);
                    if let Some(transposed) = transposed.get_mut(j) {
                        transpose_block(&self.lines.weights.as_chunks().0[j], transposed);
                    }
                }
                Part::SparseStrip { index, entries } => {
                    dispatch!(level(), simd => for entry in *entries {
                        let (column, row) = (entry.column as usize, entry.row as usize);
                        let errors = &sheets[row / PANEL].errors[depth][j][row % PANEL];
                        add_line(simd, &mut downhill[column % PANEL], entry.value, errors);
                    });
                    step.apply(
                        &mut self.lines,
                        j * PANEL,
                        &mut downhill[..span(shape.inputs, *index)],
                    );
                }
            }
        }
    }
}
