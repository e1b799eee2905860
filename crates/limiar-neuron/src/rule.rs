//! Learning rules. Each moves the weights along the input, `w += η·c·x`, and differs only in `c`.

use limiar_core::Row;

/// What a neuron made of one example.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Response<'a> {
    /// `w·x + b`, before any threshold.
    pub net: f64,
    /// The wanted output: 1 for the neuron's own class, and otherwise −1.
    pub target: f64,
    /// `x`, without the constant input.
    pub input: Row<'a>,
}

impl Response<'_> {
    /// `y(w·x + b)`: above 0 only if the neuron is right.
    #[inline(always)]
    pub fn margin(self) -> f64 {
        self.target * self.net
    }

    /// `‖x‖²`, with the constant input `x₀ = 1`.
    #[inline]
    pub fn squared_norm(self) -> f64 {
        1.0 + self.input.squared_norm()
    }
}

/// How far to move a neuron's weights along one input. [`Online`](crate::Online) does the rest.
///
/// ```
/// use limiar_neuron::{Dataset, Learner, Response, Rule, Online};
///
/// /// The perceptron, but not content until the margin passes 1.
/// #[derive(Clone)]
/// struct WithMargin;
///
/// impl Rule for WithMargin {
///     fn correction(&self, response: Response) -> f64 {
///         if response.margin() <= 1.0 { response.target } else { 0.0 }
///     }
/// }
///
/// let model = Online::of(WithMargin).fit(&Dataset::new(&[[1.0], [4.0]], ["cat", "dog"])?)?;
/// assert!(model.neurons()[0].margin(&[4.0], 1.0)? > 1.0);
/// # Ok::<(), limiar_neuron::Error>(())
/// ```
pub trait Rule: Clone + Sync {
    /// Whether the best weights seen are returned, and not the last; see [`Pocketed`].
    const POCKET: bool = false;

    /// Whether the correction is a residual, whose square training should shrink. Its growth is
    /// then divergence, and the automatic rate is one that suits least squares; otherwise it is 1.
    const LEAST_SQUARES: bool = false;

    /// The `c` of `w += η·c·x` and `b += η·c`. Training has converged after an epoch of zeros.
    ///
    /// It should depend on the response alone: it is called from any thread, and some of its
    /// answers are dropped.
    fn correction(&self, response: Response) -> f64;
}

/// Rosenblatt's rule: `w += ηyx` if the margin `y(w·x + b)` is not above 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PerceptronRule;

impl Rule for PerceptronRule {
    #[inline(always)]
    fn correction(&self, response: Response) -> f64 {
        if response.margin() <= 0.0 { response.target } else { 0.0 }
    }
}

/// Widrow and Hoff's rule: `w += η(d − w·x)x`, with the error taken before any threshold.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DeltaRule;

impl Rule for DeltaRule {
    const LEAST_SQUARES: bool = true;

    #[inline(always)]
    fn correction(&self, response: Response) -> f64 {
        response.target - response.net
    }
}

/// Another rule, keeping the weights that got the fewest rows wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pocketed<R>(pub R);

impl<R: Rule> Rule for Pocketed<R> {
    const POCKET: bool = true;
    const LEAST_SQUARES: bool = R::LEAST_SQUARES;

    #[inline(always)]
    fn correction(&self, response: Response) -> f64 {
        self.0.correction(response)
    }
}
