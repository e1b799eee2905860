//! How arrays are saved. Put one of these modules in a field's `#[serde(with = "…")]`.
//!
//! A short array is a plain list, which a person can read. A long one is `{"f64": "…"}`,
//! `{"f32": "…"}` or `{"u32": "…"}`: base64 of the little-endian values. Loading refuses NaN and
//! infinities, and allocates no more than the file's own size suggests.

mod packed;

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use limiar_linalg::all_finite;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use packed::{Base64, Packed};

/// The longest array that is saved as a plain list.
const MAX_PLAIN_LEN: usize = 1024;
const NOT_FINITE: &str = "an array holds a NaN or an infinity";

enum Array<T> {
    Plain(Vec<T>),
    Packed(Packed<'static>),
}

// `#[serde(untagged)]` would buffer the array, and hide the cause of any error.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Array<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Either<T> {
            type Value = Array<T>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a list of numbers, or a packed array")
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Array<T>, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(list)).map(Array::Plain)
            }

            fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Array<T>, A::Error> {
                Packed::deserialize(MapAccessDeserializer::new(map)).map(Array::Packed)
            }
        }
        deserializer.deserialize_any(Either(PhantomData))
    }
}

/// Finite numbers in the precision that they were saved in.
pub(crate) enum Numbers<'a> {
    Single(Cow<'a, [f32]>),
    Double(Cow<'a, [f64]>),
}

impl Numbers<'_> {
    fn is_finite(&self) -> bool {
        match self {
            Self::Single(values) => all_finite(values),
            Self::Double(values) => all_finite(values),
        }
    }
}

impl Serialize for Numbers<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !self.is_finite() {
            return Err(ser::Error::custom(NOT_FINITE));
        }
        let packed = match self {
            Self::Double(values) if values.len() <= MAX_PLAIN_LEN => {
                return values.serialize(serializer);
            }
            Self::Single(values) if values.len() <= MAX_PLAIN_LEN => {
                return serializer.collect_seq(values.iter().map(|&x| f64::from(x)));
            }
            Self::Single(values) => Packed::F32(Base64(Cow::Borrowed(values))),
            Self::Double(values) if values.iter().all(|&x| f64::from(x as f32) == x) => {
                Packed::F32(Base64(values.iter().map(|&x| x as f32).collect()))
            }
            Self::Double(values) => Packed::F64(Base64(Cow::Borrowed(values))),
        };
        packed.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Numbers<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let numbers = match Array::deserialize(deserializer)? {
            Array::Plain(values) => Self::Double(values.into()),
            Array::Packed(Packed::F64(Base64(values))) => Self::Double(values),
            Array::Packed(Packed::F32(Base64(values))) => Self::Single(values),
            Array::Packed(Packed::U32(_)) => {
                return Err(de::Error::custom("expected floats, not u32"));
            }
        };
        if numbers.is_finite() { Ok(numbers) } else { Err(de::Error::custom(NOT_FINITE)) }
    }
}

/// For a `Vec<f64>`. It is packed as `f32` when that loses nothing.
pub mod numbers {
    use super::*;

    /// Saves the numbers.
    pub fn serialize<S: Serializer>(values: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
        Numbers::Double(values.into()).serialize(serializer)
    }

    /// Loads the numbers.
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f64>, D::Error> {
        Ok(match Numbers::deserialize(deserializer)? {
            Numbers::Single(values) => values.iter().map(|&x| x.into()).collect(),
            Numbers::Double(values) => values.into_owned(),
        })
    }
}

/// For a `Vec<usize>` whose values fit in 32 bits.
pub mod indices {
    use super::*;

    /// Saves the indices.
    pub fn serialize<S: Serializer>(values: &[usize], serializer: S) -> Result<S::Ok, S::Error> {
        let narrow: Result<Vec<u32>, _> = values.iter().map(|&x| u32::try_from(x)).collect();
        let narrow = narrow.map_err(ser::Error::custom)?;
        if narrow.len() <= MAX_PLAIN_LEN {
            return narrow.serialize(serializer);
        }
        Packed::U32(Base64(narrow.into())).serialize(serializer)
    }

    /// Loads the indices.
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<usize>, D::Error> {
        let narrow = match Array::deserialize(deserializer)? {
            Array::Plain(values) => values,
            Array::Packed(Packed::U32(Base64(values))) => values.into_owned(),
            Array::Packed(_) => return Err(de::Error::custom("expected u32, not floats")),
        };
        Ok(narrow.into_iter().map(|x| x as usize).collect())
    }
}

/// For a `DMatrix<f64>` that is not empty: its shape, and its values row by row.
pub mod matrix {
    use nalgebra::DMatrix;

    use super::*;

    #[derive(Serialize, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Saved {
        rows: usize,
        columns: usize,
        #[serde(with = "numbers")]
        values: Vec<f64>,
    }

    /// Saves the matrix.
    pub fn serialize<S: Serializer>(
        matrix: &DMatrix<f64>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let (rows, columns) = matrix.shape();
        Saved { rows, columns, values: matrix.transpose().data.into() }.serialize(serializer)
    }

    /// Loads the matrix.
    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<DMatrix<f64>, D::Error> {
        let Saved { rows, columns, values } = Saved::deserialize(deserializer)?;
        if values.is_empty() || rows.checked_mul(columns) != Some(values.len()) {
            let found = values.len();
            return Err(de::Error::custom(format!("a {rows}×{columns} matrix has {found} values")));
        }
        Ok(DMatrix::from_row_slice(rows, columns, &values))
    }
}
