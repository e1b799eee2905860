//! Expectation-maximisation, a round at a time.
//!
//! - E: the responsibility of component `k` for a row is `rₖ = πₖN(x; μₖ, Σₖ) / p(x)`.
//! - M: `πₖ`, `μₖ` and `Σₖ` become the share, mean and covariance of the rows, weighted by `rₖ`.
//!
//! Each share of the rows goes through E and straight into the sums that M needs, so the
//! responsibilities of all the rows are never held at once.

use std::ops::Range;
use std::sync::Arc;

use limiar_core::{Batch, Error, Report, Result, Stop};
use limiar_linalg::{PANEL, dot, replace_each, sum, totals};

use super::model::{Fit, NARROW};
use super::{GaussianMixture, GaussianMixtureModel, start};
use crate::gaussian::{Block, Floor, Scatter, retain, share_rows};
use crate::groups::Group;
use crate::parallel::in_halves;
use crate::priors::shares;
use crate::{Covariance, GaussianStatistics, Gaussians, Statistics};

/// A row with less responsibility than this is left out of a component's sums.
const NEGLIGIBLE: f64 = 1e-10;
/// Values in a share of the rows, which is read several times and so should stay in cache.
const SHARE_VALUES: usize = 1 << 18;

/// The same for narrow rows, which are held in `f64` too.
const PACKED_VALUES: usize = 1 << 16;
/// At this many features, summing rows where they lie would be no quicker than picking them out.
const BREAK_EVEN_WIDTH: f64 = 90.0;

/// Rows that all have weight, and what is known of their spread.
#[derive(Clone, Debug)]
pub(super) struct Problem<'a> {
    pub(super) batch: Batch<'a>,
    pub(super) floor: Floor,
    /// Whether every covariance is smoothed from the start.
    pub(super) smoothed: bool,
    /// The scatter of all the rows, from which a tied covariance follows.
    total: Option<Arc<Scatter>>,
    /// The kind of covariance whose sums a pass over the rows gathers.
    gathered: Covariance,
}

impl<'a> Problem<'a> {
    /// `batch` has one class.
    pub(super) fn new(
        batch: Batch<'a>,
        floor: Floor,
        smoothed: bool,
        kind: Covariance,
    ) -> Result<Self> {
        let total = match kind {
            Covariance::Tied => GaussianStatistics::of_classes(&batch, kind)?.pooled_triangle(),
            _ => None,
        };
        let gathered = if total.is_some() { Covariance::Diagonal } else { kind };
        Ok(Self { batch, floor, smoothed, total, gathered })
    }
}

/// One run of EM.
///
/// ```
/// use limiar_stats::GaussianMixture;
///
/// let rows = [[0.0], [1.0], [2.0], [3.0], [5.0], [6.0], [9.0]];
/// let mut training = GaussianMixture::new().components(2).start(&rows)?;
/// let at_first = training.model().log_likelihood();
/// while training.step()?.is_none() {}
/// assert!(training.model().log_likelihood() > at_first);
/// # Ok::<(), limiar_stats::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct GaussianMixtureTraining<'a> {
    settings: GaussianMixture,
    problem: Problem<'a>,
    model: GaussianMixtureModel,
    /// Whether each covariance has been singular. It is smoothed from then on, or it would only
    /// collapse again.
    smoothed: Vec<bool>,
    /// The sums for the next M step, or none once the run has ended.
    expected: Option<GaussianStatistics>,
}

impl<'a> GaussianMixtureTraining<'a> {
    /// Starts by giving each row wholly to the nearest of `centres`.
    pub(super) fn at(
        settings: &GaussianMixture,
        problem: Problem<'a>,
        centres: Vec<Vec<f64>>,
    ) -> Result<Self> {
        let groups = start::nearest(&problem.batch, centres)?;
        let statistics =
            GaussianStatistics::of(problem.batch.features(), &groups, problem.gathered);
        let mut smoothed = at_first(settings, &problem, groups.len());
        let model = maximise(settings, &problem, statistics, &mut smoothed)?;
        let direct = model.weights().len() == 1;
        let mut training =
            Self { settings: settings.clone(), problem, model, smoothed, expected: None };
        training.expect(0, direct.then_some(Stop::Direct))?;
        Ok(training)
    }

    pub(super) fn from_model(
        settings: &GaussianMixture,
        problem: Problem<'a>,
        model: GaussianMixtureModel,
    ) -> Result<Self> {
        let smoothed = at_first(settings, &problem, model.weights().len());
        let mut training =
            Self { settings: settings.clone(), problem, model, smoothed, expected: None };
        training.expect(0, None)?;
        Ok(training)
    }

    /// Runs one round, unless the run has ended. Gives the reason once it has.
    pub fn step(&mut self) -> Result<Option<Stop>> {
        if let Some(statistics) = self.expected.take() {
            let GaussianMixture { iterations, tolerance, .. } = self.settings;
            let (before, steps) = (self.model.fit, self.model.report().steps + 1);
            self.problem.batch.notify("rounds", steps as usize - 1, iterations)?;
            self.model = maximise(&self.settings, &self.problem, statistics, &mut self.smoothed)?;
            self.expect(steps, (steps >= iterations as u64).then_some(Stop::Limit))?;
            let fit = &mut self.model.fit;
            if (fit.log_likelihood - before.log_likelihood).abs() < tolerance * fit.weight {
                (fit.report.stop, self.expected) = (Stop::Converged, None);
            }
        }
        Ok(self.expected.is_none().then_some(self.model.report().stop))
    }

    /// The mixture so far, with its own log-likelihood.
    pub fn model(&self) -> &GaussianMixtureModel {
        &self.model
    }

    /// Runs the remaining rounds.
    pub fn finish(mut self) -> Result<GaussianMixtureModel> {
        while self.step()?.is_none() {}
        Ok(self.model)
    }

    /// The E step: measures the model, and gathers the next sums unless the run is to `stop`.
    fn expect(&mut self, steps: u64, stop: Option<Stop>) -> Result<()> {
        let (batch, kind) = (&self.problem.batch, self.problem.gathered);
        let longest = match kind {
            _ if batch.width() <= NARROW => (PACKED_VALUES / batch.width()).min(2 * share_rows(1)),
            Covariance::Full | Covariance::Tied => share_rows(batch.width()),
            _ if batch.features().is_sparse() => share_rows(batch.width()),
            _ => (SHARE_VALUES / batch.width()).clamp(8 * PANEL, share_rows(1)),
        };
        let share = |range: Range<usize>| {
            let first = range.start;
            let wanted = stop.is_none().then_some(kind);
            expect_share(&self.model, batch, range, wanted)
                .map_err(|error| error.map_row(|row| first + row))
        };
        let sums = in_halves(0..batch.len(), longest, &share, &|first, second| {
            let (first, second) = (first?, second?);
            let both = first.statistics.zip(second.statistics);
            Ok(Sums {
                log_likelihood: first.log_likelihood + second.log_likelihood,
                weight: first.weight + second.weight,
                statistics: both.map(|(first, second)| first.joined(&second)),
            })
        })?;
        let Sums { log_likelihood, weight, statistics } = sums;
        let report = Report { steps, stop: stop.unwrap_or(Stop::Limit) };
        (self.model.fit, self.expected) = (Fit { log_likelihood, weight, report }, statistics);
        Ok(())
    }
}

/// Whether each of the covariances of `count` components starts smoothed.
fn at_first(settings: &GaussianMixture, problem: &Problem, count: usize) -> Vec<bool> {
    vec![problem.smoothed; if settings.covariance == Covariance::Tied { 1 } else { count }]
}

struct Sums {
    log_likelihood: f64,
    weight: f64,
    statistics: Option<GaussianStatistics>,
}

fn expect_share(
    model: &GaussianMixtureModel,
    batch: &Batch,
    range: Range<usize>,
    wanted: Option<Covariance>,
) -> Result<Sums> {
    let rows = batch.features().slice(range.clone());
    let mut block = Block::new(&rows);
    let (mut responsibilities, log_densities) = model.weigh_rows(&mut block)?;
    let weights = batch.weights().map(|weights| &weights[range]);
    let (log_likelihood, weight) = match weights {
        Some(weights) => (dot(weights, &log_densities), sum(weights)),
        None => (sum(&log_densities), rows.len() as f64),
    };
    if !log_likelihood.is_finite() {
        return Err(Error::Overflow { row: 0 });
    }
    let statistics = wanted.map(|kind| {
        let components = responsibilities.chunks_exact_mut(rows.len().next_multiple_of(PANEL));
        let components =
            Vec::from_iter(components.map(|each| weigh(&mut each[..rows.len()], weights)));
        if kind == Covariance::Full && are_crowded(&components, rows.width()) {
            let means = (0..).map(|at| model.components().mean(at));
            GaussianStatistics::of_weighted(block.packed(), components.into_iter().zip(means))
        } else {
            let groups = Vec::from_iter(components.into_iter().map(members));
            GaussianStatistics::of(&rows, &groups, kind)
        }
    });
    Ok(Sums { log_likelihood, weight, statistics })
}

/// Turns a component's responsibility for each row into the weight that the row has in it.
fn weigh<'a>(responsibilities: &'a mut [f64], weights: Option<&[f64]>) -> &'a [f64] {
    replace_each(responsibilities, |r| if r > NEGLIGIBLE { r } else { 0.0 });
    responsibilities.iter_mut().zip(weights.unwrap_or_default()).for_each(|(r, w)| *r *= w);
    responsibilities
}

/// Whether so many rows have weight in the components that it is quickest to sum over them all.
fn are_crowded(components: &[&[f64]], width: usize) -> bool {
    let count = |weights: &&[f64]| totals([weights], |[weight]| [f64::from(weight > 0.0)])[0];
    let places = (components.len() * components[0].len()) as f64;
    width <= NARROW
        && components.iter().map(count).sum::<f64>() >= places * width as f64 / BREAK_EVEN_WIDTH
}

/// The rows that have some weight.
fn members(weights: &[f64]) -> Group<'_> {
    // Whether a row is kept is unpredictable, so there is no branch on it.
    let (mut rows, mut kept) = (vec![0; weights.len()], 0);
    for (row, &weight) in weights.iter().enumerate() {
        rows[kept] = row;
        kept += usize::from(weight > 0.0);
    }
    rows.truncate(kept);
    Group { rows, weights: Some(weights) }
}

/// The M step. A component that no row belongs to is dropped.
fn maximise(
    settings: &GaussianMixture,
    problem: &Problem,
    mut statistics: GaussianStatistics,
    smoothed: &mut Vec<bool>,
) -> Result<GaussianMixtureModel> {
    let alive: Vec<bool> = statistics.groups.iter().map(|group| group.weight > 0.0).collect();
    statistics.retain(&alive);
    retain(smoothed, &alive);
    problem.total.iter().for_each(|total| statistics.pool_from(total));
    let weights = shares("weights", &statistics.class_weights())?;
    let (least, ridge) =
        (problem.floor.least(), problem.floor.ridge(settings.smoothing, weights.len()));
    loop {
        let mut shapes = statistics.shapes(settings.covariance, &least)?;
        let marked = shapes.iter_mut().zip(&*smoothed).filter(|(_, smoothed)| **smoothed);
        marked.for_each(|(shape, _)| shape.widen(&ridge));
        let components = Gaussians::assemble(statistics.means(), shapes, least.clone());
        let mut collapsed = false;
        for (smoothed, &floored) in smoothed.iter_mut().zip(components.floored()) {
            collapsed |= floored > 0 && !*smoothed;
            *smoothed |= floored > 0;
        }
        if !collapsed {
            return Ok(GaussianMixtureModel::assemble(weights, components, settings.covariance));
        }
    }
}
