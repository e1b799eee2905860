//! k, the metric, and Hamming distance on glyphs.

use anyhow::Result;
use limiar::core::predict::arg_max;
use limiar::core::{Metric, Row};
use limiar::data::Table;
use limiar::neighbors::Index;
use limiar::plot::{Axis, Chart, Figure, Style};
use limiar::prelude::*;
use limiar::synth::{GLYPH_WIDTH, Shape, Synth};

use crate::demo::lesson::{Frame, Lesson, number, percent};
use crate::demo::scene::{Data, Scene, error};

const METRICS: [(Metric, &str); 3] = [
    (Metric::Euclidean, "Euclidean: √Σ (xᵢ − yᵢ)²"),
    (Metric::Manhattan, "Manhattan: Σ |xᵢ − yᵢ|"),
    (Metric::Chebyshev, "Chebyshev: max |xᵢ − yᵢ|"),
];

pub(super) fn teach(lesson: &mut Lesson, file: Option<&Table>) -> Result<()> {
    let scene =
        Scene::choose(lesson, file, 8, &Synth::new(Shape::Moons).rows(200).noise(0.3))?.stretched();
    vary_k(lesson, &scene)?;
    vary_metric(lesson, &scene)?;
    if file.is_none() {
        three_answers(lesson)?;
        read_glyphs(lesson)?;
    }
    Ok(())
}

fn vary_k(lesson: &mut Lesson, scene: &Scene) -> Result<()> {
    lesson.say(
        "The k training rows nearest to a query vote on its class. With k = 1 every stray row wins \
         an island of its own. A larger k smooths the islands away, and at last the shape too.",
    );
    let rows = scene.labels().len();
    let ks =
        Vec::from_iter([1, 3, 5, 9, 15, 25, 41, 75, 121, 181].into_iter().filter(|&k| k < rows));
    let models =
        ks.iter().map(|&k| Knn::new().k(k).fit(&scene.train)).collect::<Result<Vec<_>, _>>()?;
    let errors =
        |data| models.iter().map(|model| error(model.model(), data)).collect::<Result<Vec<_>>>();
    let (seen, unseen) = (errors(&scene.train)?, errors(&scene.test)?);
    let curve = |errors: &[f64]| {
        Vec::from_iter(ks.iter().zip(errors).map(|(&k, error)| [k as f64, 100.0 * error]))
    };

    let x = Axis::new("k", 0.8..1.25 * rows as f64).logarithmic();
    let y = Axis::around("error (%)", seen.iter().chain(&unseen).map(|error| 100.0 * error));
    let mut chart = Chart::new("Too few voters, and too many", x, y);
    for (errors, style) in [
        (&unseen, Style::series(4).named("new rows")),
        (&seen, Style::series(6).dashed().named("training rows")),
    ] {
        chart.line(curve(errors), style.clone()).points(curve(errors), style);
    }
    let mut frames = Vec::new();
    for (at, (k, model)) in ks.iter().zip(&models).enumerate() {
        let mut chart = chart.clone();
        chart.straight([1.0, 0.0], -(*k as f64), Style::ink().width(1.0).dotted());
        let caption = format!(
            "k = {k}: {} wrong on the training rows, {} on new rows.",
            percent(seen[at]),
            percent(unseen[at])
        );
        frames.push(Frame::new(
            caption,
            [scene.regions(&format!("k = {k}"), model.model())?.finish(), chart.finish()],
        ));
    }
    lesson.slider("k", frames, 0);
    let (best, last) = (arg_max(&Vec::from_iter(unseen.iter().map(|error| -error))), ks.len() - 1);
    lesson.claim(
        seen[0] == 0.0 && unseen[best] < unseen[0] && unseen[best] < unseen[last],
        format!(
            "k = 1 is wrong on {} of its own training rows, yet on {} of new ones. The best k lies \
             between the extremes: k = {} has an error of {}, and k = {} of {}.",
            percent(seen[0]),
            percent(unseen[0]),
            ks[best],
            percent(unseen[best]),
            ks[last],
            percent(unseen[last]),
        ),
    );
    Ok(())
}

fn vary_metric(lesson: &mut Lesson, scene: &Scene) -> Result<()> {
    lesson.say(
        "“Nearest” needs a metric. The points within some distance of a query fill a circle, a \
         diamond or a square, so each metric can elect other voters. With k = 5 on the same rows:",
    );
    let row = |(metric, title): (Metric, &str)| {
        let model = Knn::new().k(5).metric(metric).fit(&scene.train)?;
        Ok([title.into(), percent(error(model.model(), &scene.test)?)])
    };
    lesson.table(
        ["metric", "error on new rows"],
        METRICS.into_iter().map(row).collect::<Result<Vec<_>>>()?,
    );
    Ok(())
}

fn three_answers(lesson: &mut Lesson) -> Result<()> {
    let rows = Features::dense(vec![0.55, -1.2, -1.5, 0.0, 1.0, 1.0], 2)?;
    let (scene, query) = (Scene::of(Dataset::new(rows, 0..3)?), [[0.0; 2]]);
    let (mut panels, mut answers) = (Vec::new(), Vec::new());
    for (metric, title) in METRICS {
        let model = Knn::new().k(1).metric(metric).fit(&scene.train)?;
        let reach = model.index().nearest(&query, 1)?.of(0)[0].distance;
        let within = |rows: &Features| {
            Ok(rows.rows().map(|row| metric.between(&row.to_vec(), &query[0]) <= reach).collect())
        };
        let mut picture = scene.within(title, -2.3..2.3)?;
        picture.regions(model.model())?.contour(&within, Style::series(4))?;
        picture.points(query, Style::ink().radius(4.5).named("query"));
        answers.extend(model.predict(&query)?);
        picture.note(format!("The nearest row is {} away.", number(reach)));
        panels.push(picture.finish());
    }
    lesson.show(Figure::row(panels));
    lesson.claim(
        answers == [0, 1, 2],
        format!(
            "Given just three rows and one query, the three metrics answer with the classes \
             {answers:?}."
        ),
    );
    Ok(())
}

fn read_glyphs(lesson: &mut Lesson) -> Result<()> {
    lesson.say(
        "The Hamming distance counts the positions that differ. Ten clean digits of 35 bits are \
         all the training data here, and each noisy glyph is read as the digit nearest to it.",
    );
    let glyphs = Synth::new(Shape::Glyphs);
    let clean = glyphs.clone().rows(10).noise(0.0).dataset()?;
    let hamming = Knn::new().k(1).metric(Metric::Hamming).fit(&clean)?;
    let manhattan = Index::new(clean.features(), Metric::Manhattan)?;
    let (mut frames, mut accuracies, mut same) = (Vec::new(), Vec::new(), true);
    for noise in (0..=10).map(|step| f64::from(step) / 20.0) {
        let noisy = glyphs.clone().rows(2000).noise(noise).dataset()?;
        let nearest = Vec::from_iter(
            hamming
                .index()
                .nearest(noisy.features(), 1)?
                .iter()
                .map(|found| (found[0].row, found[0].distance)),
        );
        same &= manhattan
            .nearest(noisy.features(), 1)?
            .iter()
            .map(|found| (found[0].row, found[0].distance))
            .eq(nearest.clone());
        let accuracy = 1.0 - error(hamming.model(), &noisy)?;
        let caption = format!(
            "Each bit is flipped with a chance of {noise}: {} of 2000 glyphs are read rightly.",
            percent(accuracy)
        );
        frames.push(Frame::new(caption, [glyph_sheet(&clean, &noisy, &nearest)]));
        accuracies.push(accuracy);
    }
    lesson.slider("noise", frames, 3);
    lesson.claim(
        accuracies[2] > 0.9 && (accuracies[10] - 0.1).abs() < 0.03 && same,
        format!(
            "With a tenth of the bits flipped {} are read rightly; with half, {}, which is \
             guessing. On bits, Manhattan distance gives the very same neighbours and distances.",
            percent(accuracies[2]),
            percent(accuracies[10]),
        ),
    );
    Ok(())
}

/// The clean digits, and under each a noisy copy with the digit nearest to it and its distance.
fn glyph_sheet(clean: &Data, noisy: &Data, nearest: &[(usize, f64)]) -> Figure {
    let mut chart = Chart::sized(
        "Stored digits, and noisy copies",
        Axis::hidden(-1.0..79.0),
        Axis::hidden(-20.5..1.0),
        [880.0, 236.0],
    );
    let draw = |chart: &mut Chart, glyph: Row, original: Row, [left, top]: [f64; 2]| {
        for at in 0..glyph.width() {
            let (x, y) = (left + (at % GLYPH_WIDTH) as f64, top - (at / GLYPH_WIDTH) as f64);
            let style = match (glyph.get(at) == 1.0, original.get(at) == 1.0) {
                (true, true) => Style::ink(),
                (false, false) => Style::ink().opacity(0.06),
                (true, false) => Style::series(4).named("flipped on"),
                (false, true) => Style::series(5).opacity(0.4).named("flipped off"),
            };
            chart.block([x, y], [x + 0.92, y - 0.92], style);
        }
    };
    for (digit, original) in clean.features().rows().enumerate() {
        let (left, (read, distance)) = (8.0 * digit as f64, nearest[digit]);
        draw(&mut chart, original, original, [left, 0.0]);
        draw(&mut chart, noisy.features().row(digit), original, [left, -9.0]);
        let (verb, style) = if read == digit {
            ("read as", Style::ink())
        } else {
            ("misread as", Style::series(4))
        };
        chart.label([left + 2.5, -17.3], &format!("{verb} {read}"), style.clone());
        chart.label([left + 2.5, -19.0], &format!("distance {distance}"), style);
    }
    chart.finish()
}
