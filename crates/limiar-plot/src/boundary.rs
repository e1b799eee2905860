//! Rows in a plane, and what a model makes of that plane.

use std::f64::consts::TAU;
use std::fmt::Display;
use std::ops::{Deref, DerefMut};

use limiar_core::nalgebra::{DMatrix, Vector2};
use limiar_core::{Batch, Features, Model, Result, check, predict};

use crate::outline::{self, Region};
use crate::plane::spread_evenly;
use crate::{Axis, Chart, Figure, Plane, Point, Style, text};

// Together these keep a picture under 300 kB.
const MAX_ROWS: usize = 1500;
const MAX_RINGS: usize = 500;
const MAX_CLASSES: usize = 56;
const MAX_ELLIPSES: usize = 80;
const REGION_BYTES: usize = 45_000;
const CONTOUR_BYTES: usize = 12_000;

const CELLS: usize = 144;
/// The most values of made-up rows that are held at once.
const LIFTED_VALUES: usize = 1 << 22;

/// A scatter plot of labelled rows, to which a model's regions and parts can be added. It
/// dereferences to its [`Chart`], for anything else.
#[derive(Clone, Debug)]
pub struct Boundary {
    chart: Chart,
    plane: Plane,
    ellipses: usize,
}

impl Boundary {
    /// Draws the rows of `data`, whose classes have these names.
    pub fn new(title: &str, plane: Plane, data: &Batch, classes: &[impl Display]) -> Result<Self> {
        check::count("class names", data.class_count(), classes.len())?;
        let names: Vec<String> = classes.iter().map(text::name).collect();
        let mut points = plane.project(data.features())?;
        let [mut x, mut y] =
            [0, 1].map(|i| Axis::around(&plane.labels[i], points.iter().map(|point| point[i])));
        if plane.width() == 1 {
            points
                .iter_mut()
                .zip(data.labels())
                .for_each(|(point, &class)| point[1] = class as f64);
            y = Axis::names(&plane.labels[1], names.iter().take(MAX_CLASSES).cloned());
        } else if plane.true_to_scale {
            let span = x.span().max(y.span());
            [x, y] = [x, y].map(|axis| axis.spanning(span));
        }
        let mut picture = Self::empty(title, plane, [x, y]);
        picture.scatter(&points, data.labels(), &names);
        Ok(picture)
    }

    /// The part of a plane that lies within these axes, with nothing on it yet.
    pub fn empty(title: &str, plane: Plane, [x, y]: [Axis; 2]) -> Self {
        let mut chart = Chart::new(title, x, y);
        if let Some(note) = &plane.note {
            chart.note(note);
        }
        Self { chart, plane, ellipses: 0 }
    }

    /// Draws each point with the marker of its class, whose name goes in the legend.
    pub fn scatter(&mut self, points: &[Point], classes: &[usize], names: &[String]) -> &mut Self {
        let mut by_class = vec![Vec::new(); names.len().min(MAX_CLASSES)];
        for (&point, &class) in points.iter().zip(classes) {
            by_class.get_mut(class).into_iter().for_each(|points| points.push(point));
        }
        let radius = (16.0 / (points.len() as f64).powf(0.3)).clamp(2.2, 8.0);
        let (total, mut shown) = (by_class.iter().map(Vec::len).sum::<usize>().max(1), 0);
        for (class, points) in by_class.iter().enumerate() {
            // A rare class is not thinned away.
            let kept = spread_evenly(points.len(), (MAX_ROWS * points.len() / total).max(10));
            shown += kept.len();
            let style = Style::series(class).radius(radius).named(&names[class]);
            self.chart.points(kept.into_iter().map(|at| points[at]), style);
        }
        self.note_thinning(shown, points.len(), "rows")
    }

    /// Tints each part of the plane with the class that the model gives it.
    pub fn regions(&mut self, model: &dyn Model) -> Result<&mut Self> {
        let regions = self.outlines(REGION_BYTES, &|rows| predict::classes(model, rows))?;
        // The last region's borders are all shared with the others.
        let borders = regions.iter().rev().skip(1).map(|(_, data)| data.as_str()).collect();
        self.chart.stroke(borders, Style::ink().width(1.3));
        for (class, data) in regions {
            self.chart.fill(data, Style::series(class).opacity(0.17));
        }
        Ok(self)
    }

    /// For a model with one decision value `f`, dashes the lines where `f = ±1`. Any other is left
    /// alone.
    pub fn margins(&mut self, model: &dyn Model) -> Result<&mut Self> {
        let Some(model) = model.as_pairwise().filter(|model| model.class_count() == 2) else {
            return Ok(self);
        };
        let style = Style::ink().width(1.0).dashed();
        let beyond = |side: f64| {
            move |rows: &Features| {
                Ok(predict::decisions(model, rows)?.iter().map(|f| f * side >= 1.0).collect())
            }
        };
        self.contour(&beyond(1.0), style.clone().named("margin"))?.contour(&beyond(-1.0), style)
    }

    /// Outlines the part of the plane whose rows pass a test.
    pub fn contour(
        &mut self,
        test: &dyn Fn(&Features) -> Result<Vec<bool>>,
        style: Style,
    ) -> Result<&mut Self> {
        let divide = |rows: &Features| Ok(test(rows)?.into_iter().map(usize::from).collect());
        let passed =
            self.outlines(2 * CONTOUR_BYTES, &divide)?.into_iter().find(|region| region.0 == 1);
        self.chart.stroke(passed.unwrap_or_default().1, style);
        Ok(self)
    }

    /// Draws a ring round each of the rows, which the legend calls `what`: support vectors, say.
    pub fn rings(&mut self, rows: &Features, what: &str) -> Result<&mut Self> {
        let points = self.plane.project(&rows.select(&spread_evenly(rows.len(), MAX_RINGS)))?;
        if self.plane.width() == 1 {
            return Ok(self);
        }
        let shown = points.len();
        // A crowd of rings would hide the rows.
        let (radius, opacity) = if shown > 120 { (4.5, 0.3) } else { (7.5, 1.0) };
        self.chart.points(
            points,
            Style::ink().hollow().radius(radius).opacity(opacity).width(0.9).named(what),
        );
        Ok(self.note_thinning(shown, rows.len(), what))
    }

    /// Draws the ellipse two standard deviations from the mean of a Gaussian. Only the first 80 are
    /// drawn.
    pub fn ellipse(
        &mut self,
        mean: &[f64],
        covariance: &DMatrix<f64>,
        style: Style,
    ) -> Result<&mut Self> {
        let centre = Vector2::from(self.plane.project(&Features::dense(mean, mean.len())?)?[0]);
        let spread = self.plane.project_covariance(covariance)?;
        self.ellipses += 1;
        if self.ellipses == MAX_ELLIPSES + 1 {
            self.chart.note(format!("Only {MAX_ELLIPSES} ellipses are drawn."));
        } else if self.ellipses <= MAX_ELLIPSES && self.plane.width() > 1 {
            // The Cholesky factor, written out so that it takes a flat Gaussian too.
            let across = spread[(0, 0)].max(f64::MIN_POSITIVE).sqrt();
            let lean = spread[(0, 1)] / across;
            let up = (spread[(1, 1)] - lean * lean).max(0.0).sqrt();
            let edge = |at: u8| {
                let (sin, cos) = (TAU * f64::from(at) / 48.0).sin_cos();
                (centre + 2.0 * Vector2::new(across * cos, lean * cos + up * sin)).into()
            };
            self.chart.line((0..=48).map(edge), style);
        }
        Ok(self)
    }

    /// The finished picture.
    pub fn finish(self) -> Figure {
        self.chart.finish()
    }

    fn note_thinning(&mut self, shown: usize, all: usize, what: &str) -> &mut Self {
        if shown < all {
            self.chart.note(format!("{shown} of {all} {what} are drawn."));
        }
        self
    }

    /// Each region's number and path, on the finest grid that keeps them within `bytes`.
    fn outlines(
        &self,
        bytes: usize,
        divide: &dyn Fn(&Features) -> Result<Vec<usize>>,
    ) -> Result<Vec<(usize, String)>> {
        let on_axes = |share: &Point| [0, 1].map(|i| self.chart.axes[i].value(share[i]));
        let divide_square = |shares: &[Point]| {
            let mut numbers = Vec::with_capacity(shares.len());
            for shares in shares.chunks(LIFTED_VALUES.div_ceil(self.plane.width())) {
                numbers.extend(divide(
                    &self.plane.lift(&Vec::from_iter(shares.iter().map(on_axes)))?,
                )?);
            }
            Ok(numbers)
        };
        let path = |Region { number, rings }| {
            (
                number,
                rings.iter().map(|ring| self.chart.path(ring.iter().map(on_axes)) + "z").collect(),
            )
        };
        let mut cells = CELLS;
        loop {
            let paths: Vec<(_, String)> =
                outline::regions(cells, &divide_square)?.into_iter().map(path).collect();
            // Each path also costs the bytes of its element.
            if paths.iter().map(|(_, data)| data.len() + 40).sum::<usize>() <= bytes || cells < 8 {
                return Ok(paths);
            }
            cells = cells * 2 / 3;
        }
    }
}

impl Deref for Boundary {
    type Target = Chart;

    fn deref(&self) -> &Chart {
        &self.chart
    }
}

impl DerefMut for Boundary {
    fn deref_mut(&mut self) -> &mut Chart {
        &mut self.chart
    }
}
