use std::collections::BTreeSet;

use limiar_eval::{Split, Splitter};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn sorted(lists: &[&[usize]]) -> Vec<usize> {
    let mut all = lists.concat();
    all.sort_unstable();
    all
}

fn assert_each_row_is_tested_once(splits: &[Split], len: usize) {
    let all = Vec::from_iter(0..len);
    assert_eq!(sorted(&Vec::from_iter(splits.iter().map(|split| &split.test[..]))), all);
    splits.iter().for_each(|split| assert_eq!(sorted(&[&split.train, &split.test]), all));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn folds_get_their_share_of_each_class(labels in vec(0..5, 6..60), folds in 2..=6usize, seed: u64) {
        let splits = Splitter::folds(folds).seed(seed).split(&labels).unwrap();
        assert_each_row_is_tested_once(&splits, labels.len());
        for split in &splits {
            prop_assert!(split.test.len().abs_diff(labels.len() / folds) <= 1);
            for class in 0..5 {
                let all = labels.iter().filter(|&&label| label == class).count();
                let tested = split.test.iter().filter(|&&row| labels[row] == class).count();
                prop_assert!(tested == all / folds || tested == all.div_ceil(folds));
            }
        }
    }

    #[test]
    fn a_hold_out_gets_its_share_of_each_class(labels in vec(0..4, 10..60), share in 0.1..0.9) {
        let [split] = &Splitter::hold_out(share).split(&labels).unwrap()[..] else { panic!() };
        prop_assert_eq!(sorted(&[&split.train, &split.test]), Vec::from_iter(0..labels.len()));
        prop_assert_eq!(split.test.len() as f64, (share * labels.len() as f64).round());
        for class in 0..4 {
            let all = labels.iter().filter(|&&label| label == class).count();
            let tested = split.test.iter().filter(|&&row| labels[row] == class).count();
            prop_assert!(tested.abs_diff(all * split.test.len() / labels.len()) <= 1);
        }
    }

    #[test]
    fn no_group_or_time_is_on_both_sides(rows in vec((0..3, 0..9), 8..60), folds in 1..=4usize) {
        let (labels, keys): (Vec<i32>, Vec<i32>) = rows.into_iter().unzip();
        prop_assume!(BTreeSet::from_iter(&keys).len() > folds);
        let keys_of = |rows: &[usize]| BTreeSet::from_iter(rows.iter().map(|&row| keys[row]));
        let splitter = if folds == 1 { Splitter::hold_out(0.1) } else { Splitter::folds(folds) };

        let grouped = splitter.clone().by_group(&keys).split(&labels).unwrap();
        if folds > 1 {
            assert_each_row_is_tested_once(&grouped, labels.len());
        }
        let timed = splitter.by_time(&keys).split(&labels).unwrap();
        prop_assert_eq!((grouped.len(), timed.len()), (folds, folds));
        for Split { train, test } in grouped.iter().chain(&timed) {
            prop_assert!(!train.is_empty() && !test.is_empty());
            prop_assert!(keys_of(train).is_disjoint(&keys_of(test)));
        }
        for Split { train, test } in &timed {
            prop_assert!(keys_of(train).last() < keys_of(test).first());
        }
    }
}

#[test]
fn the_seed_decides_the_shuffle() {
    let split = |seed| Splitter::folds(3).seed(seed).split([0; 30]).unwrap();
    assert_eq!(split(1), split(1));
    assert_ne!(split(1), split(2));
}

#[test]
fn groups_are_stratified_too() {
    let labels = Vec::from_iter((0..60).map(|row| row < 15));
    let splits = Splitter::folds(5).by_group((0..60).map(|row| row / 3)).split(&labels).unwrap();
    for Split { test, .. } in splits {
        assert_eq!((test.len(), test.iter().filter(|&&row| labels[row]).count()), (12, 3));
    }
}

#[test]
fn rows_in_order_learn_from_all_of_the_past() {
    let splits = Splitter::folds(2).in_row_order().split([0, 1, 0, 1, 0, 1]).unwrap();
    let first = Split { train: vec![0, 1], test: vec![2, 3] };
    assert_eq!(splits, [first, Split { train: vec![0, 1, 2, 3], test: vec![4, 5] }]);
}

#[test]
fn impossible_splits_say_why() {
    let refusal = |splitter: Splitter| splitter.split([0, 1, 0, 1]).unwrap_err().to_string();
    assert_eq!(refusal(Splitter::folds(1)), "`folds` is 1; it must be at least 2");
    assert_eq!(
        refusal(Splitter::folds(5)),
        "`folds` is 5; it must be at most 4, as there are 4 rows"
    );
    assert!(refusal(Splitter::folds(3).by_group([7, 7, 8, 8])).ends_with("there are 2 groups"));
    assert!(refusal(Splitter::folds(2).by_group([7; 4])).contains("at least 2 groups"));
    assert!(refusal(Splitter::folds(2).by_time([1, 2])).contains("one per row"));
    assert!(refusal(Splitter::hold_out(f64::NAN)).contains("between 0 and 1"));
}
