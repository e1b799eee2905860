//! The support vector machine: of all separators, the one with the widest margin.
//!
//! For each pair of classes it minimises `½‖w‖² + C Σᵢ max(0, 1 − yᵢ(w·φ(xᵢ) + b))`, with a free
//! bias `b`, by solving the dual problem.

mod problem;
mod rounding;
mod select;
mod smo;
mod solver;
mod training;

use limiar_core::{Examples, Learner, Result, check};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Gamma, Kernel, KernelFunction, KernelModel};

use training::Job;
pub use training::SvmTraining;

/// What [`Svm`] learns.
pub type SvmModel<K = Kernel> = KernelModel<K>;

/// The settings of a C-SVM, with any kernel and any number of classes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, bound(deserialize = "K: Default + Deserialize<'de>"))]
#[schemars(bound = "K: Default + Serialize + JsonSchema")]
pub struct Svm<K = Kernel> {
    /// The price of a point inside the margin; higher fits the training rows more closely.
    c: f64,
    #[serde(flatten)]
    kernel: K,
    /// Training ends when no two points break the optimality conditions by more than this.
    tolerance: f64,
    /// The megabytes of kernel values to keep, shared by all the fits that run at once.
    cache: f64,
}

impl<K: Default> Default for Svm<K> {
    fn default() -> Self {
        Self {
            c: 1.0,
            kernel: K::default(),
            tolerance: 1e-3,
            cache: crate::cache::DEFAULT_MEGABYTES,
        }
    }
}

impl Svm {
    /// An RBF kernel with [`Gamma::Scale`], and `C = 1`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the kernel's γ.
    #[must_use]
    pub fn gamma(self, gamma: impl Into<Gamma>) -> Self {
        Self { kernel: self.kernel.gamma(gamma), ..self }
    }
}

impl<K: KernelFunction + Clone> Svm<K> {
    /// Sets `C`, the price of a point inside the margin. A row's weight multiplies it.
    #[must_use]
    pub fn c(self, c: f64) -> Self {
        Self { c, ..self }
    }

    /// Sets the kernel: a [`Kernel`], a [`Precomputed`](crate::Precomputed) matrix or your own.
    pub fn kernel<Other: KernelFunction>(self, kernel: Other) -> Svm<Other> {
        Svm { c: self.c, kernel, tolerance: self.tolerance, cache: self.cache }
    }

    /// Sets how far the optimality conditions may be broken at the end; 0.001 by default.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Sets the megabytes of kernel values to keep. It changes the time taken, never the model.
    #[must_use]
    pub fn cache(self, megabytes: f64) -> Self {
        Self { cache: megabytes, ..self }
    }

    /// Begins training on two classes, to be advanced a round at a time.
    pub fn start<'a>(&self, examples: &Examples<'a>) -> Result<SvmTraining<'a, K>> {
        check::count("classes, to train step by step", 2, examples.class_count())?;
        SvmTraining::new(self.job(examples, self.c)?, self.c)
    }

    fn check(&self) -> Result<()> {
        check::positive("c", self.c)?;
        check::fraction("tolerance", self.tolerance)?;
        check::non_negative("cache", self.cache)
    }

    fn job<'a>(&self, examples: &Examples<'a>, largest_c: f64) -> Result<Job<'a, K>> {
        self.check()?;
        let kernel = self.kernel.fitted(examples)?;
        Job::new(
            examples.clone(),
            kernel,
            largest_c,
            self.tolerance,
            crate::cache::bytes(self.cache),
        )
    }
}

impl<K: KernelFunction + Clone> Learner for Svm<K> {
    type Model = SvmModel<K>;

    fn learn(&self, examples: &Examples) -> Result<SvmModel<K>> {
        // Inside the pool, handing a little work to another thread is cheap.
        rayon::scope(|_| Ok(self.job(examples, self.c)?.solve(&[self.c])?.remove(0)))
    }

    /// Settings that differ only in `C` share their kernel values, and each starts from the
    /// solution for the next smaller `C`. The models agree with separate fits to the tolerance.
    fn learn_many(settings: &[Self], examples: &Examples) -> Vec<Result<SvmModel<K>>> {
        let path_of = |one: &Self| {
            let kernel = one.check().and_then(|()| one.kernel.fitted(examples)).ok()?;
            Some((kernel.formula()?, one.tolerance, one.cache))
        };
        let keys: Vec<_> = settings.iter().map(path_of).collect();
        let first_alike = |&i: &usize| {
            keys[..i].iter().position(|key| key.is_some() && *key == keys[i]).unwrap_or(i)
        };
        let mut order: Vec<(usize, usize)> =
            (0..settings.len()).map(|i| (first_alike(&i), i)).collect();
        order.sort_by(|a, b| a.0.cmp(&b.0).then(settings[a.1].c.total_cmp(&settings[b.1].c)));

        let follow = |path: &[(usize, usize)]| -> Vec<(usize, Result<SvmModel<K>>)> {
            let cs: Vec<f64> = path.iter().map(|&(_, i)| settings[i].c).collect();
            let job = settings[path[0].1].job(examples, cs[cs.len() - 1]);
            let indices = path.iter().map(|&(_, i)| i);
            match job.and_then(|job| job.solve(&cs)) {
                Ok(models) => indices.zip(models.into_iter().map(Ok)).collect(),
                // One bad setting must not fail the others.
                Err(_) => indices.map(|i| (i, settings[i].learn(examples))).collect(),
            }
        };
        let mut models: Vec<_> =
            order.par_chunk_by(|a, b| a.0 == b.0).flat_map_iter(follow).collect();
        models.sort_by_key(|&(i, _)| i);
        models.into_iter().map(|(_, model)| model).collect()
    }
}
