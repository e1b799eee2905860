use std::ops::ControlFlow;
use std::sync::Mutex;

use limiar_core::Examples;
use limiar_eval::{
    Calibrated, CrossValidation, Error, Grid, Learner, Majority, Result, Score, Splitter, evaluate,
};

use crate::learners::{Nearest, NearestModel, line, on_threads, stairs};

const NEAREST: Nearest = Nearest { columns: 1 };

fn folds(count: usize) -> CrossValidation {
    CrossValidation::new().splitter(Splitter::folds(count))
}

fn grid(columns: &[usize]) -> Grid<Nearest> {
    Grid::new(NEAREST).vary(columns.iter().copied(), |_, columns| Nearest { columns })
}

#[test]
fn every_score_is_that_of_a_loop_by_hand() {
    let data = stairs((60, 1), 3, 0.4, 0).weighted((0..60).map(|row| f64::from(row % 4))).unwrap();
    let learner = Calibrated::new(NEAREST);
    let splits = Splitter::folds(3).split(data.labels()).unwrap();
    for score in Score::ALL {
        let by_hand = splits.iter().map(|split| {
            let model = learner.fit(&data.select(&split.train)).unwrap();
            score.of(&evaluate(&model, &data.select(&split.test)).unwrap()).unwrap()
        });
        let found = folds(3).score(score).validate(&learner, &data).unwrap();
        assert_eq!(found.fold_scores(), Vec::from_iter(by_hand), "{score}");
    }
}

#[test]
fn a_memoriser_is_at_chance_on_noise() {
    let noise = stairs((600, 3), 2, 0.0, 1);
    assert_eq!(evaluate(&NEAREST.fit(&noise).unwrap(), &noise).unwrap().accuracy(), 1.0);
    let reach = 3.0 * 0.5 / 600f64.sqrt();
    assert!((folds(5).validate(&NEAREST, &noise).unwrap().mean() - 0.5).abs() < reach);
    assert!((folds(5).validate(&grid(&[1, 2, 3]), &noise).unwrap().mean() - 0.5).abs() < reach);
}

#[test]
fn groups_stop_copies_of_a_row_from_leaking() {
    let copies = Vec::from_iter((0..900).map(|row| row / 3));
    let noise = stairs((300, 1), 2, 0.0, 2).select(&copies);
    assert!(folds(5).validate(&NEAREST, &noise).unwrap().mean() > 0.95);
    let grouped = CrossValidation::new().splitter(Splitter::folds(5).by_group(&copies));
    assert!(grouped.validate(&NEAREST, &noise).unwrap().mean() < 0.5 + 3.0 * 0.5 / 300f64.sqrt());
}

#[test]
fn a_class_that_a_fold_never_learned_counts_as_wrong() {
    let mut rows = vec![(5.0, "alone")];
    rows.extend([0.0, 0.1, 0.2].into_iter().flat_map(|x| [(x, "low"), (x + 9.0, "top")]));
    let found = folds(3).validate(&NEAREST, &line(&rows)).unwrap();
    assert_eq!(found.fold_scores(), [2.0 / 3.0, 1.0, 1.0]);

    // Here the first fold learns from one class alone.
    let two = line(&[(5.0, "alone"), (0.0, "low"), (0.1, "low"), (0.2, "low")]);
    assert_eq!(folds(2).validate(&NEAREST, &two).unwrap().fold_scores(), [0.5, 1.0]);
    assert_eq!(folds(2).validate(&NEAREST, &two.select(&[1, 2, 3])), Err(Error::OneClass));
}

#[test]
fn a_grid_ranks_its_candidates_and_goes_on_past_a_failure() {
    let data = stairs((120, 30), 3, 1.0, 3);
    let grid = grid(&[30, 0, 1, 10]);
    let standings = grid.search(&data).unwrap();
    let ranked = Vec::from_iter(standings.ranked().iter().map(|(learner, _)| learner.columns));
    assert_eq!(ranked, [1, 10, 30]);
    assert!(matches!(standings.failed(), [(Nearest { columns: 0 }, Error::Parameter { .. })]));
    assert_eq!(grid.fit(&data).unwrap().model(), NEAREST.fit(&data).unwrap().model());
    assert!(matches!(self::grid(&[0]).fit(&data), Err(Error::Parameter { name: "columns", .. })));
    assert!(self::grid(&[]).fit(&data).is_err());
}

#[test]
fn the_lowest_log_loss_wins_and_needs_probabilities() {
    let data = stairs((120, 30), 3, 1.0, 3);
    let by_loss = folds(3).score(Score::LogLoss);
    let candidates = [30, 1].map(|columns| Calibrated::new(Nearest { columns }));
    let grid = Grid::from_iter(candidates.clone()).validation(by_loss.clone());
    assert_eq!(grid.search(&data).unwrap().best(), Ok(&&candidates[1]));
    assert!(by_loss.validate(&NEAREST, &data).unwrap_err().to_string().contains("calibrated"));
    assert!((by_loss.validate(&Majority, &data).unwrap().mean() - 3f64.ln()).abs() < 1e-3);
}

#[test]
fn only_a_real_lead_is_clear() {
    let beats = |step| {
        let data = stairs((200, 1), 2, step, 8);
        let found = folds(5).validate(&NEAREST, &data).unwrap();
        let baseline = folds(5).validate(&Majority, &data).unwrap();
        (found.clearly_beats(&baseline), baseline.clearly_beats(&found))
    };
    assert_eq!([beats(0.0), beats(0.8)], [(false, false), (true, false)]);
}

#[test]
fn threads_change_no_score() {
    let data = stairs((90, 3), 3, 0.5, 4);
    let run = || {
        let grid = grid(&[1, 2, 3]);
        let standings = grid.search(&data).unwrap();
        Vec::from_iter(standings.ranked().iter().map(|(_, found)| found.fold_scores().to_vec()))
    };
    assert_eq!(on_threads(1, run), on_threads(4, run));
}

#[test]
fn a_watcher_hears_of_fits_and_can_cancel() {
    let heard = Mutex::new(Vec::new());
    let data = stairs((30, 2), 2, 1.0, 5).watch(|progress| {
        heard.lock().unwrap().push((progress.unit, progress.total, progress.done));
        ControlFlow::Continue(())
    });
    grid(&[1, 2]).search(&data).unwrap();
    assert!(heard.lock().unwrap().iter().all(|&(unit, total, _)| (unit, total) == ("fits", 10)));
    assert_eq!(heard.lock().unwrap().iter().max(), Some(&("fits", 10, 10)));

    let data = data.watch(|_| ControlFlow::Break(()));
    assert_eq!(grid(&[1, 2]).search(&data), Err(Error::Cancelled));
}

#[test]
fn an_error_names_the_row_of_the_whole_data() {
    struct Fussy;
    impl Learner for Fussy {
        type Model = NearestModel;

        fn learn(&self, examples: &Examples) -> Result<NearestModel> {
            let bad = examples.features().rows().position(|row| row.get(0) == 17.0);
            bad.map_or_else(|| NEAREST.learn(examples), |row| Err(Error::Overflow { row }))
        }
    }
    let data = line(&Vec::from_iter((0..20).map(|row| (f64::from(row), row % 2))));
    let data = data.weighted((0..20).map(|row| f64::from(row % 3))).unwrap();
    assert_eq!(folds(4).validate(&Fussy, &data), Err(Error::Overflow { row: 17 }));
}
