//! Clouds of points in any number of dimensions.

use std::f64::consts::{PI, TAU};

use limiar_core::nalgebra::DVector;
use limiar_core::random::generator;
use limiar_core::{Result, check};
use rand::RngExt;

use crate::planar::polar;
use crate::stream::{Draw, MAX_VALUES, blurred, normal};
use crate::{Sample, Synth};

/// How far separable data lies from the origin, so that a classifier needs its bias.
const OFFSET: f64 = 0.25;
const BLOB_REACH: f64 = 3.0;

/// The plane `normal·x + bias = 0`, with class 1 on its positive side.
#[derive(Clone, Debug, PartialEq)]
pub struct Separator {
    /// A vector of length 1.
    pub normal: Vec<f64>,
    /// Minus the plane's distance from the origin.
    pub bias: f64,
}

impl Separator {
    pub(crate) fn of(synth: &Synth) -> Self {
        let [normal, _] = random_plane(synth);
        Self { normal: normal.data.into(), bias: -OFFSET }
    }
}

/// Two perpendicular unit vectors; with one feature, the second is 0.
fn random_plane(synth: &Synth) -> [DVector<f64>; 2] {
    let mut random = generator(synth.seed);
    let [u, v] = [(); 2].map(|()| DVector::from_fn(synth.features, |_, _| normal(&mut random)));
    let u = u.normalize();
    let v = if synth.features == 1 { v * 0.0 } else { (&v - &u * u.dot(&v)).normalize() };
    [u, v]
}

/// Each class is a slice of the unit disc in a random plane, pulled outwards until both its edges
/// have moved by the margin. Outside that plane the rows are uniform.
pub(crate) fn separable(synth: &Synth) -> Draw {
    let &Synth { features, classes, noise, margin, .. } = synth;
    let [u, v] = random_plane(synth);
    let half_angle = PI / classes as f64;
    Box::new(move |row, random| {
        let class = row % classes;
        let middle = PI + 2.0 * half_angle * class as f64;
        let angle = middle + half_angle * random.random_range(-1.0..1.0);
        let point = polar(random.random::<f64>().sqrt(), angle);
        let pull = polar(margin / libm::sin(half_angle), middle);
        let mut x = DVector::from_fn(features, |_, _| random.random_range(-1.0..1.0));
        x.axpy(point[0] + pull[0] + OFFSET - x.dot(&u), &u, 1.0);
        x.axpy(point[1] + pull[1] - x.dot(&v), &v, 1.0);
        Sample::dense(class, blurred(x.data.into(), noise, random))
    })
}

/// The means lie on the main diagonal, centred on the origin.
pub(crate) fn gaussians(synth: &Synth) -> Draw {
    let &Synth { features, classes, noise, .. } = synth;
    Box::new(move |row, random| {
        let class = row % classes;
        let along = (2 * class + 1) as f64 - classes as f64;
        let mean = vec![along / (features as f64).sqrt(); features];
        Sample::dense(class, blurred(mean, noise, random))
    })
}

/// The means are evenly spaced round a ring in the first two features, and uniform in the others.
pub(crate) fn blobs(synth: &Synth) -> Result<Draw> {
    let &Synth { features, classes, noise, .. } = synth;
    check::size("the values of all the means", &[classes, features], MAX_VALUES / 8)?;
    let mut random = generator(synth.seed);
    let turn: f64 = random.random();
    let mean = |class| {
        let on_ring = polar(BLOB_REACH, TAU * (turn + class as f64 / classes as f64));
        let others = std::iter::repeat_with(|| random.random_range(-BLOB_REACH..BLOB_REACH));
        on_ring.into_iter().chain(others).take(features).collect()
    };
    let means: Vec<Vec<f64>> = (0..classes).map(mean).collect();
    Ok(Box::new(move |row, random| {
        Sample::dense(row % classes, blurred(means[row % classes].clone(), noise, random))
    }))
}
