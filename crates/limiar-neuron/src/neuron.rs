//! One neuron: `y = f(Σ wᵢxᵢ)` for `i = 0..n`, where `x₀ = 1` and `w₀ = b = −θ`.

use limiar_core::{Error, Features, Result, Row, check};
use limiar_linalg::all_finite;

use crate::{Activation, Response, Rule};

/// Weights, a bias and an activation.
///
/// The weights are the normal of the boundary `w·x + b = 0`, and point to the side where the
/// neuron fires. On the boundary itself it does not.
///
/// ```
/// use limiar_neuron::Neuron;
///
/// let and = Neuron::with_threshold([1.0, 1.0], 1.5)?;
/// assert_eq!(and.output(&[1.0, 1.0])?, 1.0);
/// assert_eq!(and.margin(&[1.0, 0.0], -1.0)?, 0.5);
/// # Ok::<(), limiar_neuron::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Neuron {
    weights: Vec<f64>,
    bias: f64,
    activation: Activation,
    gain: f64,
}

impl Neuron {
    /// A neuron with the step activation.
    pub fn new(weights: impl Into<Vec<f64>>, bias: f64) -> Result<Self> {
        let weights = weights.into();
        if weights.is_empty() {
            return Err(Error::NoFeatures);
        }
        weights.iter().try_for_each(|&weight| check::finite("weight", weight))?;
        check::finite("bias", bias)?;
        Ok(Self::trained(weights, bias))
    }

    pub(crate) fn trained(weights: Vec<f64>, bias: f64) -> Self {
        Self { weights, bias, activation: Activation::Step, gain: 1.0 }
    }

    /// A neuron that fires when `w·x` exceeds `threshold`.
    pub fn with_threshold(weights: impl Into<Vec<f64>>, threshold: f64) -> Result<Self> {
        check::finite("threshold", threshold)?;
        Self::new(weights, -threshold)
    }

    /// The same weights with the output `activation(gain·net)`.
    pub fn with_activation(self, activation: Activation, gain: f64) -> Result<Self> {
        check::positive("gain", gain)?;
        Ok(Self { activation, gain, ..self })
    }

    /// `w`
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// `b`, the weight of the constant input.
    pub fn bias(&self) -> f64 {
        self.bias
    }

    /// `θ = −b`
    pub fn threshold(&self) -> f64 {
        -self.bias
    }

    /// `f`
    pub fn activation(&self) -> Activation {
        self.activation
    }

    /// The factor on the net input, before the activation.
    pub fn gain(&self) -> f64 {
        self.gain
    }

    /// The net input, `w·x + b`.
    pub fn net(&self, x: &[f64]) -> Result<f64> {
        check::width(self.weights.len(), x.len())?;
        let net = Features::dense(x, x.len())?.row(0).dot(&self.weights) + self.bias;
        check::no_overflow(&[net], 1).map(|()| net)
    }

    /// `f(gain·net)`
    pub fn output(&self, x: &[f64]) -> Result<f64> {
        let output = self.activation.apply(self.net(x)?, self.gain);
        check::no_overflow(&[output], 1).map(|()| output)
    }

    /// `y(w·x + b)` for a `target` y of ±1: above 0 only if the neuron is right.
    pub fn margin(&self, x: &[f64], target: f64) -> Result<f64> {
        check_target(target)?;
        Ok(target * self.net(x)?)
    }

    /// `(w·x + b)/‖w‖`: how far `x` lies from the boundary, positive where the neuron fires.
    pub fn signed_distance(&self, x: &[f64]) -> Result<f64> {
        Ok(self.net(x)? / self.norm()?)
    }

    /// `−b/‖w‖`: how far the boundary lies from the origin, along the weights.
    pub fn offset(&self) -> Result<f64> {
        Ok(-self.bias / self.norm()?)
    }

    /// Applies `rule` to one example with a `target` of ±1, and gives the rule's correction `c`:
    /// `w += rate·c·x` and `b += rate·c`. After an error the neuron is unchanged.
    pub fn learn(&mut self, rule: &impl Rule, rate: f64, x: &[f64], target: f64) -> Result<f64> {
        check::positive("rate", rate)?;
        check_target(target)?;
        let input = Row::from(x);
        let correction = rule.correction(Response { net: self.net(x)?, target, input });
        let mut weights = self.weights.clone();
        input.add_to(rate * correction, &mut weights);
        let bias = self.bias + rate * correction;
        if !(all_finite(&weights) && bias.is_finite()) {
            return Err(crate::rate::diverged(1));
        }
        (self.weights, self.bias) = (weights, bias);
        Ok(correction)
    }

    fn norm(&self) -> Result<f64> {
        let norm = self.weights.iter().fold(0.0, |norm: f64, &weight| norm.hypot(weight));
        let reason = "every weight is 0, so the neuron has no boundary";
        if norm > 0.0 { Ok(norm) } else { Err(Error::Unsuitable { reason: reason.into() }) }
    }
}

fn check_target(target: f64) -> Result<()> {
    check::parameter("target", target, target.abs() == 1.0, "1 or -1")
}
