//! Back-propagation. With `δ = −∂E/∂net`, gain `z` and `o = f(z·net)`:
//!
//! - an output unit has `δⱼ = z·f′·(tⱼ − oⱼ)` for squared error, and `z(tⱼ − oⱼ)` for cross-entropy;
//! - a hidden unit has `δⱼ = z·f′·Σₖ δₖwⱼₖ`;
//! - a plain step is `wᵢⱼ += η·δⱼ·oᵢ`, where `oᵢ` is the output of the sending unit.
//!
//! A step has two halves. First each [`Sheet`] of 32 rows goes forward and back; then each strip of
//! 32 inputs' weights sums its gradient over the sheets, in order, and moves. Threads share out the
//! sheets, their [`Piece`]s and the strips, so their number changes no result.

mod dense;
mod optimizer;
mod output;
mod piece;
mod sheet;
mod units;
mod update;

use std::fmt::Debug;
use std::sync::Arc;

use limiar_core::Features;
use limiar_linalg::{PANEL, Real};
use rayon::prelude::*;

pub(crate) use optimizer::Memory;
pub(crate) use sheet::Inputs;

use crate::layer::Shape;
use crate::{Layer, Loss, Network, Precision, Targets};
use dense::Dense;
use optimizer::Step;
use output::Goal;
use piece::Piece;
use sheet::Sheet;
use update::State;

/// The multiplications in a step's forward pass from which a second thread pays.
const THREADED_WORK: usize = 1_000_000;
/// Sheets between one hand-over of threads and the next, when the loss alone is wanted.
const SCORING_SHEETS: usize = 8;

/// How to step, with every `auto` settled.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Descent {
    pub(crate) loss: Loss,
    pub(crate) adam: bool,
    pub(crate) rate: f64,
    pub(crate) momentum: f64,
    pub(crate) l2: f64,
    pub(crate) batch: usize,
}

/// Fixed weights, in either precision.
pub(crate) trait Forward: Debug + Send + Sync {
    fn layers(&self) -> Vec<Layer>;

    /// Begins to train a copy of these weights, which are the `network`'s.
    fn train(
        &self,
        network: &Network,
        descent: Descent,
        memory: Option<&Memory>,
    ) -> Box<dyn Engine>;

    /// Writes the net inputs of the last layer, row by row.
    fn write_nets(&self, inputs: &Inputs, rows: &Features, nets: &mut [f64]);
}

/// Weights in training, in either precision.
pub(crate) trait Engine: Send {
    /// Takes a step for each batch of `rows`, and gives their mean loss.
    fn learn(&mut self, data: &Targets, rows: &[usize]) -> f64;

    /// The mean loss of `rows`.
    fn loss(&mut self, data: &Targets, rows: &[usize]) -> f64;

    /// `sqrt(Σ w²)`, biases included.
    fn weight_norm(&self) -> f64;

    fn snapshot(&self) -> Arc<dyn Forward>;

    fn memory(&self) -> Option<Memory>;
}

/// Writes to a line the weights from one input of one layer, or for one input more the biases.
pub(crate) type WriteLine<'a> = &'a mut dyn FnMut(usize, usize, &mut [f64]);

/// The weights that `write` gives, in order, unless one is too large for the precision.
pub(crate) fn pack(
    shapes: &[Shape],
    precision: Precision,
    write: WriteLine,
) -> Option<Arc<dyn Forward>> {
    fn pack_as<T: Real>(shapes: &[Shape], write: WriteLine) -> Option<Arc<dyn Forward>> {
        let layer =
            |(depth, &shape)| Dense::from_lines(shape, |input, line| write(depth, input, line));
        let layers: Vec<Dense<T>> = shapes.iter().enumerate().map(layer).collect();
        layers.iter().all(Dense::is_finite).then(|| Arc::new(layers) as _)
    }
    match precision {
        Precision::Single => pack_as::<f32>(shapes, write),
        Precision::Double => pack_as::<f64>(shapes, write),
    }
}

pub(crate) fn start(
    network: &Network,
    descent: Descent,
    memory: Option<&Memory>,
) -> Box<dyn Engine> {
    network.weights.train(network, descent, memory)
}

impl<T: Real> Forward for Vec<Dense<T>> {
    fn layers(&self) -> Vec<Layer> {
        self.iter().map(Dense::layer).collect()
    }

    fn train(
        &self,
        network: &Network,
        descent: Descent,
        memory: Option<&Memory>,
    ) -> Box<dyn Engine> {
        Box::new(Backpropagation::new(self.clone(), network, descent, memory))
    }

    fn write_nets(&self, inputs: &Inputs, rows: &Features, nets: &mut [f64]) {
        let units = self[self.len() - 1].shape.units;
        let mut sheet = Sheet::new(self, rows.is_sparse(), false);
        let whole = || Piece::new(&self[0], 0..rows.width().div_ceil(PANEL));
        let mut piece = (!rows.is_sparse()).then(whole);
        for (index, nets) in nets.chunks_mut(PANEL * units).enumerate() {
            let chosen: [usize; PANEL] = std::array::from_fn(|row| index * PANEL + row);
            let chosen = &chosen[..nets.len() / units];
            piece.iter_mut().for_each(|piece| piece.forward(&self[0], inputs, rows, chosen));
            sheet.load(&self[0], inputs, rows, chosen, piece.iter());
            sheet.forward(self);
            sheet.write_nets(nets);
        }
    }
}

struct Backpropagation<T: Real> {
    inputs: Arc<Inputs>,
    softmax: bool,
    descent: Descent,
    layers: Vec<Dense<T>>,
    states: Vec<State<T>>,
    sheets: Vec<Sheet<T>>,
    /// For each band of dense rows, a piece for each sheet.
    bands: Vec<Vec<Piece<T>>>,
    steps: u64,
}

impl<T: Real> Backpropagation<T> {
    fn new(
        layers: Vec<Dense<T>>,
        network: &Network,
        descent: Descent,
        memory: Option<&Memory>,
    ) -> Self {
        let memory = memory.filter(|memory| memory.suits(descent));
        Self {
            inputs: network.inputs.clone(),
            softmax: network.softmax,
            descent,
            states: State::all(&layers, descent, memory),
            layers,
            sheets: Vec::new(),
            bands: Vec::new(),
            steps: memory.map_or(0, |memory| memory.steps),
        }
    }

    /// Whether threads pay on `rows` rows at a time.
    fn is_threaded(&self, features: &Features, rows: usize) -> bool {
        let stored = features.stored_count().div_ceil(features.len());
        let inputs = [stored].into_iter().chain(self.layers.iter().map(|layer| layer.shape.units));
        let work: usize =
            inputs.zip(&self.layers).map(|(inputs, layer)| inputs * layer.shape.units).sum();
        rayon::current_num_threads() > 1 && work.saturating_mul(rows) >= THREADED_WORK
    }

    /// Makes sure that there are `count` sheets, and their pieces.
    fn reserve(&mut self, features: &Features, count: usize) {
        let first = &self.layers[0];
        while self.sheets.len() < count {
            self.sheets.push(Sheet::new(&self.layers, features.is_sparse(), true));
            if !features.is_sparse() {
                // Bands change the rounding, so they depend on the shape and never on the threads.
                let Shape { inputs, units, .. } = first.shape;
                let bands = piece::bands(
                    inputs,
                    (inputs * units).saturating_mul(self.descent.batch) >= THREADED_WORK,
                );
                self.bands.resize_with(bands.len(), Vec::new);
                for (band, strips) in self.bands.iter_mut().zip(bands) {
                    band.push(Piece::new(first, strips));
                }
            }
        }
    }

    /// Sends the rows forward and, if `share` gives a row's part in the step, their errors back.
    /// Gives their weighted loss.
    fn propagate(
        &mut self,
        data: &Targets,
        rows: &[usize],
        share: Option<f64>,
        threaded: bool,
    ) -> f64 {
        let (features, count) = (data.batch.features(), rows.len().div_ceil(PANEL));
        self.reserve(features, count);
        let forward = |(piece, rows): (&mut Piece<T>, &[usize])| {
            piece.forward(&self.layers[0], &self.inputs, features, rows);
        };
        // With one band, a piece is best done by the thread that has its sheet.
        let banded = self.bands.len() > 1;
        if banded && threaded {
            let pieces = self
                .bands
                .par_iter_mut()
                .flat_map(|band| band.par_iter_mut().zip(rows.par_chunks(PANEL)));
            pieces.for_each(forward);
        } else if banded {
            self.bands
                .iter_mut()
                .flat_map(|band| band.iter_mut().zip(rows.chunks(PANEL)))
                .for_each(forward);
        }
        let goal = Goal {
            data,
            loss: self.descent.loss,
            softmax: self.softmax,
            share: share.unwrap_or(0.0),
        };
        let last = self.layers[self.layers.len() - 1].shape;
        let finish = |sheet: &mut Sheet<T>, rows: &[usize]| {
            sheet.forward(&self.layers);
            sheet.compare(&goal, last, rows);
            if share.is_some() {
                sheet.backward(&self.layers, &self.states);
            }
        };
        let (first, inputs) = (&self.layers[0], &*self.inputs);
        if let [band] = &mut self.bands[..] {
            let mut pairs: Vec<_> = self.sheets.iter_mut().zip(band).collect();
            for_each_sheet(&mut pairs, rows, threaded, &|_, (sheet, piece), rows| {
                forward((piece, rows));
                sheet.load(first, inputs, features, rows, std::iter::once(&**piece));
                finish(sheet, rows);
            });
        } else {
            for_each_sheet(&mut self.sheets, rows, threaded, &|place, sheet, rows| {
                sheet.load(
                    first,
                    inputs,
                    features,
                    rows,
                    self.bands.iter().map(|band| &band[place]),
                );
                finish(sheet, rows);
            });
        }
        self.sheets[..count].iter().map(|sheet| sheet.loss).sum()
    }
}

impl<T: Real> Engine for Backpropagation<T> {
    fn learn(&mut self, data: &Targets, rows: &[usize]) -> f64 {
        let (total, batch) = (total_weight(data, rows), self.descent.batch);
        // A short last batch takes a short step, so that every row counts alike.
        let share = rows.len() as f64 / total / batch as f64;
        let threaded = self.is_threaded(data.batch.features(), batch);
        on_pool(threaded, || {
            let mut loss = 0.0;
            for rows in rows.chunks(batch) {
                loss += self.propagate(data, rows, Some(share), threaded);
                if !loss.is_finite() {
                    break;
                }
                self.steps = self.steps.saturating_add(1);
                let sheets = &self.sheets[..rows.len().div_ceil(PANEL)];
                let step = Step::new(self.descent, self.steps);
                update::move_weights(
                    &mut self.layers,
                    &mut self.states,
                    sheets,
                    &self.bands,
                    step,
                    threaded,
                );
            }
            loss / total
        })
    }

    fn loss(&mut self, data: &Targets, rows: &[usize]) -> f64 {
        let at_once = SCORING_SHEETS * PANEL;
        let threaded = self.is_threaded(data.batch.features(), at_once.min(rows.len()));
        let losses = rows.chunks(at_once).map(|rows| self.propagate(data, rows, None, threaded));
        on_pool(threaded, || losses.sum::<f64>()) / total_weight(data, rows)
    }

    fn weight_norm(&self) -> f64 {
        self.layers.iter().map(Dense::squared_norm).sum::<f64>().sqrt()
    }

    fn snapshot(&self) -> Arc<dyn Forward> {
        Arc::new(self.layers.clone())
    }

    fn memory(&self) -> Option<Memory> {
        State::memory(&self.states, self.steps)
    }
}

/// Calls `work` with the place, the item and the rows of each sheet.
fn for_each_sheet<I: Send>(
    items: &mut [I],
    rows: &[usize],
    threaded: bool,
    work: &(dyn Fn(usize, &mut I, &[usize]) + Sync),
) {
    let work = |(place, (item, rows))| work(place, item, rows);
    if threaded {
        items.par_iter_mut().zip(rows.par_chunks(PANEL)).enumerate().for_each(work);
    } else {
        items.iter_mut().zip(rows.chunks(PANEL)).enumerate().for_each(work);
    }
}

fn total_weight(data: &Targets, rows: &[usize]) -> f64 {
    rows.iter().map(|&row| data.batch.weight(row)).sum()
}

/// Runs `work` on a pool's thread, where handing out a step's parts needs no waking of threads.
fn on_pool(threaded: bool, work: impl FnOnce() -> f64 + Send) -> f64 {
    if threaded { rayon::scope(|_| work()) } else { work() }
}
