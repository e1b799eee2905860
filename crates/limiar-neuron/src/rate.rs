//! The learning rate η.
//!
//! The automatic rate of least squares works on [scaled](crate::Scaling) inputs, and steps by
//! `η/(1 + η‖x‖²)`. That multiplies the row's residual by `1/(1 + η‖x‖²)`, so no row can make it
//! overshoot. η halves after each epoch that fails to lower the loss.

use limiar_core::Error;

/// The halvings after which the steps' own noise no longer matters.
const HALVINGS: u32 = 8;
/// The share of the loss that an epoch must remove to count as lowering it.
const PROGRESS: f64 = 1e-3;
/// A loss so small beside targets of ±1 that the fit is exact.
const EXACT: f64 = 1e-12;

pub(crate) fn diverged(step: u64) -> Error {
    Error::Diverged { step, advice: "lower `rate`, leave it at `auto`, or scale the features" }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Rate {
    Fixed(f64),
    Falling { rate: f64, least_loss: f64, halvings: u32 },
}

impl Rate {
    /// `squared_norm` is that of a typical row, times its weight. The more rows there are for each
    /// feature, the smaller the steps can be and still arrive within a few epochs.
    pub(crate) fn falling(squared_norm: f64, width: usize, rows: u64) -> Self {
        let share = (width as f64 / rows as f64).sqrt().min(1.0);
        Self::Falling { rate: share / squared_norm, least_loss: f64::INFINITY, halvings: 0 }
    }

    /// The factor on the corrections for a row of that weight and `‖x‖²`.
    #[inline(always)]
    pub(crate) fn for_row(self, weight: f64, squared_norm: impl FnOnce() -> f64) -> f64 {
        match self {
            Self::Fixed(rate) => rate * weight,
            Self::Falling { rate, .. } => rate * weight / (1.0 + rate * weight * squared_norm()),
        }
    }

    /// Takes note of an epoch's loss, and says whether the rate has run its course.
    pub(crate) fn settles(&mut self, loss: f64) -> bool {
        let Self::Falling { rate, least_loss, halvings } = self else { return false };
        if loss > (1.0 - PROGRESS) * *least_loss {
            *rate /= 2.0;
            *halvings += 1;
        }
        *least_loss = least_loss.min(loss);
        *halvings >= HALVINGS || loss < EXACT
    }
}
