//! The options that say how a table becomes a model.

use limiar::data::Scale;
use limiar::{AnyLearner, Trainer};

use crate::console::Console;

/// How a table becomes a model, whichever model it is.
#[derive(clap::Args)]
#[command(next_help_heading = "Fitting")]
pub(crate) struct Fitting {
    /// How to scale numbers; auto suits the model and keeps sparse data sparse
    #[arg(long, value_enum, default_value_t = Scaling::Auto)]
    scale: Scaling,

    /// Give every class the same total weight
    #[arg(long, value_enum, value_name = "RULE")]
    class_weight: Option<ClassWeight>,

    /// Add probabilities, fitted on held-out folds
    #[arg(long)]
    calibrate: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Scaling {
    Auto,
    Standard,
    Minmax,
    None,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ClassWeight {
    Balanced,
}

impl Fitting {
    pub(crate) fn trainer(&self, learner: AnyLearner, console: &Console) -> Trainer {
        let learner = if self.calibrate { learner.calibrated(console.seed) } else { learner };
        self.scale.trainer(learner).balanced(self.class_weight.is_some())
    }
}

impl Scaling {
    pub(crate) fn trainer(self, learner: AnyLearner) -> Trainer {
        let trainer = Trainer::new(learner);
        match self {
            Self::Auto => trainer,
            Self::Standard => trainer.scale(Scale::Standard),
            Self::Minmax => trainer.scale(Scale::Minmax),
            Self::None => trainer.scale(Scale::None),
        }
    }
}

/// Splits the argument of `-p`.
pub(crate) fn key_and_value(argument: &str) -> Result<(String, String), &'static str> {
    let (key, value) = argument.split_once('=').ok_or("expected KEY=VALUE, such as c=10")?;
    Ok((key.into(), value.into()))
}
