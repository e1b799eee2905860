//! One class against another: the two-class problems that kernel methods are built from.

use limiar_core::multiclass::{check_pairable, pairs};
use limiar_core::{Examples, Report, Result};

use crate::{KernelFunction, KernelModel, Machine};

/// Two classes, and their rows that have weight.
#[derive(Clone, Copy)]
pub(crate) struct Pair<'a> {
    first: &'a [usize],
    second: &'a [usize],
}

impl<'a> Pair<'a> {
    /// Every pair, from [`Examples::rows_by_class`].
    pub(crate) fn all(rows_by_class: &'a [Vec<usize>]) -> Result<Vec<Self>> {
        check_pairable(rows_by_class.len())?;
        let pair =
            |(a, b): (usize, usize)| Self { first: &rows_by_class[a], second: &rows_by_class[b] };
        Ok(pairs(rows_by_class.len()).map(pair).collect())
    }

    /// The rows in their original order, and each one's weight times its target, which is −1 for
    /// the first class and +1 for the second.
    pub(crate) fn rows_and_signed_weights(self, examples: &Examples) -> (Vec<usize>, Vec<f64>) {
        let mut rows = [self.first, self.second].concat();
        rows.sort();
        let second = examples.labels()[self.second[0]];
        let target = |row: usize| if examples.labels()[row] == second { 1.0 } else { -1.0 };
        let signed_weights = rows.iter().map(|&row| target(row) * examples.weight(row)).collect();
        (rows, signed_weights)
    }
}

/// What was learned for one pair. Until [`assemble`], its machine names training rows.
pub(crate) struct Solution {
    machine: Machine,
    report: Report,
}

impl Solution {
    pub(crate) fn new(rows: &[usize], betas: &[f64], bias: f64, report: Report) -> Self {
        let terms =
            rows.iter().copied().zip(betas.iter().copied()).filter(|&(_, beta)| beta != 0.0);
        Self { machine: Machine::new(terms, bias), report }
    }
}

/// Gathers the pairs' support vectors into one shared set. A linear kernel's biases were found
/// with the features measured from `origin`.
pub(crate) fn assemble<K: KernelFunction>(
    kernel: K,
    examples: &Examples,
    solutions: Vec<Solution>,
    origin: Option<&[f64]>,
) -> Result<KernelModel<K>> {
    let report = Report::worst(solutions.iter().map(|solution| solution.report));
    let mut machines: Vec<Machine> =
        solutions.into_iter().map(|solution| solution.machine).collect();
    let mut is_support = vec![false; examples.len()];
    machines.iter().flat_map(Machine::support).for_each(|&row| is_support[row] = true);
    let rows: Vec<usize> = (0..examples.len()).filter(|&row| is_support[row]).collect();
    let mut place_of = vec![0; examples.len()];
    rows.iter().enumerate().for_each(|(place, &row)| place_of[row] = place);

    let support = examples.features().select(&rows);
    for machine in &mut machines {
        machine.support.iter_mut().for_each(|row| *row = place_of[*row]);
        if let Some(origin) = origin {
            machine.bias -= limiar_linalg::dot(&machine.weights(&support), origin);
        }
    }
    let classes = rows.iter().map(|&row| examples.labels()[row]).collect();
    Ok(KernelModel::from_parts(kernel, support, classes, machines)?.trained(rows, report))
}
