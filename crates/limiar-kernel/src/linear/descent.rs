//! Coordinate descent on the dual: each row in turn takes its best `α`, and `w = Σ αyx` follows.
//!
//! One `α` cannot move while `Σ αy = 0` holds, so that sum is penalised instead: the bias is
//! `b₀ + B·Σ αy`. After each epoch `b₀` takes the bias's value, which frees it in the limit.

use limiar_core::random::{self, Generator};
use limiar_linalg::{Aligned, Buffer, add_scaled, dot};
use rand::seq::SliceRandom;

use super::problem::{Plane, Problem};
use super::products::LOOKAHEAD;

/// Each `α` moves this many times as far as is best for now. Any factor below 2 improves the dual.
const OVERSHOOT: f64 = 1.4;
/// A row rests once it clears the margin by this many of the last epoch's typical violations.
const CLEARANCE: f64 = 2.0;
/// The resting rows are looked at each time that the gap has fallen this many times.
const REVIEW_FALL: f64 = 30.0;

/// All that a visit to a row needs, in one place.
#[derive(Clone, Copy)]
struct Coordinate {
    row: u32,
    sign: f32,
    cost: f64,
    pull: f64,
    /// The row, as stored, times the offset that centres it.
    lean: f64,
    /// `‖x‖² + B`: how far the row's own margin moves with its `α`.
    reach: f64,
}

pub(super) struct Descent {
    /// The first `active` are visited. The others rest at a limit, well clear of the margin.
    coordinates: Vec<Coordinate>,
    active: usize,
    clearance: f64,
    /// `Σ αyx` over the rows as stored.
    stored_sum: Aligned<f64>,
    /// `Σ αy`
    excess: f64,
    /// `b₀`
    anchor: f64,
    /// `B`
    bias_reach: f64,
    /// When an epoch's estimate of the gap falls to this, all the rows are looked at.
    next_review: f64,
    random: Generator,
    /// The work so far, in passes over all the rows.
    pub passes: f64,
}

impl Descent {
    pub(super) fn new(problem: &Problem, seed: u64) -> Self {
        let rows = &problem.rows;
        let bias_reach = rows.variances.iter().sum::<f64>() / (rows.len() as f64).sqrt();
        let coordinate = |row: u32| {
            let (at, (lean, squared_norm)) = (row as usize, rows.geometry[row as usize]);
            let (sign, cost) = (f32::from(problem.signs[at]), rows.costs[at]);
            Coordinate { row, sign, cost, pull: 0.0, lean, reach: squared_norm + bias_reach }
        };
        Self {
            coordinates: (0..rows.len() as u32).map(coordinate).collect(),
            active: rows.len(),
            clearance: f64::INFINITY,
            stored_sum: Aligned::zeros(rows.width()),
            excess: 0.0,
            anchor: 0.0,
            bias_reach,
            next_review: f64::INFINITY,
            random: random::generator(seed),
            passes: 0.0,
        }
    }

    pub(super) fn plane(&self, problem: &Problem) -> Plane {
        let mut w = self.stored_sum.to_vec();
        add_scaled(&mut w, -self.excess, &problem.rows.offset);
        Plane { w, b: self.anchor }
    }

    pub(super) fn pulls(&self) -> Buffer<f64> {
        let mut pulls = Buffer::zeros(self.coordinates.len());
        self.coordinates.iter().for_each(|one| pulls[one.row as usize] = one.pull);
        pulls
    }

    /// Runs one epoch. Gives the duality gap that it saw, as a share of `Σ α`, which is about the
    /// objective, and at most twice it.
    pub(super) fn step(&mut self, problem: &Problem) -> f64 {
        let gap = self.epoch(problem);
        if self.next_review.is_infinite() {
            self.next_review = gap / REVIEW_FALL;
        }
        if gap <= self.next_review {
            self.next_review = gap / REVIEW_FALL;
            self.review(&problem.shortfalls(&self.plane(problem)));
        }
        gap / self.coordinates.iter().map(|one| one.cost * one.pull).sum::<f64>()
    }

    /// Whether the solution is proved to be good enough.
    pub(super) fn is_solved(&mut self, problem: &Problem) -> bool {
        let plane = self.plane(problem);
        let shortfalls = problem.shortfalls(&plane);
        self.review(&shortfalls);
        let excess =
            self.coordinates.iter().map(|one| f64::from(one.sign) * one.cost * one.pull).sum();
        problem.proves(&mut self.pulls(), excess, problem.objective(&plane, &shortfalls))
    }

    /// The share of the rows that the next epoch will visit.
    pub(super) fn active_share(&self) -> f64 {
        self.active as f64 / self.coordinates.len() as f64
    }

    /// Visits the active rows in a random order, and gives the duality gap as they saw it.
    fn epoch(&mut self, problem: &Problem) -> f64 {
        let (rows, loss) = (problem.rows.wide(), problem.loss);
        let offset_squared = dot(&problem.rows.offset, &problem.rows.offset);
        let mut lean = dot(&self.stored_sum, &problem.rows.offset);
        let active = &mut self.coordinates[..self.active];
        active.shuffle(&mut self.random);
        let (mut gap, mut kept, mut violations, mut moved) = (0.0, 0, 0.0, 0.0);
        for at in 0..active.len() {
            active.get(at + 2 * LOOKAHEAD).inspect(|later| rows.expect_later(later.row));
            active.get(at + LOOKAHEAD).inspect(|later| rows.expect(later.row));
            let (one, mut product) = (&mut active[at], [0.0]);
            rows.products(&[one.row], &self.stored_sum, &mut product);
            let centred = product[0] - lean - self.excess * (one.lean - offset_squared);
            let bias = self.anchor + self.bias_reach * self.excess;
            let shortfall = 1.0 - f64::from(one.sign) * (centred + bias);
            gap += one.cost * loss.mismatch(shortfall, one.pull);

            let slope = shortfall - loss.give() * one.pull;
            let pull = (one.pull + OVERSHOOT * slope / (one.cost * one.reach + loss.give()))
                .clamp(0.0, loss.cap());
            if pull != one.pull {
                let force = f64::from(one.sign) * one.cost * (pull - one.pull);
                rows.add(&[one.row], &[force], &mut self.stored_sum);
                lean += force * one.lean;
                self.excess += force;
                one.pull = pull;
                (violations, moved) = (violations + slope * slope, moved + 1.0);
            } else if slope.abs() > self.clearance {
                continue;
            }
            active.swap(kept, at);
            kept += 1;
        }
        self.passes += self.active_share().max(0.01);
        self.active = kept;
        self.clearance = CLEARANCE * (violations / f64::max(moved, 1.0)).sqrt();
        self.anchor += self.bias_reach * self.excess;
        gap
    }

    /// Wakes the rows that the plane has come near.
    fn review(&mut self, shortfalls: &[f64]) {
        for at in self.active..self.coordinates.len() {
            let Coordinate { row, pull, .. } = self.coordinates[at];
            let inwards = if pull == 0.0 { 1.0 } else { -1.0 };
            if inwards * shortfalls[row as usize] > -self.clearance {
                self.coordinates.swap(self.active, at);
                self.active += 1;
            }
        }
        self.passes += 0.25;
    }
}
