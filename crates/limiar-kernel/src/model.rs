//! The model that the SVM and the dual perceptron both give. For each pair of classes,
//!
//! `f(x) = Σᵢ αᵢyᵢ K(xᵢ, x) + b`,
//!
//! over one shared set of support vectors. The sign of `f` is that pair's vote.

use limiar_core::multiclass::{check_pairable, pair_count, paired_classes, pairs, vote};
use limiar_core::{Error, Features, Model, Pairwise, Report, Result, check, store};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::expansion::Expansion;
use crate::{Kernel, KernelFunction};

/// The decision function of one pair of classes, positive for the second.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Machine {
    #[serde(with = "store::indices")]
    pub(crate) support: Vec<usize>,
    #[serde(with = "store::numbers")]
    coefficients: Vec<f64>,
    pub(crate) bias: f64,
}

impl Machine {
    /// From `(support vector's number, αy)` pairs and a bias.
    pub fn new(terms: impl IntoIterator<Item = (usize, f64)>, bias: f64) -> Self {
        let (support, coefficients) = terms.into_iter().unzip();
        Self { support, coefficients, bias }
    }

    /// Which of the model's [support vectors](KernelModel::support_vectors) it uses.
    pub fn support(&self) -> &[usize] {
        &self.support
    }

    /// `αᵢyᵢ` for each of them, with `y = −1` for the first class and `+1` for the second.
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    /// `αᵢ` for each of them. For the dual perceptron, that is its count of mistakes.
    pub fn alphas(&self) -> Vec<f64> {
        self.coefficients.iter().map(|beta| beta.abs()).collect()
    }

    /// `b`
    pub fn bias(&self) -> f64 {
        self.bias
    }

    /// The `(support vector's number, αy)` pairs.
    pub fn terms(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.support.iter().copied().zip(self.coefficients.iter().copied())
    }

    /// `w = Σ αᵢyᵢxᵢ`, given the model's support vectors. With the linear kernel, `f(x) = w·x + b`.
    pub fn weights(&self, support_vectors: &Features) -> Vec<f64> {
        let mut weights = vec![0.0; support_vectors.width()];
        self.terms().for_each(|(i, beta)| support_vectors.row(i).add_to(beta, &mut weights));
        weights
    }
}

/// Support vectors, and a [`Machine`] for each pair of classes.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct KernelModel<K = Kernel> {
    parts: Parts<K>,
    #[serde(skip)]
    expansion: Expansion,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Parts<K> {
    kernel: K,
    report: Report,
    machines: Vec<Machine>,
    #[serde(with = "store::indices")]
    support_rows: Vec<usize>,
    #[serde(with = "store::indices")]
    support_classes: Vec<usize>,
    support_vectors: Features<'static>,
}

impl<K: KernelFunction> KernelModel<K> {
    /// A model that was trained elsewhere: its support vectors, the class number of each, and a
    /// machine for each of the [`pairs`].
    pub fn from_parts(
        kernel: K,
        support_vectors: Features<'static>,
        support_classes: Vec<usize>,
        machines: Vec<Machine>,
    ) -> Result<Self> {
        let (support_rows, report) = ((0..support_vectors.len()).collect(), Report::default());
        Parts { kernel, report, machines, support_rows, support_classes, support_vectors }
            .try_into()
    }

    pub(crate) fn trained(self, support_rows: Vec<usize>, report: Report) -> Self {
        Self { parts: Parts { support_rows, report, ..self.parts }, ..self }
    }

    /// The kernel, with γ as a number.
    pub fn kernel(&self) -> &K {
        &self.parts.kernel
    }

    /// The training rows that have `α > 0` in any pair.
    pub fn support_vectors(&self) -> &Features<'static> {
        &self.parts.support_vectors
    }

    /// The number that each support vector had among the training rows.
    pub fn support_rows(&self) -> &[usize] {
        &self.parts.support_rows
    }

    /// The class number of each support vector.
    pub fn support_classes(&self) -> &[usize] {
        &self.parts.support_classes
    }

    /// The machine of each of the [`pairs`]; with two classes, just one.
    pub fn machines(&self) -> &[Machine] {
        &self.parts.machines
    }

    /// For each machine, `1/‖w‖`: the distance in the kernel's space from the boundary `f = 0` to
    /// either edge of the margin, `f = ±1`. It takes a kernel value for every two support vectors.
    pub fn margins(&self) -> Result<Vec<f64>> {
        Ok(self.squared_norms()?.into_iter().map(|squared| 1.0 / squared.sqrt()).collect())
    }

    /// For each machine, `Σα − ½‖w‖²` in `f64`: what the SVM's solver maximises.
    pub fn dual_objectives(&self) -> Result<Vec<f64>> {
        let objective = |(machine, squared): (&Machine, f64)| {
            machine.alphas().iter().sum::<f64>() - squared / 2.0
        };
        Ok(self.machines().iter().zip(self.squared_norms()?).map(objective).collect())
    }

    fn squared_norms(&self) -> Result<Vec<f64>> {
        crate::expansion::squared_norms(self.kernel(), self.support_vectors(), self.machines())
    }

    /// Lets `write` turn decision values, pair by pair, into `per_row` outputs for each row.
    fn decide(
        &self,
        rows: &Features,
        outputs: &mut [f64],
        per_row: usize,
        write: impl Fn(&[&[f64]], &mut [f64]),
    ) -> Result<()> {
        self.kernel().check(rows)?;
        // With very many pairs, the decision values of a whole block would be too large to hold.
        let at_once = ((1 << 20) / self.machines().len()).max(32);
        for (index, outputs) in outputs.chunks_mut(at_once * per_row).enumerate() {
            let len = outputs.len() / per_row;
            let rows = rows.slice(index * at_once..index * at_once + len);
            let decisions = self.expansion.decisions(self.kernel(), &rows);
            let by_pair = decisions.chunks(decisions.len() / self.machines().len());
            write(&by_pair.map(|decisions| &decisions[..len]).collect::<Vec<_>>(), outputs);
        }
        Ok(())
    }
}

impl<K> Parts<K> {
    fn class_count(&self) -> usize {
        paired_classes(self.machines.len())
    }
}

impl<K: KernelFunction> TryFrom<Parts<K>> for KernelModel<K> {
    type Error = Error;

    fn try_from(parts: Parts<K>) -> Result<Self> {
        let Parts { kernel, machines, support_classes: classes, support_vectors, .. } = &parts;
        if support_vectors.width() == 0 {
            return Err(Error::NoFeatures);
        }
        check_pairable(parts.class_count())?;
        check::count(
            "machines, one per pair",
            pair_count(parts.class_count()).max(1),
            machines.len(),
        )?;
        check::count("support vectors' classes", support_vectors.len(), classes.len())?;
        check::count("support vectors' rows", support_vectors.len(), parts.support_rows.len())?;
        check::intact(
            classes.iter().all(|&class| class < parts.class_count()),
            "a class is unknown",
        )?;
        for (machine, (first, second)) in machines.iter().zip(pairs(parts.class_count())) {
            check::count("coefficients", machine.support.len(), machine.coefficients.len())?;
            let belongs = |&i: &usize| classes.get(i).is_some_and(|&c| c == first || c == second);
            check::intact(
                machine.support.iter().all(belongs),
                "a pair names a support vector not its own",
            )?;
            let finite =
                machine.bias.is_finite() && limiar_linalg::all_finite(&machine.coefficients);
            check::intact(finite, "a coefficient or bias is not finite")?;
        }
        kernel.check(support_vectors)?;
        let expansion = Expansion::new(kernel, support_vectors, classes, machines)?;
        Ok(Self { parts, expansion })
    }
}

impl<'de, K: KernelFunction + Deserialize<'de>> Deserialize<'de> for KernelModel<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Parts::deserialize(deserializer)?.try_into().map_err(de::Error::custom)
    }
}

impl<K: KernelFunction> Model for KernelModel<K> {
    fn width(&self) -> usize {
        self.support_vectors().width()
    }

    fn class_count(&self) -> usize {
        self.parts.class_count()
    }

    fn write_scores(&self, rows: &Features, scores: &mut [f64]) -> Result<()> {
        let class_count = self.class_count();
        self.decide(rows, scores, class_count, |by_pair, scores| {
            vote(class_count, |pair| by_pair[pair], scores);
        })
    }

    fn report(&self) -> Report {
        self.parts.report
    }

    fn work_per_row(&self) -> usize {
        self.expansion.work_per_row()
    }

    fn as_pairwise(&self) -> Option<&dyn Pairwise> {
        Some(self)
    }
}

impl<K: KernelFunction> Pairwise for KernelModel<K> {
    fn write_decisions(&self, rows: &Features, decisions: &mut [f64]) -> Result<()> {
        self.decide(rows, decisions, self.machines().len(), |by_pair, by_row| {
            for (row, decisions) in by_row.chunks_exact_mut(by_pair.len()).enumerate() {
                decisions
                    .iter_mut()
                    .zip(by_pair)
                    .for_each(|(decision, pair)| *decision = pair[row]);
            }
        })
    }
}
