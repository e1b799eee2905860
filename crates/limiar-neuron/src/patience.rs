//! When to give up on data that no plane separates, if the number of epochs is `auto`.
//!
//! There the perceptron's mistakes level off, and further epochs only move the boundary about. With
//! few mistakes left, or few rows, a narrow margin may yet be found, so training goes on.

/// Below this many mistakes a row, training always goes on.
const FEW_MISTAKES: f64 = 0.02;
/// The share by which the mistakes must fall to count as progress.
const PROGRESS: f64 = 0.05;
/// It gives up after this many epochs, and this many rows, without progress.
const EPOCHS: usize = 5;
const ROWS: usize = 40_000;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Patience {
    fewest: f64,
    idle_epochs: usize,
    allowed: usize,
}

impl Patience {
    pub(crate) fn new(rows: usize) -> Self {
        Self { fewest: f64::INFINITY, idle_epochs: 0, allowed: EPOCHS.max(ROWS / rows) }
    }

    /// Takes note of an epoch's mistakes per row.
    pub(crate) fn runs_out(&mut self, mistakes: f64) -> bool {
        self.idle_epochs += 1;
        if mistakes < (1.0 - PROGRESS) * self.fewest {
            (self.fewest, self.idle_epochs) = (mistakes, 0);
        }
        self.fewest > FEW_MISTAKES && self.idle_epochs >= self.allowed
    }
}
