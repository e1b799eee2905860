//! Newton's equations, with the bias eliminated: `(I + σS)p = g`.
//!
//! `S = Σ Cᵢ(xᵢ − m)(xᵢ − m)ᵀ` runs over the rows at which the loss is curved, and `m` is their
//! mean. Narrow rows get a Cholesky factor; wide ones get conjugate gradients, which never form `S`.

use limiar_linalg::{Cholesky, add_scaled, dot, triangle};

use super::centred::{Centred, NARROW};
use super::problem::{Plane, Problem};
use super::row_set::RowSet;

/// Past this width a factor takes too much memory and time.
const MAX_FACTORED_WIDTH: usize = 2048;
const MAX_CONJUGATE_STEPS: usize = 250;
/// Conjugate gradients end with a step that gains less than this share of the average step.
const MIN_PROGRESS: f64 = 0.15;
/// How much of `σS`'s diagonal preconditions them. All of it would spread out the many
/// eigenvalues that equal 1.
const DIAGONAL_SHARE: f64 = 0.2;

/// The sums of squares over the curved rows, which few rows join or leave in a step.
#[derive(Default)]
pub(super) struct Curvature {
    curved: RowSet,
    squares: Vec<f64>,
}

/// Whether a factor is likely to cost less than conjugate gradients.
pub(super) fn is_factored(rows: &Centred) -> bool {
    let width = rows.width();
    width <= NARROW
        || (width <= MAX_FACTORED_WIDTH && width * width <= 2 * rows.len() * rows.row_size)
}

/// The curved rows' total cost, and their mean.
struct Cloud {
    total: f64,
    mean: Vec<f64>,
}

impl Curvature {
    /// Newton's step, given minus the gradient, the rows' pulls and the loss's curvature `σ`.
    pub(super) fn step(
        &mut self,
        problem: &Problem,
        pulls: &[f64],
        sigma: f64,
        downhill: &Plane,
    ) -> Plane {
        let (rows, cap) = (&*problem.rows, problem.loss.cap());
        let curved = RowSet::inside(pulls, cap);
        let sums =
            rows.sum(|run| pulls[run].iter().map(|&pull| f64::from((0.0 < pull) & (pull < cap))));
        // With no curved row any length will do for the bias's step, since a search follows.
        let total = if sums.b > 0.0 { sums.b } else { rows.costs[0] };
        let cloud = Cloud { total, mean: sums.w.iter().map(|sum| sum / total).collect() };

        let mut target = downhill.w.clone();
        add_scaled(&mut target, -downhill.b, &cloud.mean);
        let w = if is_factored(rows) {
            self.update(rows, curved);
            self.solve(rows, &cloud, sigma, &target)
        } else {
            conjugate_gradients(rows, &curved.rows(), &cloud, sigma, target)
        };
        Plane { b: downhill.b / (sigma * total) - dot(&cloud.mean, &w), w }
    }

    fn update(&mut self, rows: &Centred, curved: RowSet) {
        let (joined, left) = (curved.without(&self.curved), self.curved.without(&curved));
        if self.squares.is_empty() {
            let shared = rows.all_squares.as_ref().filter(|_| joined.len() == rows.len());
            self.squares = shared.cloned().unwrap_or_else(|| rows.squares(&joined));
        } else if joined.len() + left.len() >= curved.len() {
            self.squares = rows.squares(&curved.rows());
        } else {
            for (sign, changed) in [(1.0, joined), (-1.0, left)] {
                if !changed.is_empty() {
                    add_scaled(&mut self.squares, sign, &rows.squares(&changed));
                }
            }
        }
        self.curved = curved;
    }

    fn solve(&self, rows: &Centred, cloud: &Cloud, sigma: f64, target: &[f64]) -> Vec<f64> {
        let mut stored_mean = cloud.mean.clone();
        add_scaled(&mut stored_mean, 1.0, &rows.offset);
        let mut scatter = self.squares.clone();
        if self.curved.len() > 0 {
            for (i, &mean) in stored_mean.iter().enumerate() {
                add_scaled(&mut scatter[triangle(i)..][..=i], -cloud.total * mean, &stored_mean);
            }
        }
        // No true pivot is below 1, and one near the rounding of its sum means nothing.
        let floor = |i| f64::max(1.0, 1e-13 * sigma * self.squares[triangle(i) + i]);
        let floors: Vec<f64> = (0..target.len()).map(floor).collect();
        Cholesky::new(&scatter, sigma, &vec![1.0; target.len()], &floors).solve(&[target]).remove(0)
    }
}

fn conjugate_gradients(
    rows: &Centred,
    curved: &[u32],
    cloud: &Cloud,
    sigma: f64,
    mut residual: Vec<f64>,
) -> Vec<f64> {
    let weight = DIAGONAL_SHARE * sigma * cloud.total;
    let scales: Vec<f64> =
        rows.variances.iter().map(|variance| 1.0 / (1.0 + weight * variance)).collect();
    let (mut solution, mut direction) = (vec![0.0; residual.len()], vec![0.0; residual.len()]);
    let (mut previous, mut fall) = (f64::INFINITY, 0.0);
    for count in 1..=MAX_CONJUGATE_STEPS {
        let mut scaled: Vec<f64> =
            residual.iter().zip(&scales).map(|(r, scale)| r * scale).collect();
        let size = dot(&residual, &scaled);
        add_scaled(&mut scaled, size / previous, &direction);
        (direction, previous) = (scaled, size);

        let mut image = rows.round_trip(curved, &direction, -dot(&cloud.mean, &direction));
        image.iter_mut().zip(&direction).for_each(|(image, own)| *image = own + sigma * *image);
        let length = size / dot(&direction, &image);
        if !length.is_normal() {
            break;
        }
        add_scaled(&mut solution, length, &direction);
        add_scaled(&mut residual, -length, &image);
        fall += length * size;
        if count as f64 * length * size <= MIN_PROGRESS * fall {
            break;
        }
    }
    solution
}
