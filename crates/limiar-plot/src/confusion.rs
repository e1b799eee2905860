//! The confusion matrix, shaded by each true class's shares.

use std::fmt::Display;

use limiar_core::{Result, check};
use limiar_eval::Confusion;
use svg::Node;
use svg::node::element::Group;

use crate::figure::rectangle;
use crate::frame::{Frame, Key, SWATCH};
use crate::{Figure, Style, text};

const MAX_CLASSES: usize = 30;
const MIN_SIDE: f64 = 360.0;

/// A row per true class and a column per predicted class. Of more than 30 classes, it shows those
/// with the most mistakes.
pub fn confusion(title: &str, confusion: &Confusion, classes: &[impl Display]) -> Result<Figure> {
    check::count("class names", confusion.class_count(), classes.len())?;
    Ok(draw(title, confusion, &Vec::from_iter(classes.iter().map(text::name))))
}

fn draw(title: &str, confusion: &Confusion, names: &[String]) -> Figure {
    let shown = most_confused(confusion);
    let counts = shown
        .iter()
        .flat_map(|&truth| shown.iter().map(move |&answer| confusion.count(truth, answer)));
    let widest_count = counts.map(|count| text::width(&written(count))).fold(18.0, f64::max);
    let cell = (MIN_SIDE / shown.len().max(1) as f64).max(widest_count + 8.0).ceil();
    let side = cell * shown.len() as f64;
    let widest_name = shown.iter().map(|&class| text::width(&names[class])).fold(0.0, f64::max);
    let level = widest_name < cell - 4.0;

    let mut plot = Group::new();
    for (row, &truth) in shown.iter().enumerate() {
        let middle = (row as f64 + 0.5) * cell;
        plot.append(text::at(&names[truth], [-8.0, middle + 4.5], "end"));
        plot.append(match level {
            true => text::at(&names[truth], [middle, side + 18.0], "middle"),
            false => text::upright(&names[truth], [middle + 4.5, side + 8.0], "end"),
        });
        for (column, &answer) in shown.iter().enumerate() {
            let count = confusion.count(truth, answer);
            if count > 0.0 {
                let (x, y) = (column as f64 * cell, row as f64 * cell);
                let share = count / confusion.class(truth).support;
                plot.append(
                    shade(truth == answer, share).filled(format!("M{x} {y}h{cell}v{cell}h-{cell}")),
                );
                let number =
                    text::at(&written(count), [x + cell / 2.0, y + cell / 2.0 + 4.5], "middle");
                plot.append(if share > 0.7 { number.set("fill", "#fff") } else { number });
            }
        }
    }
    let rules = (1..shown.len()).map(|at| format!("M{0} 0V{side}M0 {0}H{side}", at as f64 * cell));
    plot.append(Style::ink().width(1.0).opacity(0.09).stroked(rules.collect()));
    plot.append(rectangle([0.0; 2], [side; 2]).set("fill", "none").set("stroke", "#9aa1a9"));
    let overhang = [widest_name + 30.0, if level { 42.0 } else { widest_name + 34.0 }];
    plot.append(text::upright("true class", [11.0 - overhang[0], side / 2.0], "middle"));
    plot.append(text::at("predicted class", [side / 2.0, side + overhang[1] - 5.0], "middle"));

    let key = |right: bool, label: &str| Key {
        label: label.into(),
        swatch: vec![shade(right, 0.8).filled(format!("M0-6H{SWATCH}V6H0"))],
    };
    let (accuracy, rows) = (100.0 * confusion.accuracy(), confusion.rows());
    let mut notes = vec![format!(
        "Accuracy {accuracy:.1}% on {rows} rows. Darker is a larger share of the true class."
    )];
    if shown.len() < names.len() {
        notes.push(format!(
            "Of {} classes, these {} have the most mistakes.",
            names.len(),
            shown.len()
        ));
    }
    let keys = vec![key(true, "right"), key(false, "wrong")];
    Frame { title: title.into(), keys, notes }.around(plot, [side; 2], overhang)
}

fn most_confused(confusion: &Confusion) -> Vec<usize> {
    let mut mistakes = vec![0.0; confusion.class_count()];
    for (truth, answer, count) in confusion.mistakes() {
        mistakes[truth] += count;
        mistakes[answer] += count;
    }
    let mut classes: Vec<usize> = (0..mistakes.len()).collect();
    classes.sort_by(|&a, &b| mistakes[b].total_cmp(&mistakes[a]));
    classes.truncate(MAX_CLASSES);
    classes.sort_unstable();
    classes
}

fn shade(right: bool, share: f64) -> Style {
    Style::series(if right { 0 } else { 4 }).opacity(0.12 + 0.88 * share)
}

/// A count, or a sum of weights.
fn written(count: f64) -> String {
    match count {
        _ if count.fract() == 0.0 && count < 1e9 => format!("{count}"),
        0.1..1e6 => format!("{count:.1}"),
        _ => format!("{count:.1e}"),
    }
}
