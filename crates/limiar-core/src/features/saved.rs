//! Features in a model file: support vectors, say.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Features, SparseRows};
use crate::store::{self, Numbers};
use crate::{Result, check};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
enum Saved<'a> {
    Dense {
        width: usize,
        values: Numbers<'a>,
    },
    Sparse {
        width: usize,
        #[serde(with = "store::indices")]
        lengths: Vec<usize>,
        #[serde(with = "store::indices")]
        columns: Vec<usize>,
        #[serde(with = "store::numbers")]
        values: Vec<f64>,
    },
}

impl Serialize for Features<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let width = self.width();
        let saved = if let Some(values) = self.as_dense() {
            Saved::Dense { width, values: Numbers::Single(Cow::Borrowed(values)) }
        } else if let Some(values) = self.as_dense() {
            Saved::Dense { width, values: Numbers::Double(Cow::Borrowed(values)) }
        } else {
            let lengths = self.rows().map(|row| row.non_zeros().count()).collect();
            let (columns, values) = self.rows().flat_map(|row| row.non_zeros()).unzip();
            Saved::Sparse { width, lengths, columns, values }
        };
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Features<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Saved::deserialize(deserializer)?.checked().map_err(de::Error::custom)
    }
}

impl<'a> Saved<'a> {
    fn checked(self) -> Result<Features<'a>> {
        let (Self::Dense { width, .. } | Self::Sparse { width, .. }) = self;
        check::size("the number of features", &[width], SparseRows::MAX_WIDTH)?;
        match self {
            Self::Dense { values: Numbers::Single(values), .. } => Features::dense(values, width),
            Self::Dense { values: Numbers::Double(values), .. } => Features::dense(values, width),
            Self::Sparse { lengths, columns, values, .. } => {
                check::count("sparse columns", lengths.iter().sum(), columns.len())?;
                check::count("sparse values", columns.len(), values.len())?;
                let mut entries = columns.into_iter().zip(values);
                let mut rows = SparseRows::new(width);
                lengths.into_iter().try_for_each(|len| rows.push(entries.by_ref().take(len)))?;
                Ok(rows.into())
            }
        }
    }
}
