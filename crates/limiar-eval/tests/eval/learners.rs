//! Small learners, and data for them.

use limiar_core::{Examples, Pairwise, check, random};
use limiar_eval::{Dataset, Features, Learner, Model, Result};
use rand::RngExt;
use serde::{Deserialize, Serialize};

/// Scores a class by its nearest row in the first `columns` features. It never errs on its own rows.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Nearest {
    pub(crate) columns: usize,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct NearestModel {
    width: usize,
    by_class: Vec<Vec<Vec<f64>>>,
}

impl Learner for Nearest {
    type Model = NearestModel;

    fn learn(&self, examples: &Examples) -> Result<NearestModel> {
        check::at_least_one("columns", self.columns)?;
        examples.notify("epochs", 1, 1)?;
        let keep = |&row: &usize| examples.features().row(row).to_vec()[..self.columns].to_vec();
        let by_class = examples.rows_by_class();
        let by_class = by_class.iter().map(|rows| rows.iter().map(keep).collect()).collect();
        Ok(NearestModel { width: examples.width(), by_class })
    }
}

impl Model for NearestModel {
    fn width(&self) -> usize {
        self.width
    }

    fn class_count(&self) -> usize {
        self.by_class.len()
    }

    fn write_scores(&self, rows: &Features, scores: &mut [f64]) -> Result<()> {
        for (row, scores) in rows.rows().zip(scores.chunks_mut(self.class_count())) {
            let row = row.to_vec();
            let distance = |x: &Vec<f64>| x.iter().zip(&row).map(|(x, z)| (x - z).abs()).sum();
            for (score, rows) in scores.iter_mut().zip(&self.by_class) {
                *score = -rows.iter().map(distance).fold(f64::INFINITY, f64::min);
            }
        }
        Ok(())
    }
}

/// Learns nothing: a row's features are its decision values, one per pair of classes.
pub(crate) struct Given;

pub(crate) struct GivenModel {
    width: usize,
    class_count: usize,
}

impl Learner for Given {
    type Model = GivenModel;

    fn learn(&self, examples: &Examples) -> Result<GivenModel> {
        Ok(GivenModel { width: examples.width(), class_count: examples.class_count() })
    }
}

impl Model for GivenModel {
    fn width(&self) -> usize {
        self.width
    }

    fn class_count(&self) -> usize {
        self.class_count
    }

    fn write_scores(&self, _: &Features, _: &mut [f64]) -> Result<()> {
        unreachable!("calibration asks a pairwise model for its decisions")
    }

    fn as_pairwise(&self) -> Option<&dyn Pairwise> {
        Some(self)
    }
}

impl Pairwise for GivenModel {
    fn write_decisions(&self, rows: &Features, decisions: &mut [f64]) -> Result<()> {
        decisions.copy_from_slice(&rows.to_dense());
        Ok(())
    }
}

/// Uniform noise, in which each class starts `step` further along the first feature.
pub(crate) fn stairs(
    (rows, width): (usize, usize),
    classes: usize,
    step: f64,
    seed: u64,
) -> Dataset<'static, usize> {
    let mut generator = random::generator(seed);
    let mut values: Vec<f64> = (0..rows * width).map(|_| generator.random()).collect();
    (0..rows).for_each(|row| values[row * width] += (row % classes) as f64 * step);
    Dataset::new(Features::dense(values, width).unwrap(), (0..rows).map(|row| row % classes))
        .unwrap()
}

/// Rows of one feature.
pub(crate) fn line<L: Ord + Clone>(rows: &[(f64, L)]) -> Dataset<'static, L> {
    let values: Vec<f64> = rows.iter().map(|row| row.0).collect();
    Dataset::new(Features::dense(values, 1).unwrap(), rows.iter().map(|row| row.1.clone())).unwrap()
}

pub(crate) fn on_threads<R: Send>(count: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(work)
}
