//! Evaluating `f(x) = Σᵢ βᵢ K(xᵢ, x) + b` for many machines that share their support vectors.
//!
//! Each kernel value is computed once, however many machines use it. The sums run in `f32` where
//! its noise is small; a decision within that noise of 0 is redone in `f64`, so its sign stands.

use limiar_core::{Features, Result, check};
use limiar_linalg::{Aligned, Real, add_weighted_rows, dot};
use rayon::prelude::*;

use crate::gram::{Gram, Points, Route};
use crate::sums::{GROUP, Sums};
use crate::{Formula, KernelFunction, Machine};

/// Support vectors whose kernel values with a block of queries fit in the first-level cache.
const CHUNK: usize = 2 * GROUP;
/// The most noise, beside a margin of 1, at which `f32` is used.
const TOLERATED_NOISE: f64 = 4e-3;

#[derive(Clone, Debug)]
pub(crate) enum Expansion {
    Single(Prepared<f32>),
    Double(Prepared<f64>),
}

#[derive(Clone, Debug)]
pub(crate) struct Prepared<T: Real> {
    route: Route,
    support: Points<'static, T>,
    machines: Vec<Machine>,
    /// Each machine's noise; see [`Gram::noise`].
    noise: Vec<f64>,
    chunks: Vec<Chunk<T>>,
    work_per_row: usize,
}

/// Some support vectors, and the terms that the machines take from them.
#[derive(Clone, Debug)]
struct Chunk<T> {
    support: Vec<usize>,
    /// `(place in the chunk, β)`, machine by machine.
    terms: Vec<(u32, T)>,
    /// `(machine, end of its terms)`
    ends: Vec<(usize, usize)>,
}

impl Expansion {
    pub(crate) fn new(
        kernel: &dyn KernelFunction,
        support: &Features<'static>,
        classes: &[usize],
        machines: &[Machine],
    ) -> Result<Self> {
        if kernel.formula() == Some(Formula::Linear) {
            let normals = normals(support, machines)?;
            let one_term = |(i, machine): (usize, &Machine)| Machine::new([(i, 1.0)], machine.bias);
            let machines: Vec<_> = machines.iter().enumerate().map(one_term).collect();
            // Queries are like the support vectors, and may be far sparser than their sums.
            let route = route_for(kernel, support);
            return Ok(Self::Double(Prepared::new(kernel, route, normals, &[], machines)));
        }
        let route = route_for(kernel, support);
        if route.suits_single() {
            let single =
                Prepared::new(kernel, route.clone(), support.clone(), classes, machines.into());
            if single.is_quiet(kernel) {
                return Ok(Self::Single(single));
            }
        }
        Ok(Self::Double(Prepared::new(kernel, route, support.clone(), classes, machines.into())))
    }

    /// The decision values, machine by machine, each padded to the same length.
    pub(crate) fn decisions(&self, kernel: &dyn KernelFunction, rows: &Features) -> Vec<f64> {
        match self {
            Self::Single(prepared) => prepared.decisions(kernel, rows),
            Self::Double(prepared) => prepared.decisions(kernel, rows),
        }
    }

    pub(crate) fn work_per_row(&self) -> usize {
        match self {
            Self::Single(prepared) => prepared.work_per_row,
            Self::Double(prepared) => prepared.work_per_row,
        }
    }
}

impl<T: Real> Prepared<T> {
    fn new(
        kernel: &dyn KernelFunction,
        route: Route,
        support: Features<'static>,
        classes: &[usize],
        machines: Vec<Machine>,
    ) -> Self {
        let mut order: Vec<usize> = (0..support.len()).collect();
        let support = Points::new(&route, support);
        let gram = Gram { kernel, route: &route, rows: &support, columns: &support };
        // By class, so that a chunk serves few machines.
        order.sort_by_cached_key(|&i| (gram.needs_differences(i), classes.get(i)));
        let mut place_of = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &i)| place_of[i] = place);

        let empty =
            |support: &[usize]| Chunk { support: support.into(), terms: vec![], ends: vec![] };
        let mut chunks: Vec<Chunk<T>> = order.chunks(CHUNK).map(empty).collect();
        for (index, machine) in machines.iter().enumerate() {
            for (i, beta) in machine.terms() {
                let chunk = &mut chunks[place_of[i] / CHUNK];
                chunk.terms.push(((place_of[i] % CHUNK) as u32, T::from_f64(beta)));
                chunk.ends.pop_if(|(machine, _)| *machine == index);
                chunk.ends.push((index, chunk.terms.len()));
            }
        }
        let noise = machines.iter().map(|machine| gram.noise(machine.terms())).collect();
        let work_per_row = order.len() * gram.work_per_value() + 16 * machines.len();
        Self { route, support, machines, noise, chunks, work_per_row }
    }

    fn gram<'a>(&'a self, kernel: &'a dyn KernelFunction, columns: &'a Points<T>) -> Gram<'a, T> {
        Gram { kernel, route: &self.route, rows: &self.support, columns }
    }

    /// Whether the noise is tolerable for queries like the support vectors.
    fn is_quiet(&self, kernel: &dyn KernelFunction) -> bool {
        let (gram, len) = (self.gram(kernel, &self.support), self.support.features().len());
        let typical = (0..len).map(|i| gram.magnitude(&self.support, i)).sum::<f64>() / len as f64;
        self.noise.iter().all(|noise| noise * typical <= TOLERATED_NOISE)
    }

    fn decisions(&self, kernel: &dyn KernelFunction, rows: &Features) -> Vec<f64> {
        let queries = Points::new(&self.route, rows.view());
        let gram = self.gram(kernel, &queries);
        let columns = queries.columns(&self.route, &(0..rows.len()).collect::<Vec<_>>());
        let stride = columns.stride();
        let mut sums = vec![0.0; self.machines.len() * stride];
        let mut values = Aligned::zeros(CHUNK * stride);
        for chunk in &self.chunks {
            gram.write(&chunk.support, &columns, &mut values);
            let mut start = 0;
            for &(machine, end) in &chunk.ends {
                let sums = &mut sums[machine * stride..][..stride];
                add_weighted_rows(sums, &chunk.terms[start..end], &values);
                start = end;
            }
        }

        let factors: Vec<f64> =
            (0..rows.len()).map(|row| unseen_factor(kernel, rows, row)).collect();
        let is_single = size_of::<T>() < size_of::<f64>();
        let magnitude = |row| if is_single { gram.magnitude(&queries, row) } else { 0.0 };
        let magnitudes: Vec<f64> = (0..rows.len()).map(magnitude).collect();
        for ((machine, noise), sums) in
            self.machines.iter().zip(&self.noise).zip(sums.chunks_mut(stride))
        {
            let mut all_sure = true;
            let is_sure = |decision: f64, magnitude: f64| {
                (decision.abs() > noise * magnitude) & (decision.abs() < f64::INFINITY)
            };
            for (sum, (factor, &magnitude)) in sums.iter_mut().zip(factors.iter().zip(&magnitudes))
            {
                *sum = *sum * factor + machine.bias;
                all_sure &= is_sure(*sum, magnitude);
            }
            if is_single && !all_sure {
                for row in 0..rows.len() {
                    if !is_sure(sums[row], magnitudes[row]) {
                        let exact: f64 =
                            machine.terms().map(|(i, beta)| beta * gram.exact(i, row)).sum();
                        sums[row] = exact * factors[row] + machine.bias;
                    }
                }
            }
        }
        sums
    }
}

fn route_for(kernel: &dyn KernelFunction, support: &Features) -> Route {
    Route::choose(kernel.formula(), support, &(0..support.len()).collect::<Vec<_>>(), false)
}

/// Features that training never saw add the same to a query's distance from every support vector.
fn unseen_factor(kernel: &dyn KernelFunction, rows: &Features, row: usize) -> f64 {
    match (rows.surplus(row), kernel.formula()) {
        (surplus @ [_, ..], Some(Formula::Rbf { gamma })) => (-gamma * dot(surplus, surplus)).exp(),
        _ => 1.0,
    }
}

/// Each machine's `w`, which with the linear kernel stands for all its support vectors.
fn normals(support: &Features, machines: &[Machine]) -> Result<Features<'static>> {
    if !support.is_sparse() && !support.is_empty() {
        check::size("the weights of all the pairs", &[machines.len(), support.width()], 1 << 27)?;
        let weights = machines.iter().flat_map(|machine| machine.weights(support));
        return Features::dense(weights.collect::<Vec<_>>(), support.width());
    }
    let normal = |machine: &Machine| {
        let term =
            |(i, beta): (usize, f64)| support.row(i).non_zeros().map(move |(at, x)| (at, beta * x));
        let mut entries: Vec<_> = machine.terms().flat_map(term).collect();
        entries.sort_by_key(|&(at, _)| at);
        let total = |same: &[(usize, f64)]| (same[0].0, same.iter().map(|entry| entry.1).sum());
        Vec::from_iter(entries.chunk_by(|a, b| a.0 == b.0).map(total))
    };
    Features::sparse(machines.iter().map(normal), support.width())
}

/// `‖w‖² = Σᵢ Σⱼ βᵢβⱼ K(xᵢ, xⱼ)` for each machine, in `f64`.
pub(crate) fn squared_norms(
    kernel: &dyn KernelFunction,
    support: &Features,
    machines: &[Machine],
) -> Result<Vec<f64>> {
    if kernel.formula() == Some(Formula::Linear) {
        return Ok(normals(support, machines)?.rows().map(|w| w.squared_norm()).collect());
    }
    let route = route_for(kernel, support);
    let points = Points::<f64>::new(&route, support.view());
    let gram = Gram { kernel, route: &route, rows: &points, columns: &points };
    let squared_norm = |machine: &Machine| {
        let mut sums = Sums::new(gram, machine.support().into(), 0);
        sums.set(gram, machine.coefficients().iter().copied().enumerate())?;
        Ok(dot(sums.values(), machine.coefficients()))
    };
    machines.par_iter().map(squared_norm).collect()
}
