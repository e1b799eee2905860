//! What the learning rate does and does not change, and why inputs of ±1 help.

use anyhow::Result;
use limiar::core::Error;
use limiar::neuron::{Neuron, NeuronModel};
use limiar::plot::{Axis, Chart, Figure, Style};
use limiar::prelude::*;
use limiar::synth::{Shape, Synth};

use crate::demo::lesson::Lesson;
use crate::demo::scene::Data;

const SEEDS: u32 = 200;

pub(super) fn teach(lesson: &mut Lesson) -> Result<()> {
    let data = Synth::new(Shape::Separable).rows(60).dataset()?;
    lesson.say(
        "The rate η scales each correction. From zero weights that only scales the perceptron's w, \
         and so changes no answer; from other weights, a small rate is slow to outweigh them. \
         ADALINE's step multiplies a row's residual by 1 − η‖x‖², so there a small rate crawls and \
         a large one overshoots.",
    );
    let (mut chart, from_zero, from_elsewhere) = perceptron_rates(&data)?;
    let (losses, diverges) = adaline_rates(&data)?;
    chart.note(format!("The mean of {SEEDS} orders of the rows."));
    lesson.show(Figure::row([chart.finish(), losses]));
    lesson.claim(
        from_zero.iter().all(|&mean| mean == from_zero[0])
            && from_elsewhere[0] > 5.0 * from_zero[0]
            && diverges,
        format!(
            "From zero weights the perceptron makes {:.1} corrections on average at every rate \
             from 1/256 to 4. From wrong weights it makes {:.1} at the smallest. ADALINE diverges \
             at a rate of 2.",
            from_zero[0], from_elsewhere[0],
        ),
    );
    codings(lesson)
}

/// The corrections that the perceptron needs with each seed.
fn corrections(settings: &Perceptron, start: &NeuronModel, data: &Data) -> Result<Vec<f64>> {
    let fit = |seed: u32| {
        Ok(settings
            .clone()
            .seed(seed.into())
            .start_from(start, data.batch())?
            .finish()?
            .corrections() as f64)
    };
    (0..SEEDS).map(fit).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn perceptron_rates(data: &Data) -> Result<(Chart, Vec<f64>, Vec<f64>)> {
    // Powers of two scale the weights without rounding them.
    let rates = Vec::from_iter((-8..=2).map(|power| 2_f64.powi(power)));
    let means = |start: NeuronModel| -> Result<Vec<f64>> {
        rates
            .iter()
            .map(|&rate| Ok(mean(&corrections(&Perceptron::new().rate(rate), &start, data)?)))
            .collect()
    };
    let from_zero = means(NeuronModel::zeros(2, 2)?)?;
    let from_elsewhere = means(NeuronModel::new(&[Neuron::new([1.0, -1.0], 1.0)?])?)?;
    let (x, y) = (
        Axis::new("rate η", 0.003..5.5).logarithmic(),
        Axis::new("corrections", 1.0..1000.0).logarithmic(),
    );
    let mut chart = Chart::sized("The perceptron", x, y, [400.0, 300.0]);
    for (means, style) in [
        (&from_zero, Style::series(0).named("from zero weights")),
        (&from_elsewhere, Style::series(1).named("from wrong weights")),
    ] {
        let points = rates.iter().zip(means).map(|(&rate, &mean)| [rate, mean]);
        chart.line(points.clone(), style.clone()).points(points, style);
    }
    Ok((chart, from_zero, from_elsewhere))
}

/// The picture, and whether a rate of 2 diverges.
fn adaline_rates(data: &Data) -> Result<(Figure, bool)> {
    let (x, y) = (Axis::new("epoch", 0.0..31.0), Axis::new("mean squared error", 0.0..1.05));
    let mut chart = Chart::sized("ADALINE", x, y, [400.0, 300.0]);
    let fit = |rate: f64| Adaline::new().rate(rate).epochs(30).fit(data);
    for (series, rate) in [0.0005, 0.005, 0.05, 0.8].into_iter().enumerate() {
        let (model, style) =
            (fit(rate)?, Style::series(series).radius(2.8).named(format!("η = {rate}")));
        let points = (1..).zip(model.history()).map(|(epoch, &loss)| [f64::from(epoch), loss]);
        chart.line(points.clone(), style.clone()).points(points, style);
    }
    Ok((chart.finish(), matches!(fit(2.0), Err(Error::Diverged { .. }))))
}

fn codings(lesson: &mut Lesson) -> Result<()> {
    lesson.say(
        "A correction adds η·y·x, so an input of 0 never moves its weight. Written as −1, it \
         always does. Here the perceptron learns AND of more and more inputs, in both codings.",
    );
    let widths = [2, 3, 4, 5, 6];
    let (x, y) = (
        Axis::new("inputs", 1.7..6.3).whole(),
        Axis::new("corrections", 0.8..1000.0).logarithmic(),
    );
    let mut chart = Chart::sized("Learning AND", x, y, [480.0, 300.0]);
    let mut means = Vec::new();
    for (series, (name, bipolar)) in
        [("binary: 0 and 1", false), ("bipolar: −1 and 1", true)].into_iter().enumerate()
    {
        let run = |width| {
            corrections(
                &Perceptron::new(),
                &NeuronModel::zeros(width, 2)?,
                &Synth::new(Shape::And).features(width).bipolar(bipolar).dataset()?,
            )
        };
        let runs = widths.into_iter().map(run).collect::<Result<Vec<_>>>()?;
        let trace = |summary: fn(&[f64]) -> f64| {
            widths.iter().zip(&runs).map(move |(&width, runs)| [width as f64, summary(runs)])
        };
        let fewest = trace(|runs| runs.iter().copied().fold(f64::MAX, f64::min));
        let most = trace(|runs| runs.iter().copied().fold(0.0, f64::max));
        let style = Style::series(series).named(name);
        chart.area(fewest.chain(most.rev()), Style::series(series).opacity(0.18));
        chart.line(trace(mean), style.clone()).points(trace(mean), style);
        means.push(Vec::from_iter(runs.iter().map(|runs| mean(runs))));
    }
    chart.note(format!(
        "The mean of {SEEDS} seeds; bands reach from the fewest corrections to the most."
    ));
    lesson.show(chart.finish());
    let pairs = || means[0].iter().zip(&means[1]);
    lesson.table(
        ["inputs", "binary", "bipolar"],
        widths.iter().zip(pairs()).map(|(width, (binary, bipolar))| {
            [width.to_string(), format!("{binary:.1}"), format!("{bipolar:.1}")]
        }),
    );
    let least_ratio = pairs().map(|(binary, bipolar)| binary / bipolar).fold(f64::MAX, f64::min);
    lesson.claim(
        least_ratio > 1.5,
        format!(
            "Over {SEEDS} seeds, binary inputs take at least {least_ratio:.1} times as many \
         corrections at every size."
        ),
    );
    Ok(())
}
