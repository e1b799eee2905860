//! Two axes, and whatever is drawn between them.

use svg::Node;
use svg::node::element::{Group, Path, SVG};

use crate::figure::rectangle;
use crate::frame::{Frame, Key, SWATCH};
use crate::style::FAINT_INK;
use crate::{Axis, Figure, Point, Style, path, text};

const SIDE: f64 = 360.0;
/// Far enough outside the frame not to bend a line within it, and near enough for any renderer.
const FARTHEST_PIXEL: f64 = 1e5;

/// A picture being drawn, in the units of its axes. Areas lie under lines, and lines under points.
///
/// ```
/// use limiar_plot::{Axis, Chart, Style};
///
/// let mut chart = Chart::new("A parabola", Axis::new("x", -2.0..2.0), Axis::new("y", 0.0..4.0));
/// chart.function(|x| x * x, Style::series(0).named("y = x²"));
/// assert!(chart.finish().to_string().contains("y = x²"));
/// ```
#[derive(Clone, Debug)]
pub struct Chart {
    pub(crate) axes: [Axis; 2],
    size: [f64; 2],
    frame: Frame,
    areas: Group,
    lines: Group,
    points: Group,
}

impl Chart {
    /// A square chart.
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self::sized(title, x, y, [SIDE; 2])
    }

    /// A chart whose axes have these lengths, in pixels.
    pub fn sized(title: impl Into<String>, x: Axis, y: Axis, size: [f64; 2]) -> Self {
        let frame = Frame { title: title.into(), ..Frame::default() };
        let [areas, lines, points] = [(); 3].map(|()| Group::new());
        Self { axes: [x, y], size, frame, areas, lines, points }
    }

    /// Adds a sentence under the legend.
    pub fn note(&mut self, sentence: impl Into<String>) -> &mut Self {
        self.frame.notes.push(sentence.into());
        self
    }

    /// Joins the points, in order.
    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, style: Style) -> &mut Self {
        self.stroke(self.path(points), style)
    }

    /// Draws `y = f(x)` from side to side.
    pub fn function(&mut self, f: impl Fn(f64) -> f64, style: Style) -> &mut Self {
        let xs = (0..=720).map(|at| self.axes[0].value(f64::from(at) / 720.0));
        self.line(Vec::from_iter(xs.map(|x| [x, f(x)])), style)
    }

    /// Draws the whole line `normal·x + bias = 0`. With a normal of 0 there is none.
    pub fn straight(&mut self, normal: Point, bias: f64, style: Style) -> &mut Self {
        // The line runs from end to end of the axis that it is more nearly parallel to.
        let steep = normal[0].abs() * self.axes[0].span() > normal[1].abs() * self.axes[1].span();
        let (free, other) = (usize::from(steep), usize::from(!steep));
        let end = |share| {
            let mut point = [self.axes[free].value(share); 2];
            point[other] = -(bias + normal[free] * point[free]) / normal[other];
            point
        };
        self.line([end(0.0), end(1.0)], style)
    }

    /// Draws an arrow.
    pub fn arrow(&mut self, from: Point, to: Point, style: Style) -> &mut Self {
        if let [tail, tip] = self.pixels([from, to])[..]
            && tail != tip
        {
            let heading = (tip[1] - tail[1]).atan2(tip[0] - tail[0]);
            let barb = |turn: f64| {
                let (sin, cos) = (heading + turn).sin_cos();
                [tip[0] - 10.0 * cos, tip[1] - 10.0 * sin]
            };
            self.stroke(
                path::through([tail, tip]) + &path::through([barb(0.4), tip, barb(-0.4)]),
                style,
            );
        }
        self
    }

    /// Fills a polygon.
    pub fn area(&mut self, corners: impl IntoIterator<Item = Point>, style: Style) -> &mut Self {
        self.fill(self.path(corners), style)
    }

    /// Fills the rectangle with these opposite corners.
    pub fn block(&mut self, [left, low]: Point, [right, high]: Point, style: Style) -> &mut Self {
        self.area([[left, low], [right, low], [right, high], [left, high]], style)
    }

    /// Puts a marker on each point.
    pub fn points(&mut self, points: impl IntoIterator<Item = Point>, style: Style) -> &mut Self {
        self.points.append(style.markers(self.pixels(points).into_iter()));
        self.key(&style, style.clone().radius(5.0).markers([[SWATCH / 2.0, 0.0]].into_iter()))
    }

    /// Writes words centred on a point, in the style's colour.
    pub fn label(&mut self, at: Point, words: &str, style: Style) -> &mut Self {
        for [x, y] in self.pixels([at]) {
            let words = text::at(words, [x, y + 4.5], "middle").set("fill", style.colour);
            // A white edge keeps the words legible over lines.
            self.points.append(
                words.set("stroke", "#fff").set("stroke-width", 3).set("paint-order", "stroke"),
            );
        }
        self
    }

    /// The finished picture.
    pub fn finish(self) -> Figure {
        let [width, height] = self.size;
        let (axes, overhang) = self.drawn_axes();
        // An inner `svg` element clips what lies outside it.
        let inside = SVG::new().set("width", width).set("height", height);
        let plot = axes.add(inside.add(self.areas).add(self.lines).add(self.points));
        self.frame.around(plot, self.size, overhang)
    }

    pub(crate) fn path(&self, points: impl IntoIterator<Item = Point>) -> String {
        path::through(self.pixels(points))
    }

    pub(crate) fn stroke(&mut self, data: String, style: Style) -> &mut Self {
        self.lines.append(style.stroked(data));
        self.key(&style, style.stroked(format!("M0 0H{SWATCH}")))
    }

    pub(crate) fn fill(&mut self, data: String, style: Style) -> &mut Self {
        self.areas.append(style.filled(data));
        self.key(&style, style.filled(format!("M0-6H{SWATCH}V6H0")))
    }

    /// Things that share a name share a line of the legend.
    fn key(&mut self, style: &Style, swatch: Path) -> &mut Self {
        let Some(label) = style.label.clone() else { return self };
        match self.frame.keys.iter_mut().find(|key| key.label == label) {
            Some(key) if key.swatch.len() < 2 => key.swatch.push(swatch),
            Some(_) => {}
            None => self.frame.keys.push(Key { label, swatch: vec![swatch] }),
        }
        self
    }

    fn pixels(&self, points: impl IntoIterator<Item = Point>) -> Vec<Point> {
        let ([x, y], [width, height]) = (&self.axes, self.size);
        let pixel = |point: Point| [width * x.share(point[0]), height * (1.0 - y.share(point[1]))];
        let placed = points.into_iter().map(pixel).filter(|[x, y]| !x.is_nan() && !y.is_nan());
        placed.map(|pixel| pixel.map(|at| at.clamp(-FARTHEST_PIXEL, FARTHEST_PIXEL))).collect()
    }

    /// The grid, numbers and labels; and how far they reach to the left and below.
    fn drawn_axes(&self) -> (Group, [f64; 2]) {
        let ([x, y], [width, height]) = (&self.axes, self.size);
        let widest = |ticks: &[(f64, String)]| {
            ticks.iter().map(|tick| text::width(&tick.1)).fold(0.0, f64::max)
        };
        let room = (widest(&x.ticks(8)) + 14.0).max(42.0);
        let (across, up) =
            (x.ticks((width / room) as usize + 1), y.ticks((height / 42.0) as usize + 1));
        if across.is_empty() && up.is_empty() && x.label.is_empty() {
            return (Group::new(), [0.0, 4.0]);
        }
        let (mut numbers, mut grid) = (Group::new().set("fill", FAINT_INK), String::new());
        for (value, words) in &across {
            let at = width * x.share(*value);
            grid += &format!("M{at:.1} 0V{}", height + 4.0);
            numbers.append(text::at(words, [at, height + 18.0], "middle"));
        }
        for (value, words) in &up {
            let at = height * (1.0 - y.share(*value));
            grid += &format!("M-4 {at:.1}H{width}");
            numbers.append(text::at(words, [-8.0, at + 4.5], "end"));
        }
        let left = widest(&up).max(28.0) + 26.0;
        let drawn = Group::new()
            .add(Style::ink().width(1.0).opacity(0.09).stroked(grid))
            .add(rectangle([0.0; 2], self.size).set("fill", "none").set("stroke", "#9aa1a9"))
            .add(numbers)
            .add(text::at(&x.label, [width / 2.0, height + 37.0], "middle"))
            .add(text::upright(&y.label, [11.0 - left, height / 2.0], "middle"));
        (drawn, [left, 42.0])
    }
}
