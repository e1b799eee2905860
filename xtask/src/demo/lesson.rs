//! What a demo has to say and to show.

use std::fmt;

use limiar::plot::Figure;

use super::Demo;

const TEXT_WIDTH: usize = 96;

pub(super) struct Lesson {
    pub(super) demo: &'static Demo,
    pub(super) parts: Vec<Part>,
}

pub(super) enum Part {
    Text(String),
    /// A sentence with the numbers of this run in it, and whether they bear it out.
    Claim {
        sentence: String,
        holds: bool,
    },
    /// The first row is the heading.
    Table(Vec<Vec<String>>),
    Picture(Figure),
    /// Pictures to step through; the one at `start` is shown first.
    Slider {
        name: &'static str,
        frames: Vec<Frame>,
        start: usize,
    },
}

pub(super) struct Frame {
    pub(super) caption: String,
    pub(super) figure: Figure,
}

impl Frame {
    pub(super) fn new(caption: String, panels: impl IntoIterator<Item = Figure>) -> Self {
        Self { caption, figure: Figure::row(panels) }
    }
}

impl Lesson {
    pub(super) fn say(&mut self, paragraph: impl Into<String>) {
        self.parts.push(Part::Text(paragraph.into()));
    }

    pub(super) fn claim(&mut self, holds: bool, sentence: String) {
        self.parts.push(Part::Claim { sentence, holds });
    }

    pub(super) fn table<const N: usize>(
        &mut self,
        heading: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) {
        let all = [heading.map(String::from)].into_iter().chain(rows);
        self.parts.push(Part::Table(all.map(Vec::from).collect()));
    }

    pub(super) fn show(&mut self, picture: Figure) {
        self.parts.push(Part::Picture(picture));
    }

    pub(super) fn slider(&mut self, name: &'static str, frames: Vec<Frame>, start: usize) {
        self.parts.push(Part::Slider { name, start: start.min(frames.len() - 1), frames });
    }

    /// The pictures, with each slider's as it first stands.
    pub(super) fn pictures(&self) -> impl Iterator<Item = &Figure> {
        self.parts.iter().filter_map(|part| match part {
            Part::Picture(figure) => Some(figure),
            Part::Slider { frames, start, .. } => Some(&frames[*start].figure),
            _ => None,
        })
    }
}

/// What stands before a claim.
pub(super) fn verdict(holds: bool) -> &'static str {
    if holds { "Measured:" } else { "On this data, not all of the following holds:" }
}

/// Whether a column of a table is set flush right.
pub(super) fn is_numeric(table: &[Vec<String>], column: usize) -> bool {
    table[1..]
        .iter()
        .any(|row| row[column].starts_with(|c: char| c.is_ascii_digit() || "+−".contains(c)))
}

pub(super) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// A number to at most three decimals, with a true minus sign.
pub(super) fn number(value: f64) -> String {
    ((value * 1000.0).round() / 1000.0 + 0.0).to_string().replace('-', "−")
}

pub(super) fn vector(values: &[f64]) -> String {
    format!("({})", Vec::from_iter(values.iter().copied().map(number)).join(", "))
}

/// The words and tables, for a terminal.
impl fmt::Display for Lesson {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "## {}. {} ({})\n", self.demo.number(), self.demo.title, self.demo.name)?;
        for part in &self.parts {
            let text = match part {
                Part::Text(paragraph) => textwrap::fill(paragraph, TEXT_WIDTH),
                Part::Claim { sentence, holds } => {
                    textwrap::fill(&format!("{} {sentence}", verdict(*holds)), TEXT_WIDTH)
                }
                Part::Table(table) => aligned(table),
                Part::Picture(_) | Part::Slider { .. } => continue,
            };
            writeln!(f, "{}\n", text.replace(|c: char| c.is_control() && c != '\n', " "))?;
        }
        Ok(())
    }
}

fn aligned(table: &[Vec<String>]) -> String {
    let cell = |(column, text): (usize, &String)| {
        let width = table.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        if is_numeric(table, column) {
            format!("  {text:>width$}")
        } else {
            format!("  {text:width$}")
        }
    };
    let line = |row: &Vec<String>| {
        String::from_iter(row.iter().enumerate().map(cell)).trim_end().to_owned()
    };
    Vec::from_iter(table.iter().map(line)).join("\n")
}
