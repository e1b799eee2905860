//! Figures in the plane that no line separates.

use std::f64::consts::{PI, TAU};

use limiar_core::random::Generator;
use rand::RngExt;

use crate::stream::{Draw, blurred, normal};
use crate::{Sample, Synth};

const SPIRAL_TURNS: f64 = 1.5;

/// Draws `point(class, classes, random)` in the first two features.
pub(crate) fn figure(synth: &Synth, point: fn(usize, usize, &mut Generator) -> [f64; 2]) -> Draw {
    let &Synth { features, classes, noise, .. } = synth;
    Box::new(move |row, random| {
        let class = row % classes;
        let mut values = blurred(point(class, classes, random).into(), noise, random);
        values.resize_with(features, || normal(random));
        Sample::dense(class, values)
    })
}

pub(crate) fn moon(class: usize, _: usize, random: &mut Generator) -> [f64; 2] {
    let [x, y] = polar(1.0, random.random_range(0.0..PI));
    // Neighbours hook into each other; every second moon lies beyond the reach of this one.
    let centre = (class / 2) as f64 * 2.5 + (class % 2) as f64;
    [centre + x, if class.is_multiple_of(2) { y } else { 0.5 - y }]
}

pub(crate) fn ring(class: usize, classes: usize, random: &mut Generator) -> [f64; 2] {
    polar((class + 1) as f64 / classes as f64, random.random_range(0.0..TAU))
}

pub(crate) fn spiral(class: usize, classes: usize, random: &mut Generator) -> [f64; 2] {
    // The square root spreads the points evenly along the arm.
    let radius = random.random_range(0.01..1.0_f64).sqrt();
    polar(radius, TAU * (SPIRAL_TURNS * radius + class as f64 / classes as f64))
}

/// The board spans −1 to 1, and the square in column i and row j has class `(i + j) mod k`.
pub(crate) fn square(class: usize, classes: usize, random: &mut Generator) -> [f64; 2] {
    let repeats = if classes == 2 { 2 } else { 1 };
    let side = repeats * classes;
    let i = random.random_range(0..side);
    let j = (class + side - i + classes * random.random_range(0..repeats)) % side;
    [i, j].map(|place| 2.0 * (place as f64 + random.random::<f64>()) / side as f64 - 1.0)
}

/// `libm` gives the same bits on every platform, which the standard library does not promise.
pub(crate) fn polar(radius: f64, angle: f64) -> [f64; 2] {
    let (sin, cos) = libm::sincos(angle);
    [radius * cos, radius * sin]
}
