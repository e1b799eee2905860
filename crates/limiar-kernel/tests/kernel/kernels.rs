//! The laws of kernels, and the kernels that users bring.

use limiar_core::nalgebra::DMatrix;
use limiar_kernel::*;
use limiar_laws::proptest::prelude::*;
use limiar_laws::{config, strategies};
use limiar_synth::{Shape, Synth};

use crate::{any_kernels, definite_kernels};

fn gram_matrix(kernel: Kernel, rows: &Features) -> DMatrix<f64> {
    DMatrix::from_fn(rows.len(), rows.len(), |i, j| kernel.value(rows.row(i), rows.row(j)))
}

proptest! {
    #![proptest_config(config(32))]

    #[test]
    fn gram_matrices_are_symmetric(kernel in any_kernels(), data in strategies::inseparable(4..20, 1..30)) {
        let matrix = gram_matrix(kernel, data.features());
        prop_assert_eq!(matrix.transpose(), matrix);
    }

    #[test]
    fn gram_matrices_are_positive_semi_definite(kernel in definite_kernels(), data in strategies::inseparable(4..20, 1..6)) {
        let eigenvalues = gram_matrix(kernel, data.features()).symmetric_eigenvalues();
        prop_assert!(eigenvalues.min() >= -1e-12 * eigenvalues.max());
    }

    #[test]
    fn a_degree_two_kernel_is_the_dot_product_of_its_features(
        x in prop::array::uniform3(-3.0..3.0), z in prop::array::uniform3(-3.0..3.0), r in 0.0..2.0f64,
    ) {
        let lift = |v: [f64; 3]| -> Vec<f64> {
            let products = v.into_iter().flat_map(|a| v.map(|b| a * b));
            products.chain(v.map(|a| (2.0 * r).sqrt() * a)).chain([r]).collect()
        };
        let explicit: f64 = lift(x).iter().zip(lift(z)).map(|(a, b)| a * b).sum();
        let kernel = Kernel::polynomial(2).gamma(1.0).coef0(r);
        prop_assert!((kernel.value(x[..].into(), z[..].into()) - explicit).abs() < 1e-10);
    }
}

#[test]
fn a_closure_and_a_matrix_give_the_model_of_the_kernel_that_they_copy() {
    let data = Synth::new(Shape::Blobs).rows(300).classes(3).noise(2.0).dataset().unwrap();
    let (rows, kernel) = (data.features(), Kernel::rbf().gamma(0.3));
    let svm = Svm::new().tolerance(1e-8);
    let expected = svm.clone().kernel(kernel).fit(&data).unwrap().decisions(rows).unwrap();

    let closure = svm.clone().kernel(|x: Row, z: Row| (-0.3 * x.squared_distance(z)).exp());
    assert!((closure.fit(&data).unwrap().decisions(rows).unwrap() - &expected).amax() < 1e-4);

    let numbers = Precomputed::samples(0..300).unwrap();
    let reversed: Vec<usize> = (0..300).rev().collect();
    let numbered = Dataset::new(&numbers, data.labels()).unwrap().select(&reversed);
    let model = svm.kernel(Precomputed::new(gram_matrix(kernel, rows))).fit(&numbered).unwrap();
    assert!((model.decisions(&numbers).unwrap() - &expected).amax() < 1e-4);
    assert!(matches!(model.predict(&[[1.0], [300.0]]), Err(Error::Value { row: 1, .. })));
}

#[test]
fn a_kernel_that_gives_nan_is_an_error() {
    let data = Dataset::new(&[[0.0], [1.0]], [0, 1]).unwrap();
    let broken = |_: Row, _: Row| f64::NAN;
    assert!(matches!(Svm::new().kernel(broken).fit(&data), Err(Error::Unsuitable { .. })));
    assert!(matches!(
        DualPerceptron::new().kernel(broken).fit(&data),
        Err(Error::Unsuitable { .. })
    ));
}

#[test]
fn scale_is_one_over_the_summed_weighted_variances() {
    let data = Dataset::new(&[[0.0, 1000.0], [4.0, 1004.0]], [0, 1])
        .unwrap()
        .weighted([3.0, 1.0])
        .unwrap();
    let formula = |gamma| Svm::new().gamma(gamma).fit(&data).unwrap().kernel().formula();
    assert_eq!(formula(Gamma::Scale), Some(Formula::Rbf { gamma: 1.0 / 6.0 }));
    assert_eq!(formula(Gamma::Auto), Some(Formula::Rbf { gamma: 0.5 }));
}
