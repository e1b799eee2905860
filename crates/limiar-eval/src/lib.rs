//! Which model to use, and how far to trust it. Everything here works on any [`Learner`], your own
//! included.
//!
//! | To | Use |
//! |---|---|
//! | Score a fitted model | [`evaluate`], or [`Evaluation`] for a stream of rows |
//! | Draw a ROC or precision-recall curve | [`Scores::ranking`], [`Ranking`] |
//! | Split rows by class, group or time | [`Splitter`] |
//! | Estimate a score on new data | [`CrossValidation`], beside the [`Majority`] baseline |
//! | Choose settings | [`Grid`] |
//! | Give a model probabilities | [`Calibrated`] |
//!
//! ```
//! use limiar_eval::{CrossValidation, Dataset, Majority, Splitter};
//!
//! let rows = [[0.0], [1.0], [2.0], [3.0], [4.0], [5.0], [8.0], [9.0]];
//! let data = Dataset::new(&rows, ["a", "a", "a", "a", "a", "a", "b", "b"])?;
//! let two_folds = CrossValidation::new().splitter(Splitter::folds(2));
//! assert_eq!(two_folds.validate(&Majority, &data)?.mean(), 0.75);
//! # Ok::<(), limiar_eval::Error>(())
//! ```

mod answers;
mod calibration;
mod confusion;
mod cross_validation;
mod curve;
mod evaluation;
mod fold;
mod grid;
mod majority;
mod score;
mod scores;
mod split;
mod validation;

pub use answers::Answers;
pub use calibration::{Calibrated, CalibratedModel, Calibration};
pub use confusion::{ClassScores, Confusion};
pub use cross_validation::CrossValidation;
pub use curve::{Curve, Point, Ranking};
pub use evaluation::{Evaluation, evaluate};
pub use fold::{Fold, Foldable};
pub use grid::Grid;
pub use limiar_core::prelude::*;
pub use limiar_core::{Error, Result};
pub use majority::{Majority, MajorityModel};
pub use score::Score;
pub use scores::Scores;
pub use split::{Split, Splitter};
pub use validation::{Standings, Validation};
