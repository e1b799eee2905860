//! The perceptron, kept as a count of mistakes on each row.

use anyhow::Result;
use limiar::data::Table;
use limiar::plot::{Axis, Chart, Figure, Style};
use limiar::prelude::*;
use limiar::synth::{Shape, Synth};

use super::line::{linear_neuron, target};
use crate::demo::lesson::{Frame, Lesson, number, vector};
use crate::demo::scene::Scene;

const EPOCHS: usize = 200;

pub(super) fn teach(lesson: &mut Lesson, file: Option<&Table>) -> Result<()> {
    lesson.say(
        "Every correction adds yᵢxᵢ to w, so w = Σ αᵢyᵢxᵢ, where αᵢ counts the mistakes on row i. \
         The dual perceptron keeps only those counts, and answers with Σ αᵢyᵢ(xᵢ·x) + b. Rows then \
         appear only in dot products, which a kernel can replace.",
    );
    if file.is_none() {
        separable(lesson)?;
    }
    let scene = Scene::choose(lesson, file, 2, &Synth::new(Shape::Gaussians).rows(40).noise(0.8))?;
    inseparable(lesson, &scene)
}

fn textbook() -> DualPerceptron {
    DualPerceptron::new().kernel(Kernel::linear()).shuffle(false).pocket(false).epochs(EPOCHS)
}

fn separable(lesson: &mut Lesson) -> Result<()> {
    let rows = [
        [-2.0, 1.0],
        [3.0, 1.0],
        [1.0, -2.0],
        [0.0, 3.0],
        [-1.0, -1.0],
        [2.0, 3.0],
        [0.0, 1.0],
        [3.0, -1.0],
        [-2.0, 3.0],
        [4.0, 2.0],
    ];
    let scene = Scene::of(Dataset::new(Features::dense(rows.concat(), 2)?, [0, 1].repeat(5))?);
    let examples = scene.train.examples()?;
    let (mut dual, mut primal) =
        (textbook().start(&examples)?, Perceptron::new().shuffle(false).start(&examples)?);
    let top =
        0.5 + textbook().fit(&scene.train)?.machines()[0].alphas().into_iter().fold(0.0, f64::max);
    let (mut frames, mut same) = (Vec::new(), true);
    for epoch in 1.. {
        let (stop, _) = (dual.step()?, primal.step()?);
        let (model, theirs) = (dual.model()?, primal.model()?);
        let (ours, theirs, mistakes) =
            (linear_neuron(&model)?, &theirs.neurons()[0], theirs.corrections());
        same &= ours == *theirs && dual.mistakes().iter().sum::<f64>() == mistakes as f64;
        let mut picture = scene.regions(&format!("α after epoch {epoch}"), &model)?;
        for ([x, y], alpha) in rows.into_iter().zip(dual.mistakes()) {
            picture.label([x, y + 0.42], &format!("α = {alpha}"), Style::ink());
        }
        let caption = format!(
            "Epoch {epoch}: Σ αᵢyᵢxᵢ = {} and b = {}. The primal perceptron has w = {} and b = {}.",
            vector(ours.weights()),
            number(ours.bias()),
            vector(theirs.weights()),
            number(theirs.bias()),
        );
        frames.push(Frame::new(caption, [picture.finish(), counts(&scene, &dual.mistakes(), top)]));
        if stop.is_some() {
            break;
        }
    }
    let epochs = frames.len();
    lesson.slider("epoch", frames, usize::MAX);
    let alphas = dual.mistakes();
    lesson.table(
        ["row", "x", "y", "α", "α·y·x"],
        (0..rows.len()).map(|at| {
            let (y, alpha) = (target(scene.labels()[at]), alphas[at]);
            [
                (at + 1).to_string(),
                vector(&rows[at]),
                number(y),
                number(alpha),
                vector(&rows[at].map(|x| alpha * y * x)),
            ]
        }),
    );
    let model = dual.model()?;
    lesson.claim(
        same && model.report().stop.converged(),
        format!(
            "The last column adds up to w = {}. After each of the {epochs} epochs that sum is \
             exactly the primal perceptron's w, and Σ α (finally {}) is its count of mistakes.",
            vector(linear_neuron(&model)?.weights()),
            alphas.iter().sum::<f64>(),
        ),
    );
    Ok(())
}

/// A bar for each row's α.
fn counts(scene: &Scene, alphas: &[f64], top: f64) -> Figure {
    let x = Axis::new("row", 0.3..alphas.len() as f64 + 0.7).whole();
    let mut chart = Chart::new("Mistakes on each row", x, Axis::new("α", 0.0..top).whole());
    for ((row, &alpha), &class) in (1..).map(f64::from).zip(alphas).zip(scene.labels()) {
        chart.block(
            [row - 0.35, 0.0],
            [row + 0.35, alpha],
            Style::series(class).named(&scene.classes[class]),
        );
    }
    chart.finish()
}

fn inseparable(lesson: &mut Lesson, scene: &Scene) -> Result<()> {
    lesson.say(
        "If no line separates the classes, every epoch has a mistake, and the α of the awkward \
         rows grows without bound. That is why training has a limit on epochs, and why the SVM \
         caps α at C.",
    );
    let examples = scene.train.examples()?;
    let mut runs = Vec::new();
    let kernels = [("linear kernel", Kernel::linear()), ("RBF kernel", Kernel::rbf().gamma(5.0))];
    for (name, kernel) in kernels {
        let mut training = textbook().kernel(kernel).start(&examples)?;
        let alphas = (0..EPOCHS)
            .map(|_| training.step().map(|_| training.mistakes()))
            .collect::<Result<Vec<_>, _>>()?;
        let totals = Vec::from_iter(alphas.iter().map(|alphas| alphas.iter().sum::<f64>()));
        runs.push((name, totals, training));
    }
    let (_, totals, training) = &runs[0];
    let (alphas, half, all) = (training.mistakes(), totals[EPOCHS / 2 - 1], totals[EPOCHS - 1]);

    let mut picture = scene.regions(&format!("α after {EPOCHS} epochs"), &training.model()?)?;
    let largest = alphas.iter().copied().fold(1.0, f64::max);
    for (point, alpha) in scene.points().into_iter().zip(&alphas).filter(|&(_, &alpha)| alpha > 0.0)
    {
        picture.points(
            [point],
            Style::ink()
                .hollow()
                .width(1.0)
                .radius(7.0 + 15.0 * alpha / largest)
                .named("α > 0; wider is larger"),
        );
    }
    let y = Axis::around("Σ α", runs.iter().flat_map(|line| line.1.clone()).chain([0.0]));
    let mut chart = Chart::new("The mistakes add up", Axis::new("epoch", 0.0..EPOCHS as f64), y);
    for ((name, totals, _), style) in runs.iter().zip([Style::series(4), Style::series(2).dashed()])
    {
        chart.line(
            (1..).zip(totals).map(|(epoch, &total)| [f64::from(epoch), total]),
            style.named(*name),
        );
    }
    chart.note("The RBF kernel's space is large enough to separate any distinct rows, given time.");
    lesson.show(Figure::row([picture.finish(), chart.finish()]));
    if training.model()?.report().stop.converged() {
        lesson.say(format!("A line separates these classes, so Σ α stops at {all}."));
        return Ok(());
    }
    lesson.claim(all > 1.8 * half, format!(
        "With the linear kernel Σ α keeps growing: it is {half} after {} epochs, and {all} after \
         {EPOCHS}.", EPOCHS / 2));
    Ok(())
}
