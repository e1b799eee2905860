//! What surrounds a plot: its title above, and its legend and notes below.

use svg::node::element::{Group, Path};

use crate::figure::moved;
use crate::style::FAINT_INK;
use crate::{Figure, text};

const BORDER: f64 = 14.0;
const TITLE_SIZE: f64 = 15.0;
/// Bold letters of the title's size, against plain ones.
const TITLE_STRETCH: f64 = 1.22;
pub(crate) const SWATCH: f64 = 22.0;
const MAX_KEYS: usize = 32;

/// A line of the legend. Its swatch is drawn from (0, 0) to ([`SWATCH`], 0).
#[derive(Clone, Debug)]
pub(crate) struct Key {
    pub(crate) label: String,
    pub(crate) swatch: Vec<Path>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    pub(crate) title: String,
    pub(crate) keys: Vec<Key>,
    pub(crate) notes: Vec<String>,
}

impl Frame {
    /// Frames `plot`, which reaches from the origin to `size`, and `overhang` beyond it to the
    /// left and below.
    pub(crate) fn around(self, plot: Group, size: [f64; 2], overhang: [f64; 2]) -> Figure {
        let (left, right) = (BORDER + overhang[0], BORDER + overhang[0] + size[0]);
        let indent = left.min(BORDER + 50.0);
        let (mut content, mut y) = (Group::new(), BORDER - 6.0);

        for line in text::wrap(&self.title, (right - indent) / TITLE_STRETCH) {
            y += text::LINE + 1.0;
            let line = text::at(&line, [indent, y], "start");
            content = content.add(line.set("font-size", TITLE_SIZE).set("font-weight", "bold"));
        }
        content = content.add(moved(plot, [left, y + 12.0]));
        y += 12.0 + size[1] + overhang[1];

        let hidden = self.keys.len().saturating_sub(MAX_KEYS);
        let more =
            (hidden > 0).then(|| Key { label: format!("and {hidden} more"), swatch: Vec::new() });
        let mut x = f64::INFINITY;
        for Key { label, swatch } in self.keys.into_iter().take(MAX_KEYS).chain(more) {
            let width = SWATCH + 4.0 + text::width(&label);
            if x + width > right + BORDER {
                (x, y) = (indent, y + text::LINE + 1.0);
            }
            let key = swatch.into_iter().fold(Group::new(), Group::add);
            content = content
                .add(moved(key.add(text::at(&label, [SWATCH + 4.0, 4.0], "start")), [x, y - 4.0]));
            x += width + 12.0;
        }

        y += 2.0;
        for line in text::wrap(&self.notes.join(" "), right - indent) {
            y += text::LINE;
            content = content.add(text::at(&line, [indent, y], "start").set("fill", FAINT_INK));
        }
        Figure { content, size: [right + BORDER + 6.0, y + BORDER] }
    }
}
