//! Layers in a row, each feeding the next.

use std::sync::Arc;

use limiar_core::nalgebra::DMatrix;
use limiar_core::{Error, Features, IntoFeatures, Result, check, predict};
use limiar_linalg::{PANEL, softmax_rows};
use limiar_neuron::{Activation, Scaling};
use serde::{Deserialize, Serialize};

use crate::engine::{self, Forward, Inputs, WriteLine};
use crate::layer::Shape;
use crate::{Layer, Precision};

const MAX_LAYERS: usize = 1_000;
/// Counted with each layer's inputs and units rounded up to whole blocks.
const MAX_WEIGHTS: usize = 1 << 28;

/// A feed-forward network. Clones share their weights.
///
/// ```
/// use limiar_network::{Layer, Network, Neuron};
///
/// let or = Neuron::with_threshold([1.0, 1.0], 0.5)?;
/// let and = Neuron::with_threshold([1.0, 1.0], 1.5)?;
/// let but_not = Neuron::with_threshold([1.0, -1.0], 0.5)?;
/// let xor = Network::new([Layer::new(&[or, and])?, Layer::new(&[but_not])?])?;
/// assert_eq!(xor.output(&[1.0, 0.0])?, [1.0]);
/// assert_eq!(xor.output(&[1.0, 1.0])?, [0.0]);
/// # Ok::<(), limiar_network::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Parts", into = "Parts")]
pub struct Network {
    pub(crate) inputs: Arc<Inputs>,
    pub(crate) shapes: Vec<Shape>,
    pub(crate) weights: Arc<dyn Forward>,
    pub(crate) softmax: bool,
    pub(crate) precision: Precision,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Parts {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) scaling: Option<Scaling>,
    pub(crate) layers: Vec<Layer>,
    pub(crate) softmax: bool,
    pub(crate) precision: Precision,
}

impl Network {
    /// Wires layers by hand, from the first hidden one to the output. It computes in `f64`.
    pub fn new(layers: impl Into<Vec<Layer>>) -> Result<Self> {
        let (layers, precision) = (layers.into(), Precision::Double);
        Parts { scaling: None, layers, softmax: false, precision }.try_into()
    }

    /// Turns the outputs of a last, linear layer into probabilities: `eᵒ / Σ eᵒ`.
    pub fn with_softmax(self) -> Result<Self> {
        check_softmax(self.last())?;
        Ok(Self { softmax: true, ..self })
    }

    /// A copy of each layer. The first takes the inputs after their [`scaling`](Self::scaling).
    pub fn layers(&self) -> Vec<Layer> {
        self.weights.layers()
    }

    /// The change of units that the network makes to its inputs, if any.
    pub fn scaling(&self) -> Option<&Scaling> {
        self.inputs.scaling()
    }

    /// Whether the outputs pass through a softmax.
    pub fn has_softmax(&self) -> bool {
        self.softmax
    }

    /// The number of inputs, and then of the units in each layer.
    pub fn sizes(&self) -> Vec<usize> {
        [self.width()].into_iter().chain(self.shapes.iter().map(|shape| shape.units)).collect()
    }

    /// The outputs for one row.
    pub fn output(&self, x: &[f64]) -> Result<Vec<f64>> {
        Ok(self.outputs(Features::dense(x, x.len())?)?.data.into())
    }

    /// The outputs: a row per sample, a column per output unit.
    pub fn outputs<'a>(&self, rows: impl IntoFeatures<'a>) -> Result<DMatrix<f64>> {
        let (rows, units) = (rows.into_features()?, self.last().units);
        check::queries(self.width(), &rows)?;
        let write = |rows: &Features, outputs: &mut [f64]| self.write_outputs(rows, outputs);
        let outputs = predict::map_blocks(&rows, units, self.weight_count(), write)?;
        Ok(DMatrix::from_row_slice(rows.len(), units, &outputs))
    }

    /// Writes the net inputs of the last layer.
    pub(crate) fn write_nets(&self, rows: &Features, nets: &mut [f64]) -> Result<()> {
        self.weights.write_nets(&self.inputs, rows, nets);
        check::no_overflow(nets, self.last().units)
    }

    pub(crate) fn write_outputs(&self, rows: &Features, outputs: &mut [f64]) -> Result<()> {
        let Shape { units, activation, gain, .. } = self.last();
        self.write_nets(rows, outputs)?;
        outputs.iter_mut().for_each(|net| *net = activation.apply(*net, gain));
        if self.softmax {
            softmax_rows(outputs, units);
        }
        check::no_overflow(outputs, units)
    }

    pub(crate) fn width(&self) -> usize {
        self.shapes[0].inputs
    }

    pub(crate) fn last(&self) -> Shape {
        self.shapes[self.shapes.len() - 1]
    }

    pub(crate) fn weight_count(&self) -> usize {
        self.shapes.iter().map(|shape| shape.inputs * shape.units).sum()
    }
}

/// Checks that the layers fit together, and are small enough to allocate.
pub(crate) fn check_shapes(shapes: &[Shape]) -> Result<()> {
    check::at_least_one("the number of layers", shapes.len())?;
    check::size("the number of layers", &[shapes.len()], MAX_LAYERS)?;
    let mut total = 0;
    for shape in shapes {
        check::positive("gain", shape.gain)?;
        let padded = [shape.inputs, shape.units].map(|n| n.div_ceil(PANEL).saturating_mul(PANEL));
        total += check::size("the number of weights", &padded, MAX_WEIGHTS)?;
        check::size("the number of weights", &[total], MAX_WEIGHTS)?;
    }
    let what = "weights in each neuron, one for each unit of the layer before";
    shapes.windows(2).try_for_each(|pair| check::count(what, pair[0].units, pair[1].inputs))
}

pub(crate) fn check_softmax(last: Shape) -> Result<()> {
    if last.activation == Activation::Linear && last.units > 1 {
        return Ok(());
    }
    let reason =
        "a softmax needs two or more linear output units; for one, choose a sigmoid `output`";
    Err(Error::Unsuitable { reason: reason.into() })
}

impl TryFrom<Parts> for Network {
    type Error = Error;

    fn try_from(Parts { scaling, layers, softmax, precision }: Parts) -> Result<Self> {
        let shapes: Vec<Shape> = layers.iter().map(Layer::shape).collect();
        check_shapes(&shapes)?;
        scaling.iter().try_for_each(|scaling| scaling.check(shapes[0].inputs))?;
        for layer in &layers {
            check::count("biases, one per unit", layer.weights.nrows(), layer.biases.len())?;
        }
        Self::assemble(scaling, shapes, softmax, precision, &mut |depth, input, line| {
            let Layer { weights, biases, .. } = &layers[depth];
            line.copy_from_slice(
                weights.as_slice().chunks(line.len()).nth(input).unwrap_or(biases),
            );
        })
    }
}

impl Network {
    /// A network of `shapes`, which have been checked, with the weights that `write` gives.
    pub(crate) fn assemble(
        scaling: Option<Scaling>,
        shapes: Vec<Shape>,
        softmax: bool,
        precision: Precision,
        write: WriteLine,
    ) -> Result<Self> {
        let reason = "a weight is too large for the `precision`";
        let weights = engine::pack(&shapes, precision, write)
            .ok_or_else(|| Error::Unsuitable { reason: reason.into() })?;
        let inputs = Arc::new(Inputs::new(scaling));
        let network = Self { inputs, shapes, weights, softmax: false, precision };
        if softmax { network.with_softmax() } else { Ok(network) }
    }
}

impl From<Network> for Parts {
    fn from(network: Network) -> Self {
        let Network { softmax, precision, .. } = network;
        Self { scaling: network.scaling().cloned(), layers: network.layers(), softmax, precision }
    }
}

impl PartialEq for Network {
    fn eq(&self, other: &Self) -> bool {
        Parts::from(self.clone()) == Parts::from(other.clone())
    }
}
