//! Lines in the plane, for the demos of linear models.

use anyhow::Result;
use limiar::kernel::KernelModel;
use limiar::neuron::Neuron;
use limiar::plot::{Chart, Point, Style};

/// −1 for class 0, and 1 for class 1.
pub(super) fn target(class: usize) -> f64 {
    if class == 1 { 1.0 } else { -1.0 }
}

/// The `w = Σ αyx` and `b` of a two-class model whose kernel is linear.
pub(super) fn linear_neuron(model: &KernelModel) -> Result<Neuron> {
    let machine = &model.machines()[0];
    Ok(Neuron::new(machine.weights(model.support_vectors()), machine.bias())?)
}

pub(super) fn draw_line(chart: &mut Chart, neuron: &Neuron, style: Style) {
    chart.straight([neuron.weights()[0], neuron.weights()[1]], neuron.bias(), style);
}

/// An arrow along `w`, from the point of the boundary that is nearest to `near`. There is none if
/// `w = 0`.
pub(super) fn draw_normal(chart: &mut Chart, neuron: &Neuron, near: Point, length: f64) {
    if let (Ok(distance), &[a, b]) = (neuron.signed_distance(&near), neuron.weights()) {
        let at = |along: f64| [near[0] + along * a / a.hypot(b), near[1] + along * b / a.hypot(b)];
        chart.arrow(at(-distance), at(length - distance), Style::series(4).named("direction of w"));
    }
}
