//! The perceptron and its dual are one algorithm.

use limiar::prelude::*;
use limiar_laws::config;
use limiar_laws::proptest::prelude::*;

/// Rows of small whole numbers, so that both forms compute exactly and margins of 0 are common.
fn integer_data() -> impl Strategy<Value = Dataset<'static, bool>> {
    (2..80_usize, 1..5_usize).prop_flat_map(|(len, width)| {
        let values = prop::collection::vec((-3..=3).prop_map(f64::from), len * width);
        (values, prop::collection::vec(any::<bool>(), len)).prop_map(move |(values, mut labels)| {
            labels[1] = !labels[0];
            Dataset::new(Features::dense(values, width).unwrap(), labels).unwrap()
        })
    })
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn with_the_linear_kernel_the_dual_makes_the_primals_mistakes(data in integer_data()) {
        let examples = data.examples()?;
        let mut primal = Perceptron::new().shuffle(false).epochs(6).start(&examples)?;
        let dual = DualPerceptron::new().kernel(Kernel::linear()).shuffle(false).pocket(false);
        let mut dual = dual.epochs(6).start(&examples)?;
        let mut mistakes = vec![0.0; examples.len()];
        let mut stop = None;
        while stop.is_none() {
            stop = dual.step()?;
            for _ in 0..examples.len() {
                let visit = primal.step_row()?.expect("the primal stops when the dual does");
                mistakes[visit.row] += f64::from(visit.corrected);
            }
            prop_assert_eq!(&dual.mistakes(), &mistakes);
        }
        prop_assert_eq!(stop, Some(primal.model()?.report().stop));
        let primal = Classifier::new(primal.model()?, vec![false, true])?;
        let dual = Classifier::new(dual.model()?, vec![false, true])?;
        prop_assert_eq!(primal.scores(data.features())?.column(1).into_owned(), dual.decisions(data.features())?.column(0).into_owned());
    }
}
