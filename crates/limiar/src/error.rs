//! What can go wrong between a data file and a model file.

use std::io;
use std::path::PathBuf;

/// A result whose error is the facade's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Any of Limiar's errors.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error(transparent)]
    Core(#[from] limiar_core::Error),
    #[cfg(feature = "data")]
    #[error(transparent)]
    Data(limiar_data::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{}: {error}", path.display())]
    File { path: PathBuf, error: Box<Error> },

    #[error("there is no model `{name}`; {hint}")]
    UnknownModel { name: String, hint: String },
    #[error("`{model}` has no parameter `{key}`; {hint}")]
    UnknownSetting { model: &'static str, key: String, hint: String },
    #[error("`{key}` cannot be `{value}`; {hint}")]
    BadSetting { key: String, value: String, hint: String },
    #[error("class `{class}` has no rows with a weight above 0")]
    Weightless { class: String },
    #[error("this `{model}` model has no probabilities; train it with `--calibrate`")]
    NoProbabilities { model: &'static str },

    #[error("this is not a model file of Limiar's or LIBSVM's")]
    NotAModel,
    #[error("the model file is in format {found}, newer than the {known} that this Limiar reads")]
    Newer { found: u64, known: u32 },
    #[error("the model file was changed or damaged after it was saved: its checksum differs")]
    Edited,
    #[error("the model file is damaged: {reason}")]
    Damaged { reason: String },
    #[error(
        "this is {what}; of LIBSVM's models, only a C-SVC with a standard kernel can be opened"
    )]
    Import { what: String },
    #[error("the model cannot be exported: {reason}")]
    Export { reason: String },
}

impl Error {
    /// Whether the settings or options are at fault, rather than a file.
    pub fn is_usage(&self) -> bool {
        match self {
            Self::Core(error) => matches!(error, limiar_core::Error::Parameter { .. }),
            #[cfg(feature = "data")]
            Self::Data(error) => error.is_usage(),
            Self::File { error, .. } => error.is_usage(),
            Self::UnknownModel { .. }
            | Self::UnknownSetting { .. }
            | Self::BadSetting { .. }
            | Self::NoProbabilities { .. } => true,
            _ => false,
        }
    }
}

#[cfg(feature = "pipeline")]
impl Error {
    pub(crate) fn in_file(self, path: &std::path::Path) -> Self {
        Self::File { path: path.into(), error: self.into() }
    }

    pub(crate) fn damaged(reason: impl ToString) -> Self {
        // A model's own checks open with these words.
        Self::Damaged { reason: reason.to_string().replace("the model is damaged: ", "") }
    }
}

/// An error of the core is [`Error::Core`] whichever way it came.
#[cfg(feature = "data")]
impl From<limiar_data::Error> for Error {
    fn from(error: limiar_data::Error) -> Self {
        match error {
            limiar_data::Error::Core(error) => Self::Core(error),
            other => Self::Data(other),
        }
    }
}
