//! Three rules for one neuron, on classes that no line separates.

use anyhow::Result;
use limiar::data::Table;
use limiar::neuron::NeuronModel;
use limiar::plot::{Axis, Chart, Style};
use limiar::prelude::*;
use limiar::synth::{Shape, Synth};

use super::line::draw_line;
use crate::demo::lesson::{Frame, Lesson, percent};
use crate::demo::scene::{Scene, error};

const EPOCHS: usize = 30;

/// One rule's model and training error after each epoch.
struct Run {
    name: &'static str,
    style: Style,
    models: Vec<NeuronModel>,
    errors: Vec<f64>,
}

pub(super) fn teach(lesson: &mut Lesson, file: Option<&Table>) -> Result<()> {
    let scene = Scene::choose(lesson, file, 2, &Synth::new(Shape::Gaussians).rows(200))?;
    lesson.say(
        "Where classes overlap some row is always wrong, so the perceptron never settles, and its \
         last line is a matter of luck. The pocket runs the same rule but keeps the best weights \
         so far. ADALINE takes the error before the threshold, w += η(y − w·x)x, and settles on \
         the least-squares line.",
    );
    let runs = train(&scene)?;
    let y = Axis::around(
        "training error (%)",
        runs.iter().flat_map(|run| &run.errors).map(|error| 100.0 * error),
    );
    let mut frames = Vec::new();
    for epoch in 1..=EPOCHS {
        let mut picture = scene.picture(&format!("After epoch {epoch}"))?;
        let mut chart = Chart::sized(
            "Error by epoch",
            Axis::new("epoch", 0.0..EPOCHS as f64 + 1.0),
            y.clone(),
            [440.0, 360.0],
        );
        for run in &runs {
            draw_line(&mut picture, &run.models[epoch - 1].neurons()[0], run.style.clone());
            let points =
                (1..).zip(&run.errors[..epoch]).map(|(at, error)| [f64::from(at), 100.0 * error]);
            chart
                .line(points.clone(), run.style.clone())
                .points(points.last(), run.style.clone().radius(5.0));
        }
        let errors =
            runs.each_ref().map(|run| format!("{} {}", run.name, percent(run.errors[epoch - 1])));
        frames.push(Frame::new(
            format!("Epoch {epoch}: {}.", errors.join(", ")),
            [picture.finish(), chart.finish()],
        ));
    }
    lesson.slider("epoch", frames, usize::MAX);

    let row = |run: &Run| {
        let (best, worst) = run.late_range();
        let unseen = error(&run.models[EPOCHS - 1], &scene.test)?;
        Ok([run.name.into(), percent(best), percent(worst), percent(unseen)])
    };
    lesson.table(
        ["rule", "best of the last 20 epochs", "worst", "on new rows"],
        runs.iter().map(row).collect::<Result<Vec<_>>>()?,
    );
    let [perceptron, pocket, adaline] = &runs;
    let swing = |run: &Run| 100.0 * (run.late_range().1 - run.late_range().0);
    let never_worse =
        pocket.errors.iter().zip(&perceptron.errors).all(|(kept, latest)| kept <= latest);
    lesson.claim(
        pocket.errors.is_sorted_by(|a, b| a >= b) && never_worse,
        format!(
            "The pocket's error never rises, is never above the perceptron's, and ends at {}.",
            percent(pocket.errors[EPOCHS - 1])
        ),
    );
    if pocket.errors[EPOCHS - 1] == 0.0 {
        lesson.say("A line separates these classes, so the perceptron settles too.");
        return Ok(());
    }
    lesson.claim(
        swing(perceptron) > 3.0 * swing(adaline),
        format!(
            "The perceptron is far less steady: over the last 20 epochs its error swings by {:.1} \
             points, and ADALINE's by {:.1}.",
            swing(perceptron),
            swing(adaline),
        ),
    );
    Ok(())
}

impl Run {
    /// The least and the greatest error in the last 20 epochs.
    fn late_range(&self) -> (f64, f64) {
        self.errors[EPOCHS - 20..]
            .iter()
            .fold((1.0, 0.0), |(best, worst), &error| (error.min(best), error.max(worst)))
    }
}

fn train(scene: &Scene) -> Result<[Run; 3]> {
    let examples = scene.train.examples()?;
    let (mut pocket, mut adaline) =
        (Pocket::new().start(&examples)?, Adaline::new().start(&examples)?);
    let styles = [
        ("perceptron", Style::series(4).dashed()),
        ("pocket", Style::ink()),
        ("ADALINE", Style::series(2).width(3.0)),
    ];
    let mut runs = styles.map(|(name, style)| Run {
        name,
        style: style.named(name),
        models: Vec::new(),
        errors: Vec::new(),
    });
    for _ in 0..EPOCHS {
        pocket.step()?;
        adaline.step()?;
        for (run, model) in
            runs.iter_mut().zip([pocket.latest()?, pocket.model()?, adaline.model()?])
        {
            run.errors.push(error(&model, &scene.train)?);
            run.models.push(model);
        }
    }
    Ok(runs)
}
