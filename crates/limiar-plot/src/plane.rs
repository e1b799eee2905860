//! The flat slice of feature space that a picture shows.

use limiar_core::nalgebra::{DMatrix, DVector, Matrix2, MatrixXx2, Vector2};
use limiar_core::{Error, Features, Moments, Result, Row, check};

use crate::{Point, text};

/// Principal components are found from at most this many rows.
const MAX_ROWS: usize = 5000;
const POWER_ROUNDS: usize = 60;

/// The points `origin + a·u + b·v`, for two perpendicular directions `u` and `v`.
#[derive(Clone, Debug, PartialEq)]
pub struct Plane {
    origin: DVector<f64>,
    /// Columns of length 1; the second is 0 if there is only one feature.
    directions: MatrixXx2<f64>,
    /// A place along a direction is shown as `offset + scale·place`.
    offsets: Point,
    scales: Point,
    /// One for each feature, or one for all.
    limits: Vec<Limit>,
    pub(crate) labels: [String; 2],
    pub(crate) note: Option<String>,
    pub(crate) true_to_scale: bool,
}

/// The values that a model may be asked about.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Limit {
    None,
    NonNegative,
    Whole { least: f64, most: f64 },
}

impl Plane {
    /// Two of the features, with the others held at their means over `rows`.
    pub fn pair(rows: &Features, columns: [usize; 2], names: [&str; 2]) -> Result<Self> {
        let usable =
            columns[0] != columns[1] && columns.iter().all(|&column| column < rows.width());
        check::parameter(
            "columns",
            columns,
            usable,
            &format!("two different columns below {}", rows.width()),
        )?;
        let mut origin = mean(rows)?;
        columns.iter().for_each(|&column| origin[column] = 0.0);
        let directions = MatrixXx2::from_fn(rows.width(), |row, i| f64::from(row == columns[i]));
        let note = (rows.width() > 2).then(|| {
            let width = rows.width();
            format!(
                "A slice: 2 of {width} features, the others held at their means. A row's other \
                 values can put it in another region."
            )
        });
        Ok(Self { note, ..Self::new(origin, directions, names.map(|name| text::name(&name))) })
    }

    /// The only feature. The rows of each class are then drawn at a height of their own.
    pub fn single(name: &str) -> Self {
        let labels = [text::name(&name), "true class".into()];
        Self::new(DVector::zeros(1), MatrixXx2::from_row_slice(&[1.0, 0.0]), labels)
    }

    /// The plane through the mean of `rows` in which they vary most.
    pub fn principal(rows: &Features) -> Result<Self> {
        check::parameter(
            "features",
            rows.width(),
            rows.width() >= 2,
            "at least 2 for a projection",
        )?;
        let rows = rows.select(&spread_evenly(rows.len(), MAX_ROWS));
        let origin = mean(&rows)?;
        // The power method needs only products with rows, so sparse rows stay sparse. Any start
        // will do that is not aligned with the data.
        let start =
            MatrixXx2::from_fn(rows.width(), |row, i| ((2 * row + i + 1) as f64).powi(2).sin());
        let mut directions = orthonormal(start);
        for _ in 0..POWER_ROUNDS {
            directions = orthonormal(covariance_times(&rows, &origin, &directions));
        }
        let within = directions.transpose() * covariance_times(&rows, &origin, &directions);
        if !within.iter().all(|variance| variance.is_finite()) {
            return Err(Error::Unsuitable { reason: "the values are too large to project".into() });
        }
        // Rounds settle the plane sooner than the directions within it.
        let turn = (2.0 * within[(0, 1)]).atan2(within[(0, 0)] - within[(1, 1)]) / 2.0;
        let turn = Matrix2::new(turn.cos(), -turn.sin(), turn.sin(), turn.cos());
        let variances = (turn.transpose() * within * turn).diagonal();
        let total = Moments::of(&rows, None).variance().iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let labels = [0, 1].map(|i| {
            format!(
                "principal component {} ({:.0}% of the variance)",
                i + 1,
                100.0 * variances[i].abs() / total
            )
        });
        let width = rows.width();
        let note = format!(
            "A projection of {width} features. Regions are those on this plane, so a row off it \
             can belong to another."
        );
        Ok(Self { note: Some(note), ..Self::new(origin, directions * turn, labels) })
    }

    fn new(origin: DVector<f64>, directions: MatrixXx2<f64>, labels: [String; 2]) -> Self {
        let (offsets, scales) = ([0.0; 2], [1.0; 2]);
        Self {
            origin,
            directions,
            offsets,
            scales,
            limits: vec![Limit::None],
            labels,
            note: None,
            true_to_scale: false,
        }
    }

    /// Shows each place as `offset + scale·place`: in a file's own units, for scaled features.
    #[must_use]
    pub fn in_units(self, offsets: Point, scales: Point) -> Self {
        Self { offsets, scales, ..self }
    }

    /// Gives a unit the same length on both axes, so that right angles and circles look right.
    #[must_use]
    pub fn true_to_scale(self) -> Self {
        Self { true_to_scale: true, ..self }
    }

    /// Asks a model about 0 in place of any value below it: for counts.
    #[must_use]
    pub fn non_negative(self) -> Self {
        Self { limits: vec![Limit::NonNegative], ..self }
    }

    /// In each feature where `rows` hold only whole numbers, asks a model only about those within
    /// their range: for bits and codes.
    #[must_use]
    pub fn on_whole_numbers(self, rows: &Features) -> Self {
        let mut limits = vec![Limit::Whole { least: 0.0, most: 0.0 }; rows.width()];
        for (column, x) in rows.rows().flat_map(Row::non_zeros) {
            limits[column] = match limits[column] {
                Limit::Whole { least, most } if x.fract() == 0.0 => {
                    Limit::Whole { least: least.min(x), most: most.max(x) }
                }
                _ => Limit::None,
            };
        }
        Self { limits, ..self }
    }

    /// Where each row is drawn.
    pub fn project(&self, rows: &Features) -> Result<Vec<Point>> {
        check::width(self.width(), rows.width())?;
        let origin = self.directions.tr_mul(&self.origin);
        let shown = |row| {
            let place = along(row, &self.directions) - origin;
            [0, 1].map(|i| self.offsets[i] + self.scales[i] * place[i])
        };
        Ok(rows.rows().map(shown).collect())
    }

    pub(crate) fn width(&self) -> usize {
        self.origin.len()
    }

    /// The covariance of the projections of rows that have this one.
    pub(crate) fn project_covariance(&self, covariance: &DMatrix<f64>) -> Result<Matrix2<f64>> {
        check::width(self.width(), covariance.nrows())?;
        check::width(self.width(), covariance.ncols())?;
        let stretched = &self.directions * Matrix2::from_diagonal(&self.scales.into());
        Ok(stretched.tr_mul(&(covariance * &stretched)))
    }

    /// The rows of features that lie at these points.
    pub(crate) fn lift(&self, points: &[Point]) -> Result<Features<'static>> {
        let mut values = Vec::with_capacity(points.len() * self.width());
        for point in points {
            let [a, b] = [0, 1].map(|i| (point[i] - self.offsets[i]) / self.scales[i]);
            let (u, v) = self.directions.as_slice().split_at(self.width());
            values.extend(self.origin.iter().zip(u).zip(v).map(|((x, u), v)| x + a * u + b * v));
        }
        for (x, limit) in values.iter_mut().zip(self.limits.iter().cycle()) {
            *x = match *limit {
                Limit::None => *x,
                Limit::NonNegative => x.max(0.0),
                Limit::Whole { least, most } => x.round().clamp(least, most),
            };
        }
        Features::dense(values, self.width())
    }
}

/// Up to `most` of the numbers below `len`, spread over them all. Its steps are irregular, so that
/// rows whose classes take turns are not all taken from one class.
pub(crate) fn spread_evenly(len: usize, most: usize) -> Vec<usize> {
    let taken = len.min(most);
    let mut random = limiar_core::random::generator(0);
    (0..taken)
        .map(|at| rand::RngExt::random_range(&mut random, at * len / taken..(at + 1) * len / taken))
        .collect()
}

fn mean(rows: &Features) -> Result<DVector<f64>> {
    if rows.is_empty() { Err(Error::NoRows) } else { Ok(Moments::of(rows, None).mean.into()) }
}

fn along(row: Row, directions: &MatrixXx2<f64>) -> Vector2<f64> {
    let (u, v) = directions.as_slice().split_at(directions.nrows());
    Vector2::new(row.dot(u), row.dot(v))
}

fn covariance_times(
    rows: &Features,
    mean: &DVector<f64>,
    directions: &MatrixXx2<f64>,
) -> MatrixXx2<f64> {
    let centre = directions.tr_mul(mean);
    let (mut product, mut total) = (MatrixXx2::zeros(rows.width()), Vector2::zeros());
    for row in rows.rows() {
        let share = (along(row, directions) - centre) / rows.len() as f64;
        let (u, v) = product.as_mut_slice().split_at_mut(rows.width());
        row.add_to(share[0], u);
        row.add_to(share[1], v);
        total += share;
    }
    product - mean * total.transpose()
}

fn orthonormal(columns: MatrixXx2<f64>) -> MatrixXx2<f64> {
    let largest = columns.amax().max(f64::MIN_POSITIVE);
    (columns / largest).qr().q().fixed_columns(0).into_owned()
}
