//! Colours, strokes and markers.

use svg::node::element::Path;

use crate::Point;

/// Okabe and Ito's colours and two of Paul Tol's, all chosen for colour-blind readers.
const COLOURS: [&str; 10] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#555555", "#c9bb1e",
    "#882255", "#332288",
];
pub(crate) const INK: &str = "#1f2328";
pub(crate) const FAINT_INK: &str = "#59636e";

/// Polygons about as large as a circle of radius 1, which is the marker before them. With the
/// colours they give 70 different pairs.
const MARKERS: [&[Point]; 6] = [
    &[[0.0, -1.3], [1.2, 0.85], [-1.2, 0.85]],
    &[[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
    &[[0.0, -1.3], [1.1, 0.0], [0.0, 1.3], [-1.1, 0.0]],
    &[[0.0, 1.3], [1.2, -0.85], [-1.2, -0.85]],
    &[[1.3, 0.0], [-0.85, 1.2], [-0.85, -1.2]],
    &[[-1.3, 0.0], [0.85, 1.2], [0.85, -1.2]],
];

/// How a line, an area or a set of points looks, and its name in the legend.
#[derive(Clone, Debug, PartialEq)]
pub struct Style {
    pub(crate) colour: &'static str,
    pub(crate) label: Option<String>,
    pub(crate) width: f64,
    radius: f64,
    opacity: f64,
    marker: usize,
    dashes: Option<&'static str>,
    hollow: bool,
}

impl Style {
    /// Nearly black, with round markers.
    pub fn ink() -> Self {
        Self { colour: INK, ..Self::series(0) }
    }

    /// The colour and marker of the class or series with this number.
    pub fn series(number: usize) -> Self {
        Self {
            colour: COLOURS[number % COLOURS.len()],
            label: None,
            width: 2.0,
            radius: 3.5,
            opacity: 1.0,
            marker: number % (MARKERS.len() + 1),
            dashes: None,
            hollow: false,
        }
    }

    /// Lists it in the legend.
    #[must_use]
    pub fn named(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// The width of lines, in pixels.
    #[must_use]
    pub fn width(self, width: f64) -> Self {
        Self { width, ..self }
    }

    /// The radius of markers, in pixels.
    #[must_use]
    pub fn radius(self, radius: f64) -> Self {
        Self { radius, ..self }
    }

    /// From 0, unseen, to 1.
    #[must_use]
    pub fn opacity(self, opacity: f64) -> Self {
        Self { opacity, ..self }
    }

    /// Dashed lines.
    #[must_use]
    pub fn dashed(self) -> Self {
        Self { dashes: Some("6 4"), ..self }
    }

    /// Dotted lines.
    #[must_use]
    pub fn dotted(self) -> Self {
        Self { dashes: Some("2 3"), ..self }
    }

    /// Markers in outline only.
    #[must_use]
    pub fn hollow(self) -> Self {
        Self { hollow: true, ..self }
    }

    pub(crate) fn stroked(&self, data: String) -> Path {
        let path = self.path(data).set("fill", "none").set("stroke", self.colour);
        let path = path.set("stroke-width", self.width);
        self.dashes.into_iter().fold(path, |path, dashes| path.set("stroke-dasharray", dashes))
    }

    pub(crate) fn filled(&self, data: String) -> Path {
        self.path(data).set("fill", self.colour).set("fill-rule", "evenodd")
    }

    /// One path for a marker at each of the pixels.
    pub(crate) fn markers(&self, pixels: impl Iterator<Item = Point>) -> Path {
        let ([dx, dy], shape) = self.marker_shape();
        let data = pixels.map(|[x, y]| format!("M{:.1} {:.1}{shape}", x + dx, y + dy)).collect();
        if self.hollow {
            return self.stroked(data);
        }
        self.path(data).set("fill", self.colour).set("stroke", "#fff").set("paint-order", "stroke")
    }

    /// Where the marker's outline starts, from its centre, and the relative moves that draw it.
    fn marker_shape(&self) -> (Point, String) {
        let tenths = |length: f64| (length * self.radius * 10.0).round() / 10.0;
        let Some(corners) = self.marker.checked_sub(1).map(|polygon| MARKERS[polygon]) else {
            let r = tenths(1.0);
            return ([-r, 0.0], format!("a{r} {r} 0 1 0 {0} 0a{r} {r} 0 1 0-{0} 0", 2.0 * r));
        };
        let side = |ends: &[Point]| {
            format!("l{} {}", tenths(ends[1][0] - ends[0][0]), tenths(ends[1][1] - ends[0][1]))
        };
        (corners[0].map(tenths), corners.windows(2).map(side).collect::<String>() + "z")
    }

    fn path(&self, data: String) -> Path {
        Path::new().set("d", data).set("opacity", format!("{:.2}", self.opacity))
    }
}
