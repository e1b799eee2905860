//! The SVM and the dual perceptron.

use limiar_core::Model;
use limiar_core::multiclass::pairs;
use limiar_core::nalgebra::DMatrix;
use limiar_kernel::{Formula, KernelFunction, KernelModel};

use super::{Learned, versus};
use crate::Pipeline;

/// The most weights that are worked out from a linear kernel's support vectors.
const MAX_WEIGHTS: usize = 1 << 24;

pub(crate) fn machines(pipeline: &Pipeline) -> Option<Vec<Learned>> {
    let model: &KernelModel = pipeline.model().downcast()?;
    let (classes, machines) = (pipeline.class_names(), model.machines());
    let names: Vec<_> =
        pairs(classes.len()).map(|(a, b)| versus(&classes[a], &classes[b])).collect();
    let mut tables = Vec::new();
    match model.kernel().formula()? {
        Formula::Linear if names.len().saturating_mul(model.width()) <= MAX_WEIGHTS => {
            let weights = machines.iter().flat_map(|one| one.weights(model.support_vectors()));
            let weights = DMatrix::from_row_iterator(names.len(), model.width(), weights);
            tables.push(Learned::by_feature("Weights", names.clone(), &weights));
        }
        Formula::Linear => {}
        Formula::Polynomial { gamma, .. }
        | Formula::Rbf { gamma }
        | Formula::Sigmoid { gamma, .. } => {
            tables.push(Learned::facts("Kernel", vec!["gamma".into()], ["value"], |_| [gamma]));
        }
    }
    let count = |class| model.support_classes().iter().filter(|&&own| own == class).count();
    tables
        .push(Learned::facts("Support vectors", classes, ["count"], |class| [count(class) as f64]));
    let facts = ["support vectors", "sum of alpha", "largest alpha", "bias"];
    tables.push(Learned::facts("Pairs of classes", names, facts, |pair| {
        let alphas = machines[pair].alphas();
        let largest = alphas.iter().copied().fold(0.0, f64::max);
        [alphas.len() as f64, alphas.iter().sum(), largest, machines[pair].bias()]
    }));
    Some(tables)
}

pub(crate) fn planes(pipeline: &Pipeline) -> Option<Vec<Learned>> {
    Some(Learned::linear(pipeline, pipeline.model().downcast()?))
}
