//! A kernel is the dot product of two samples in some larger feature space.

use limiar_core::{Error, Examples, Features, Moments, Result, Row, check};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Formula;

const MAX_DEGREE: u32 = 64;

/// Any kernel. Closures of two [`Row`]s are kernels too:
///
/// ```
/// use limiar_kernel::{Dataset, Learner, Row, Svm};
///
/// let laplacian = |x: Row, z: Row| (-x.paired(z).map(|(a, b)| (a - b).abs()).sum::<f64>()).exp();
/// let data = Dataset::new(&[[0.0], [1.0], [2.0]], ['a', 'b', 'a'])?;
/// let model = Svm::new().c(10.0).kernel(laplacian).fit(&data)?;
/// assert_eq!(model.predict(&[[1.1]])?, ['b']);
/// # Ok::<(), limiar_kernel::Error>(())
/// ```
pub trait KernelFunction: Send + Sync {
    /// `K(x, z)`, which must equal `K(z, x)`. `x` is always a training row.
    fn value(&self, x: Row, z: Row) -> f64;

    /// The kernel to train with on these examples: checked, and with nothing left to settle.
    fn fitted(&self, _examples: &Examples) -> Result<Self>
    where
        Self: Clone,
    {
        Ok(self.clone())
    }

    /// Checks that the kernel is ready for use, and is defined on these rows.
    fn check(&self, _rows: &Features) -> Result<()> {
        Ok(())
    }

    /// The standard formula that this kernel equals, if any. Those run on vector instructions.
    fn formula(&self) -> Option<Formula> {
        None
    }
}

impl<F: Fn(Row, Row) -> f64 + Send + Sync> KernelFunction for F {
    fn value(&self, x: Row, z: Row) -> f64 {
        self(x, z)
    }
}

/// The settings of a standard kernel; RBF by default.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Kernel {
    /// The kernel: the dot product in the space where the classes are separated.
    #[serde(rename = "kernel")]
    shape: Shape,
    /// The kernel's scale: `scale` (1 over the summed variances), `auto` (1 over the features) or a number.
    gamma: Gamma,
    /// The degree of the polynomial kernel.
    degree: u32,
    /// The constant term of the polynomial and sigmoid kernels.
    coef0: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Shape {
    Rbf,
    Linear,
    Polynomial,
    Sigmoid,
}

/// The factor γ on a kernel's dot product or squared distance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", expecting = "expected `scale`, `auto` or a number")]
pub enum Gamma {
    /// 1 over the sum of the columns' weighted variances, which no column's offset changes.
    Scale,
    /// 1 over the number of features.
    Auto,
    /// This number.
    #[serde(untagged)]
    Value(f64),
}

impl From<f64> for Gamma {
    fn from(value: f64) -> Self {
        Self::Value(value)
    }
}

impl Default for Kernel {
    fn default() -> Self {
        Self { shape: Shape::Rbf, gamma: Gamma::Scale, degree: 3, coef0: 0.0 }
    }
}

impl Kernel {
    /// `exp(−γ‖x − z‖²)`
    pub fn rbf() -> Self {
        Self::default()
    }

    /// `x·z`
    pub fn linear() -> Self {
        Self { shape: Shape::Linear, ..Self::default() }
    }

    /// `(γ x·z + coef0)^degree`
    pub fn polynomial(degree: u32) -> Self {
        Self { shape: Shape::Polynomial, degree, ..Self::default() }
    }

    /// `tanh(γ x·z + coef0)`
    pub fn sigmoid() -> Self {
        Self { shape: Shape::Sigmoid, ..Self::default() }
    }

    /// Sets γ; [`Gamma::Scale`] by default.
    #[must_use]
    pub fn gamma(self, gamma: impl Into<Gamma>) -> Self {
        Self { gamma: gamma.into(), ..self }
    }

    /// Sets the constant term; 0 by default.
    #[must_use]
    pub fn coef0(self, coef0: f64) -> Self {
        Self { coef0, ..self }
    }

    fn check_settings(&self) -> Result<()> {
        if let Gamma::Value(gamma) = self.gamma {
            check::positive("gamma", gamma)?;
        }
        let expected = format!("from 1 to {MAX_DEGREE}");
        check::parameter(
            "degree",
            self.degree,
            (1..=MAX_DEGREE).contains(&self.degree),
            &expected,
        )?;
        check::finite("coef0", self.coef0)
    }
}

impl From<Formula> for Kernel {
    fn from(formula: Formula) -> Self {
        match formula {
            Formula::Linear => Self::linear(),
            Formula::Polynomial { gamma, coef0, degree } => {
                Self::polynomial(degree).gamma(gamma).coef0(coef0)
            }
            Formula::Rbf { gamma } => Self::rbf().gamma(gamma),
            Formula::Sigmoid { gamma, coef0 } => Self::sigmoid().gamma(gamma).coef0(coef0),
        }
    }
}

impl KernelFunction for Kernel {
    /// NaN while γ is still to be taken from the data.
    fn value(&self, x: Row, z: Row) -> f64 {
        self.formula().map_or(f64::NAN, |formula| formula.value(x, z))
    }

    fn fitted(&self, examples: &Examples) -> Result<Self> {
        self.check_settings()?;
        if self.formula().is_some() {
            return Ok(*self);
        }
        let spread = match self.gamma {
            Gamma::Auto => examples.width() as f64,
            _ => Moments::of(examples.features(), examples.weights()).variance().iter().sum(),
        };
        let gamma = if spread == 0.0 { 1.0 } else { 1.0 / spread };
        if !gamma.is_normal() {
            let reason = "the features' variances are beyond the range of f64; scale the features";
            return Err(Error::Unsuitable { reason: reason.into() });
        }
        Ok(self.gamma(gamma))
    }

    fn check(&self, _rows: &Features) -> Result<()> {
        self.check_settings()?;
        check::parameter(
            "gamma",
            self.gamma,
            self.formula().is_some(),
            "a number in a fitted model",
        )
    }

    fn formula(&self) -> Option<Formula> {
        let Self { degree, coef0, .. } = *self;
        match (self.shape, self.gamma) {
            (Shape::Linear, _) => Some(Formula::Linear),
            (_, Gamma::Scale | Gamma::Auto) => None,
            (Shape::Polynomial, Gamma::Value(gamma)) => {
                Some(Formula::Polynomial { gamma, coef0, degree })
            }
            (Shape::Rbf, Gamma::Value(gamma)) => Some(Formula::Rbf { gamma }),
            (Shape::Sigmoid, Gamma::Value(gamma)) => Some(Formula::Sigmoid { gamma, coef0 }),
        }
    }
}
