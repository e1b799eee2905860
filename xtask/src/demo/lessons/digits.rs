//! Every registered model, with its default settings, on one task.

use anyhow::{Context, Result};
use limiar::core::predict;
use limiar::data::{Label, Table};
use limiar::eval::{Evaluation, Split};
use limiar::plot::{self, Axis, Chart, Figure, Style};
use limiar::prelude::*;
use limiar::registry::{METHODS, Method, Profile};
use limiar::samples::DIGITS;
use limiar::{Pipeline, Trainer};

use crate::demo::lesson::{Lesson, percent};

struct Entry {
    method: &'static Method,
    pipeline: Pipeline,
    scores: Evaluation<Label>,
}

pub(super) fn teach(lesson: &mut Lesson, file: Option<&Table>) -> Result<()> {
    let digits = DIGITS.table();
    let table = file.unwrap_or(&digits);
    let split = Splitter::hold_out(0.3).split(table.labels())?.remove(0);
    let what = if file.is_some() {
        "The file's rows"
    } else {
        "E. Alpaydin's handwritten digits, of 8 × 8 pixels"
    };
    lesson.say(format!(
        "{what}: {} to learn from, and {} held out to test on. Every model has its default \
         settings, so tuning would change the order. Scores whose intervals overlap much are not \
         told apart by so few rows.",
        split.train.len(),
        split.test.len(),
    ));

    let (mut entries, mut left_out) = (Vec::new(), Vec::new());
    for method in METHODS {
        match enter(method, table, &split, file.is_some()) {
            Ok(entry) => entries.push(entry),
            Err(reason) => left_out.push(format!("{} ({reason})", method.name())),
        }
    }
    entries.sort_by(|a, b| b.scores.accuracy().total_cmp(&a.scores.accuracy()));
    let best = entries
        .first()
        .with_context(|| format!("no model could be fitted: {}", left_out.join("; ")))?;
    lesson.table(
        ["model", "accuracy", "95% interval", "what it is"],
        entries.iter().map(|Entry { method, scores, .. }| {
            let (low, high) = scores.accuracy_interval();
            [
                method.name().into(),
                percent(scores.accuracy()),
                format!("{:.1} to {}", 100.0 * low, percent(high)),
                method.about().into(),
            ]
        }),
    );
    if !left_out.is_empty() {
        lesson.say(format!("Left out: {}.", left_out.join("; ")));
    }
    let labels = best.scores.labels();
    let confusion =
        plot::confusion(&format!("Where {} goes wrong", best.method.name()), &best.scores, labels)?;
    lesson.show(Figure::row([ranking(&entries), confusion]));
    if file.is_none() {
        lesson.show(misread(best, table, &split.test)?);
    }

    let commonest = best.scores.per_class().map(|(_, class)| class.support).fold(0.0, f64::max)
        / best.scores.total();
    let worst = &entries[entries.len() - 1];
    lesson.claim(
        worst.scores.accuracy_interval().0 > commonest
            && (file.is_some() || left_out.is_empty() && best.scores.accuracy() > 0.97),
        format!(
            "All {} models clearly beat the {} of always naming the commonest class, from {} at {} \
             to {} at {}.",
            entries.len(),
            percent(commonest),
            worst.method.name(),
            percent(worst.scores.accuracy()),
            best.method.name(),
            percent(best.scores.accuracy()),
        ),
    );
    Ok(())
}

/// Fits and scores one model; if `wary`, only one that suits the data.
fn enter(method: &'static Method, table: &Table, split: &Split, wary: bool) -> Result<Entry> {
    let trainer = Trainer::new(method.learner());
    if wary
        && let Some(objection) =
            method.objection(&Profile::of(trainer.prepare(table, &split.train)?.1.batch()))
    {
        anyhow::bail!(objection);
    }
    let pipeline = trainer.fit_rows(table, &split.train)?;
    Ok(Entry { method, scores: pipeline.evaluate_rows(table, &split.test)?, pipeline })
}

fn ranking(entries: &[Entry]) -> Figure {
    let intervals =
        Vec::from_iter(entries.iter().rev().map(|entry| {
            <[f64; 2]>::from(entry.scores.accuracy_interval()).map(|end| 100.0 * end)
        }));
    let x = Axis::around("accuracy on held-out rows (%)", intervals.concat());
    let y = Axis::names("", entries.iter().rev().map(|entry| entry.method.name().into()));
    let mut chart = Chart::new("The ranking", x, y);
    for ((place, entry), interval) in (0..).map(f64::from).zip(entries.iter().rev()).zip(intervals)
    {
        chart.line(
            interval.map(|end| [end, place]),
            Style::series(5).width(3.0).named("95% interval"),
        );
        chart.points(
            [[100.0 * entry.scores.accuracy(), place]],
            Style::series(0).radius(4.5).named("accuracy"),
        );
    }
    chart.finish()
}

/// The first few held-out digits that the best model gets wrong.
fn misread(best: &Entry, table: &Table, test: &[usize]) -> Result<Figure> {
    let answers = predict::classes(
        best.pipeline.model(),
        &best.pipeline.encoder().encode_rows(table, test)?,
    )?;
    let (labels, images) = (table.labels(), DIGITS.dataset());
    let title = format!("Digits that {} misreads", best.method.name());
    let mut chart =
        Chart::sized(title, Axis::hidden(0.0..100.0), Axis::hidden(-11.0..0.5), [900.0, 104.0]);
    let wrong = test.iter().zip(answers).filter(|&(&row, answer)| labels[row] != answer);
    for (left, (&row, answer)) in (0..10).map(|place| 10.0 * f64::from(place)).zip(wrong) {
        for (at, ink) in images.features().row(row).to_vec().into_iter().enumerate() {
            let (x, y) = (left + (at % 8) as f64, -((at / 8) as f64));
            chart.block([x, y], [x + 1.0, y - 1.0], Style::ink().opacity(0.04 + 0.06 * ink));
        }
        let [truth, answer] = [labels[row], answer].map(|class| &table.classes()[class]);
        chart.label([left + 4.0, -9.5], &format!("{truth} read as {answer}"), Style::ink());
    }
    Ok(chart.finish())
}
