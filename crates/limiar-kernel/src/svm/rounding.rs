//! Whether rounding has moved the gradients by less than half the tolerance, so that the
//! optimality conditions truly hold to twice the tolerance.

use std::cmp::Reverse;

use limiar_linalg::{PANEL, Real, add_weighted_rows};

use crate::gram::{Gram, Points};
use crate::sums::{GROUP, Sums};

/// Of a panel of probes, how many go to the support vectors of largest magnitude.
const OUTLYING_PROBES: usize = 8;

/// By estimate, which is cheap but cautious.
pub(super) fn is_quiet<T: Real>(gram: Gram<T>, sums: &Sums<T>, tolerance: f64) -> bool {
    let terms = sums.samples().iter().copied().zip(sums.betas().iter().copied());
    let noise = gram.noise(terms.filter(|&(_, beta)| beta != 0.0));
    noise * gram.largest_magnitude(sums.samples()) <= tolerance / 2.0
}

/// By measuring against `f64` at some support vectors. The bar is halved again, since the worst
/// error may lie elsewhere.
pub(super) fn probes_agree(gram: Gram<f32>, sums: &Sums<f32>, tolerance: f64) -> bool {
    let mut support: Vec<usize> =
        (0..sums.betas().len()).filter(|&i| sums.betas()[i] != 0.0).collect();
    support
        .sort_by_cached_key(|&i| Reverse(gram.magnitude(gram.rows, sums.samples()[i]).to_bits()));
    let spread = support.iter().step_by(support.len().div_ceil(PANEL - OUTLYING_PROBES).max(1));
    let probes: Vec<usize> = support.iter().take(OUTLYING_PROBES).chain(spread).copied().collect();

    let in_double = |places: &[usize]| {
        let samples: Vec<usize> = places.iter().map(|&place| sums.samples()[place]).collect();
        let all: Vec<usize> = (0..places.len()).collect();
        (Points::<f64>::new(gram.route, gram.rows.features().select(&samples)), all)
    };
    let (probe_points, all) = in_double(&probes);
    let columns = probe_points.columns(gram.route, &all);
    let (mut exact, mut values) = ([0.0; PANEL], [0.0; GROUP * PANEL]);
    for places in support.chunks(GROUP) {
        let (rows, all) = in_double(places);
        let gram =
            Gram { kernel: gram.kernel, route: gram.route, rows: &rows, columns: &probe_points };
        gram.write(&all, &columns, &mut values);
        let terms: Vec<_> = (0..).zip(places.iter().map(|&place| sums.betas()[place])).collect();
        add_weighted_rows(&mut exact, &terms, &values);
    }
    probes.iter().zip(exact).all(|(&i, exact)| (sums.values()[i] - exact).abs() <= tolerance / 4.0)
}
