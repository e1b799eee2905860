//! Priors, posteriors, and the error that no classifier can beat.

use anyhow::Result;
use limiar::core::predict;
use limiar::data::Table;
use limiar::nalgebra::DMatrix;
use limiar::plot::{Axis, Chart, Style};
use limiar::prelude::*;
use limiar::stats::{BayesModel, Gaussians};
use limiar::synth::{Shape, Synth};

use crate::demo::lesson::{Frame, Lesson, number, percent};
use crate::demo::scene::{Data, Scene, error};

const PRIORS: [f64; 11] = [0.01, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.99];

pub(super) fn teach(lesson: &mut Lesson, file: Option<&Table>) -> Result<()> {
    lesson.say(
        "P(G|x) = p(x|G)·P(G) / Σ p(x|G′)·P(G′). Choosing the class whose posterior is largest \
         makes the fewest mistakes. The densities p(x|G) say what each class looks like, and the \
         priors P(G) how common it is.",
    );
    if file.is_none() {
        known_densities(lesson)?;
    }
    let scene =
        Scene::choose(lesson, file, 8, &Synth::new(Shape::Blobs).rows(150).noise(1.7).seed(2))?;
    fitted_densities(lesson, &scene)?;
    if file.is_none() { bayes_error(lesson) } else { Ok(()) }
}

fn known_densities(lesson: &mut Lesson) -> Result<()> {
    let xs = Vec::from_iter((-5000..=5000).map(|step| f64::from(step) / 1000.0));
    let line = Features::dense(&xs[..], 1)?;
    let (mut frames, mut cuts, mut worst) = (Vec::new(), Vec::new(), 0.0_f64);
    for prior in PRIORS {
        let priors = [1.0 - prior, prior];
        let model = BayesModel::new(
            Gaussians::new(
                &DMatrix::from_row_slice(2, 1, &[-1.0, 1.0]),
                &[DMatrix::identity(1, 1)],
            )?,
            &priors,
        )?;
        let cut = xs[predict::classes(&model, &line)?.partition_point(|&class| class == 0)];
        worst = worst.max((cut - (priors[0] / priors[1]).ln() / 2.0).abs());
        cuts.push(cut);

        let x = Axis::new("x", -5.0..5.0);
        let mut joint = Chart::sized(
            "Density times prior",
            x.clone(),
            Axis::new("p(x|G)·P(G)", 0.0..0.42),
            [400.0, 260.0],
        );
        let mut posterior =
            Chart::sized("Posterior", x, Axis::new("P(G|x)", -0.03..1.03), [400.0, 260.0]);
        let height = |class: usize, x: f64| {
            priors[class] * (-(x - [-1.0, 1.0][class]).powi(2) / 2.0).exp()
                / std::f64::consts::TAU.sqrt()
        };
        let lesser = xs.iter().map(|&x| [x, height(0, x).min(height(1, x))]);
        let posteriors = predict::probabilities(&model, &line)?;
        for class in 0..2 {
            let style = Style::series(class).width(2.5).named(format!("class {class}"));
            joint.function(|x| height(class, x), style.clone());
            posterior.line(
                xs.iter().zip(posteriors.chunks(2)).map(|(&x, both)| [x, both[class]]),
                style,
            );
        }
        joint.area(
            lesser.clone().chain([[5.0, 0.0], [-5.0, 0.0]]),
            Style::ink().opacity(0.25).named("Bayes error"),
        );
        for chart in [&mut joint, &mut posterior] {
            chart.straight([1.0, 0.0], -cut, Style::ink().dashed().width(1.3).named("boundary"));
        }
        let least_error = lesser.map(|[_, height]| height / 1000.0).sum();
        let caption = format!(
            "P(class 1) = {prior}: the boundary is at x = {cut:.2}, and the Bayes error is {}.",
            percent(least_error)
        );
        frames.push(Frame::new(caption.replace('-', "−"), [joint.finish(), posterior.finish()]));
    }
    lesson.slider("prior", frames, 3);
    lesson.claim(
        worst < 0.002,
        format!(
            "For unit Gaussians at −1 and 1 the boundary follows ½·ln(P(class 0)/P(class 1)), to \
             within {worst:.3}. It is at {} when class 1 has a prior of 0.01, and at {} when it \
             has 0.99: the commoner class takes more ground.",
            number(cuts[0]),
            number(cuts[cuts.len() - 1]),
        ),
    );
    Ok(())
}

fn fitted_densities(lesson: &mut Lesson, scene: &Scene) -> Result<()> {
    lesson.say(
        "In practice the densities are fitted too. Here each class gets a Gaussian of its own \
         (QDA), and only the priors change.",
    );
    let (fitted, _) = Qda::new().fit(&scene.train)?.into_parts();
    let (name, others) = (&scene.classes[0], scene.classes.len() - 1);
    let (mut frames, mut shares) = (Vec::new(), Vec::new());
    for prior in PRIORS {
        let model = fitted
            .clone()
            .with_priors(&[vec![prior], vec![(1.0 - prior) / others as f64; others]].concat())?;
        let mut picture = scene.regions(&format!("P({name}) = {prior}"), &model)?;
        for class in 0..=others {
            picture.ellipse(
                model.density().mean(class),
                &model.density().covariance(class),
                Style::series(class).width(1.5),
            )?;
        }
        picture.note("Ellipses lie two standard deviations from the means.");
        let answers = predict::classes(&model, scene.test.features())?;
        let share =
            answers.iter().filter(|&&class| class == 0).count() as f64 / answers.len() as f64;
        frames.push(Frame::new(
            format!("With a prior of {prior}, {name} is given {} of new rows.", percent(share)),
            [picture.finish()],
        ));
        shares.push(share);
    }
    lesson.slider("prior", frames, 4);
    lesson.claim(
        shares.is_sorted(),
        format!(
            "Raising the prior of {name} never costs it a row: its share goes from {} to {}.",
            percent(shares[0]),
            percent(shares[shares.len() - 1])
        ),
    );
    Ok(())
}

fn bayes_error(lesson: &mut Lesson) -> Result<()> {
    const SIZES: [usize; 8] = [20, 40, 80, 160, 320, 640, 1280, 2560];
    const SEEDS: u32 = 5;
    lesson.say(
        "Where the densities overlap, even the best rule is sometimes wrong. With more rows, a \
         model of the right family comes down to that Bayes error and no further. One nearest \
         neighbour never gets there.",
    );
    let synth = Synth::new(Shape::Gaussians).features(5);
    let floor = synth.bayes_error().unwrap_or(f64::NAN);
    let test: Data = synth.clone().rows(20_000).seed(SEEDS.into()).dataset()?;
    let mean_error = |learner: &AnyLearner, rows| {
        let one = |seed: u32| {
            error(
                learner.fit(&synth.clone().rows(rows).seed(seed.into()).dataset()?)?.model(),
                &test,
            )
        };
        Ok((0..SEEDS).map(one).sum::<Result<f64>>()? / f64::from(SEEDS))
    };
    let (x, y) = (
        Axis::new("training rows", 15.0..3400.0).logarithmic(),
        Axis::new("error on new rows (%)", 12.0..36.0),
    );
    let mut chart = Chart::sized("Down to the Bayes error", x, y, [520.0, 300.0]);
    let learners = [
        ("LDA", AnyLearner::of(Lda::new())?),
        ("QDA", AnyLearner::of(Qda::new())?),
        ("1 neighbour", AnyLearner::of(Knn::new().k(1))?),
    ];
    let mut finals = Vec::new();
    for (series, (name, learner)) in learners.iter().enumerate() {
        let errors = SIZES
            .into_iter()
            .map(|rows| mean_error(learner, rows))
            .collect::<Result<Vec<f64>>>()?;
        let (points, style) = (
            SIZES.iter().zip(&errors).map(|(&rows, error)| [rows as f64, 100.0 * error]),
            Style::series(series).named(*name),
        );
        chart.line(points.clone(), style.clone()).points(points, style);
        finals.push(errors[SIZES.len() - 1]);
    }
    chart.straight(
        [0.0, 1.0],
        -100.0 * floor,
        Style::ink().dashed().width(1.3).named("Bayes error"),
    );
    chart.note(format!("Two Gaussians in five features; the mean of {SEEDS} training sets."));
    lesson.show(chart.finish());
    let three_errors = 3.0 * (floor * (1.0 - floor) / test.features().len() as f64).sqrt();
    lesson.claim(
        (finals[0] - floor).abs() < three_errors && finals[2] > floor + 0.03,
        format!(
            "The Bayes error is Φ(−1) = {}. On 20,000 new rows LDA makes {}, which is that to \
             within sampling error; one neighbour makes {}.",
            percent(floor),
            percent(finals[0]),
            percent(finals[2]),
        ),
    );
    Ok(())
}
