//! Accuracy against the number of training rows, which shows whether more data would help.

use limiar_core::{Batch, Error, Examples, Learner, Model, Result, predict, random};
use limiar_eval::{Confusion, Foldable, Split, Splitter};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::{Axis, Chart, Figure, Style};

const SHARES: [f64; 7] = [0.05, 0.1, 0.2, 0.35, 0.55, 0.75, 1.0];

/// A learner's accuracy when it is given more and more of each fold's training rows.
#[derive(Clone, Debug, PartialEq)]
pub struct LearningCurve {
    points: Vec<LearningPoint>,
}

/// The fits of one size, one for each fold.
#[derive(Clone, Debug, PartialEq)]
pub struct LearningPoint {
    /// The mean number of training rows.
    pub rows: f64,
    /// Each fit's accuracy on the rows that it learned from.
    pub training: Vec<f64>,
    /// Each fit's accuracy on the rows that its fold held out.
    pub held_out: Vec<f64>,
}

/// The training or the held-out accuracies.
type Side = fn(&LearningPoint) -> &[f64];
type Learn<'a> = dyn Fn(&Examples) -> Result<Box<dyn Model + 'a>> + Sync + 'a;

impl LearningCurve {
    /// Fits seven sizes on each fold, with the rows drawn by `seed`. A size that is too small for
    /// the learner is left out; a failure at the full size is an error.
    pub fn measure(
        learner: &impl Learner,
        data: &impl Foldable,
        splitter: &Splitter,
        seed: u64,
    ) -> Result<Self> {
        Self::measure_any(&|examples| Ok(Box::new(learner.learn(examples)?)), data, splitter, seed)
    }

    fn measure_any(
        learn: &Learn,
        data: &dyn Foldable,
        splitter: &Splitter,
        seed: u64,
    ) -> Result<Self> {
        let splits = splitter.split(data.class_numbers())?;
        let point = |share: f64| {
            let fit = |split: &Split| {
                let train = stratified_share(&split.train, data.class_numbers(), share, seed);
                let fold = data.fold(&Split { train, test: split.test.clone() })?;
                let (examples, classes) = fold.train.view().present_classes()?;
                let model = learn(&examples)?;
                let [training, held_out] =
                    [&fold.train, &fold.test].map(|rows| accuracy(&*model, &classes, rows));
                Ok([fold.train.len() as f64, training?, held_out?])
            };
            let fits: Vec<Result<[f64; 3]>> = splits.par_iter().map(fit).collect();
            let fits = fits.into_iter().collect::<Result<Vec<_>>>()?;
            let [rows, training, held_out] =
                [0, 1, 2].map(|i| Vec::from_iter(fits.iter().map(|fit| fit[i])));
            Ok(LearningPoint { rows: mean(&rows), training, held_out })
        };
        let mut points = Vec::new();
        for share in SHARES.into_iter().rev() {
            match point(share) {
                Ok(point) => points.insert(0, point),
                Err(error) if share == 1.0 || error == Error::Cancelled => return Err(error),
                Err(_) => break,
            }
        }
        points.dedup_by(|a, b| a.rows == b.rows);
        Ok(Self { points })
    }

    /// The sizes, smallest first.
    pub fn points(&self) -> &[LearningPoint] {
        &self.points
    }

    /// The picture.
    pub fn draw(&self, title: &str) -> Figure {
        let all = self.points.iter().flat_map(|point| point.training.iter().chain(&point.held_out));
        let x = Axis::around("training rows", self.points.iter().map(|point| point.rows)).whole();
        let y = Axis::around("accuracy", all.copied().chain([0.98, 1.0]));
        let mut chart = Chart::sized(title, x, y, [480.0, 320.0]);
        let sides: [(Style, Side); 2] = [
            (Style::series(0).named("held-out rows"), |point| &point.held_out),
            (Style::series(1).named("training rows").dashed(), |point| &point.training),
        ];
        for (series, (style, side)) in sides.into_iter().enumerate() {
            let trace = |summary: fn(&[f64]) -> f64| {
                self.points.iter().map(move |point| [point.rows, summary(side(point))])
            };
            let worst = trace(|folds| folds.iter().copied().fold(1.0, f64::min));
            let best = trace(|folds| folds.iter().copied().fold(0.0, f64::max));
            chart.area(worst.chain(best.rev()), Style::series(series).opacity(0.15));
            chart.line(trace(mean), style.clone()).points(trace(mean), style);
        }
        let folds = self.points[0].held_out.len();
        chart.note(format!(
            "The mean of {folds} folds; bands reach from the worst fold to the best."
        ));
        chart.finish()
    }
}

/// That share of each class among `rows`, rounded up. A larger share holds the rows of a smaller.
fn stratified_share(rows: &[usize], classes: &[usize], share: f64, seed: u64) -> Vec<usize> {
    let mut rows = rows.to_vec();
    rows.shuffle(&mut random::generator(seed));
    rows.sort_by_key(|&row| classes[row]);
    let by_class = rows.chunk_by(|&a, &b| classes[a] == classes[b]);
    let mut kept = Vec::from_iter(
        by_class.flat_map(|rows| &rows[..(share * rows.len() as f64).ceil() as usize]).copied(),
    );
    kept.sort_unstable();
    kept
}

/// `classes` holds the number in `rows` of each class that the model knows.
fn accuracy(model: &dyn Model, classes: &[usize], rows: &Batch) -> Result<f64> {
    let mut confusion = Confusion::new(rows.class_count());
    for (row, answer) in predict::classes(model, rows.features())?.into_iter().enumerate() {
        confusion.add(rows.labels()[row], classes[answer], rows.weight(row));
    }
    Ok(confusion.accuracy())
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
