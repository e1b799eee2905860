//! What a model learned, as tables in terms of its classes and features.

#[cfg(feature = "kernel")]
pub(crate) mod kernel;
#[cfg(feature = "neighbors")]
pub(crate) mod neighbors;
#[cfg(feature = "network")]
pub(crate) mod network;
#[cfg(feature = "neuron")]
pub(crate) mod neuron;
#[cfg(feature = "stats")]
pub(crate) mod stats;

use limiar_core::LinearModel;
use limiar_core::nalgebra::DMatrix;

use crate::Pipeline;

/// A table of learned parameters. They apply to features that are already encoded and scaled.
#[derive(Clone, Debug, PartialEq)]
pub struct Learned {
    /// What the numbers are.
    pub title: String,
    /// The name of each row, unless the rows are the model's features.
    pub rows: Option<Vec<String>>,
    /// The name of each column.
    pub columns: Vec<String>,
    /// The numbers.
    pub values: DMatrix<f64>,
}

#[allow(dead_code, reason = "which of these the families use depends on the features")]
impl Learned {
    /// A table with a row for each feature, from `values` that have a column for each.
    fn by_feature(title: impl Into<String>, columns: Vec<String>, values: &DMatrix<f64>) -> Self {
        Self { title: title.into(), rows: None, columns, values: values.transpose() }
    }

    /// A table of a few facts about each of `rows`, which `facts_of` gives in the order of `names`.
    fn facts<const N: usize>(
        title: impl Into<String>,
        rows: Vec<String>,
        names: [&str; N],
        facts_of: impl Fn(usize) -> [f64; N],
    ) -> Self {
        let values = DMatrix::from_row_iterator(rows.len(), N, (0..rows.len()).flat_map(facts_of));
        Self {
            title: title.into(),
            rows: Some(rows),
            columns: names.map(String::from).into(),
            values,
        }
    }

    /// The weights and biases of the linear discriminants in `pipeline`.
    fn linear(pipeline: &Pipeline, model: &LinearModel) -> Vec<Self> {
        let names = match pipeline.class_names() {
            classes if model.function_count() == 1 => vec![versus(&classes[0], &classes[1])],
            classes => classes,
        };
        vec![
            Self::by_feature("Weights", names.clone(), &model.weights().into()),
            Self::facts("Biases", names, ["bias"], |at| [model.biases()[at]]),
        ]
    }
}

/// The name of a function that is positive for the second class.
fn versus(first: &str, second: &str) -> String {
    format!("{second} (+) v {first} (-)")
}

impl Pipeline {
    /// What the model learned.
    pub fn learned(&self) -> Vec<Learned> {
        self.model().method().learned(self).unwrap_or_default()
    }

    fn class_names(&self) -> Vec<String> {
        self.classes().iter().map(ToString::to_string).collect()
    }
}
