//! What a neuron makes of its net input: `y = f(z·net)`, with gain `z`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The function `f` from a neuron's net input to its output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Activation {
    /// 1 above 0, and otherwise 0.
    Step,
    /// 1 above 0, and otherwise −1.
    Sign,
    /// The net input itself.
    Linear,
    /// The net input, held between 0 and 1.
    SemiLinear,
    /// `1 / (1 + e⁻ˣ)`
    Sigmoid,
    /// The hyperbolic tangent.
    Tanh,
    /// The net input, or 0 if that is larger.
    Relu,
}

impl Activation {
    /// Every activation.
    pub const ALL: [Self; 7] = [
        Self::Step,
        Self::Sign,
        Self::Linear,
        Self::SemiLinear,
        Self::Sigmoid,
        Self::Tanh,
        Self::Relu,
    ];

    /// `f(gain·net)`
    #[inline(always)]
    pub fn apply(self, net: f64, gain: f64) -> f64 {
        let x = gain * net;
        match self {
            Self::Step => f64::from(x > 0.0),
            Self::Sign => 2.0 * f64::from(x > 0.0) - 1.0,
            Self::Linear => x,
            Self::SemiLinear => x.clamp(0.0, 1.0),
            Self::Sigmoid => 1.0 / (1.0 + (-x).exp()),
            Self::Tanh => x.tanh(),
            Self::Relu => x.max(0.0),
        }
    }

    /// The derivative of [`apply`](Self::apply) by the net input, from the `output` that it gave.
    /// It is 0 at a corner or a jump.
    #[inline(always)]
    pub fn slope(self, output: f64, gain: f64) -> f64 {
        gain * match self {
            Self::Step | Self::Sign => 0.0,
            Self::Linear => 1.0,
            Self::SemiLinear => f64::from(0.0 < output && output < 1.0),
            Self::Sigmoid => output * (1.0 - output),
            Self::Tanh => 1.0 - output * output,
            Self::Relu => f64::from(output > 0.0),
        }
    }

    /// Whether the output only jumps, which leaves gradient descent no slope to follow.
    pub fn is_threshold(self) -> bool {
        matches!(self, Self::Step | Self::Sign)
    }
}
