//! Running the laws on a learner.

use std::fmt;

use limiar_core::{Dataset, Learner, Result};
use proptest::prelude::*;
use proptest::test_runner::{Config, TestError, TestRunner};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::case::{Case, Plan};
use crate::subject::{Fitted, Subject};
use crate::{Inputs, Law, config};

/// Checks every [`Law`] on a learner, with the default options of [`Suite`].
///
/// # Panics
/// If any is broken, with the reasons.
#[track_caller]
pub fn check(learner: impl Learner<Model: Serialize + DeserializeOwned + 'static>) {
    Suite::new(learner).check();
}

/// The laws, with options for a learner that needs them.
pub struct Suite<'a> {
    pub(crate) subject: Subject<'a>,
    pub(crate) tolerance: f64,
    pub(crate) sparse_tolerance: Option<f64>,
    inputs: Inputs,
    large_rows: usize,
}

/// A broken law, and the smallest case that was found to break it.
#[derive(Clone, Debug)]
pub struct Violation {
    /// The law.
    pub law: Law,
    /// What went wrong, and on which data.
    pub reason: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the law {:?} is broken: {}", self.law, self.reason)
    }
}

impl std::error::Error for Violation {}

impl<'a> Suite<'a> {
    /// The suite for a learner whose model can be saved with serde.
    pub fn new(learner: impl Learner<Model: Serialize + DeserializeOwned + 'static> + 'a) -> Self {
        Self::of(Subject::saved(learner))
    }

    /// The suite for any other learner. The two laws about saved models then hold trivially.
    pub fn without_saving(learner: impl Learner<Model: 'static> + 'a) -> Self {
        Self::of(Subject::new(learner, None, None))
    }

    fn of(subject: Subject<'a>) -> Self {
        let inputs = Inputs::default();
        Self { subject, tolerance: 1e-4, sparse_tolerance: None, inputs, large_rows: 2800 }
    }

    /// The values that the learner's features may take.
    #[must_use]
    pub fn inputs(self, inputs: Inputs) -> Self {
        Self { inputs, ..self }
    }

    /// How far scores may differ, relatively, where the laws allow for rounding (default 1e-4).
    /// A solver that stops at a tolerance of its own needs a few times that.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// A looser tolerance for [`Law::Sparse`] alone, for a learner that solves sparse rows another
    /// way.
    #[must_use]
    pub fn sparse_tolerance(self, tolerance: f64) -> Self {
        Self { sparse_tolerance: Some(tolerance), ..self }
    }

    /// The size of the data for [`Law::Threads`] (default 2,800): that many rows of 96 features,
    /// and twice as many of 5. It should be enough for the learner to use threads.
    #[must_use]
    pub fn large_rows(self, large_rows: usize) -> Self {
        Self { large_rows, ..self }
    }

    /// Checks every law.
    ///
    /// # Panics
    /// If any is broken, with the reasons.
    #[track_caller]
    pub fn check(&self) {
        let broken = Law::ALL.into_iter().filter_map(|law| self.verify(law).err());
        let reasons: Vec<String> = broken.map(|violation| violation.to_string()).collect();
        assert!(reasons.is_empty(), "{}", reasons.join("\n"));
    }

    /// Checks one law. A panic in the learner is a violation.
    pub fn verify(&self, law: Law) -> Result<(), Violation> {
        let plan = |rows, features, classes| Plan { rows, features, classes, seed: 0 };
        let large = match law {
            Law::Threads => vec![plan(self.large_rows, 96, 3), plan(2 * self.large_rows, 5, 2)],
            Law::InstructionSets | Law::Batches | Law::Saving => vec![plan(500, 37, 3)],
            _ => Vec::new(),
        };
        let run = |cases, plans: BoxedStrategy<Plan>| {
            let mut runner = TestRunner::new(Config { max_shrink_iters: 16, ..cases });
            runner.run(&plans, |plan| law.test(self, &Case::new(plan, self.inputs)?))
        };
        let once = |plan| run(Config { cases: 1, ..config(1) }, Just(plan).boxed());
        run(config(3), Plan::small().boxed())
            .and_then(|()| large.into_iter().try_for_each(once))
            .map_err(|error| match error {
                TestError::Fail(why, plan) => {
                    Violation { law, reason: format!("{why}, on {plan:?}") }
                }
                TestError::Abort(why) => Violation { law, reason: why.to_string() },
            })
    }

    pub(crate) fn fit(&self, data: &Dataset<String>) -> Result<Fitted> {
        (self.subject.fit)(data)
    }
}
