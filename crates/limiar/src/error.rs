//! What can go wrong between a data file and a model file.

/// A result whose error is the facade's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Any of Limiar's errors.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error(transparent)]
    Core(#[from] limiar_core::Error),
    #[error("there is no model `{name}`; {hint}")]
    UnknownModel { name: String, hint: String },
    #[error("`{model}` has no parameter `{key}`; {hint}")]
    UnknownSetting { model: &'static str, key: String, hint: String },
    #[error("`{key}` cannot be `{value}`; {hint}")]
    BadSetting { key: String, value: String, hint: String },
}
