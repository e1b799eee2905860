//! From settings and data to a first network, and to a number for every `auto`.

use limiar_core::random::Generator;
use limiar_core::{Batch, Error, Result, check};
use limiar_neuron::{Activation, Scaling};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::engine::Descent;
use crate::layer::Shape;
use crate::network::check_shapes;
use crate::{Loss, Mlp, Network, Optimizer, Targets};

/// With fewer rows, none can be spared.
const MIN_ROWS_TO_HOLD_OUT: usize = 200;
/// More held-out rows than this would judge no better.
const MAX_HELD_OUT: f64 = 10_000.0;
/// The most outputs and errors that the rows of one step may hold.
const MAX_BATCH_VALUES: usize = 1 << 30;

impl Mlp {
    pub(crate) fn check(&self) -> Result<()> {
        let (sizes, activations, gains) =
            (&self.hidden.0, self.activation.values(), self.gain.values());
        check::parameter("hidden", sizes, !sizes.contains(&0), "at least 1 in each layer")?;
        let fits = (1..=sizes.len().max(1)).contains(&activations.len());
        check::parameter("activation", activations, fits, "one, or one for each hidden layer")?;
        let fits = (1..=sizes.len() + 1).contains(&gains.len());
        check::parameter("gain", gains, fits, "one, or one for each layer")?;
        gains.iter().try_for_each(|&gain| check::positive("gain", gain))?;
        self.rate.given().map_or(Ok(()), |rate| check::positive("rate", rate))?;
        self.l2.given().map_or(Ok(()), |l2| check::non_negative("l2", l2))?;
        self.batch.given().map_or(Ok(()), |batch| check::at_least_one("batch", batch))?;
        check::at_least_one("epochs", self.epochs)?;
        let shares = [
            ("momentum", self.momentum.given()),
            ("validation", self.validation.given()),
            ("tolerance", Some(self.tolerance)),
        ];
        for (name, share) in shares {
            let share = share.unwrap_or(0.0);
            check::parameter(name, share, (0.0..1.0).contains(&share), "at least 0 and below 1")?;
        }
        Ok(())
    }

    /// Checks that back-propagation of this loss can train the network.
    pub(crate) fn check_trainable(&self, network: &Network) -> Result<()> {
        let reason = if network.shapes.iter().any(|shape| shape.activation.is_threshold()) {
            "the step and sign activations have no slope for back-propagation to follow; \
             use sigmoid or tanh, which approach them as `gain` grows"
        } else if self.loss == Loss::SquaredError && network.softmax {
            "a softmax output is trained with the cross-entropy `loss`"
        } else if self.loss == Loss::CrossEntropy
            && !(network.softmax || network.last().activation == Activation::Sigmoid)
        {
            "cross-entropy needs a softmax or sigmoid `output`; for others, set `loss` to `squared-error`"
        } else {
            return Ok(());
        };
        Err(Error::Unsuitable { reason: reason.into() })
    }

    /// A network with random weights.
    pub(crate) fn first_network(
        &self,
        data: &Targets,
        generator: &mut Generator,
    ) -> Result<Network> {
        let softmax = self.loss == Loss::CrossEntropy && self.output.is_none();
        let (batch, hidden) = (&data.batch, &self.hidden.0);
        let sizes = [&[batch.width()], &hidden[..], &[data.output_count(softmax)]].concat();
        let shape = |(layer, pair): (usize, &[usize])| {
            let (activation, gain) = match (layer < hidden.len(), softmax) {
                (true, _) => (self.activation.of_layer(layer), self.gain.of_layer(layer)),
                (false, true) => (Activation::Linear, 1.0),
                (false, false) => {
                    (self.output.unwrap_or(Activation::Sigmoid), self.gain.of_layer(layer))
                }
            };
            Shape { inputs: pair[0], units: pair[1], activation, gain }
        };
        let shapes: Vec<Shape> = sizes.windows(2).enumerate().map(shape).collect();
        check_shapes(&shapes)?;
        let scaling = self.rescale.then(|| Scaling::fit(batch.features(), batch.weights()));
        let mut draw = |depth: usize, input, line: &mut [f64]| {
            draw_line(shapes[depth], input, generator, line)
        };
        Network::assemble(scaling.transpose()?, shapes.clone(), softmax, self.precision, &mut draw)
    }

    /// The rows to train on, in order, and those held out: the same share of each class, but
    /// never all of it.
    pub(crate) fn split(&self, batch: &Batch, generator: &mut Generator) -> [Vec<usize>; 2] {
        let by_class = batch.rows_by_class();
        let len = by_class.iter().map(Vec::len).sum::<usize>();
        let usual =
            if len < MIN_ROWS_TO_HOLD_OUT { 0.0 } else { (MAX_HELD_OUT / len as f64).min(0.1) };
        let share = if self.patience == 0 { 0.0 } else { self.validation.given().unwrap_or(usual) };
        let [mut kept, mut held_out] = [Vec::new(), Vec::new()];
        for mut rows in by_class.into_iter().filter(|rows| !rows.is_empty()) {
            let count = ((share * rows.len() as f64).round() as usize).min(rows.len() - 1);
            let (chosen, rest) = rows.partial_shuffle(generator, count);
            held_out.extend_from_slice(chosen);
            kept.extend_from_slice(rest);
        }
        kept.sort_unstable();
        held_out.sort_unstable();
        [kept, held_out]
    }

    /// The steps for `network`, when an epoch has `rows` rows and all batches so far had `rows_seen`.
    pub(crate) fn descent(
        &self,
        network: &Network,
        rows: usize,
        rows_seen: u64,
    ) -> Result<Descent> {
        let batch = self.batch.given().unwrap_or(32 * (rows / 2_000).clamp(1, 4)).min(rows);
        let units: usize = network.shapes.iter().map(|shape| 2 * shape.units.max(32)).sum();
        let what = "the values that one `batch` holds";
        check::size(what, &[batch, units], MAX_BATCH_VALUES)?;

        let plain = self.optimizer == Optimizer::Sgd;
        let momentum = self.momentum.given().unwrap_or(if plain { 0.0 } else { 0.9 });
        let fan_in = network.shapes.iter().map(|shape| shape.inputs).fold(1, usize::max);
        let gain = network.shapes.iter().map(|shape| shape.gain).fold(1.0, f64::max);
        let usual_rate = match self.optimizer {
            // Adam moves every weight by about its rate, so a net input by that times the fan-in.
            Optimizer::Adam => (0.256 / fan_in as f64).clamp(1e-3, 2e-2) / gain,
            _ => (0.04 * (batch as f64).sqrt()).min(0.2) * (1.0 - momentum) / (gain * gain),
        };
        Ok(Descent {
            loss: self.loss,
            adam: self.optimizer == Optimizer::Adam,
            rate: self.rate.given().unwrap_or(usual_rate),
            momentum,
            l2: self.l2.given().unwrap_or(0.1 / (rows_seen as f64).max(100.0)),
            batch,
        })
    }
}

/// Weights spread so that signals and errors keep their size from layer to layer (Glorot and
/// Bengio). The biases are random too, or every unit would bend at the origin.
fn draw_line(shape: Shape, input: usize, generator: &mut Generator, line: &mut [f64]) {
    let Shape { inputs, units, activation, gain } = shape;
    // A sigmoid's slope is at most a quarter of the others'.
    let boost = if activation == Activation::Sigmoid { 2.0 } else { 1.0 };
    // Training never corrects most directions of a wide input, so it should start with less noise.
    let damping = (128.0 / inputs as f64).sqrt().clamp(0.4, 1.0);
    let spread = boost * damping * (6.0 / (inputs + units) as f64).sqrt();
    let is_bias = input == inputs;
    let middle = if is_bias && activation == Activation::SemiLinear { 0.5 } else { 0.0 };
    line.fill_with(|| (middle + spread * generator.random_range(-1.0..1.0)) / gain);
}
