//! The perceptron on AND, in numbers that can be checked by hand.

use anyhow::{Result, ensure};
use limiar::neuron::{Neuron, NeuronModel, PerceptronRule};
use limiar::plot::{Figure, Point, Style};
use limiar::prelude::*;
use limiar::synth::{Shape, Synth};

use super::line::{draw_normal, target};
use crate::demo::lesson::{Frame, Lesson, number, vector};
use crate::demo::scene::{Scene, error};

const MAX_EPOCHS: usize = 100;

/// One row, shown to the neuron.
struct Visit {
    epoch: usize,
    x: Point,
    target: f64,
    net: f64,
    output: f64,
    margin: f64,
    before: Neuron,
    after: Neuron,
}

impl Visit {
    fn corrected(&self) -> bool {
        self.before != self.after
    }
}

pub(super) fn teach(lesson: &mut Lesson) -> Result<()> {
    lesson.say(
        "Start with w = (0, 0) and b = 0, and take the four rows in order. The target y is +1 for \
         (1, 1) and −1 for the others. A row's margin is y(w·x + b). If it is above 0, do nothing; \
         otherwise add y·x to w and y to b. A margin of exactly 0 is a mistake, whatever the \
         output. Stop after an epoch with no mistake.",
    );
    let scene = Scene::of(Synth::new(Shape::And).dataset()?);
    let visits = train(&scene)?;
    let corrections = Vec::from_iter(visits.iter().filter(|visit| visit.corrected()));

    let mut frames = Vec::new();
    for (count, visit) in (1..).zip(&corrections) {
        let caption = format!(
            "Update {count}, in epoch {}: x = {} and y = {} give a margin of {}, so w becomes {} \
             and b becomes {}.",
            visit.epoch,
            vector(&visit.x),
            number(visit.target),
            number(visit.margin),
            vector(visit.after.weights()),
            number(visit.after.bias()),
        );
        frames.push(Frame::new(
            caption,
            [
                picture(&scene, "Before", &visit.before, visit.x)?,
                picture(&scene, "After", &visit.after, visit.x)?,
            ],
        ));
    }
    lesson.slider("update", frames, usize::MAX);
    lesson.table(
        ["epoch", "x₁", "x₂", "y", "w·x + b", "output", "margin", "update", "w₁", "w₂", "b"],
        visits.iter().map(|visit| {
            let (w, b) = (visit.after.weights(), visit.after.bias());
            let update = match visit.corrected() {
                true if visit.target > 0.0 => "add",
                true => "subtract",
                false => "",
            };
            let [x1, x2, y, net, output, margin, w1, w2, b] = [
                visit.x[0],
                visit.x[1],
                visit.target,
                visit.net,
                visit.output,
                visit.margin,
                w[0],
                w[1],
                b,
            ]
            .map(number);
            [visit.epoch.to_string(), x1, x2, y, net, output, margin, update.into(), w1, w2, b]
        }),
    );

    let last = &visits[visits.len() - 1];
    let fitted = Perceptron::new().shuffle(false).fit(&scene.train)?;
    let (w, b) = (last.after.weights(), last.after.bias());
    // The bound for the separator that was found, with x₀ = 1: R² = 3, and γ = least margin / ‖(w,
    // b)‖.
    let least_margin =
        visits.iter().rev().take(4).map(|visit| visit.margin).fold(f64::MAX, f64::min);
    let bound = 3.0 * (w[0].powi(2) + w[1].powi(2) + b.powi(2)) / least_margin.powi(2);
    lesson.claim(
        fitted.neurons()[0] == last.after
            && error(fitted.model(), &scene.train)? == 0.0
            && corrections.len() as f64 <= bound,
        format!(
            "After {} updates, epoch {} has no mistake: w = {} and b = {} compute AND, and \
             Perceptron::fit finds the same weights. The convergence theorem allows up to (R/γ)² = \
             {} updates.",
            corrections.len(),
            last.epoch,
            vector(w),
            number(b),
            number(bound),
        ),
    );
    Ok(())
}

fn train(scene: &Scene) -> Result<Vec<Visit>> {
    let (mut neuron, mut visits) = (Neuron::new([0.0; 2], 0.0)?, Vec::new());
    for epoch in 1.. {
        ensure!(epoch <= MAX_EPOCHS, "the perceptron did not converge on AND");
        for (x, &class) in scene.points().into_iter().zip(scene.labels()) {
            let (before, target) = (neuron.clone(), target(class));
            neuron.learn(&PerceptronRule, 1.0, &x, target)?;
            let (net, output, margin) =
                (before.net(&x)?, before.output(&x)?, before.margin(&x, target)?);
            visits.push(Visit {
                epoch,
                x,
                target,
                net,
                output,
                margin,
                before,
                after: neuron.clone(),
            });
        }
        if !visits.iter().any(|visit| visit.epoch == epoch && visit.corrected()) {
            break;
        }
    }
    Ok(visits)
}

fn picture(scene: &Scene, when: &str, neuron: &Neuron, row: Point) -> Result<Figure> {
    let title = format!("{when}: w = {}, b = {}", vector(neuron.weights()), number(neuron.bias()));
    let mut picture = scene.truth_table(&title)?;
    picture.regions(&NeuronModel::new(std::slice::from_ref(neuron))?)?;
    draw_normal(&mut picture, neuron, [0.5, 0.5], 0.3);
    picture.points([row], Style::ink().hollow().radius(16.0).named("this row"));
    Ok(picture.finish())
}
