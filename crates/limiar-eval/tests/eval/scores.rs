use limiar_core::Probabilistic;
use limiar_eval::{
    Answers, Confusion, Error, Features, Learner, Majority, Model, Ranking, Result, Scores,
    evaluate,
};

use crate::learners::{Nearest, line};

#[test]
fn a_label_that_the_model_never_saw_is_wrong() {
    let train = line(&[(0.0, "b"), (9.0, "c")]);
    let test = line(&[(1.0, "a"), (1.0, "b"), (8.0, "c"), (8.0, "a")]);
    let scores = evaluate(&Nearest { columns: 1 }.fit(&train).unwrap(), &test).unwrap();
    assert_eq!((scores.labels(), scores.unseen()), (&["b", "c", "a"][..], &["a"][..]));
    assert_eq!(scores.matrix(), [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]]);
    assert_eq!((scores.accuracy(), scores.balanced_accuracy()), (0.5, 2.0 / 3.0));
    assert_eq!(scores.log_loss(), None);

    let baseline = evaluate(&Majority.fit(&train).unwrap(), &test).unwrap();
    assert!((baseline.log_loss().unwrap() - 26.5 * 2f64.ln()).abs() < 1e-12);
}

#[test]
fn scores_rank_rows_by_their_lead() {
    // The second class's own score would put these rows the wrong way round.
    let answers = Answers::from_scores(vec![101.0, 100.0, 0.0, 1.0], 2).unwrap();
    let mut scores = Scores::new(2);
    scores.add(&answers, &[0, 1], None).unwrap();
    assert_eq!(scores.roc_auc(), Some(1.0));
}

#[test]
fn tied_probabilities_leave_the_label_to_the_scores() {
    struct Torn;
    impl Model for Torn {
        fn width(&self) -> usize {
            1
        }
        fn class_count(&self) -> usize {
            2
        }
        fn write_scores(&self, rows: &Features, scores: &mut [f64]) -> Result<()> {
            rows.rows().zip(scores.chunks_mut(2)).for_each(|(row, out)| out[1] = row.get(0));
            Ok(())
        }
        fn as_probabilistic(&self) -> Option<&dyn Probabilistic> {
            Some(self)
        }
    }
    impl Probabilistic for Torn {
        fn write_probabilities(&self, _: &Features, probabilities: &mut [f64]) -> Result<()> {
            probabilities.fill(0.5);
            Ok(())
        }
    }
    let rows = Features::dense(vec![1.0, -1.0, 1.0], 1).unwrap();
    assert_eq!(Answers::of(&Torn, &rows).unwrap().classes(), [1, 0, 1]);
}

#[test]
fn what_is_undefined_is_absent_and_never_nan() {
    let none = Scores::new(3);
    assert_eq!(
        (none.accuracy(), none.matthews(), none.accuracy_interval()),
        (0.0, 0.0, (0.0, 1.0))
    );
    assert_eq!((none.log_loss(), none.roc_auc(), none.average_precision()), (None, None, None));
    assert_eq!(Ranking::new([(0.3, true), (0.1, true)]).roc(), None);
    assert_eq!(Ranking::new([(0.3, false)]).precision_recall(), None);
    assert_eq!(Ranking::new([(f64::NAN, false), (0.0, true)]).roc().unwrap().area, 1.0);
}

#[test]
fn the_interval_does_not_depend_on_the_unit_of_weight() {
    let interval = |weight| {
        let mut confusion = Confusion::new(2);
        [0, 0, 0, 1].iter().for_each(|&truth| confusion.add(truth, 0, weight));
        confusion.accuracy_interval()
    };
    assert_eq!(interval(1.0), interval(1024.0));
}

#[test]
fn mismatched_input_is_an_error() {
    let answers = Answers::from_scores(vec![0.0, 1.0], 2).unwrap();
    assert!(matches!(Scores::new(2).add(&answers, &[0, 1], None), Err(Error::Count { .. })));
    assert!(matches!(Scores::new(3).add(&answers, &[0], None), Err(Error::Count { .. })));
    assert!(matches!(Scores::new(2).add(&answers, &[0], Some(&[-1.0])), Err(Error::Weight { .. })));
    assert!(Answers::from_scores(vec![0.0; 3], 2).is_err());
    assert!(Confusion::of(&[0], &[]).is_err());
}
