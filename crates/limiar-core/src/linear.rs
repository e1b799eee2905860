//! Linear discriminant functions: `gᵢ(x) = wᵢ·(x − centre) + bᵢ`.

use limiar_linalg::{Interleaved, all_finite};
use nalgebra::{DMatrix, DMatrixView};
use serde::{Deserialize, Serialize};

use crate::{Error, Features, Model, Pairwise, Report, Result, check, store};

/// A weight vector and a bias for each class, or a single pair of them for two classes.
///
/// A single function `g` is positive in favour of the second class: the scores are `−g` and `g`,
/// and the [`Pairwise`] decision value is `g`. All the arithmetic is in `f64`.
///
/// ```
/// use limiar_core::{Classifier, LinearModel, nalgebra::DMatrix};
///
/// let and = LinearModel::new(&DMatrix::from_row_slice(1, 2, &[1.0, 1.0]), vec![-1.5])?;
/// let and = Classifier::new(and, vec![false, true])?;
/// assert_eq!(and.predict(&[[1.0, 0.0], [1.0, 1.0]])?, [false, true]);
/// # Ok::<(), limiar_core::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct LinearModel {
    weights: Interleaved,
    /// The value of each function at the origin.
    biases: Vec<f64>,
    centring: Option<Centring>,
    report: Report,
}

#[derive(Clone, Debug, PartialEq)]
struct Centring {
    centre: Vec<f64>,
    /// The value of each function at the centre.
    biases: Vec<f64>,
}

impl LinearModel {
    /// The most weights that a learner should allocate for one model.
    pub const MAX_WEIGHTS: usize = 1 << 28;

    /// The functions `wᵢ·x + bᵢ`, where `wᵢ` is row `i` of `weights`.
    pub fn new(weights: &DMatrix<f64>, biases: Vec<f64>) -> Result<Self> {
        if weights.is_empty() {
            return Err(Error::NoFeatures);
        }
        check::count("biases, one per row of weights", weights.nrows(), biases.len())?;
        check_finite(weights.as_slice())?;
        check_finite(&biases)?;
        let weights = Interleaved::new(weights.as_slice(), biases.len());
        Ok(Self { weights, biases, centring: None, report: Report::default() })
    }

    /// The functions `wᵢ·(x − centre) + bᵢ`, which lose no digits on data far from the origin.
    /// Sparse rows are not centred; they use the equivalent [`biases`](Self::biases).
    pub fn centred(weights: &DMatrix<f64>, biases: Vec<f64>, centre: Vec<f64>) -> Result<Self> {
        let mut model = Self::new(weights, biases.clone())?;
        check::count("values in the centre", weights.ncols(), centre.len())?;
        let mut shifts = vec![0.0; biases.len()];
        model.weights.products(&centre, &mut shifts);
        model.biases.iter_mut().zip(shifts).for_each(|(bias, shift)| *bias -= shift);
        check_finite(&model.biases)?;
        Ok(Self { centring: Some(Centring { centre, biases }), ..model })
    }

    /// Records how training ended.
    #[must_use]
    pub fn with_report(self, report: Report) -> Self {
        Self { report, ..self }
    }

    /// The number of functions: one per class, or 1.
    pub fn function_count(&self) -> usize {
        self.biases.len()
    }

    /// The weights: a row per function, a column per feature.
    pub fn weights(&self) -> DMatrixView<'_, f64> {
        DMatrixView::from_slice(self.weights.values(), self.function_count(), self.width())
    }

    /// The `b` of each function when it is written `w·x + b`, with no centre.
    pub fn biases(&self) -> &[f64] {
        &self.biases
    }

    /// Writes the value of each function for each row, which must have the model's width.
    pub fn write_values(&self, rows: &Features, values: &mut [f64]) {
        let count = self.function_count();
        let centring = self.centring.as_ref().filter(|_| !rows.is_sparse());
        let centre = centring.map(|centring| &centring.centre[..]);
        if rows.is_sparse() {
            let rows = rows.rows().filter_map(|row| row.as_sparse());
            for ((columns, x), values) in rows.zip(values.chunks_exact_mut(count)) {
                self.weights.sparse_products(columns, x, values);
            }
        } else if let Some(rows) = rows.as_dense::<f32>() {
            self.weights.centred_products(rows, centre, values);
        } else {
            self.weights.centred_products(&rows.to_dense::<f64>(), centre, values);
        }
        let biases = centring.map_or(&self.biases, |centring| &centring.biases);
        match biases[..] {
            [bias] => values.iter_mut().for_each(|value| *value += bias),
            _ => {
                for values in values.chunks_exact_mut(count) {
                    values.iter_mut().zip(biases).for_each(|(value, bias)| *value += bias);
                }
            }
        }
    }
}

fn check_finite(values: &[f64]) -> Result<()> {
    if all_finite(values) {
        return Ok(());
    }
    let reason = "a weight or bias is not finite; if it was learned, scale the features".into();
    Err(Error::Unsuitable { reason })
}

impl Model for LinearModel {
    fn width(&self) -> usize {
        self.weights.values().len() / self.function_count()
    }

    fn class_count(&self) -> usize {
        self.function_count().max(2)
    }

    fn write_scores(&self, rows: &Features, scores: &mut [f64]) -> Result<()> {
        self.write_values(rows, &mut scores[..rows.len() * self.function_count()]);
        if self.function_count() == 1 {
            for row in (0..rows.len()).rev() {
                (scores[2 * row], scores[2 * row + 1]) = (-scores[row], scores[row]);
            }
        }
        Ok(())
    }

    fn report(&self) -> Report {
        self.report
    }

    fn as_pairwise(&self) -> Option<&dyn Pairwise> {
        (self.function_count() == 1).then_some(self)
    }
}

impl Pairwise for LinearModel {
    fn write_decisions(&self, rows: &Features, decisions: &mut [f64]) -> Result<()> {
        let count = self.function_count();
        if count == 1 {
            self.write_values(rows, decisions);
            return Ok(());
        }
        let mut values = vec![0.0; rows.len() * count];
        self.write_values(rows, &mut values);
        let gaps = values.chunks_exact(count).flat_map(|values| {
            crate::multiclass::pairs(count).map(|(first, second)| values[second] - values[first])
        });
        decisions.iter_mut().zip(gaps).for_each(|(decision, gap)| *decision = gap);
        Ok(())
    }
}

impl PartialEq for LinearModel {
    fn eq(&self, other: &Self) -> bool {
        (self.weights.values(), &self.biases, &self.centring, self.report)
            == (other.weights.values(), &other.biases, &other.centring, other.report)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    #[serde(with = "store::matrix")]
    weights: DMatrix<f64>,
    #[serde(with = "store::numbers")]
    biases: Vec<f64>,
    #[serde(default, with = "store::numbers", skip_serializing_if = "Vec::is_empty")]
    centre: Vec<f64>,
    report: Report,
}

impl From<LinearModel> for Saved {
    fn from(model: LinearModel) -> Self {
        let (weights, report) = (model.weights().into_owned(), model.report);
        let Centring { centre, biases } =
            model.centring.unwrap_or(Centring { centre: Vec::new(), biases: model.biases });
        Self { weights, biases, centre, report }
    }
}

impl TryFrom<Saved> for LinearModel {
    type Error = Error;

    fn try_from(Saved { weights, biases, centre, report }: Saved) -> Result<Self> {
        let model = if centre.is_empty() {
            Self::new(&weights, biases)
        } else {
            Self::centred(&weights, biases, centre)
        };
        Ok(model?.with_report(report))
    }
}

#[cfg(test)]
mod tests {
    use limiar_linalg::{levels, with_level};

    use super::*;
    use crate::predict;

    #[test]
    fn every_layout_and_level_gives_the_exact_values_on_integers() {
        let (len, width) = (13, 11);
        let rows = DMatrix::from_fn(width, len, |i, j| ((i * 5 + j * j) % 7) as f64 - 3.0);
        let single: Vec<f32> = rows.iter().map(|&x| x as f32).collect();
        let entries = rows.as_slice().chunks(width).map(|row| row.iter().copied().enumerate());
        let layouts = [
            Features::dense(rows.as_slice(), width).unwrap(),
            Features::dense(single, width).unwrap(),
            Features::sparse(entries, width).unwrap(),
        ];
        for count in [1, 2, 3, 8, 9, 17, 33] {
            let weights = DMatrix::from_fn(count, width, |i, j| ((i * j + i + j) % 9) as f64 - 4.0);
            let biases: Vec<f64> = (0..count).map(|i| i as f64).collect();
            let plain = LinearModel::new(&weights, biases.clone()).unwrap();
            let centred = LinearModel::centred(&weights, biases, vec![2.0; width]).unwrap();
            for (model, centre) in [(plain, 0.0), (centred, 2.0)] {
                let mut expected = &weights * rows.add_scalar(-centre);
                expected += DMatrix::from_fn(count, len, |i, _| i as f64);
                let saved = serde_json::to_string(&model).unwrap();
                assert_eq!(serde_json::from_str::<LinearModel>(&saved).unwrap(), model);
                for (name, level) in levels() {
                    for rows in &layouts {
                        let mut values = vec![f64::NAN; len * count];
                        with_level(level, || model.write_values(rows, &mut values));
                        assert_eq!(values, expected.as_slice(), "{count} functions on {name}");
                    }
                }
            }
        }
    }

    #[test]
    fn a_centre_keeps_the_digits_of_distant_rows() {
        let weights = DMatrix::from_element(1, 1, 0.1);
        let model = LinearModel::centred(&weights, vec![0.0], vec![1e15]).unwrap();
        let rows = Features::dense(vec![1e15 + 1.0, 1e15 - 2.0], 1).unwrap();
        assert_eq!(predict::scores(&model, &rows).unwrap(), [-0.1, 0.1, 0.2, -0.2]);
    }
}
