//! Text for a terminal.

use unicode_width::UnicodeWidthStr;

/// The text with control characters spelled out, so that a file's contents cannot drive a terminal.
pub(crate) fn printable(text: &str) -> String {
    let spell = |c: char| match c.is_control() && c != '\n' {
        true => c.escape_default().to_string(),
        false => c.to_string(),
    };
    text.chars().map(spell).collect()
}

/// Lines up rows of cells. The first `left` columns are text, and the others are set to the right.
pub(crate) fn table(left: usize, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let one_line = |cell: &String| printable(cell).replace('\n', "\\n");
    let rows: Vec<Vec<_>> =
        rows.into_iter().map(|row| row.iter().map(one_line).collect()).collect();
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in &rows {
        widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.width().max(*width));
    }
    let line = |row: &Vec<String>| {
        let pad = |(column, cell): (usize, &String)| {
            let padding = " ".repeat(widths[column] - cell.width());
            if column < left { format!("{cell}{padding}") } else { format!("{padding}{cell}") }
        };
        row.iter().enumerate().map(pad).collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// `1 row`, `2 rows`, `3 classes`
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let ending = if noun.ends_with('s') { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { ending })
}

/// Up to `most` of the items, with commas between them, and how many more there are.
pub(crate) fn listed(items: impl ExactSizeIterator<Item: ToString>, most: usize) -> String {
    let more = items.len().saturating_sub(most);
    let shown: Vec<String> = items.take(most).map(|item| item.to_string()).collect();
    shown.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

/// A number to five significant digits.
pub(crate) fn rounded(number: f64) -> String {
    if number.fract() == 0.0 && number.abs() < 1e15 {
        return (number + 0.0).to_string();
    }
    let short: f64 = format!("{number:.4e}").parse().unwrap_or(number);
    if (1e-4..1e5).contains(&short.abs()) { short.to_string() } else { format!("{short:e}") }
}
