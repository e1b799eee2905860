//! Which model to use, and how far to trust it.

mod answers;
mod confusion;
mod curve;
mod evaluation;
mod scores;
mod split;

pub use answers::Answers;
pub use confusion::{ClassScores, Confusion};
pub use curve::{Curve, Point, Ranking};
pub use evaluation::{Evaluation, evaluate};
pub use limiar_core::prelude::*;
pub use limiar_core::{Error, Result};
pub use scores::Scores;
pub use split::{Split, Splitter};
