//! The geometry of a line, the widest separator, and the price of a mistake.

use anyhow::Result;
use limiar::data::Table;
use limiar::neuron::{Neuron, Start};
use limiar::plot::{Axis, Chart, Figure, Point, Style};
use limiar::prelude::*;
use limiar::synth::{Shape, Synth};

use super::line::{draw_line, linear_neuron, target};
use crate::demo::lesson::{Frame, Lesson, number, percent, vector};
use crate::demo::scene::{Scene, error};

const PERCEPTRONS: u64 = 25;
/// On standardised features, a margin this wide means that w is 0 but for the solver's tolerance.
const UNBOUNDED: f64 = 1e3;

pub(super) fn teach(lesson: &mut Lesson, file: Option<&Table>) -> Result<()> {
    if file.is_none() {
        anatomy(lesson)?;
        widest(lesson)?;
    }
    let scene = Scene::choose(lesson, file, 2, &Synth::new(Shape::Gaussians).rows(80).noise(0.6))?;
    soft(lesson, &scene)
}

fn anatomy(lesson: &mut Lesson) -> Result<()> {
    lesson.say(
        "The line w·x + b = 0 is at right angles to w, its normal, and lies −b/‖w‖ from the \
         origin. A point's signed distance from it is (w·x + b)/‖w‖. So the lines where w·x + b = \
         ±1, the margins, lie 1/‖w‖ to either side.",
    );
    let neuron = Neuron::new([1.2, 0.9], -4.5)?;
    let (w, point) = ([neuron.weights()[0], neuron.weights()[1]], [3.3, 4.2]);
    let (norm, offset, distance) =
        (w[0].hypot(w[1]), neuron.offset()?, neuron.signed_distance(&point)?);
    let along = |from: Point, length: f64| [0, 1].map(|i| from[i] + length * w[i] / norm);
    let (nearest, foot) = (along([0.0; 2], offset), along(point, -distance));

    let title = format!("w = {}, b = {}", vector(&w), number(neuron.bias()));
    let mut chart =
        Chart::sized(title, Axis::new("x₁", -0.6..5.6), Axis::new("x₂", -0.6..5.6), [460.0; 2]);
    chart.straight([1.0, 0.0], 0.0, Style::ink().width(1.0).opacity(0.3)).straight(
        [0.0, 1.0],
        0.0,
        Style::ink().width(1.0).opacity(0.3),
    );
    draw_line(&mut chart, &neuron, Style::ink().width(2.5).named("w·x + b = 0"));
    for side in [1.0, -1.0] {
        chart.straight(
            w,
            neuron.bias() - side,
            Style::ink().dashed().width(1.0).named("w·x + b = ±1"),
        );
    }
    let on_line = |up: f64| [-(neuron.bias() + w[1] * up) / w[0], up];
    let arrows = [
        ([0.0; 2], offset, format!("offset −b/‖w‖ = {}", number(offset)), [-0.5, 0.45], 0),
        (on_line(1.0), norm, format!("normal w, ‖w‖ = {}", number(norm)), [0.6, 0.7], 4),
        (foot, distance, format!("distance {}", number(distance)), [0.95, -0.15], 2),
        (on_line(0.1), 1.0 / norm, format!("1/‖w‖ = {}", number(1.0 / norm)), [0.95, 0.15], 6),
    ];
    for (from, length, words, nudge, series) in arrows {
        let middle = along(from, length / 2.0);
        chart.arrow(from, along(from, length), Style::series(series));
        chart.label([middle[0] + nudge[0], middle[1] + nudge[1]], &words, Style::series(series));
    }
    chart.points([point, [0.0; 2]], Style::ink().radius(5.0)).label(
        [point[0], point[1] + 0.25],
        &format!("x = {}", vector(&point)),
        Style::ink(),
    );
    lesson.show(chart.finish());
    lesson.claim(
        neuron.net(&nearest)?.abs() < 1e-12 && neuron.net(&foot)?.abs() < 1e-12,
        format!(
            "Going {} along w from the origin lands on the line, and so does going {} against w \
             from x.",
            number(offset),
            number(distance)
        ),
    );
    Ok(())
}

fn widest(lesson: &mut Lesson) -> Result<()> {
    lesson.say(
        "Many lines separate these rows, and the perceptron stops at the first that it meets. The \
         support vector machine takes the one farthest from both classes. Only the rows on its \
         margins, the support vectors, hold it in place.",
    );
    let scene = Scene::generated(&Synth::new(Shape::Separable).rows(30).margin(0.15).seed(1))?;
    let clearance = |neuron: &Neuron| -> Result<f64> {
        let mut rows = scene.points().into_iter().zip(scene.labels());
        rows.try_fold(f64::MAX, |least, (x, &class)| {
            Ok(least.min(target(class) * neuron.signed_distance(&x)?))
        })
    };
    let (mut many, mut clearances) =
        (scene.picture(&format!("{PERCEPTRONS} perceptrons"))?, Vec::new());
    for seed in 0..PERCEPTRONS {
        let neuron = Perceptron::new()
            .initial(Start::Random)
            .rate(0.01)
            .seed(seed)
            .fit(&scene.train)?
            .neurons()
            .remove(0);
        draw_line(&mut many, &neuron, Style::ink().width(1.0).opacity(0.5).named("a separator"));
        clearances.push(clearance(&neuron)?);
    }
    let settings = Svm::new().kernel(Kernel::linear()).c(1e4).tolerance(1e-7);
    let svm = settings.fit(&scene.train)?;
    let mut one = scene.regions("The widest margin", svm.model())?;
    one.margins(svm.model())?.rings(svm.support_vectors(), "support vectors")?;
    lesson.show(Figure::row([many.finish(), one.finish()]));

    let widest = clearance(&linear_neuron(&svm)?)?;
    let from_support =
        clearance(&linear_neuron(&*settings.fit(&scene.train.select(svm.support_rows()))?)?)?;
    clearances.sort_by(f64::total_cmp);
    let (worst, best) = (clearances[0], clearances[clearances.len() - 1]);
    lesson.claim(
        worst > 0.0 && best < widest && (from_support - widest).abs() < 1e-4,
        format!(
            "The perceptrons clear the nearest row by {} to {}, and the SVM by {}. Trained on its \
             {} support vectors alone, it has the same margin.",
            number(worst),
            number(best),
            number(widest),
            svm.support_rows().len(),
        ),
    );
    Ok(())
}

fn soft(lesson: &mut Lesson, scene: &Scene) -> Result<()> {
    lesson.say(
        "When classes overlap the margin must be soft: minimise ½‖w‖² + C·Σ max(0, 1 − y(w·x + \
         b)). C is the price of a row inside the margin. At a low price the margin is wide and \
         rests on many rows; at a high one it is narrow and rests on few.",
    );
    let prices = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 100.0];
    let fit = |c| Svm::new().kernel(Kernel::linear()).c(c).tolerance(1e-6).fit(&scene.train);
    let models = prices.into_iter().map(fit).collect::<Result<Vec<_>, _>>()?;
    let margins =
        models.iter().map(|model| Ok(model.margins()?[0])).collect::<Result<Vec<f64>>>()?;
    let x = Axis::new("C", 0.007..140.0).logarithmic();
    let mut chart = Chart::new(
        "The margin narrows",
        x,
        Axis::around("margin 1/‖w‖", margins.iter().copied().chain([0.0])),
    );
    chart.line(prices.iter().zip(&margins).map(|(&c, &margin)| [c, margin]), Style::series(2));
    let mut frames = Vec::new();
    for ((c, model), &margin) in prices.into_iter().zip(&models).zip(&margins) {
        let mut picture = scene.regions(&format!("C = {c}"), model.model())?;
        picture.margins(model.model())?.rings(model.support_vectors(), "support vectors")?;
        let mut chart = chart.clone();
        chart.points([[c, margin]], Style::ink().radius(6.0).named("this C"));
        let caption = format!(
            "C = {c}: a margin of {}, {} support vectors, and {} wrong on new rows.",
            number(margin),
            model.support_rows().len(),
            percent(error(model.model(), &scene.test)?),
        );
        frames.push(Frame::new(caption, [picture.finish(), chart.finish()]));
    }
    lesson.slider("C", frames, 5);
    let [first, last] = [0, prices.len() - 1];
    if margins[last] > UNBOUNDED {
        lesson.say(
            "No line pays here: the SVM gives every row the larger class, so w is 0 and the margin \
             has no bound.",
        );
        return Ok(());
    }
    let support = |at: usize| models[at].support_rows().len();
    lesson.claim(
        margins.is_sorted_by(|a, b| a * 1.001 >= *b) && support(last) < support(first),
        format!(
            "As C goes from {} to {}, the margin only narrows, from {} to {}, and the support \
             vectors fall from {} to {}.",
            prices[first],
            prices[last],
            number(margins[first]),
            number(margins[last]),
            support(first),
            support(last),
        ),
    );
    Ok(())
}
