//! The multilayer network.

use limiar_network::MlpModel;

use super::Learned;
use crate::Pipeline;

pub(crate) fn layers(pipeline: &Pipeline) -> Option<Vec<Learned>> {
    let network = pipeline.model().downcast::<MlpModel>()?.network();
    let (layers, classes) = (network.layers(), pipeline.class_names());
    let mut tables = Vec::new();
    if let Some(scaling) = network.scaling() {
        let names = ["minus", "times"].map(String::from).into();
        let values = [scaling.centre(), scaling.factors()].concat();
        let values = limiar_core::nalgebra::DMatrix::from_row_slice(2, values.len() / 2, &values);
        tables.push(Learned::by_feature("The network's own scaling", names, &values));
    }
    let mut inputs = None;
    for (number, layer) in (1..).zip(&layers) {
        let units = match layer.biases().len() {
            count if number == layers.len() && count == classes.len() => classes.clone(),
            count => (1..=count).map(|unit| format!("unit {unit}")).collect(),
        };
        let title = format!("Weights of layer {number}");
        let weights = Learned::by_feature(title, units.clone(), layer.weights());
        tables.push(Learned { rows: inputs.replace(units.clone()), ..weights });
        let title = format!("Biases of layer {number}");
        tables.push(Learned::facts(title, units, ["bias"], |unit| [layer.biases()[unit]]));
    }
    Some(tables)
}
