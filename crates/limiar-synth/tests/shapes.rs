//! Each shape is what it says.

use limiar_synth::{Error, Sample, Shape, Synth};

fn samples(synth: &Synth) -> Vec<Sample> {
    synth.stream().unwrap().collect()
}

fn share_right(synth: &Synth, classify: impl Fn(&Sample) -> usize) -> f64 {
    let all = samples(synth);
    all.iter().filter(|sample| classify(sample) == sample.class()).count() as f64 / all.len() as f64
}

#[test]
fn streams_and_data_sets_hold_the_same_rows_for_the_same_seed() {
    for shape in Shape::ALL {
        let synth = Synth::new(shape).rows(30).noise(0.1).seed(3);
        let (dense, sparse) = (synth.dataset().unwrap(), synth.sparse_dataset().unwrap());
        assert_eq!(dense.features().is_sparse(), shape == Shape::Text);
        assert_eq!(dense.features(), sparse.features());
        let (train, test) = synth.clone().rows(20).split(10).unwrap();
        let rows = train.features().rows().chain(test.features().rows());
        for ((sample, row), &class) in samples(&synth).iter().zip(rows).zip(dense.labels()) {
            assert_eq!((sample.to_vec(), sample.class()), (row.to_vec(), class));
        }
        assert_ne!(samples(&synth), samples(&synth.clone().seed(4)), "{shape:?}");
    }
}

#[test]
fn gates_follow_their_truth_tables() {
    let outputs = |shape| samples(&Synth::new(shape)).iter().map(Sample::class).collect::<Vec<_>>();
    assert_eq!(outputs(Shape::And), [0, 0, 0, 1]);
    assert_eq!(outputs(Shape::Or), [0, 1, 1, 1]);
    assert_eq!(outputs(Shape::Nand), [1, 1, 1, 0]);
    assert_eq!(outputs(Shape::Nor), [1, 0, 0, 0]);
    assert_eq!(outputs(Shape::Xor), [0, 1, 1, 0]);
    assert_eq!(outputs(Shape::Parity), [0, 1, 1, 0, 1, 0, 0, 1]);
    assert_eq!(samples(&Synth::new(Shape::And).bipolar(true))[1].to_vec(), [-1.0, 1.0]);
    let wide = Synth::new(Shape::Parity).features(100);
    assert_eq!(share_right(&wide, |sample| sample.non_zeros().len() % 2), 1.0);
}

#[test]
fn separable_rows_keep_the_margin_and_come_close_to_it() {
    for features in [1, 2, 30] {
        let synth = Synth::new(Shape::Separable).features(features).margin(0.3).seed(5);
        let plane = synth.separator().unwrap();
        let margin = |sample: &Sample| {
            let along: f64 = sample.to_vec().iter().zip(&plane.normal).map(|(x, w)| x * w).sum();
            (along + plane.bias) * if sample.class() == 1 { 1.0 } else { -1.0 }
        };
        let least = samples(&synth).iter().map(margin).fold(f64::INFINITY, f64::min);
        assert!((0.3..0.31).contains(&least), "{least}");
    }
}

#[test]
fn many_separable_classes_stay_two_margins_apart() {
    let all = samples(&Synth::new(Shape::Separable).classes(5).rows(500).margin(0.2));
    let pairs = all.iter().flat_map(|a| all.iter().map(move |b| (a, b)));
    let gaps = pairs.filter(|(a, b)| a.class() < b.class()).map(|(a, b)| {
        let (a, b) = (a.to_vec(), b.to_vec());
        (a[0] - b[0]).hypot(a[1] - b[1])
    });
    assert!((0.4..0.45).contains(&gaps.fold(f64::INFINITY, f64::min)));
}

#[test]
fn the_best_rule_makes_the_bayes_error() {
    let two = Synth::new(Shape::Gaussians).bayes_error().unwrap();
    assert!((two - 0.158_655_253_931_457).abs() < 1e-12);
    let synth = Synth::new(Shape::Gaussians).classes(3).features(4).noise(0.8).rows(40_000);
    let nearest_mean = |sample: &Sample| {
        let along = sample.to_vec().iter().sum::<f64>() / 2.0;
        usize::from(along > -1.0) + usize::from(along > 1.0)
    };
    assert!((1.0 - share_right(&synth, nearest_mean) - synth.bayes_error().unwrap()).abs() < 0.006);
}

#[test]
fn figures_without_noise_lie_on_their_curves() {
    let clean = |shape, classes| Synth::new(shape).classes(classes).noise(0.0);
    let ring = |s: &Sample| (s.to_vec()[0].hypot(s.to_vec()[1]) * 3.0).round() as usize - 1;
    assert_eq!(share_right(&clean(Shape::Circles, 3), ring), 1.0);
    let moon = |s: &Sample| usize::from((s.to_vec()[0].hypot(s.to_vec()[1]) - 1.0).abs() > 1e-9);
    assert_eq!(share_right(&clean(Shape::Moons, 2), moon), 1.0);
    for (classes, side) in [(2, 4.0), (3, 3.0)] {
        let place = |x: &f64| ((x + 1.0) / 2.0 * side) as usize;
        let square = |s: &Sample| s.to_vec().iter().map(place).sum::<usize>() % classes;
        assert_eq!(share_right(&clean(Shape::Checkerboard, classes), square), 1.0);
    }
}

#[test]
fn noise_flips_that_share_of_the_bits() {
    for shape in [Shape::Patterns, Shape::Glyphs] {
        let bits = |noise| -> Vec<f64> {
            samples(&Synth::new(shape).noise(noise)).iter().flat_map(Sample::to_vec).collect()
        };
        let (clean, noisy) = (bits(0.0), bits(0.2));
        let flipped = clean.iter().zip(&noisy).filter(|(a, b)| a != b).count();
        assert!((flipped as f64 / clean.len() as f64 - 0.2).abs() < 0.01);
    }
}

#[test]
fn text_is_sparse_and_its_words_tell_the_class() {
    let synth = Synth::new(Shape::Text);
    let stored = synth.dataset().unwrap().features().stored_count();
    assert!((75_000..85_000).contains(&stored), "{stored}");
    let topic = |sample: &Sample| {
        let odd = sample.non_zeros().iter().filter(|(word, _)| word % 2 == 1);
        usize::from(odd.map(|(_, count)| count).sum::<f64>() > 46.0)
    };
    assert!((0.95..1.0).contains(&share_right(&synth, topic)));
}

#[test]
fn settings_that_a_shape_cannot_meet_are_errors() {
    let refused = [
        Synth::new(Shape::Xor).classes(3),
        Synth::new(Shape::Moons).features(1),
        Synth::new(Shape::Blobs).features(0),
        Synth::new(Shape::And).features(usize::MAX),
        Synth::new(Shape::Glyphs).noise(1.5),
        Synth::new(Shape::Blobs).noise(f64::NAN),
        Synth::new(Shape::Separable).margin(-1.0),
        Synth::new(Shape::Separable).features(1).classes(3),
        Synth::new(Shape::Text).features(2).classes(3),
    ];
    for synth in refused {
        assert!(matches!(synth.dataset(), Err(Error::Parameter { .. })), "{synth:?}");
    }
    let huge = Synth::new(Shape::Blobs).rows(usize::MAX);
    assert!(matches!(huge.dataset(), Err(Error::TooLarge { .. })));
    assert_eq!(huge.stream().unwrap().take(3).count(), 3);
}
