//! Fitting the sigmoids to margins from models that never saw the row.

use limiar_core::multiclass::{pair_place, pairs};
use limiar_core::{Examples, Model, Result, check};
use rayon::prelude::*;

use super::sigmoid::{Sample, Sigmoid};
use super::{Calibration, Margins, for_margins};
use crate::fold::{Fits, Present, locate};
use crate::{Split, Splitter};

/// The most held-out margins, of which each row has about one per class.
const MAX_MARGINS: usize = 1 << 29;

pub(super) type Learn<'a> = dyn Fn(&Examples) -> Result<Box<dyn Model + 'a>> + Sync + 'a;

/// The folds of one calibration.
pub(super) struct Plan<'a> {
    examples: &'a Examples<'a>,
    splits: Vec<Split>,
    fits: Fits,
}

impl<'a> Plan<'a> {
    pub(super) fn new(examples: &'a Examples<'a>, folds: usize, seed: u64) -> Result<Self> {
        let rows = examples.present_rows();
        let factors = [examples.len(), examples.class_count()];
        check::size("the rows times the classes to calibrate", &factors, MAX_MARGINS)?;
        let splitter = Splitter::folds(folds.min(rows.len())).seed(seed);
        let mut splits = splitter.split(rows.iter().map(|&row| examples.labels()[row]))?;
        for split in &mut splits {
            split.train.iter_mut().chain(&mut split.test).for_each(|place| *place = rows[*place]);
        }
        Ok(Self { examples, fits: Fits::new(splits.len() + 1), splits })
    }

    /// Learns the model that is kept, from all the rows.
    pub(super) fn learn_all<M>(&self, learn: impl FnOnce(&Examples) -> Result<M>) -> Result<M> {
        let model = learn(&Examples::new(self.fits.counted(self.examples))?)?;
        self.fits.advance(1, self.examples).map(|()| model)
    }

    pub(super) fn calibrate(&self, per: Margins, learn: &Learn) -> Result<Calibration> {
        let (examples, class_count) = (self.examples, self.examples.class_count());
        let by_fold = self.splits.par_iter().with_max_len(1);
        let by_fold: Vec<_> = by_fold.map(|split| self.margins(split, per, learn)).collect();
        let mut of_row: Vec<&[f64]> = vec![&[]; examples.len()];
        for (split, margins) in self.splits.iter().zip(&by_fold) {
            let margins = margins.as_ref().map_err(Clone::clone)?.chunks_exact(class_count);
            split.test.iter().zip(margins).for_each(|(&row, margins)| of_row[row] = margins);
        }

        let by_class = examples.rows_by_class();
        let samples = |class: usize, column: usize| {
            let of_row = &of_row;
            let sample = move |&row: &usize| Sample {
                margin: of_row[row][column],
                weight: examples.weight(row),
            };
            by_class[class].iter().map(sample)
        };
        let of_pair =
            |(first, second)| Sigmoid::fit(samples(first, second), samples(second, first));
        let of_class = |class: usize| {
            let others = (0..class_count).filter(|&other| other != class);
            Sigmoid::fit(others.flat_map(|other| samples(other, class)), samples(class, class))
        };
        let sigmoids: Vec<Sigmoid> = match per {
            Margins::Pair => {
                Vec::from_iter(pairs(class_count)).into_par_iter().map(of_pair).collect()
            }
            Margins::Class => (0..class_count).into_par_iter().map(of_class).collect(),
        };
        let (slopes, offsets) = sigmoids.iter().map(|one| (one.slope, one.offset)).unzip();
        Ok(Calibration { per, slopes, offsets })
    }

    /// For each test row and each class: the class's own margin, or that of the pair that it makes
    /// with the row's true class. NaN where the fold had no rows of a class to learn it from.
    fn margins(&self, split: &Split, per: Margins, learn: &Learn) -> Result<Vec<f64>> {
        let class_count = self.examples.class_count();
        let mut kept = vec![f64::NAN; split.test.len() * class_count];
        let train =
            Present::new(self.fits.counted(self.examples).select(&split.train), &split.train)?;
        if let Some(examples) = &train.examples {
            let model = learn(examples).map_err(|error| train.locate(error))?;
            let known = &train.classes;
            let kind = Margins::of(&*model);
            let keep = |start: usize, margins: &mut [f64]| {
                let outs = kept.chunks_exact_mut(class_count).zip(&split.test).skip(start);
                for (margins, (out, &row)) in margins.chunks_exact(per.count(known.len())).zip(outs)
                {
                    let Ok(truth) = known.binary_search(&self.examples.labels()[row]) else {
                        continue;
                    };
                    for (place, &class) in known.iter().enumerate() {
                        out[class] = match per {
                            Margins::Class => margins[place],
                            Margins::Pair if place == truth => continue,
                            Margins::Pair => margins[pair_place(truth, place, known.len())],
                        };
                    }
                }
            };
            // A model may be pairwise for two classes only, and a fold may have just two.
            if kind == per {
                for_margins(&*model, &self.examples.features().select(&split.test), keep)
                    .map_err(|error| locate(error, &split.test))?;
            }
        }
        self.fits.advance(1, self.examples).map(|()| kept)
    }
}
