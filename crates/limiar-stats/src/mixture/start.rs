//! Where EM starts: k-means++, and then a few rounds of k-means.
//!
//! k-means++ draws each next centre among the rows, in proportion to the squared distance from the
//! centres so far, and keeps the best of a few draws.

use limiar_core::random::{Generator, generator};
use limiar_core::{Batch, Error, Moments, Result, predict};
use limiar_linalg::Strides;
use rand::RngExt;

use crate::gaussian::{Block, Shape};
use crate::groups::Group;
use crate::{ClassDensity, Gaussians};

/// Draws for each centre.
const DRAWS: usize = 4;
const K_MEANS_ROUNDS: usize = 10;
/// k-means works on a sample of this many rows for each centre, and never on fewer than the least.
const SAMPLE_PER_CENTRE: usize = 128;
const MIN_SAMPLE: usize = 1024;

/// `count` centres, or as many as there are distinct rows.
pub(super) fn k_means(batch: &Batch, count: usize, seed: u64) -> Result<Vec<Vec<f64>>> {
    if count == 1 {
        return Ok(vec![batch.features().row(0).to_vec()]);
    }
    let mut generator = generator(seed);
    let size = MIN_SAMPLE.max(SAMPLE_PER_CENTRE * count);
    let mut sample =
        if batch.len() > size { sample(batch, size, &mut generator)? } else { batch.clone() };
    let mut centres = spread_out(&sample, count, &mut generator)?;
    if centres.len() < count && sample.len() < batch.len() {
        sample = batch.clone();
        centres = spread_out(&sample, count, &mut generator)?;
    }
    for _ in 0..K_MEANS_ROUNDS {
        let mean =
            |group: &Group| Moments::of_rows(sample.features(), group.weights, &group.rows).mean;
        let moved: Vec<Vec<f64>> = nearest(&sample, centres.clone())?.iter().map(mean).collect();
        if moved == centres {
            break;
        }
        centres = moved;
    }
    Ok(centres)
}

/// The rows nearest to each centre that has any.
pub(super) fn nearest<'a>(batch: &'a Batch, centres: Vec<Vec<f64>>) -> Result<Vec<Group<'a>>> {
    let count = centres.len();
    let spheres = spheres(centres);
    let winners =
        predict::map_blocks(batch.features(), 1, spheres.work_per_row(), |rows, winners| {
            let mut closeness = vec![0.0; rows.len() * count];
            spheres.write_distances(
                &mut Block::new(rows),
                &mut closeness,
                Strides { row: count, centre: 1 },
            );
            closeness.iter_mut().for_each(|distance| *distance = -*distance);
            let rows = winners.iter_mut().zip(closeness.chunks_exact(count));
            rows.for_each(|(winner, closeness)| *winner = predict::arg_max(closeness));
            Ok(())
        })?;
    let mut members = vec![Vec::new(); count];
    winners
        .into_iter()
        .enumerate()
        .for_each(|(row, winner): (usize, usize)| members[winner].push(row));
    let group =
        |rows: Vec<usize>| (!rows.is_empty()).then(|| Group { rows, weights: batch.weights() });
    Ok(members.into_iter().filter_map(group).collect())
}

/// k-means++
fn spread_out(batch: &Batch, count: usize, generator: &mut Generator) -> Result<Vec<Vec<f64>>> {
    let row = |row: usize| batch.features().row(row).to_vec();
    let weights: Vec<f64> = (0..batch.len()).map(|row| batch.weight(row)).collect();
    let mut centres = vec![row(draw(&weights, generator))];
    let mut costs = costs_of(batch, centres.clone())?;
    while centres.len() < count && costs.iter().any(|&cost| cost > 0.0) {
        let drawn: Vec<usize> = (0..DRAWS).map(|_| draw(&costs, generator)).collect();
        let offered = costs_of(batch, drawn.iter().map(|&at| row(at)).collect())?;
        let lowered = |draw: usize| -> Vec<f64> {
            let offers = costs.iter().zip(offered.chunks_exact(DRAWS));
            offers.map(|(cost, offers)| cost.min(offers[draw])).collect()
        };
        let savings: Vec<f64> = (0..DRAWS).map(|draw| -lowered(draw).iter().sum::<f64>()).collect();
        let best = predict::arg_max(&savings);
        costs = lowered(best);
        centres.push(row(drawn[best]));
    }
    Ok(centres)
}

/// About `size` rows that stand for all. Half the chance goes by distance from the mean, so that a
/// small, far cluster is not missed, and the weights make up for that.
fn sample<'a>(batch: &Batch<'a>, size: usize, generator: &mut Generator) -> Result<Batch<'a>> {
    let Moments { weight, mean, .. } = Moments::of(batch.features(), batch.weights());
    let costs = costs_of(batch, vec![mean])?;
    let total = costs.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let (mut rows, mut factors) = (Vec::new(), Vec::new());
    for (row, cost) in costs.into_iter().enumerate() {
        let chance = 0.5 * size as f64 * (batch.weight(row) / weight + cost / total);
        if generator.random::<f64>() < chance {
            rows.push(row);
            factors.push(chance.min(1.0).recip());
        }
    }
    batch.select(&rows).weighted(factors)
}

/// Each row's weight times its squared distance from each centre, row by row.
fn costs_of(batch: &Batch, centres: Vec<Vec<f64>>) -> Result<Vec<f64>> {
    let count = centres.len();
    let spheres = spheres(centres);
    let mut costs =
        predict::map_blocks(batch.features(), count, spheres.work_per_row(), |rows, out| {
            spheres.write_distances(&mut Block::new(rows), out, Strides { row: count, centre: 1 });
            Ok(())
        })?;
    for (row, costs) in costs.chunks_exact_mut(count).enumerate() {
        for cost in costs {
            *cost = batch.weight(row) * cost.max(0.0);
            if !cost.is_finite() {
                return Err(Error::Overflow { row });
            }
        }
    }
    Ok(costs)
}

/// Gaussians whose distances are Euclidean.
fn spheres(centres: Vec<Vec<f64>>) -> Gaussians {
    let ones = vec![1.0; centres[0].len()];
    Gaussians::assemble(centres, vec![Shape::of_variances(ones.clone())], ones)
}

/// A place, with a chance in proportion to its entry. Some entry is above 0.
pub(super) fn draw(proportions: &[f64], generator: &mut Generator) -> usize {
    let mut left = generator.random::<f64>() * proportions.iter().sum::<f64>();
    let reached = proportions.iter().position(|proportion| {
        left -= proportion;
        left < 0.0
    });
    reached.unwrap_or_else(|| predict::arg_max(proportions))
}
