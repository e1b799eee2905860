//! The dual perceptron.

use limiar_kernel::*;
use limiar_laws::proptest::prelude::*;
use limiar_laws::{Suite, config, strategies};
use limiar_synth::{Shape, Synth};

const GATE: [[f64; 2]; 4] = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];

fn errors(model: &KernelModel, data: &Dataset<usize>) -> usize {
    let decisions = limiar_core::predict::decisions(model, data.features()).unwrap();
    let wrong = |&(f, &class): &(f64, &usize)| if class == 1 { f <= 0.0 } else { f >= 0.0 };
    decisions.into_iter().zip(data.labels()).filter(wrong).count()
}

#[test]
fn obeys_the_shared_laws() {
    Suite::new(DualPerceptron::new().epochs(3)).check();
}

#[test]
fn xor_needs_a_kernel() {
    let data = Dataset::new(&GATE, [0, 1, 1, 0]).unwrap();
    let fit = |kernel: Kernel| DualPerceptron::new().epochs(200).kernel(kernel).fit(&data).unwrap();
    assert_eq!(fit(Kernel::linear()).report().stop, Stop::Limit);
    let lifted = fit(Kernel::polynomial(2).gamma(1.0).coef0(1.0));
    assert_eq!(lifted.report().stop, Stop::Converged);
    assert_eq!(lifted.predict(&GATE).unwrap(), [0, 1, 1, 0]);
}

proptest! {
    #![proptest_config(config(16))]

    #[test]
    fn mistakes_stay_within_the_bound(case in strategies::separable(2..600, 1..6)) {
        let settings = DualPerceptron::new().kernel(Kernel::linear()).epochs(100_000);
        let model = settings.fit(&case.data).unwrap();
        prop_assert_eq!(errors(&model, &case.data), 0);
        prop_assert!(model.machines()[0].alphas().iter().sum::<f64>() <= case.mistake_bound());
    }

    #[test]
    fn alpha_grows_on_inseparable_data_and_the_pocket_never_worsens(data in strategies::inseparable(4..400, 1..4)) {
        let settings = DualPerceptron::new().kernel(Kernel::linear());
        let mut training = settings.start(&data.examples().unwrap()).unwrap();
        let (mut mistakes, mut fewest) = (0.0, usize::MAX);
        for _ in 0..8 {
            prop_assert_eq!(training.step().unwrap(), None);
            let now = (training.mistakes().iter().sum(), errors(&training.model().unwrap(), &data));
            prop_assert!(now.0 > mistakes && now.1 <= fewest);
            (mistakes, fewest) = now;
        }
    }
}

#[test]
fn stepping_gives_what_fitting_gives() {
    let data = Synth::new(Shape::Blobs).rows(900).classes(3).noise(3.0).dataset().unwrap();
    let settings = DualPerceptron::new().epochs(4);
    let mut training = settings.start(&data.examples().unwrap()).unwrap();
    while training.step().unwrap().is_none() {}
    assert_eq!(training.model().unwrap().machines(), settings.fit(&data).unwrap().machines());
}

/// Few wide rows are not packed. Columns of zeros make these wide, and change no kernel value.
#[test]
fn wide_rows_make_the_same_mistakes_as_narrow_ones() {
    let narrow = Synth::new(Shape::Gaussians).rows(300).features(3).dataset().unwrap();
    let widen = |row: Row| [row.to_vec(), vec![0.0; 1100]].concat();
    let rows: Vec<Vec<f64>> = narrow.features().rows().map(widen).collect();
    let wide = Dataset::new(&rows, narrow.labels().copied()).unwrap();
    let settings = DualPerceptron::new().kernel(Kernel::rbf().gamma(0.5)).epochs(3);
    assert_eq!(settings.fit(&wide).unwrap().machines(), settings.fit(&narrow).unwrap().machines());
}
