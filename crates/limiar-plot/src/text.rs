//! Words in a picture. No font is at hand, so widths are estimates.

use svg::node::element::Text;

pub(crate) const SIZE: f64 = 13.0;
pub(crate) const LINE: f64 = 18.0;
const LONGEST_NAME: usize = 32;

/// A line of text. The library escapes markup; what XML cannot hold at all becomes a space.
pub(crate) fn at(words: &str, [x, y]: [f64; 2], anchor: &str) -> Text {
    let unwritable = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    Text::new(words.replace(unwritable, " "))
        .set("x", x.round())
        .set("y", y.round())
        .set("text-anchor", anchor)
}

/// Text that reads upwards.
pub(crate) fn upright(words: &str, [x, y]: [f64; 2], anchor: &str) -> Text {
    at(words, [0.0; 2], anchor).set("transform", format!("translate({x:.0} {y:.0})rotate(-90)"))
}

pub(crate) fn width(words: &str) -> f64 {
    let ems = |c: char| match c {
        'i' | 'l' | 'j' | 't' | 'f' | 'r' | ' ' | '.' | ',' | ':' | '(' | ')' => 0.33,
        'A'..='Z' | 'm' | 'w' | '%' => 0.76,
        '\u{2e80}'.. => 1.0,
        _ => 0.57,
    };
    SIZE * words.chars().map(ems).sum::<f64>()
}

/// A user's name for a class or a column, with its middle cut if it is long.
pub(crate) fn name(name: &impl ToString) -> String {
    let all: Vec<char> = name.to_string().chars().collect();
    if all.len() <= LONGEST_NAME {
        return all.into_iter().collect();
    }
    let kept = LONGEST_NAME / 2 - 1;
    all[..kept].iter().chain(&['…']).chain(&all[all.len() - kept..]).collect()
}

/// The words, in lines no wider than `room`.
pub(crate) fn wrap(words: &str, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in words.split_whitespace() {
        match lines.last_mut() {
            Some(line) if width(line) + width(" ") + width(word) <= room => {
                *line += &format!(" {word}")
            }
            _ => lines.push(word.into()),
        }
    }
    lines
}
