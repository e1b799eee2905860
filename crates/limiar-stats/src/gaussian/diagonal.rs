//! Distances under diagonal covariances: `Σⱼ ((xⱼ − μⱼ)/σⱼ)²`.

use std::sync::OnceLock;

use limiar_core::Features;
use limiar_linalg::{ScaledCentres, Strides, take_inverse_roots, take_logarithms};

use super::shape::{Shape, Size};

/// A term this large would cost digits if it were added for a 0 and then taken back.
const MAX_TAKEN_BACK: f64 = 1e6;

#[derive(Clone, Debug)]
pub(super) struct Diagonal {
    /// `1/σ` for each Gaussian; 0 where a feature is ignored.
    scales: Vec<Vec<f64>>,
    /// For dense rows only. It is padded, and on wide sparse rows would dwarf the model.
    packed: OnceLock<ScaledCentres>,
    origin: OnceLock<Origin>,
}

/// A sparse row's distances are the origin's, changed in the columns where it is not 0.
#[derive(Clone, Debug)]
struct Origin {
    /// The distances, less the terms of the far columns.
    distances: Vec<f64>,
    /// The columns in which some mean lies very far from 0, in order.
    far: Vec<usize>,
    /// `(μ, 1/σ)` of every Gaussian, column by column.
    columns: Vec<(f64, f64)>,
}

impl Diagonal {
    pub(super) fn new(shapes: &[Shape], floor: &[f64]) -> (Self, Vec<Size>) {
        let ignored: Vec<usize> = (0..floor.len()).filter(|&column| floor[column] == 0.0).collect();
        let prepare = |shape: &Shape| {
            let pairs = shape.diagonal.iter().zip(floor);
            let floored = pairs.clone().filter(|(variance, least)| variance < least).count();
            let raise =
                |(&variance, &least): (&f64, &f64)| if variance > least { variance } else { least };
            let mut logarithms: Vec<f64> = pairs.map(raise).collect();
            ignored.iter().for_each(|&column| logarithms[column] = 1.0);
            let mut scales = logarithms.clone();
            take_inverse_roots(&mut scales);
            take_logarithms(&mut logarithms);
            ignored.iter().for_each(|&column| scales[column] = 0.0);
            (scales, Size { log_determinant: logarithms.iter().sum(), floored })
        };
        let (scales, sizes): (Vec<_>, Vec<_>) = shapes.iter().map(prepare).unzip();
        (Self { scales, packed: OnceLock::new(), origin: OnceLock::new() }, sizes)
    }

    fn packed(&self, means: &[Vec<f64>]) -> &ScaledCentres {
        self.packed.get_or_init(|| {
            let centres = means.iter().zip(self.scales.iter().cycle());
            let centres: Vec<_> = centres.map(|(mean, scales)| (&mean[..], &scales[..])).collect();
            ScaledCentres::new(&centres, means[0].len())
        })
    }

    pub(super) fn write_distances(
        &self,
        means: &[Vec<f64>],
        rows: &Features,
        out: &mut [f64],
        strides: Strides,
    ) {
        if let Some(values) = rows.as_dense::<f32>() {
            return self.packed(means).write_distances(values, out, strides);
        } else if let Some(values) = rows.as_dense::<f64>() {
            return self.packed(means).write_distances(values, out, strides);
        }
        let origin = self.origin.get_or_init(|| Origin::new(means, &self.scales));
        let column = |at: usize| &origin.columns[at * means.len()..][..means.len()];
        let mut distances = origin.distances.clone();
        for (index, row) in rows.rows().enumerate() {
            distances.copy_from_slice(&origin.distances);
            for (at, x) in row.non_zeros().filter(|(at, _)| origin.far.binary_search(at).is_err()) {
                for (distance, &gaussian) in distances.iter_mut().zip(column(at)) {
                    *distance += term(x, gaussian) - term(0.0, gaussian);
                }
            }
            for &at in &origin.far {
                let x = row.get(at);
                distances.iter_mut().zip(column(at)).for_each(|(sum, &each)| *sum += term(x, each));
            }
            for (centre, &distance) in distances.iter().enumerate() {
                out[index * strides.row + centre * strides.centre] = distance;
            }
        }
    }
}

impl Origin {
    fn new(means: &[Vec<f64>], scales: &[Vec<f64>]) -> Self {
        let mut origin =
            Self { distances: vec![0.0; means.len()], far: Vec::new(), columns: Vec::new() };
        for at in 0..means[0].len() {
            let gaussians = means.iter().zip(scales.iter().cycle());
            origin.columns.extend(gaussians.map(|(mean, scales)| (mean[at], scales[at])));
            let terms = origin.columns[at * means.len()..].iter().map(|&each| term(0.0, each));
            if terms.clone().any(|term| term > MAX_TAKEN_BACK) {
                origin.far.push(at);
            } else {
                origin.distances.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            }
        }
        origin
    }
}

fn term(x: f64, (mean, scale): (f64, f64)) -> f64 {
    ((x - mean) * scale).powi(2)
}
