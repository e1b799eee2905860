//! Fitting in batches, or merging the fits of parts, equals fitting at once.

use limiar_laws::config;
use limiar_laws::strategies::{blobs, weighted};
use limiar_stats::*;
use limiar_synth::{Shape, Synth};
use proptest::prelude::*;

use crate::{Data, assert_close, counts, dataset};

fn check<E>(settings: E, data: &Data, size: usize)
where
    E: Estimator + Learner<Model = BayesModel<Estimated<E>>>,
{
    let scores = |model: &Classifier<E::Model, usize>| model.scores(data.features()).unwrap();
    let at_once = scores(&settings.fit(data).unwrap());
    let same = |model| assert_close(scores(&model).as_slice(), at_once.as_slice(), 1e-6);

    // Classes take turns, so each half holds them all.
    let rows = Vec::from_iter(0..data.features().len());
    let (first, second) = rows.split_at(rows.len() / 2);
    let [head, tail] = [first, second].map(|rows| settings.fit(&data.select(rows)).unwrap());
    same(settings.merge(&head, &tail).unwrap());
    same(
        second
            .chunks(size)
            .fold(head, |model, rows| settings.fit_more(&model, &data.select(rows)).unwrap()),
    );

    let parts = rows
        .chunks(size)
        .chain([&[][..]])
        .map(|rows| settings.summarise(data.select(rows).batch()).unwrap());
    let all = parts.rev().reduce(|all, part| all.merged(&part).unwrap()).unwrap();
    same(Classifier::new(settings.estimate(all).unwrap(), data.classes().to_vec()).unwrap());
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn batches_and_merges_equal_one_fit(
        data in weighted(prop_oneof![3 => blobs(10..80, 1..9, 2..5), 1 => blobs(10..60, 70..80, 2..4)]),
        size in 1..20_usize,
    ) {
        check(GaussianNb::new(), &data, size);
        check(Lda::new(), &data, size);
        check(Qda::new(), &data, size);
        check(Qda::new().shrinkage(0.2).priors(Priors::Uniform), &data, size);
        check(BernoulliNb::new(), &data, size);
        check(MultinomialNb::new(), &counts(&data), size);
        check(CategoricalNb::new(), &counts(&data), size);
    }
}

/// So many rows are summarised a share at a time.
#[test]
fn many_rows_equal_their_parts() {
    let data = Synth::new(Shape::Blobs).rows(9000).features(3).classes(2).dataset().unwrap();
    check(Lda::new(), &data, 1000);
    check(Qda::new(), &data, 1000);
    check(CategoricalNb::new(), &counts(&data), 1000);
}

#[test]
fn only_like_is_merged_with_like() {
    let (narrow, wide) =
        (dataset(&[[0.0], [1.0]], &[0, 1]), dataset(&[[0.0; 2], [1.0; 2]], &[0, 1]));
    let (renamed, settings) = (dataset(&[[0.0], [1.0]], &[0, 2]), Lda::new());
    let model = settings.fit(&narrow).unwrap();
    assert!(matches!(settings.fit_more(&model, &wide), Err(Error::Width { .. })));
    assert!(matches!(settings.fit_more(&model, &renamed), Err(Error::UnknownLabel { row: 1 })));
    assert!(settings.merge(&model, &settings.fit(&renamed).unwrap()).is_err());
    assert!(settings.merge(&model, &Lda::new().shrinkage(0.5).fit(&narrow).unwrap()).is_err());
    let one_class = settings.summarise(narrow.select(&[0]).batch()).unwrap();
    assert!(matches!(settings.estimate(one_class), Err(Error::EmptyClass { class: 1 })));
}
