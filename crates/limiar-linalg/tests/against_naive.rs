//! Every routine, on every instruction set that this processor runs, against plain `f64` loops.

use fearless_simd::{Simd, dispatch};
use limiar_linalg::*;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

fn on_every_level(check: impl Fn() + Sync) {
    for (name, level) in levels() {
        println!("{name}");
        with_level(level, &check);
    }
}

fn random_rows<T: Real>(count: usize, depth: usize) -> Vec<Vec<T>> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64((count * 1000 + depth) as u64);
    let mut row = || (0..depth).map(|_| T::from_f64(rng.random_range(-1.0..1.0))).collect();
    (0..count).map(|_| row()).collect()
}

#[track_caller]
fn assert_close<T: Real>(got: f64, wanted: f64, roundings: f64) {
    assert!((got - wanted).abs() <= roundings * T::ROUNDOFF, "{got} is not {wanted}");
}

fn check_combination<T: Real, C: Combine>(step: fn(f64, f64, f64) -> f64) {
    for (row_count, len, depth) in [(1, 1, 1), (7, 33, 5), (8, 64, 16), (12, 50, 71), (2, 3, 0)] {
        let (rows, samples) = (random_rows::<T>(row_count, depth), random_rows::<T>(len, depth));
        let rows: Vec<&[T]> = rows.iter().map(Vec::as_slice).collect();
        let samples: Vec<&[T]> = samples.iter().map(Vec::as_slice).collect();
        let panels = Panels::from_rows(&samples, depth);
        let mut out = vec![T::ZERO; row_count * panels.padded_len()];
        panels.combine::<C>(&rows, &mut out);
        for (x, out) in rows.iter().zip(out.chunks(panels.padded_len())) {
            for (z, &got) in samples.iter().zip(out) {
                let wanted =
                    x.iter().zip(*z).fold(0.0, |t, (x, z)| step(t, x.to_f64(), z.to_f64()));
                let roundings = (4 * depth * depth) as f64;
                assert_close::<T>(got.to_f64(), wanted, roundings);
                assert_close::<T>(reduce::<T, C>(x, z).to_f64(), wanted, roundings);

                let mut swapped = [T::ZERO; PANEL];
                Panels::from_rows(&[x], depth).combine::<C>(&[z], &mut swapped);
                assert_eq!(swapped[0], got, "the bits do not depend on the place in the tile");
            }
        }
    }
}

#[test]
fn tiles_and_reductions() {
    fn check<T: Real>() {
        check_combination::<T, Dot>(|total, x, z| total + x * z);
        check_combination::<T, SquaredDifference>(|total, x, z| total + (x - z).powi(2));
        check_combination::<T, AbsoluteDifference>(|total, x, z| total + (x - z).abs());
        check_combination::<T, LargestDifference>(|total, x, z| total.max((x - z).abs()));
    }
    on_every_level(check::<f32>);
    on_every_level(check::<f64>);
}

#[test]
fn exp_and_tanh() {
    fn check<T: Real, S: Simd>(simd: S) {
        let inputs: Vec<T> = (-790..=790).map(|i| T::from_f64(f64::from(i) * 0.1003)).collect();
        let (mut exps, mut tanhs) = (inputs.clone(), inputs.clone());
        map_in_place(simd, &mut exps, |x| exp::<T, S>(simd, x));
        map_in_place(simd, &mut tanhs, |x| tanh::<T, S>(simd, x));
        for (i, x) in inputs.iter().map(|x| x.to_f64()).enumerate() {
            assert_close::<T>(exps[i].to_f64() / x.exp(), 1.0, 6.0);
            assert_close::<T>(tanhs[i].to_f64(), x.tanh(), 6.0);
        }
        let mut edges = [f64::NEG_INFINITY, -1e30, 0.0, 1e30, f64::NAN].map(T::from_f64);
        map_in_place(simd, &mut edges, |x| exp::<T, S>(simd, x));
        assert_eq!(edges[..3], [T::ZERO, T::ZERO, T::ONE]);
        assert!(all_finite(&edges[..4]) && edges[3].to_f64() > 1e34);
        assert!(edges[4].to_f64().is_nan());
    }
    on_every_level(|| dispatch!(level(), simd => check::<f32, _>(simd)));
    on_every_level(|| dispatch!(level(), simd => check::<f64, _>(simd)));
}

#[test]
fn weighted_sums_of_rows() {
    fn check<T: Real>() {
        let rows = random_rows::<T>(9, 2 * PANEL);
        let terms: Vec<_> = (0..20).map(|i| (i * 5 % 9, T::from_f64(f64::from(i) - 9.5))).collect();
        let (mut at_once, mut one_by_one) = ([1.0; 2 * PANEL], [1.0; 2 * PANEL]);
        add_weighted_rows(&mut at_once, &terms, &rows.concat());
        for &(row, weight) in &terms {
            add_scaled(&mut one_by_one, weight.to_f64(), &rows[row as usize]);
        }
        for column in 0..2 * PANEL {
            let parts = terms.iter().map(|&(r, w)| w.to_f64() * rows[r as usize][column].to_f64());
            let wanted = 1.0 + parts.sum::<f64>();
            assert_close::<T>(at_once[column], wanted, 400.0);
            assert_close::<f64>(one_by_one[column], wanted, 400.0);
        }
    }
    on_every_level(check::<f32>);
    on_every_level(check::<f64>);
}

#[test]
fn repacking_clears_the_padding() {
    let mut panels = Panels::from_rows(&[&[1.0f32][..]; 40], 1);
    panels.repack(&[&[2.0]]);
    assert_eq!((panels.panel_count(), &panels.panel(0)[0][..3]), (1, &[2.0, 0.0, 0.0][..]));
    assert_eq!(panels.panel(0).as_ptr().addr() % 64, 0);
}

#[test]
fn sparse_products_tell_apart_features_that_share_a_bucket() {
    let samples = [vec![(1, 2.0), (1025, 3.0)], vec![], vec![(7, 1.0), (1025, -1.0)]];
    let index = InvertedIndex::<f64>::new(samples.into_iter().map(Vec::into_iter), 5000);
    let mut products = [0.0; 3];
    index.add_products([(7, 5.0), (1025, 10.0), (2049, 100.0)].into_iter(), &mut products);
    assert_eq!(products, [30.0, 0.0, -5.0]);
}
