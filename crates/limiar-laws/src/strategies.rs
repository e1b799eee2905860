//! Strategies that draw data sets. A failing case shrinks to fewer rows and features.

use std::ops::Range;

use limiar_core::{Dataset, Features};
pub use limiar_synth::Separator;
use limiar_synth::{Shape, Synth};
use proptest::prelude::*;

/// Two classes, 0 and 1, with a plane that is known to separate them.
#[derive(Clone, Debug)]
pub struct Separable {
    /// The rows.
    pub data: Dataset<'static, usize>,
    /// The plane.
    pub separator: Separator,
    /// The least distance from a row to the plane. The widest margin is at least this.
    pub margin: f64,
}

impl Separable {
    /// `(R/γ)²`, with the input `x₀ = 1` counted in both the radius and the margin: the most
    /// mistakes that the perceptron can make from zero weights.
    pub fn mistake_bound(&self) -> f64 {
        let squared_radius = self.data.features().rows().map(|row| 1.0 + row.squared_norm());
        let margin = self.margin / self.separator.bias.hypot(1.0);
        squared_radius.fold(0.0, f64::max) / (margin * margin)
    }
}

/// Separable data whose margin is at least 0.05.
///
/// # Panics
/// Like every data strategy here, if `features` includes 0.
pub fn separable(rows: Range<usize>, features: Range<usize>) -> impl Strategy<Value = Separable> {
    (sized(Shape::Separable, rows, features), 0.05..1.0).prop_map(|(synth, margin)| {
        let synth = synth.margin(margin);
        let data = generate(&synth);
        let separator = synth.separator().expect("two separable classes have a separator");
        let distances = data.features().rows().map(|row| row.dot(&separator.normal));
        let margin = distances.map(|along| (along + separator.bias).abs()).fold(f64::MAX, f64::min);
        Separable { data, separator, margin }
    })
}

/// Two overlapping classes that no plane separates: the last row, of class 1, lies exactly half
/// way between two rows of class 0. There are at least 4 rows.
pub fn inseparable(
    rows: Range<usize>,
    features: Range<usize>,
) -> impl Strategy<Value = Dataset<'static, usize>> {
    sized(Shape::Gaussians, rows.start.max(4)..rows.end.max(5), features).prop_map(|synth| {
        let data = generate(&synth);
        let (len, width) = (data.features().len(), data.features().width());
        // On a grid, the midpoint is exact.
        let on_grid = |x: &f64| (x * 256.0).round() / 256.0;
        let mut values: Vec<f64> = data.features().to_dense().iter().map(on_grid).collect();
        for column in 0..width {
            values[(len - 1) * width + column] =
                values[column].midpoint(values[2 * width + column]);
        }
        let labels = data.labels().copied().take(len - 1).chain([1]);
        let features = Features::dense(values, width).expect("the values are finite");
        Dataset::new(features, labels).expect("each row has a label")
    })
}

/// Round clouds, one for each class, from well apart to much overlapping.
///
/// # Panics
/// If `classes` includes 0 or 1.
pub fn blobs(
    rows: Range<usize>,
    features: Range<usize>,
    classes: Range<usize>,
) -> impl Strategy<Value = Dataset<'static, usize>> {
    (sized(Shape::Blobs, rows, features), classes, 0.3..3.0)
        .prop_map(|(synth, classes, noise)| generate(&synth.classes(classes).noise(noise)))
}

/// `count` weights from 0.1 to 10, about half of them small whole numbers.
pub fn weights(count: usize) -> impl Strategy<Value = Vec<f64>> {
    prop::collection::vec(prop_oneof![(1..4).prop_map(f64::from), 0.1..10.0], count)
}

/// The data sets of `data`, each with [`weights`].
pub fn weighted(
    data: impl Strategy<Value = Dataset<'static, usize>>,
) -> impl Strategy<Value = Dataset<'static, usize>> {
    data.prop_flat_map(|data| {
        weights(data.features().len())
            .prop_map(move |weights| data.clone().weighted(weights).expect("one for each row"))
    })
}

fn sized(shape: Shape, rows: Range<usize>, features: Range<usize>) -> impl Strategy<Value = Synth> {
    (rows, features, any::<u64>().no_shrink()).prop_map(move |(rows, features, seed)| {
        Synth::new(shape).rows(rows.max(2)).features(features).seed(seed)
    })
}

fn generate(synth: &Synth) -> Dataset<'static, usize> {
    synth.dataset().unwrap_or_else(|error| panic!("the strategy's sizes are unusable: {error}"))
}
