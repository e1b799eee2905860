//! One record, given as named values.

use limiar_core::{Features, SparseRows};

use super::Encoder;
use crate::block::MISSING;
use crate::error::quoted;
use crate::names::Names;
use crate::{Column, Decimal, Error, Label, Result, number, text};

/// One value of a record.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A number. NaN is a missing value.
    Number(f64),
    /// Text, which is read as a cell of a file would be.
    Text(String),
    /// A value to impute.
    Missing,
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Number(value)
    }
}

impl From<i32> for Value {
    fn from(value: i32) -> Self {
        Self::Number(value.into())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Text(value.to_string())
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, T::into)
    }
}

/// What a word means in one of an encoder's columns.
#[derive(Clone, Copy)]
pub(crate) enum Meaning {
    /// A number, or the code of a category.
    Known(f64),
    /// The code one past the last.
    Unseen(f64),
    Missing,
    NotANumber,
}

impl Encoder {
    /// The features of one record. Every column must be named, if only as [`Value::Missing`];
    /// other names are ignored. For LIBSVM rows the names are indices, and the rest are 0.
    ///
    /// ```
    /// # use limiar_data::*;
    /// let table = ReadOptions::new().read("mass,coat,animal\n2,short,cat\n6,long,dog".as_bytes())?;
    /// let encoder = Encoding::new().fit(&table)?;
    /// let features = encoder.encode_record([("coat", Value::from("long")), ("mass", 8.into())])?;
    /// assert_eq!(features.row(0).to_vec(), [2.0, 1.0, 0.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn encode_record<N: AsRef<str>, V: Into<Value>>(
        &self,
        record: impl IntoIterator<Item = (N, V)>,
    ) -> Result<Features<'static>> {
        let owned = |(name, value): (N, V)| (name.as_ref().to_owned(), value.into());
        let (names, values): (Vec<String>, Vec<Value>) = record.into_iter().map(owned).unzip();
        self.encode_values(&names, &values)
    }

    fn encode_values(&self, names: &[String], values: &[Value]) -> Result<Features<'static>> {
        if let Some(first_index) = self.first_index() {
            return self.encode_entries(names, values, first_index);
        }
        let places = Names::new(names).require(self.columns.iter().map(Column::name))?;
        let cell = |(column, at): (&Column, usize)| {
            let word = match &values[at] {
                Value::Number(value) => &value.to_string(),
                Value::Text(word) => text::trim(word),
                Value::Missing => "",
            };
            // `1,5` can be read as the training file's numbers were; `1.500` is a program's spelling.
            let decimal =
                self.schema.decimal.filter(|&it| it == Decimal::Comma && word.contains(','));
            match self.meaning(Some(column), word, decimal) {
                Meaning::Known(cell) | Meaning::Unseen(cell) => Ok(cell),
                Meaning::Missing => Ok(MISSING),
                Meaning::NotANumber => Err(not_a_number(&column.name, word)),
            }
        };
        Ok(self.encode_coded(self.columns.iter().zip(places).map(cell).collect::<Result<_>>()?)?)
    }

    fn encode_entries(
        &self,
        names: &[String],
        values: &[Value],
        first: usize,
    ) -> Result<Features<'static>> {
        let entry = |(name, value): (&String, &Value)| {
            let column = name.parse().ok().and_then(|index: usize| index.checked_sub(first));
            let not_an_index =
                || Error::data(format!("{} is not an index from {first}", quoted(name)));
            let value = match value {
                Value::Number(value) => *value,
                Value::Text(word) => {
                    number::plain(text::trim(word)).ok_or_else(|| not_a_number(name, word))?
                }
                Value::Missing => 0.0,
            };
            Ok((column.ok_or_else(not_an_index)?, value))
        };
        let mut entries = names.iter().zip(values).map(entry).collect::<Result<Vec<_>>>()?;
        entries.sort_unstable_by_key(|entry| entry.0);
        let mut row = SparseRows::new(self.width());
        row.push_unbounded(entries)?;
        Ok(self.scaler.transform(&row.into())?)
    }

    /// A category that was learned wins over a spelling of a missing value.
    pub(crate) fn meaning(
        &self,
        column: Option<&Column>,
        word: &str,
        decimal: Option<Decimal>,
    ) -> Meaning {
        let is_missing = self.schema.is_missing(word);
        let Some((column, all)) = column.and_then(|column| Some((column, column.categories()?)))
        else {
            let number =
                || number::parse(word, decimal).map_or(Meaning::NotANumber, Meaning::Known);
            return if is_missing { Meaning::Missing } else { number() };
        };
        let category = Label::read(word, decimal);
        match if is_missing { all.binary_search(&category).ok() } else { column.code(&category) } {
            Some(code) => Meaning::Known(code as f64),
            None if is_missing => Meaning::Missing,
            None => Meaning::Unseen(all.len() as f64),
        }
    }
}

fn not_a_number(name: &str, word: &str) -> Error {
    Error::data(format!("{} is {}, which is not a finite number", quoted(name), quoted(word)))
}
