//! The inner loop: for each row, every neuron's net input, and then `w += η·c·x`.
//!
//! The neurons learn independently, so they are dealt into teams, one for each thread, and a row
//! is read once for a whole team. A neuron's arithmetic is the same in any team.

use fearless_simd::{dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;
use limiar_core::Features;
use limiar_linalg::{STACK, level};

use crate::group::Group;
use crate::lesson::{Example, Lesson, Stage};
use crate::pocket::{Streak, is_right};
use crate::weights::{Layout, Weights};
use crate::{Response, Rule};

/// A group's targets, by the place in it of the neuron that should fire. In the last, none should.
static TARGETS: [[f64; STACK]; STACK + 1] = {
    let (mut targets, mut place) = ([[-1.0; STACK]; STACK + 1], 0);
    while place < STACK {
        targets[place][place] = 1.0;
        place += 1;
    }
    targets
};

/// Numbers for each neuron of a team, padded to whole groups.
type Groups = Vec<[f64; STACK]>;

/// Some of the neurons, and what they have been through.
#[derive(Clone, Debug)]
pub(crate) struct Team {
    /// The class for which the first neuron should fire.
    first_class: usize,
    len: usize,
    weights: Weights,
    biases: Groups,
    /// Each neuron's weighted sum of squared corrections in this epoch.
    losses: Groups,
    nets: Groups,
    stage: Stage,
    pub(crate) corrections: u64,
    pub(crate) streak: Streak,
}

/// Why a pass ended before the row at some place in [`Lesson::rows`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Halt {
    /// The weights have set a record, and that row would change them.
    Record(usize),
    /// A net input is not finite.
    Overflow(usize),
}

impl Team {
    pub(crate) fn new(first_class: usize, len: usize, features: &Features, layout: Layout) -> Self {
        let groups = vec![[0.0; STACK]; len.div_ceil(STACK)];
        Self {
            first_class,
            len,
            weights: Weights::zeros(len, features.width(), layout),
            biases: groups.clone(),
            losses: groups.clone(),
            nets: groups,
            stage: Stage::new(features),
            corrections: 0,
            streak: Streak::default(),
        }
    }

    pub(crate) fn biases(&self) -> &[f64] {
        &self.biases.as_flattened()[..self.len]
    }

    /// Writes the weights feature by feature, `stride` apart.
    pub(crate) fn write_weights(&self, out: &mut [f64], stride: usize) {
        self.weights.write(self.len, out, stride);
    }

    /// Gives each neuron in turn the weights and the bias that `next` makes.
    pub(crate) fn set_neurons(&mut self, mut next: impl FnMut() -> (Vec<f64>, f64)) {
        for neuron in 0..self.len {
            let (weights, bias) = next();
            self.weights.set(neuron, &weights);
            self.biases.as_flattened_mut()[neuron] = bias;
        }
    }

    /// Each neuron's loss since the last call.
    pub(crate) fn take_losses(&mut self) -> impl Iterator<Item = f64> {
        self.losses.as_flattened_mut()[..self.len].iter_mut().map(std::mem::take)
    }

    pub(crate) fn learn<R: Rule>(&mut self, rule: &R, lesson: &Lesson) -> Option<Halt> {
        (0..lesson.rows.len()).step_by(self.stage.capacity()).find_map(|first| {
            self.stage.fill(lesson, first);
            dispatch!(level(), simd => if self.weights.is_lone() {
            learn::<_, f64, R>(simd, self, rule, lesson, first)
            } else {
            learn::<_, f64x8<_>, R>(simd, self, rule, lesson, first)
            })
        })
    }
}

/// Learns from the staged rows, the first of which is at the place `first` in the lesson.
#[simd]
fn learn<S: Simd, G: Group<S>, R: Rule>(
    simd: S,
    team: &mut Team,
    rule: &R,
    lesson: &Lesson,
    first: usize,
) -> Option<Halt> {
    let (mut weights, staged) = (team.weights.borrow(), team.stage.examples(lesson));
    let nets = &mut team.nets[..];
    let (biases, losses) = (&mut team.biases[..nets.len()], &mut team.losses[..nets.len()]);
    for (place, (&Example { class, weight, .. }, input)) in (first..).zip(staged) {
        let rate = lesson.rate.for_row(
            weight,
            #[inline(always)]
            || 1.0 + input.squared_norm(simd),
        );
        G::write_nets(simd, &weights, input, biases, nets);
        if R::POCKET && team.streak.ends_record(is_right(&nets.as_flattened()[..team.len], class)) {
            return Some(Halt::Record(place));
        }
        for (group, nets) in nets.iter().enumerate() {
            if !G::load(simd, nets).is_finite() {
                return Some(Halt::Overflow(place));
            }
            let targets = &TARGETS[class.wrapping_sub(team.first_class + group * STACK).min(STACK)];
            let corrections = G::each(simd, team.len - group * STACK, |i| {
                rule.correction(Response { net: nets[i], target: targets[i], input: input.row() })
            });
            let corrected = corrections.non_zeros().count_ones();
            // The next row can then start without waiting for the weights.
            if corrected == 0 {
                continue;
            }
            let steps = corrections * rate;
            steps.move_weights(simd, &mut weights, group, input);
            (G::load(simd, &biases[group]) + steps).store(&mut biases[group]);
            (G::load(simd, &losses[group]) + corrections * corrections * weight)
                .store(&mut losses[group]);
            team.corrections += u64::from(corrected);
        }
    }
    None
}
