//! What one neuron cannot do, and two layers can.

use anyhow::Result;
use limiar::network::{Layer, MlpModel, Network};
use limiar::neuron::{NeuronModel, Start};
use limiar::plot::{Axis, Boundary, Chart, Figure, Plane, Point, Style};
use limiar::prelude::*;
use limiar::synth::{Shape, Synth};

use super::line::draw_line;
use crate::demo::lesson::{Frame, Lesson, number};
use crate::demo::scene::{Scene, error};

const EPOCHS: usize = 1200;
const EPOCHS_A_FRAME: usize = 50;

pub(super) fn teach(lesson: &mut Lesson) -> Result<()> {
    let scene = Scene::of(Synth::new(Shape::Xor).dataset()?);
    one_neuron(lesson, &scene)?;
    by_hand(lesson, &scene)?;
    back_propagation(lesson, &scene)
}

fn one_neuron(lesson: &mut Lesson, scene: &Scene) -> Result<()> {
    lesson.say(
        "One neuron draws one line, and XOR's classes lie on crossing diagonals: any line leaves \
         at least one row on the wrong side. The perceptron corrects itself for ever.",
    );
    let pocket = Pocket::new().initial(Start::Random).rate(0.01).epochs(1000).fit(&scene.train)?;
    let mut picture = scene.truth_table("The best that one neuron finds")?;
    picture.regions(pocket.model())?;
    lesson.show(picture.finish());
    let (report, wrong) = (pocket.report(), 4.0 * error(pocket.model(), &scene.train)?);
    lesson.claim(
        !report.stop.converged() && wrong == 1.0,
        format!(
            "After {} epochs and {} corrections it has not converged, and its best weights get \
             {wrong} of the 4 rows wrong.",
            report.steps,
            pocket.corrections()
        ),
    );
    Ok(())
}

fn by_hand(lesson: &mut Lesson, scene: &Scene) -> Result<()> {
    lesson.say(
        "XOR is OR but not AND. Give each of those a hidden neuron. They move the four rows to \
         three points that a line can separate, and a third neuron draws that line.",
    );
    let hidden =
        [Neuron::with_threshold([1.0, 1.0], 0.5)?, Neuron::with_threshold([1.0, 1.0], 1.5)?];
    let output = Neuron::with_threshold([1.0, -1.0], 0.5)?;
    let first = Network::new([Layer::new(&hidden)?])?;
    let network = Network::new([Layer::new(&hidden)?, Layer::new(std::slice::from_ref(&output))?])?;

    let mut inputs = scene.truth_table("The inputs")?;
    inputs.regions(&MlpModel::from(network.clone()))?;
    for (neuron, style) in
        hidden.iter().zip([Style::series(2).named("h₁: OR"), Style::series(3).named("h₂: AND")])
    {
        draw_line(&mut inputs, neuron, style.width(3.0));
    }
    let moved = scene
        .points()
        .iter()
        .map(|x| first.output(x).map(|h| [h[0], h[1]]))
        .collect::<Result<Vec<Point>, _>>()?;
    let plane = Plane::pair(scene.train.features(), [0, 1], ["h₁", "h₂"])?;
    let mut seen = Boundary::empty(
        "What the output neuron sees",
        plane,
        ["h₁", "h₂"].map(|name| Axis::new(name, -0.75..1.75).whole()),
    );
    seen.scatter(&moved, scene.labels(), &scene.classes)
        .regions(&NeuronModel::new(std::slice::from_ref(&output))?)?;
    seen.note("Both rows of class 1 land on (1, 0).");
    lesson.show(Figure::row([wiring(&hidden, &output), inputs.finish(), seen.finish()]));

    let outputs =
        scene.points().iter().map(|x| Ok(network.output(x)?[0])).collect::<Result<Vec<f64>>>()?;
    let rows = scene.points().into_iter().zip(moved).zip(&outputs);
    lesson.table(
        ["x₁", "x₂", "h₁ (OR)", "h₂ (AND)", "output"],
        rows.map(|((x, h), &y)| [x[0], x[1], h[0], h[1], y].map(number)),
    );
    lesson.claim(
        outputs == [0.0, 1.0, 1.0, 0.0],
        format!("The outputs are {outputs:.0?}, which is XOR."),
    );
    Ok(())
}

/// The network as a diagram, with a weight on each arrow and a threshold in each neuron.
fn wiring(hidden: &[Neuron; 2], output: &Neuron) -> Figure {
    let mut chart = Chart::sized(
        "The wiring",
        Axis::hidden(-0.4..2.5),
        Axis::hidden(-1.6..1.6),
        [330.0, 360.0],
    );
    let (inputs, middle) = ([[0.0, 0.9], [0.0, -0.9]], [[1.05, 0.9], [1.05, -0.9]]);
    let units = [
        (&hidden[0], inputs, middle[0], "h₁"),
        (&hidden[1], inputs, middle[1], "h₂"),
        (output, middle, [2.1, 0.0], "y"),
    ];
    for (neuron, senders, at, name) in units {
        for (from, &weight) in senders.into_iter().zip(neuron.weights()) {
            let length = f64::hypot(at[0] - from[0], at[1] - from[1]);
            let towards =
                |distance: f64| [0, 1].map(|i| from[i] + distance / length * (at[i] - from[i]));
            let style = Style::series(if weight > 0.0 { 0 } else { 4 });
            chart.arrow(towards(0.29), towards(length - 0.31), style.clone());
            let [x, y] = towards(0.5);
            chart.label([x + 0.06, y + 0.13 * f64::signum(from[1])], &number(weight), style);
        }
        chart.label([at[0], at[1] + 0.08], name, Style::ink());
        chart.label([at[0], at[1] - 0.08], &format!("θ = {}", neuron.threshold()), Style::ink());
        chart.points([at], Style::ink().hollow().radius(31.0));
    }
    chart.points(inputs, Style::ink().hollow().width(1.0).radius(27.0));
    chart.label(inputs[0], "x₁", Style::ink()).label(inputs[1], "x₂", Style::ink());
    chart.finish()
}

fn back_propagation(lesson: &mut Lesson, scene: &Scene) -> Result<()> {
    lesson.say(
        "The perceptron rule cannot train a hidden neuron, which has no target. With sigmoids in \
         place of steps, the error can be passed back: an output has δ = o(1 − o)(t − o), a hidden \
         unit has δ = o(1 − o)·Σ δₖwₖ, and each weight moves by η·δ times the output of the unit \
         that sends along it. Here three hidden units start from random weights, with η = 0.5.",
    );
    let mut training =
        Mlp::textbook().hidden([3]).epochs(EPOCHS).start(&scene.train.examples()?)?;
    let mut networks = vec![training.latest()];
    for epoch in 1..=EPOCHS {
        training.step()?;
        networks.extend(epoch.is_multiple_of(EPOCHS_A_FRAME).then(|| training.latest()));
    }
    let model = training.model();
    let losses =
        Vec::from_iter((1..).zip(model.history()).map(|(epoch, &loss)| [f64::from(epoch), loss]));
    let mut frames = Vec::new();
    for (epoch, network) in (0..).step_by(EPOCHS_A_FRAME).zip(&networks) {
        let mut picture = scene.truth_table(&format!("After {epoch} epochs"))?;
        picture.regions(&MlpModel::from(network.clone()))?;
        let hidden = &network.layers()[0];
        for (w, &bias) in hidden.weights().row_iter().zip(hidden.biases()) {
            picture.straight(
                [w[0], w[1]],
                bias,
                Style::series(2).dashed().width(1.5).named("a hidden unit at ½"),
            );
        }
        let (x, y) = (
            Axis::around("epoch", [0.0, EPOCHS as f64]),
            Axis::around("loss", model.history().iter().copied()),
        );
        let mut chart = Chart::new("The error falls", x, y);
        chart.line(losses.iter().copied(), Style::ink().width(1.0).opacity(0.25));
        chart.line(losses[..epoch].iter().copied(), Style::series(4).width(2.5));
        chart.points(
            [losses[epoch.saturating_sub(1)]],
            Style::ink().radius(6.0).named("this epoch"),
        );
        frames.push(Frame::new(
            format!("Epoch {epoch}: the outputs are {}.", outputs(network, scene)?),
            [picture.finish(), chart.finish()],
        ));
    }
    lesson.slider("epoch", frames, usize::MAX);
    lesson.claim(
        error(&model, &scene.train)? == 0.0 && losses[EPOCHS - 1][1] < losses[0][1] / 20.0,
        format!(
            "After {EPOCHS} epochs the outputs are {}, for targets of 0, 1, 1 and 0.",
            outputs(model.network(), scene)?
        ),
    );
    Ok(())
}

/// The output for class 1, on each row.
fn outputs(network: &Network, scene: &Scene) -> Result<String> {
    let all = network.outputs(scene.train.features())?;
    Ok(Vec::from_iter(all.column(all.ncols() - 1).iter().map(|output| format!("{output:.2}")))
        .join(", "))
}
