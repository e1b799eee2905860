//! The laws, pitfalls and recorded answers of the kernel methods.

mod kernels;
mod libsvm;
mod linear;
mod perceptron;
mod reductions;
mod svm_laws;
mod svm_pitfalls;

use limiar_kernel::Kernel;
use limiar_laws::proptest::prelude::*;

/// The kernels whose Gram matrices are positive semi-definite.
fn definite_kernels() -> impl Strategy<Value = Kernel> {
    prop_oneof![
        Just(Kernel::linear()),
        (0.01..2.0).prop_map(|gamma| Kernel::rbf().gamma(gamma)),
        (1..4u32, 0.0..2.0).prop_map(|(degree, r)| Kernel::polynomial(degree).gamma(0.1).coef0(r)),
    ]
}

fn any_kernels() -> impl Strategy<Value = Kernel> {
    prop_oneof![3 => definite_kernels(), 1 => Just(Kernel::sigmoid().gamma(0.05).coef0(-0.5))]
}
