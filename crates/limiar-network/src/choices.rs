//! The types of the settings that are not plain numbers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What training makes small, for targets `t` and outputs `o`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// `−Σ t ln o` on a softmax, or `−Σ t ln o + (1 − t) ln(1 − o)` on sigmoid units.
    CrossEntropy,
    /// `½ Σ (t − o)²`
    SquaredError,
}

/// How a gradient becomes a change of weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Optimizer {
    /// Plain steps against the gradient.
    Sgd,
    /// Each step also repeats a share of the one before.
    Momentum,
    /// Momentum, with each weight's step divided by the usual size of its gradient.
    Adam,
}

/// The floats that a network computes with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Precision {
    /// `f32`, which is twice as fast.
    Single,
    /// `f64`, for checking a step by hand.
    Double,
}

/// One value for every layer, or a list whose last value also serves any further layers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected one value, or a list with one for each layer")]
#[schemars(inline)]
pub enum PerLayer<T> {
    /// The same for all.
    All(T),
    /// From the first layer on.
    Each(Vec<T>),
}

impl<T: Copy> PerLayer<T> {
    pub(crate) fn values(&self) -> &[T] {
        match self {
            Self::All(value) => std::slice::from_ref(value),
            Self::Each(values) => values,
        }
    }

    pub(crate) fn of_layer(&self, layer: usize) -> T {
        self.values()[layer.min(self.values().len() - 1)]
    }
}

impl<T> From<T> for PerLayer<T> {
    fn from(value: T) -> Self {
        Self::All(value)
    }
}

impl<T, const N: usize> From<[T; N]> for PerLayer<T> {
    fn from(values: [T; N]) -> Self {
        Self::Each(values.into())
    }
}

/// The sizes of the hidden layers, written as `128x64`, or `none`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "WrittenSizes", into = "String")]
#[schemars(inline)]
pub(crate) struct Sizes(pub(crate) Vec<usize>);

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected layer sizes such as 100 or 128x64, or `none`")]
#[schemars(inline)]
enum WrittenSizes {
    One(usize),
    Text(String),
}

impl TryFrom<WrittenSizes> for Sizes {
    type Error = &'static str;

    fn try_from(written: WrittenSizes) -> Result<Self, Self::Error> {
        match written {
            WrittenSizes::One(size) => Ok(Self(vec![size])),
            WrittenSizes::Text(text) if text == "none" => Ok(Self(Vec::new())),
            WrittenSizes::Text(text) => {
                let sizes: Result<_, _> = text.split('x').map(|size| size.trim().parse()).collect();
                sizes.map(Self).or(Err("it takes layer sizes such as 100 or 128x64, or `none`"))
            }
        }
    }
}

impl From<Sizes> for String {
    fn from(sizes: Sizes) -> Self {
        let sizes: Vec<_> = sizes.0.iter().map(usize::to_string).collect();
        if sizes.is_empty() { "none".into() } else { sizes.join("x") }
    }
}
