//! The suite passes a sound learner, and each law catches the fault that it is there for.

use std::sync::atomic::{AtomicU32, Ordering};

use limiar_core::{Examples, Features, Learner, Model, Probabilistic, Report, Result, Stop};
use limiar_laws::proptest::prelude::*;
use limiar_laws::{Inputs, Law, Suite, config, strategies};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Fault {
    None,
    CountsThreads,
    CountsLanes,
    SeesItsBatch,
    ForgetsWhenSaved,
    TrustsItsFile,
    MisreadsSparse,
    MisreadsSingle,
    ForgetsItsSeed,
    MisstatesItsWidth,
    IgnoresWeights,
    ForgetsToNormalise,
    PrefersTheUnlikely,
    PanicsFarAway,
    NeverEnds,
    HidesWhyItEnded,
    IgnoresCancelling,
}

static FITS: AtomicU32 = AtomicU32::new(0);

/// Nearest centroid on the first feature, with one fault.
struct Centroid(Fault);

#[derive(Serialize, Deserialize)]
struct Means {
    fault: Fault,
    width: usize,
    column: usize,
    means: Vec<f64>,
    #[serde(skip)]
    unsaved: f64,
}

impl Learner for Centroid {
    type Model = Means;

    fn learn(&self, examples: &Examples) -> Result<Means> {
        let (fault, rows) = (self.0, examples.features());
        let mut sums = vec![(0.0, 0.0); examples.class_count()];
        for (at, &class) in examples.labels().iter().enumerate() {
            let weight = if fault == Fault::IgnoresWeights { 1.0 } else { examples.weight(at) };
            sums[class] = (sums[class].0 + weight * rows.row(at).get(0), sums[class].1 + weight);
        }
        let widest = format!("{:?}", limiar_linalg::levels()[0].1);
        let shift = match fault {
            Fault::CountsThreads => 1e-12 * rayon::current_num_threads() as f64,
            Fault::CountsLanes => f64::from(format!("{:?}", limiar_linalg::level()) != widest),
            Fault::ForgetsItsSeed => FITS.fetch_add(1, Ordering::Relaxed).into(),
            Fault::MisreadsSparse => f64::from(rows.is_sparse()),
            Fault::MisreadsSingle => f64::from(rows.as_dense::<f32>().is_some()),
            _ => 0.0,
        };
        match fault {
            Fault::NeverEnds => {
                (0..1000).try_for_each(|done| examples.notify("epochs", done, 10))?
            }
            Fault::IgnoresCancelling => drop(examples.notify("epochs", 0, 1)),
            _ => examples.notify("epochs", 0, 1)?,
        }
        let means = sums.iter().map(|(sum, weight)| sum / weight + shift).collect();
        let unsaved = if fault == Fault::ForgetsWhenSaved { 1e-9 } else { 0.0 };
        Ok(Means { fault, width: rows.width(), column: 0, means, unsaved })
    }
}

impl Model for Means {
    fn width(&self) -> usize {
        self.width + usize::from(self.fault == Fault::MisstatesItsWidth)
    }

    fn class_count(&self) -> usize {
        self.means.len()
    }

    fn write_scores(&self, rows: &Features, scores: &mut [f64]) -> Result<()> {
        let batch = if self.fault == Fault::SeesItsBatch { 1e-12 * rows.len() as f64 } else { 0.0 };
        for (row, scores) in rows.rows().zip(scores.chunks_mut(self.means.len())) {
            let trusting = self.fault == Fault::TrustsItsFile;
            let x = if trusting { row.to_vec()[self.column] } else { row.get(self.column) };
            assert!(self.fault != Fault::PanicsFarAway || x < 1e100);
            for (score, mean) in scores.iter_mut().zip(&self.means) {
                *score = self.unsaved + batch - (x - mean).abs();
            }
        }
        Ok(())
    }

    fn report(&self) -> Report {
        Report { steps: (self.fault == Fault::HidesWhyItEnded).into(), stop: Stop::Direct }
    }

    fn as_probabilistic(&self) -> Option<&dyn Probabilistic> {
        Some(self)
    }
}

impl Probabilistic for Means {
    fn write_probabilities(&self, rows: &Features, probabilities: &mut [f64]) -> Result<()> {
        self.write_scores(rows, probabilities)?;
        let power = if self.fault == Fault::PrefersTheUnlikely { 1 } else { -1 };
        for row in probabilities.chunks_mut(self.means.len()) {
            row.iter_mut().for_each(|p| *p = (1.0 - *p).powi(power));
            let total =
                if self.fault == Fault::ForgetsToNormalise { 1.0 } else { row.iter().sum() };
            row.iter_mut().for_each(|p| *p /= total);
        }
        Ok(())
    }
}

#[test]
fn a_sound_learner_obeys_every_law() {
    limiar_laws::check(Centroid(Fault::None));
    for inputs in [Inputs::Counts, Inputs::Bits, Inputs::Codes] {
        Suite::without_saving(Centroid(Fault::None)).inputs(inputs).large_rows(50).check();
    }
}

#[test]
fn each_fault_breaks_its_law() {
    let mut faults = vec![
        (Fault::CountsThreads, Law::Threads),
        (Fault::SeesItsBatch, Law::Batches),
        (Fault::ForgetsWhenSaved, Law::Saving),
        (Fault::TrustsItsFile, Law::Damage),
        (Fault::MisreadsSparse, Law::Sparse),
        (Fault::MisreadsSingle, Law::Precision),
        (Fault::ForgetsItsSeed, Law::Renaming),
        (Fault::MisstatesItsWidth, Law::BadInput),
        (Fault::IgnoresWeights, Law::ZeroWeight),
        (Fault::ForgetsToNormalise, Law::Probabilities),
        (Fault::PrefersTheUnlikely, Law::Probabilities),
        (Fault::PanicsFarAway, Law::Extremes),
        (Fault::NeverEnds, Law::Stopping),
        (Fault::HidesWhyItEnded, Law::Stopping),
        (Fault::IgnoresCancelling, Law::Stopping),
    ];
    if limiar_linalg::levels().len() > 2 {
        faults.push((Fault::CountsLanes, Law::InstructionSets));
    }
    for (fault, law) in faults {
        assert!(Suite::new(Centroid(fault)).verify(law).is_err(), "{law:?} misses {fault:?}");
    }
}

#[test]
#[should_panic(expected = "the law ZeroWeight is broken")]
fn a_failed_check_names_the_law() {
    Suite::new(Centroid(Fault::IgnoresWeights)).large_rows(50).check();
}

proptest! {
    #![proptest_config(config(32))]

    #[test]
    fn the_perceptron_keeps_the_mistake_bound(case in strategies::separable(2..40, 1..6)) {
        prop_assert!(case.margin >= 0.05);
        let mistakes = perceptron_mistakes(&case.data, 10_000);
        prop_assert!(mistakes.is_some_and(|mistakes| mistakes as f64 <= case.mistake_bound()));
    }

    #[test]
    fn no_line_separates_the_inseparable(data in strategies::inseparable(4..12, 1..9)) {
        prop_assert_eq!(perceptron_mistakes(&data, 300), None);
    }

    #[test]
    fn weighted_data_has_a_positive_weight_per_row(
        data in strategies::weighted(strategies::blobs(4..20, 1..4, 2..5)),
    ) {
        let weights = data.batch().weights().unwrap();
        prop_assert!(weights.len() == data.features().len() && weights.iter().all(|&w| w >= 0.1));
    }
}

/// The mistakes before the first clean epoch, if there is one.
fn perceptron_mistakes(data: &limiar_core::Dataset<usize>, epochs: usize) -> Option<usize> {
    let (mut weights, mut bias, mut mistakes) = (vec![0.0; data.features().width()], 0.0, 0);
    (0..epochs).find_map(|_| {
        let before = mistakes;
        for (row, &class) in data.features().rows().zip(data.labels()) {
            let y = 2.0 * class as f64 - 1.0;
            if y * (row.dot(&weights) + bias) <= 0.0 {
                row.add_to(y, &mut weights);
                bias += y;
                mistakes += 1;
            }
        }
        (mistakes == before).then_some(mistakes)
    })
}
