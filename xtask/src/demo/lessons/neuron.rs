//! A cell that fires above a threshold, and the activation functions that stand for it.

use anyhow::Result;
use limiar::neuron::{Activation, Neuron};
use limiar::plot::{Axis, Chart, Figure, Point, Style};

use crate::demo::lesson::{Frame, Lesson, number};

// A leaky integrate-and-fire cell, in millivolts and milliseconds.
const REST: f64 = -70.0;
const THRESHOLD: f64 = 15.0;
const SPIKE: f64 = 30.0;
const LEAK_TIME: f64 = 10.0;
const RECOVERY_TIME: f64 = 4.0;
const TICK: f64 = 0.02;

pub(super) fn teach(lesson: &mut Lesson) -> Result<()> {
    nerve_cell(lesson)?;
    activations(lesson);
    gain(lesson);
    Ok(())
}

/// The membrane's potential over time under a steady input, and the number of spikes.
fn simulate(input: f64, duration: f64) -> (Vec<Point>, u32) {
    let (mut trace, mut spikes, mut charge, mut time) = (Vec::new(), 0, 0.0, 0.0);
    while time < duration {
        trace.push([time, REST + charge]);
        charge += TICK * (input - charge) / LEAK_TIME;
        time += TICK;
        if charge > THRESHOLD {
            trace.extend([[time, SPIKE], [time + 1.0, REST]]);
            (spikes, charge, time) = (spikes + 1, 0.0, time + RECOVERY_TIME);
        }
    }
    (trace, spikes)
}

fn nerve_cell(lesson: &mut Lesson) -> Result<()> {
    lesson.say(format!(
        "A nerve cell adds up what its synapses bring, some exciting it and some inhibiting it. \
         This simulated one leaks charge, and spikes whenever its membrane gets {THRESHOLD} mV \
         above rest. The model neuron keeps only the sum and the threshold: y = f(Σ wᵢxᵢ − θ).",
    ));
    let rate = |input| f64::from(simulate(input, 1000.0).1);
    let inputs = Vec::from_iter((0..=160).map(|step| f64::from(step) / 4.0));
    let rates = Vec::from_iter(inputs.iter().map(|&input| [input, rate(input)]));
    let neuron = Neuron::with_threshold([1.0], THRESHOLD)?;
    let mut frames = Vec::new();
    for input in [0.0, 5.0, 10.0, 13.0, 14.5, 15.5, 17.0, 20.0, 25.0, 32.0, 40.0] {
        let (time, potential) =
            (Axis::new("time (ms)", 0.0..120.0), Axis::new("membrane potential (mV)", -80.0..40.0));
        let mut cell = Chart::sized("The cell", time, potential, [460.0, 280.0]);
        cell.straight(
            [0.0, 1.0],
            -(REST + THRESHOLD),
            Style::series(4).dashed().width(1.3).named("threshold"),
        );
        cell.line(simulate(input, 120.0).0, Style::series(0).named("potential"));
        let (x, y) =
            (Axis::new("summed input (mV)", -1.0..41.0), Axis::new("spikes a second", -5.0..125.0));
        let mut response = Chart::sized("Its response", x, y, [360.0, 280.0]);
        response.straight(
            [1.0, 0.0],
            -THRESHOLD,
            Style::series(4).dashed().width(1.3).named("threshold θ"),
        );
        response.line(rates.clone(), Style::series(0).named("firing rate"));
        response.points([[input, rate(input)]], Style::ink().radius(6.0).named("this input"));
        let caption = format!(
            "An input of {input} mV: {} spikes a second. The model neuron answers {}.",
            rate(input),
            neuron.output(&[input])?
        );
        frames.push(Frame::new(caption, [cell.finish(), response.finish()]));
    }
    lesson.slider("input", frames, 6);
    let agree = rates
        .iter()
        .filter(|&&[input, rate]| neuron.output(&[input]) == Ok(f64::from(rate > 0.0)))
        .count();
    lesson.claim(
        agree == rates.len(),
        format!(
            "At {agree} of {} input levels, a step neuron with θ = {THRESHOLD} answers 1 exactly \
             when the cell fires.",
            rates.len()
        ),
    );
    Ok(())
}

fn activations(lesson: &mut Lesson) {
    lesson.say(
        "The activation f turns the net input into an output. The step says only whether the cell \
         fires; the others also say how strongly, and their slope is what lets gradient descent \
         train them.",
    );
    let panel = |activation: Activation| {
        let title = match activation {
            Activation::Step => "Step",
            Activation::Sign => "Sign",
            Activation::Linear => "Linear",
            Activation::SemiLinear => "Semi-linear",
            Activation::Sigmoid => "Sigmoid: 1/(1 + e⁻ˣ)",
            Activation::Tanh => "Hyperbolic tangent",
            Activation::Relu => "ReLU: max(0, x)",
        };
        let (x, y) = (Axis::new("net input", -4.0..4.0), Axis::new("output", -1.5..1.5).whole());
        let mut chart = Chart::sized(title, x, y, [190.0, 140.0]);
        chart.function(
            |net| activation.slope(activation.apply(net, 1.0), 1.0),
            Style::series(1).dashed().width(1.5).named("slope"),
        );
        chart.function(|net| activation.apply(net, 1.0), Style::series(0).width(2.5).named("f"));
        chart.finish()
    };
    lesson.show(Figure::grid(4, Activation::ALL.map(panel)));
}

fn gain(lesson: &mut Lesson) {
    lesson.say(
        "The gain z sets how sharply the sigmoid 1/(1 + exp(−z·net)) turns. Its slope is z·y·(1 − \
         y).",
    );
    let sigmoid = |net, gain| Activation::Sigmoid.apply(net, gain);
    let gains = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0];
    let measured_slope = |gain| (sigmoid(1e-6, gain) - sigmoid(-1e-6, gain)) / 2e-6;
    let gap_to_step = |gain| Activation::Step.apply(0.25, 1.0) - sigmoid(0.25, gain);
    let frame = |gain: f64| {
        let (x, y) = (Axis::new("net input", -4.0..4.0), Axis::new("output", -0.1..1.1));
        let mut chart = Chart::sized(format!("The sigmoid with gain {gain}"), x, y, [560.0, 260.0]);
        for other in gains {
            chart.function(|net| sigmoid(net, other), Style::ink().width(1.0).opacity(0.15));
        }
        chart.function(
            |net| Activation::Step.apply(net, 1.0),
            Style::ink().dotted().width(1.5).named("step"),
        );
        chart.function(
            |net| 0.5 + gain / 4.0 * net,
            Style::series(1).dashed().width(1.5).named("tangent at 0"),
        );
        chart.function(|net| sigmoid(net, gain), Style::series(0).width(3.0).named("sigmoid"));
        Frame::new(
            format!("z = {gain}: the slope at 0 is {}.", number(measured_slope(gain))),
            [chart.finish()],
        )
    };
    lesson.slider("gain", gains.map(frame).into(), 3);
    let quarter = gains.iter().all(|&gain| (measured_slope(gain) - gain / 4.0).abs() < 1e-6);
    lesson.claim(
        quarter && gains.map(gap_to_step).is_sorted_by(|a, b| a > b),
        format!(
            "The slope at 0 is z/4 at every gain, and the sigmoid closes in on the step: at a net \
             input of 0.25 it is {:.4} short of it with z = 1, and {:.4} with z = 32.",
            gap_to_step(1.0),
            gap_to_step(32.0),
        ),
    );
}
