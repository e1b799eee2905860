//! A finished picture.

use std::fmt;

use svg::Document;
use svg::node::element::{Group, Rectangle};

use crate::style::INK;
use crate::text;

/// One or more panels. Its [`Display`](fmt::Display) is an SVG document.
#[derive(Clone, Debug)]
pub struct Figure {
    pub(crate) content: Group,
    pub(crate) size: [f64; 2],
}

impl Figure {
    /// The panels in reading order, `columns` to a row.
    pub fn grid(columns: usize, panels: impl IntoIterator<Item = Self>) -> Self {
        let (mut content, mut size) = (Group::new(), [0.0_f64; 2]);
        let [mut x, mut y] = [0.0; 2];
        for (at, panel) in panels.into_iter().enumerate() {
            if at % columns.max(1) == 0 {
                [x, y] = [0.0, size[1]];
            }
            content = content.add(moved(panel.content, [x, y]));
            x += panel.size[0];
            size = [size[0].max(x), size[1].max(y + panel.size[1])];
        }
        Self { content, size }
    }

    /// The panels, side by side.
    pub fn row(panels: impl IntoIterator<Item = Self>) -> Self {
        Self::grid(usize::MAX, panels)
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height] = self.size.map(f64::ceil);
        Document::new()
            .set("viewBox", (0.0, 0.0, width, height))
            .set("width", width)
            .set("height", height)
            .set("font-family", "Helvetica, Arial, 'Liberation Sans', sans-serif")
            .set("font-size", text::SIZE)
            .set("fill", INK)
            .set("stroke-linejoin", "round")
            .add(rectangle([0.0; 2], [width, height]).set("fill", "#fff"))
            .add(self.content.clone())
            .fmt(f)
    }
}

pub(crate) fn moved(content: Group, [x, y]: [f64; 2]) -> Group {
    Group::new().set("transform", format!("translate({x:.0} {y:.0})")).add(content)
}

pub(crate) fn rectangle([x, y]: [f64; 2], [width, height]: [f64; 2]) -> Rectangle {
    Rectangle::new().set("x", x).set("y", y).set("width", width).set("height", height)
}
