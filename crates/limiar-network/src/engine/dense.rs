//! A layer's numbers, cut into blocks.

use fearless_simd::dispatch;
use limiar_core::nalgebra::DMatrix;
use limiar_linalg::{
    Block, Blocks, Extent, PANEL, Real, add_product, all_finite, level, widened_dot,
};

use crate::Layer;
use crate::layer::Shape;

/// Row `i` and column `j` of the blocks hold `wᵢⱼ`, from input `i` to unit `j`. The blocks of each
/// 32 inputs lie together, as a strip. Padding is 0.
#[derive(Clone, Debug)]
pub(super) struct Dense<T: Real> {
    pub(super) shape: Shape,
    pub(super) weights: Blocks<T>,
    pub(super) biases: Vec<[T; PANEL]>,
}

/// How many of `len` things lie in the `index`-th group of 32.
#[inline]
pub(super) fn span(len: usize, index: usize) -> usize {
    (len - index * PANEL).min(PANEL)
}

impl<T: Real> Dense<T> {
    pub(super) fn zeros(shape: Shape) -> Self {
        let across = shape.units.div_ceil(PANEL);
        let weights = Blocks::zeros(shape.inputs.div_ceil(PANEL) * across);
        Self { shape, weights, biases: vec![[T::ZERO; PANEL]; across] }
    }

    /// `write` gives the weights of each input in turn, and for one input more the biases.
    pub(super) fn from_lines(shape: Shape, mut write: impl FnMut(usize, &mut [f64])) -> Self {
        let round = |line: &mut [T], values: &[f64]| {
            line.iter_mut().zip(values).for_each(|(out, &value)| *out = T::from_f64(value));
        };
        let (mut dense, mut line) = (Self::zeros(shape), vec![0.0; shape.units]);
        let across = dense.biases.len();
        for input in 0..shape.inputs {
            write(input, &mut line);
            let strip = &mut dense.weights[input / PANEL * across..];
            for (block, weights) in strip.iter_mut().zip(line.chunks(PANEL)) {
                round(&mut block[input % PANEL], weights);
            }
        }
        write(shape.inputs, &mut line);
        round(dense.biases.as_flattened_mut(), &line);
        dense
    }

    /// The weights, input by input, and the biases.
    pub(super) fn values(&self) -> [Vec<f64>; 2] {
        let Shape { inputs, units, .. } = self.shape;
        let mut weights = Vec::with_capacity(inputs * units);
        for input in 0..inputs {
            for (index, block) in self.strip(input / PANEL).iter().enumerate() {
                weights
                    .extend(block[input % PANEL][..span(units, index)].iter().map(|w| w.to_f64()));
            }
        }
        [weights, self.biases.as_flattened()[..units].iter().map(|bias| bias.to_f64()).collect()]
    }

    pub(super) fn layer(&self) -> Layer {
        let (Shape { inputs, units, activation, gain }, [weights, biases]) =
            (self.shape, self.values());
        Layer { activation, gain, weights: DMatrix::from_vec(units, inputs, weights), biases }
    }

    #[inline]
    pub(super) fn strip(&self, index: usize) -> &[Block<T>] {
        &self.weights[index * self.biases.len()..][..self.biases.len()]
    }

    /// Sets the net inputs of `rows` rows to the biases, or to 0.
    pub(super) fn begin_nets(&self, nets: &mut [Block<T>], rows: usize, biased: bool) {
        dispatch!(level(), _simd => {
            for (nets, biases) in nets.iter_mut().zip(&self.biases) {
                let line = if biased { *biases } else { [T::ZERO; PANEL] };
                // Products run in tiles of up to 8 rows; spare ones must not pile up stale sums.
                nets[..rows.next_multiple_of(8)].iter_mut().for_each(|nets| *nets = line);
            }
        });
    }

    /// `netⱼ += Σ wᵢⱼoᵢ`, over the `inputs` of the strips from `first` on.
    pub(super) fn add_nets(
        &self,
        nets: &mut [Block<T>],
        rows: usize,
        first: usize,
        inputs: &[Block<T>],
    ) {
        for (i, inputs) in (first..).zip(inputs) {
            for (j, (nets, weights)) in nets.iter_mut().zip(self.strip(i)).enumerate() {
                let (depth, columns) = (span(self.shape.inputs, i), span(self.shape.units, j));
                add_product(nets, inputs, weights, Extent { rows, depth, columns });
            }
        }
    }

    pub(super) fn is_finite(&self) -> bool {
        all_finite(self.weights.as_flattened().as_flattened())
            && all_finite(self.biases.as_flattened())
    }

    pub(super) fn squared_norm(&self) -> f64 {
        let (weights, biases) =
            (self.weights.as_flattened().as_flattened(), self.biases.as_flattened());
        widened_dot(weights, weights) + widened_dot(biases, biases)
    }
}
