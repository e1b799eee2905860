//! Receiver operating characteristics.

use std::fmt::Display;

use limiar_core::{Error, Result, check};
use limiar_eval::Scores;

use crate::{Axis, Chart, Figure, Style, text};

const MAX_CURVES: usize = 10;

/// The ROC curve of the second of two classes, or of each of more against the rest. Of more than
/// ten, it shows those with the least area.
pub fn roc(title: &str, scores: &Scores, classes: &[impl Display]) -> Result<Figure> {
    check::count("class names", scores.class_count(), classes.len())?;
    draw(title, scores, &Vec::from_iter(classes.iter().map(text::name)))
}

fn draw(title: &str, scores: &Scores, names: &[String]) -> Result<Figure> {
    let curve = |class| Some((class, scores.ranking(class)?.roc()?));
    let mut curves: Vec<_> =
        (usize::from(names.len() == 2)..names.len()).filter_map(curve).collect();
    if curves.is_empty() {
        let reason = "a ROC curve needs scores for rows of at least two classes".into();
        return Err(Error::Unsuitable { reason });
    }
    let axis = |label| Axis::new(label, -0.02..1.02);
    let mut chart = Chart::new(title, axis("false positive rate"), axis("true positive rate"));
    if names.len() > 2 {
        chart.note("Each class is set against all the others.");
    }
    if curves.len() > MAX_CURVES {
        chart.note(format!("Of {} curves, these have the least area.", curves.len()));
        curves.sort_by(|a, b| a.1.area.total_cmp(&b.1.area));
        curves.truncate(MAX_CURVES);
    }
    for (place, (class, curve)) in curves.iter().enumerate() {
        let style =
            Style::series(place).named(format!("{} (area {:.3})", names[*class], curve.area));
        let style = [style.clone(), style.clone().dashed(), style.dotted()][place % 3].clone();
        chart.line(curve.points.iter().map(|point| [point.x, point.y]), style);
    }
    chart.line([[0.0; 2], [1.0; 2]], Style::ink().width(1.0).opacity(0.5).named("chance"));
    Ok(chart.finish())
}
