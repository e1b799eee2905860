//! Results as Markdown tables, which read as well in a terminal.

use std::fmt::Write;

use anyhow::{Context, Result};

use super::checks::Verdict;
use super::measure::Outcome;
use super::workload::{Task, Workload};

const HEADINGS: [&str; 11] = [
    "Workload",
    "Set",
    "Fit",
    "Fastest other",
    "Ratio",
    "Predict",
    "Fastest other",
    "Ratio",
    "Both",
    "Accuracy",
    "Peak MB",
];

/// One of the times in an outcome.
type Phase = fn(&Outcome) -> Option<f64>;
const PHASES: [Phase; 3] = [|one| one.fit, |one| one.predict, Outcome::total];

/// A timed workload, with what Limiar and the others made of it.
pub(super) struct Race {
    pub workload: Workload,
    pub ours: Outcome,
    pub others: Vec<Outcome>,
}

impl Race {
    fn fastest(&self, phase: Phase) -> Option<(&Outcome, f64)> {
        let times = self.others.iter().filter_map(|other| Some((other, phase(other)?)));
        times.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The fastest other's time over Limiar's.
    fn ratio(&self, phase: Phase) -> Option<f64> {
        Some(self.fastest(phase)?.1 / phase(&self.ours)?)
    }

    /// The ratio that the workload is about.
    fn overall(&self) -> Option<f64> {
        self.ratio(if self.workload.task == Task::Row { PHASES[1] } else { PHASES[2] })
    }

    fn cells(&self) -> Vec<String> {
        let mut cells = vec![format!("`{}`", self.workload), self.workload.set.clone()];
        for phase in &PHASES[..2] {
            let other = self
                .fastest(*phase)
                .map(|(other, time)| format!("{} {}", seconds(time), other.name));
            cells.extend(
                [phase(&self.ours).map(seconds), other, self.ratio(*phase).map(times)].map(or_dash),
            );
        }
        let both = |figure: fn(&Outcome) -> Option<String>| {
            let other = self.fastest(Outcome::total).and_then(|(other, _)| figure(other));
            format!("{} / {}", or_dash(figure(&self.ours)), or_dash(other))
        };
        cells.push(or_dash(self.overall().map(times)));
        cells.push(both(|one| Some(format!("{:.4}", one.accuracy?))));
        cells.push(both(|one| Some(format!("{:.0}", one.memory? / 1e6))));
        cells
    }

    /// What the table has no column for.
    fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        let mut names: Vec<&String> = self.others.iter().map(|other| &other.name).collect();
        names.dedup();
        for name in names {
            let runs = || self.others.iter().filter(|other| other.name == *name);
            if let Some(other) = runs().find(|other| !other.figures.is_empty()) {
                let pairs = self.ours.figures.iter().zip(&other.figures);
                let gap = pairs.map(|(ours, theirs)| (ours - theirs).abs()).fold(0.0, f64::max);
                let time = or_dash(runs().filter_map(Outcome::total).reduce(f64::min).map(seconds));
                remarks.push(match (&self.ours.figures[..], &other.figures[..]) {
                    ([ours], [theirs]) => {
                        format!("log loss {ours:.4}, against {theirs:.4} from {name} in {time}")
                    }
                    _ => format!("fold scores within {gap:.4} of those from {name} in {time}"),
                });
            } else if runs().all(|other| other.total().is_none()) {
                remarks.extend(runs().next_back().map(summary));
            }
        }
        remarks
    }
}

/// One outcome in a few words.
pub(super) fn summary(outcome: &Outcome) -> String {
    let name = &outcome.name;
    if let Some(failure) = &outcome.failure {
        return format!("{name} failed: `{}`", failure.replace('`', "'"));
    } else if let Some(limit) = outcome.stopped {
        return format!("{name} was stopped after {}", seconds(limit));
    }
    let [fit, predict] = [outcome.fit, outcome.predict].map(|time| or_dash(time.map(seconds)));
    let accuracy = or_dash(outcome.accuracy.map(|accuracy| format!("{accuracy:.4}")));
    format!("{name}: fit {fit}, predict {predict}, accuracy {accuracy}")
}

/// The races, worst ratio first, with their geometric means and remarks.
pub(super) fn races(races: &[&Race]) -> String {
    let mut races = races.to_vec();
    races.sort_by(|a, b| {
        a.overall().unwrap_or(f64::MAX).total_cmp(&b.overall().unwrap_or(f64::MAX))
    });
    let mut text = table(&HEADINGS, races.iter().map(|race| race.cells()).collect());
    text += &format!("\n{}\n", means(&races));
    let mut separator = "\n";
    for race in races.iter().filter(|race| !race.remarks().is_empty()) {
        let (workload, remarks) = (&race.workload, race.remarks().join("; "));
        writeln!(text, "{separator}- `{workload}` on {}: {remarks}.", workload.set).ok();
        separator = "";
    }
    text
}

/// The geometric means of the ratios.
pub(super) fn means(races: &[&Race]) -> String {
    let mean = |ratio: &dyn Fn(&Race) -> Option<f64>| {
        let logs: Vec<f64> = races.iter().filter_map(|race| Some(ratio(race)?.ln())).collect();
        or_dash(
            (!logs.is_empty()).then(|| times((logs.iter().sum::<f64>() / logs.len() as f64).exp())),
        )
    };
    let [fit, predict] = [PHASES[0], PHASES[1]].map(|phase| mean(&|race| race.ratio(phase)));
    format!("Geometric means: fit {fit}, predict {predict}, both {}.", mean(&Race::overall))
}

pub(super) fn verdicts(verdicts: &[(Workload, Verdict)]) -> String {
    let cells = |(workload, verdict): &(Workload, Verdict)| {
        let result = if verdict.passed { "passed" } else { "FAILED" };
        vec![format!("`{workload}`"), workload.set.clone(), result.into(), verdict.finding.clone()]
    };
    table(&["Check", "Set", "Result", "Finding"], verdicts.iter().map(cells).collect())
}

/// Puts `text` between the page's lines `<!-- NAME -->` and `<!-- end -->`.
pub(super) fn replace_section(page: &str, name: &str, text: &str) -> Result<String> {
    let (start, end) = (format!("<!-- {name} -->\n"), "<!-- end -->");
    let parts =
        page.split_once(&start).and_then(|(before, rest)| Some((before, rest.split_once(end)?.1)));
    let (before, after) = parts.with_context(|| format!("the page has no section for {name}"))?;
    Ok(format!("{before}{start}\n{text}\n{end}{after}"))
}

fn table(headings: &[&str], mut rows: Vec<Vec<String>>) -> String {
    rows.insert(0, headings.iter().map(|&heading| heading.into()).collect());
    let widest =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..headings.len()).map(widest).collect();
    rows.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, &width)| format!("| {cell:width$} "));
        cells.chain(["|\n".into()]).collect::<String>()
    };
    rows.iter().map(line).collect()
}

fn seconds(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms")];
    let (size, unit) = units.into_iter().find(|unit| seconds >= unit.0).unwrap_or((1e-6, "µs"));
    format!("{} {unit}", three_digits(seconds / size))
}

fn times(ratio: f64) -> String {
    format!("{}×", three_digits(ratio))
}

fn three_digits(value: f64) -> String {
    format!("{value:.*}", usize::from(value < 10.0) + usize::from(value < 100.0))
}

fn or_dash(cell: Option<String>) -> String {
    cell.unwrap_or("–".into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::workload;

    #[test]
    fn each_ratio_is_to_the_fastest_that_finished_that_phase() {
        let side = |name: &str, fit, predict| Outcome {
            name: name.into(),
            fit: Some(fit),
            predict,
            ..Outcome::default()
        };
        let stopped = Outcome { stopped: Some(9.0), ..side("c", 2.0, None) };
        let race = Race {
            workload: workload::matching(&[]).unwrap().remove(0),
            ours: side("Limiar", 1.0, Some(1.0)),
            others: vec![side("a", 3.0, Some(9.0)), side("b", 6.0, Some(4.0)), stopped],
        };
        assert_eq!(
            race.cells()[2..9],
            ["1.00 s", "2.00 s c", "2.00×", "1.00 s", "4.00 s b", "4.00×", "5.00×"]
        );
        assert_eq!(race.remarks(), ["c was stopped after 9.00 s"]);
    }

    #[test]
    fn a_section_is_replaced_and_the_rest_is_kept() {
        let page = "<!-- a -->\nold\n<!-- end -->\n<!-- b -->\nold\n<!-- end -->\n";
        let expected = "<!-- a -->\n\nnew\n\n<!-- end -->\n<!-- b -->\nold\n<!-- end -->\n";
        assert_eq!(replace_section(page, "a", "new\n").unwrap(), expected);
        assert!(replace_section(page, "c", "new\n").is_err());
    }
}
