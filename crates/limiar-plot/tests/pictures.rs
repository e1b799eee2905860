//! Pictures are well-formed, small and true, whatever the data and its names.

use limiar_core::nalgebra::DMatrix;
use limiar_core::{Dataset, Examples, Features, Learner, Model, Pairwise, Result};
use limiar_eval::{Answers, Confusion, Scores, Splitter};
use limiar_plot::{Axis, Boundary, Figure, LearningCurve, Plane, Style, confusion, roc};
use limiar_synth::{Shape, Synth};

const HOSTILE: [&str; 2] = ["</text><script>alert(1)</script>", "a & \"b\"\0\u{1b}]]>"];

/// A two-class model with this decision function.
struct Decide(usize, fn(&[f64]) -> f64);

impl Model for Decide {
    fn width(&self) -> usize {
        self.0
    }

    fn class_count(&self) -> usize {
        2
    }

    fn write_scores(&self, rows: &Features, scores: &mut [f64]) -> Result<()> {
        rows.rows()
            .zip(scores.chunks_mut(2))
            .for_each(|(x, scores)| scores[1] = self.1(&x.to_vec()));
        Ok(())
    }

    fn as_pairwise(&self) -> Option<&dyn Pairwise> {
        Some(self)
    }
}

impl Pairwise for Decide {
    fn write_decisions(&self, rows: &Features, decisions: &mut [f64]) -> Result<()> {
        rows.rows().zip(decisions).for_each(|(x, decision)| *decision = self.1(&x.to_vec()));
        Ok(())
    }
}

/// Every piece of text in a picture, which must be small, well-formed and free of scripts.
fn words(figure: &Figure) -> Vec<String> {
    let svg = figure.to_string();
    assert!(svg.len() < 300_000, "{} bytes", svg.len());
    assert!(!svg.contains("NaN") && !svg.contains("inf"));
    let document = roxmltree::Document::parse(&svg).unwrap();
    assert!(!document.descendants().any(|node| node.has_tag_name("script")));
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.filter_map(|node| Some(node.text()?.trim().into())).collect()
}

fn scores_of(model: &dyn Model, data: &Dataset<usize>) -> Scores {
    let mut scores = Scores::new(2);
    scores.add(&Answers::of(model, data.features()).unwrap(), data.batch().labels(), None).unwrap();
    scores
}

#[test]
fn names_stay_text() -> Result<()> {
    let data = Synth::new(Shape::Gaussians).rows(40).dataset()?;
    let plane = Plane::pair(data.features(), [0, 1], HOSTILE)?;
    let scores = scores_of(&Decide(2, |x| x[0]), &data);
    let figures = [
        Boundary::new(HOSTILE[0], plane, data.batch(), &HOSTILE)?.finish(),
        confusion(HOSTILE[0], &scores, &HOSTILE)?,
        roc(HOSTILE[0], &scores, &HOSTILE)?,
    ];
    for words in figures.iter().map(words) {
        assert!(words.contains(&HOSTILE[0].into()));
        assert!(words.iter().any(|text| text.starts_with("a & \"b\"  ]]>")));
    }
    Ok(())
}

#[test]
fn the_boundary_and_margins_are_drawn_where_the_model_has_them() -> Result<()> {
    // The model sees (x − 100)/10, so its boundary is at 110 and its margins at 105 and 115.
    let plane = Plane::pair(&Features::dense(vec![0.0; 2], 2)?, [0, 1], ["x", "y"])?;
    let axes = [Axis::new("x", 100.0..136.0), Axis::new("y", 0.0..1.0)];
    let mut picture = Boundary::empty("", plane.in_units([100.0, 0.0], [10.0, 1.0]), axes);
    let model = Decide(2, |x| 2.0 * (x[0] - 1.0));
    picture.regions(&model)?.margins(&model)?;
    let svg = picture.finish().to_string();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let inner = document.descendants().filter(|node| node.has_tag_name("svg")).nth(1).unwrap();
    let lines = inner.descendants().filter(|node| node.has_attribute("stroke"));
    let pixel_across = |line: roxmltree::Node| {
        let numbers =
            line.attribute("d").unwrap().split(['M', 'z', ' ']).flat_map(str::parse::<f64>);
        numbers.step_by(2).map(f64::round).find(|x| x % 50.0 == 0.0)
    };
    assert_eq!(Vec::from_iter(lines.filter_map(pixel_across)), [100.0, 150.0, 50.0]);
    Ok(())
}

#[test]
fn the_busiest_pictures_stay_small_and_say_what_they_leave_out() -> Result<()> {
    let data = Synth::new(Shape::Blobs).rows(20_000).classes(200).dataset()?;
    let plane = Plane::pair(data.features(), [0, 1], ["x", "y"])?;
    let mut picture = Boundary::new("busy", plane, data.batch(), data.classes())?;
    let speckle = Decide(2, |x| 3.0 * (1e3 * x[0] * x[1]).sin());
    picture.regions(&speckle)?.margins(&speckle)?.rings(data.features(), "support vectors")?;
    for row in data.features().rows().take(200) {
        picture.ellipse(&row.to_vec(), &DMatrix::identity(2, 2), Style::ink())?;
    }
    let said = words(&picture.finish()).join(" ");
    assert!(said.contains("of 20000 rows are drawn") && said.contains("Only 80 ellipses"));

    let answers = Vec::from_iter((0..20_000).map(|row| row / 100));
    let matrix = Confusion::of(data.batch().labels(), &answers)?;
    assert!(words(&confusion("", &matrix, data.classes())?).join(" ").contains("Of 200 classes"));
    let large = Synth::new(Shape::Gaussians).rows(100_000).dataset()?;
    let curve = roc("", &scores_of(&Decide(2, |x| x[0] + x[1]), &large), large.classes())?;
    // Φ(√2), for unit Gaussians two apart.
    assert!(words(&curve).iter().any(|text| text.starts_with("1 (area 0.92")));
    Ok(())
}

#[test]
fn the_principal_plane_follows_the_spread_in_dense_and_sparse_rows() -> Result<()> {
    let synth = Synth::new(Shape::Gaussians).features(9).noise(0.05).rows(200);
    for data in [synth.dataset()?, synth.sparse_dataset()?] {
        let plane = Plane::principal(data.features())?;
        let places = plane.project(data.features())?;
        assert!(places.iter().all(|[a, b]| (a.abs() - 1.0).abs() < 0.2 && b.abs() < 0.25));
        let said =
            words(&Boundary::new("", plane, data.batch(), data.classes())?.finish()).join(" ");
        assert!(
            said.contains("component 1 (98% of the variance)") && said.contains("projection of 9")
        );
    }
    Ok(())
}

#[test]
fn flat_huge_and_tiny_data_is_drawn() -> Result<()> {
    for [a, b] in [[0.0, 0.0], [1e9, 1e9 + 1.0], [1e-30, 2e-30], [-1e100, 1e100]] {
        for width in [1, 2, 3] {
            let data = Dataset::new(&vec![vec![a; width], vec![b; width]], [0, 1])?;
            let plane = match width {
                1 => Plane::single("x"),
                2 => Plane::pair(data.features(), [0, 1], ["x", "y"])?,
                _ => Plane::principal(data.features())?,
            };
            let mut picture = Boundary::new("", plane, data.batch(), data.classes())?;
            picture.regions(&Decide(width, |x| x[0]))?;
            assert!(words(&picture.finish()).len() > 6);
        }
    }
    Ok(())
}

#[test]
fn the_confusion_matrix_has_a_row_per_true_class() -> Result<()> {
    let matrix = Confusion::of(&[0, 0, 0, 1, 1, 1, 1], &[0, 1, 1, 1, 1, 1, 1])?;
    assert_eq!(
        words(&confusion("T", &matrix, &["a", "b"])?)[..8],
        ["T", "a", "a", "1", "2", "b", "b", "4"]
    );
    assert!(confusion("T", &matrix, &["a"]).is_err());
    Ok(())
}

/// Right on every row if it has seen 50, always wrong before that, and unable to learn from under
/// 15.
struct LateBloomer;

impl Learner for LateBloomer {
    type Model = Decide;

    fn learn(&self, examples: &Examples) -> Result<Decide> {
        limiar_core::check::parameter("rows", examples.len(), examples.len() >= 15, "15")?;
        Ok(Decide(1, if examples.len() >= 50 { |x| x[0] } else { |x| -x[0] }))
    }
}

#[test]
fn a_learning_curve_fits_growing_shares_and_skips_those_too_small() -> Result<()> {
    let synth = Synth::new(Shape::Gaussians).features(1).noise(0.01);
    let measure = |rows| {
        LearningCurve::measure(
            &LateBloomer,
            &synth.clone().rows(rows).dataset()?,
            &Splitter::folds(3),
            0,
        )
    };
    let curve = measure(120)?;
    let found = Vec::from_iter(curve.points().iter().map(|point| (point.rows, point.held_out[0])));
    assert_eq!(found, [(16.0, 0.0), (28.0, 0.0), (44.0, 0.0), (60.0, 1.0), (80.0, 1.0)]);
    assert!(words(&curve.draw("")).contains(&"held-out rows".into()));
    assert!(measure(12).is_err());
    Ok(())
}
