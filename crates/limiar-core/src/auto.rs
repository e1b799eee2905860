//! A setting that the learner can choose.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A number, or `auto` for one that suits the data. Builder methods take the bare number too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", expecting = "expected `auto` or a number")]
#[schemars(inline)]
pub enum Auto<T> {
    /// The learner chooses.
    #[default]
    Auto,
    /// This number.
    #[serde(untagged)]
    Value(T),
}

impl<T> Auto<T> {
    /// The number, if one was given.
    pub fn given(self) -> Option<T> {
        match self {
            Self::Auto => None,
            Self::Value(value) => Some(value),
        }
    }
}

impl<T> From<T> for Auto<T> {
    fn from(value: T) -> Self {
        Self::Value(value)
    }
}
