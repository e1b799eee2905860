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
        let mut decays: Vec<T> = inputs[790..].iter().copied().chain([T::INFINITY]).collect();
        map_in_place(simd, &mut decays, |x| decay::<T, S>(simd, 1.7, x));
        assert_eq!(decays.pop(), Some(T::ZERO));
        for (x, found) in inputs[790..].iter().zip(decays) {
            assert_close::<T>(found.to_f64(), (-1.7 * x.to_f64()).exp(), 4.0);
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

fn slices(rows: &[Vec<f64>]) -> Vec<&[f64]> {
    rows.iter().map(Vec::as_slice).collect()
}

fn naive_dot(x: &[f64], z: &[f64]) -> f64 {
    x.iter().zip(z).map(|(x, z)| x * z).sum()
}

#[test]
fn sums_and_outer_products_of_deviations() {
    fn check<T: Real>() {
        for (count, order) in [(1, 1), (5, 3), (100, 9), (7, 33), (300, 45)] {
            let (matrix, centre) = (random_rows::<T>(count, order), random_rows(1, order).concat());
            let rows: Vec<usize> = (0..count).rev().filter(|row| row % 4 != 1).collect();
            let weights: Vec<f64> = (0..count).map(|row| (row % 3) as f64 + 0.5).collect();
            let values = &matrix.concat();
            let deviations =
                Deviations { values, rows: &rows, weights: Some(&weights), centre: &centre };
            let ([sums, squares], mut lower) = (deviations.sums(), vec![1.0; triangle(order)]);
            deviations.add_outer_products(&mut lower);
            let ([same_sums, below], above) = (deviations.sums_and_below(), deviations.above());
            let gap = |row: usize, j: usize| matrix[row][j].to_f64() - centre[j];
            let sum =
                |term: &dyn Fn(usize) -> f64| rows.iter().map(|&r| weights[r] * term(r)).sum();
            let roundings = 100.0 * count as f64;
            for i in 0..order {
                assert_close::<f64>(sums[i], sum(&|row| gap(row, i)), roundings);
                assert_close::<f64>(squares[i], sum(&|row| gap(row, i).powi(2)), roundings);
                assert_close::<f64>(same_sums[i], sums[i], roundings);
                assert_eq!(below[i], sum(&|row| f64::from(gap(row, i) < 0.0)));
                assert_eq!(above[i], sum(&|row| f64::from(gap(row, i) > 0.0)));
                for j in 0..=i {
                    let wanted = sum(&|row| gap(row, i) * gap(row, j));
                    assert_close::<f64>(lower[triangle(i) + j] - 1.0, wanted, roundings);
                }
            }
        }
    }
    on_every_level(check::<f32>);
    on_every_level(check::<f64>);
}

#[test]
fn cholesky_undoes_a_known_product() {
    on_every_level(|| {
        for order in [1, 5, 6, 13, 30, 31, 67] {
            let mut l = random_rows::<f64>(order, order);
            for (i, row) in l.iter_mut().enumerate() {
                row[i..].fill(0.0);
                row[i] = 4.0 + i as f64;
            }
            let entries = (0..order).flat_map(|i| (0..=i).map(move |j| (i, j)));
            let lower: Vec<f64> =
                entries.map(|(i, j)| 2.0 * (naive_dot(&l[i], &l[j]) - f64::from(i == j))).collect();
            let factor = Cholesky::new(&lower, 0.5, &vec![1.0; order], &vec![1e-9; order]);
            let determinant: f64 = (0..order).map(|i| 2.0 * l[i][i].ln()).sum();
            assert_close::<f64>(factor.log_determinant(), determinant, 1e4);
            assert!(factor.raised().is_empty());

            let z = random_rows::<f64>(35, order);
            let times_l = |z: &Vec<f64>| l.iter().map(|row| naive_dot(row, z)).collect::<Vec<_>>();
            let x: Vec<Vec<f64>> = z.iter().map(times_l).collect();
            let shifted: Vec<Vec<f64>> =
                x.iter().map(|x| x.iter().map(|x| x + 3.0).collect()).collect();
            let (mut solved, mut lengths) = (Panels::zeros(35, order), [0.0; 2 * PANEL]);
            let samples = Panels::from_rows(&slices(&shifted), order);
            factor.whiten(&samples, &vec![3.0; order], &mut solved, &mut lengths);
            let gram = Panels::from_rows(&slices(&l), order).gram();
            let last = &l[order - 1];
            for (&got, row) in gram[triangle(order - 1)..].iter().zip(&l) {
                assert_close::<f64>(got, naive_dot(last, row), 1e5);
            }
            for (at, y) in factor.solve(&slices(&x)).iter().enumerate() {
                assert_close::<f64>(lengths[at], naive_dot(&z[at], &z[at]), 1e4);
                for (i, product) in factor.multiply(&z[at]).into_iter().enumerate() {
                    assert_close::<f64>(product, x[at][i], 1e4);
                    assert_close::<f64>(solved.panel(at / PANEL)[i][at % PANEL], z[at][i], 1e3);
                    let transposed = l.iter().zip(y).map(|(row, y)| row[i] * y).sum();
                    assert_close::<f64>(transposed, z[at][i], 1e3);
                }
            }
        }
    });
}

#[test]
fn cholesky_raises_small_pivots_and_leaves_out_what_has_no_floor() {
    let lower = [4.0, 0.0, 0.0, 4.0, 0.0, 4.0];
    let factor = Cholesky::new(&lower, 1.0, &[0.0; 3], &[0.25, 0.0, 0.25]);
    assert_eq!((factor.raised(), factor.log_determinant()), (&[2][..], 0.0));
    assert_eq!(factor.solve(&[&[4.0, 7.0, 4.25]]), [[0.0, 0.0, 1.0]]);
}

#[test]
fn distances_to_scaled_centres() {
    fn check<T: Real>() {
        for (count, len, depth) in [(1, 1, 1), (19, 11, 7), (17, 9, 261)] {
            let (rows, numbers) =
                (random_rows::<T>(count, depth), random_rows::<f64>(2 * len, depth));
            let centres: Vec<_> =
                numbers.chunks(2).map(|pair| (&pair[0][..], &pair[1][..])).collect();
            let packed = ScaledCentres::new(&centres, depth);
            let (mut out, mut alone) = (vec![0.0; count * len], vec![0.0; len]);
            packed.write_distances(&rows.concat(), &mut out, Strides { row: 1, centre: count });
            for (row, x) in rows.iter().enumerate() {
                packed.write_distances(x, &mut alone, Strides { row: len, centre: 1 });
                for (at, (c, s)) in centres.iter().enumerate() {
                    let wanted = (0..depth).map(|j| (s[j] * (x[j].to_f64() - c[j])).powi(2)).sum();
                    assert_close::<f64>(alone[at], wanted, 20.0 * depth as f64);
                    assert_eq!(out[at * count + row], alone[at]);
                }
            }
        }
    }
    on_every_level(check::<f32>);
    on_every_level(check::<f64>);
}

#[test]
fn logarithms_and_their_sums() {
    on_every_level(|| {
        let inputs: Vec<f64> = (-999..=999).map(|i| (f64::from(i).powi(3) * 7e-7).exp()).collect();
        let mut logarithms = inputs.clone();
        take_logarithms(&mut logarithms);
        for (got, x) in logarithms.into_iter().zip(inputs) {
            assert_close::<f64>(got, x.ln(), 6.0 * x.ln().abs());
        }

        let mut roots = [0.25; 11];
        take_inverse_roots(&mut roots);
        assert_eq!(roots, [2.0; 11]);

        let given = random_rows::<f64>(3, PANEL).concat();
        let mut terms: Vec<f64> = given.iter().map(|x| x - 1000.0).collect();
        (terms[0], terms[1], terms[PANEL + 1], terms[2 * PANEL + 1]) =
            (f64::NAN, f64::NEG_INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY);
        let mut totals = [0.0; PANEL];
        log_sum_exp_columns(&mut terms, &mut totals);
        assert!(!totals[0].is_finite() && !totals[1].is_finite());
        for column in 2..PANEL {
            let sum: f64 = given[column..].iter().step_by(PANEL).map(|x| x.exp()).sum();
            assert_close::<f64>(totals[column], sum.ln() - 1000.0, 4e3);
            assert_close::<f64>(terms[PANEL + column], given[PANEL + column].exp() / sum, 4e3);
        }

        let mut rows = [900.0, 900.0 + 3f64.ln(), f64::NEG_INFINITY, -900.0];
        softmax_rows(&mut rows, 2);
        for (got, wanted) in rows.into_iter().zip([0.25, 0.75, 0.0, 1.0]) {
            assert_close::<f64>(got, wanted, 4e3);
        }
    });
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

#[test]
fn sums_in_order_have_the_bits_of_a_loop() {
    fn check<T: Real, C: Combine>(step: fn(f64, f64, f64) -> f64) {
        for (len, depth) in [(1, 1), (9, 7), (3, 8), (20, 45)] {
            let (x, rows) =
                (random_rows::<f64>(1, depth).concat(), random_rows::<T>(len + 1, depth));
            let chosen: Vec<u32> = (1..=len as u32).rev().collect();
            let mut out = vec![0.0; len];
            combine_in_order::<T, C>(&x, &rows.concat(), &chosen, &mut out);
            for (&row, got) in chosen.iter().zip(out) {
                let pairs = x.iter().zip(&rows[row as usize]);
                assert_eq!(got, pairs.fold(0.0, |total, (&x, z)| step(total, x, z.to_f64())));
            }
        }
    }
    on_every_level(|| {
        check::<f32, SquaredDifference>(|total, x, z| total + (x - z) * (x - z));
        check::<f64, Dot>(|total, x, z| total + x * z);
        check::<f32, SecondSquared>(|total, _, z| total + z * z);
        check::<f64, LargestDifference>(|total, x, z| total.max((x - z).abs()));
        check::<f64, Mismatches>(|total, x, z| total + f64::from(x != z));
    });
}

#[test]
fn distances_between_bytes_are_within_their_small_errors() {
    on_every_level(|| {
        for (row_count, len, depth) in [(1, 1, 1), (2, 33, 5), (5, 64, 16), (6, 50, 301)] {
            let (mut rows, mut samples) =
                (random_rows::<f32>(row_count, depth), random_rows::<f32>(len, depth));
            // The largest products, which would saturate a sum in 16 bits.
            rows[0].fill(-1.0);
            samples[0].fill(1.0);
            let mut panels = BytePanels::zeros(len, depth);
            let errors: Vec<f32> = (0..len).map(|at| panels.set(at, &samples[at])).collect();
            let bytes: Vec<ByteRow> = rows.iter().map(|row| ByteRow::new(row)).collect();
            let mut out = vec![0.0; TILE_ROWS * len.next_multiple_of(PANEL)];
            panels.squared_distances(&bytes, &mut out);
            for (r, out) in out.chunks(len.next_multiple_of(PANEL)).take(row_count).enumerate() {
                for (at, z) in samples.iter().enumerate() {
                    let squares = rows[r].iter().zip(z).map(|(&x, &z)| f64::from(x - z).powi(2));
                    let miss = (squares.sum::<f64>().sqrt() as f32 - out[at].max(0.0).sqrt()).abs();
                    let error = bytes[r].error() + errors[at];
                    assert!(
                        miss <= error && error < 0.02 * (depth as f32).sqrt(),
                        "{miss}, {error}"
                    );
                }
            }
        }
    });
}

#[test]
fn packed_bits_count_differences() {
    on_every_level(|| {
        for (row_count, len, depth) in
            [(1, 1, 1), (2, 33, 32), (4, 64, 45), (6, 50, 992), (3, 5, 993)]
        {
            let mut rows = random_rows::<f32>(row_count + len, depth);
            rows.iter_mut().flatten().for_each(|x| *x = x.signum());
            rows[row_count] = rows[0].iter().map(|x| -x).collect();
            let pack = |row: &[f32]| {
                let mut words = vec![u32::MAX; depth.div_ceil(32)];
                (pack_bits(row, &vec![-1.0; depth], &vec![1.0; depth], &mut words), words)
            };
            let (strange, words): (Vec<_>, Vec<_>) = rows.iter().map(|row| pack(row)).unzip();
            assert_eq!((strange.iter().sum(), pack(&vec![0.5; depth]).0), (0, depth));
            let mut panels = BitPanels::zeros(len, depth);
            (0..len).for_each(|at| panels.set(at, &words[row_count + at]));
            let mut out = vec![0.0; TILE_ROWS * len.next_multiple_of(PANEL)];
            panels.count_differences(&words[..row_count], &mut out);
            for (x, out) in rows[..row_count].iter().zip(out.chunks(len.next_multiple_of(PANEL))) {
                for (z, &got) in rows[row_count..].iter().zip(out) {
                    assert_eq!(got as usize, x.iter().zip(z).filter(|(x, z)| x != z).count());
                }
            }
        }
    });
}

#[test]
fn lanewise_sums() {
    fn check<T: Real>() {
        for (len, depth) in [(33, 1), (64, 2), (101, 3), (70, 4), (77, 7), (130, 19)] {
            let values = random_rows::<T>(len, depth).concat();
            let panels = Panels::<T>::from_values(&values, depth);
            let x = |i: usize, j: usize| values[(PANEL + i) * depth + j].to_f64();
            let (samples, count) = (panels.lanewise(PANEL), len - PANEL);
            let (weights, centre) = (&random_rows(1, count)[0], &random_rows(1, depth)[0]);
            let weighted =
                |term: &dyn Fn(usize) -> f64| (0..count).map(|i| weights[i] * term(i)).sum();

            let (mut products, mut sums) = (vec![f64::NAN; count], vec![0.0; depth]);
            let mut lower = vec![0.0; triangle(depth)];
            samples.products(centre, &mut products);
            let weight = samples.add_deviations(weights, centre, &mut sums);
            samples.add_outer_products(weights, centre, &mut lower);
            assert_close::<f64>(weight, weighted(&|_| 1.0), 1e3);
            for (i, &got) in products.iter().enumerate() {
                assert_close::<f64>(got, (0..depth).map(|j| x(i, j) * centre[j]).sum(), 1e3);
            }
            for j in 0..depth {
                let gap = |i: usize, j: usize| x(i, j) - centre[j];
                assert_close::<f64>(sums[j], weighted(&|i| gap(i, j)), 1e3);
                for k in 0..=j {
                    let wanted = weighted(&|i| gap(i, j) * gap(i, k));
                    assert_close::<f64>(lower[triangle(j) + k], wanted, 1e3);
                }
            }
            assert_eq!(panels.select(&[32, 1]).sample(0), panels.sample(32));
        }
    }
    on_every_level(check::<f32>);
    on_every_level(check::<f64>);
}

#[test]
fn totals_cover_every_row() {
    on_every_level(|| {
        for len in [0, 1, 16, 100] {
            let (x, twos) = (Vec::from_iter((1..=len).map(f64::from)), vec![2.0; len as usize]);
            let wanted = [len * (len + 1), len].map(f64::from);
            assert_eq!(totals([&x, &twos], |[x, two]| [two * x, 1.0]), wanted);
        }
    });
}

#[test]
fn buffers_of_any_size_are_zeroed_aligned_and_keep_what_is_written() {
    for len in [1, 1000, 400_001] {
        let mut values = Aligned::<f64>::zeros(len);
        assert_eq!((values.len(), values.as_ptr().addr() % 64), (len, 0));
        assert!(values.iter().all(|&value| value == 0.0));
        values[len - 1] = 7.0;
        assert_eq!(values.clone()[len - 1], 7.0);
    }
}

#[test]
fn common_features_give_the_same_sums_as_rare_ones() {
    // Feature 3 is in every other sample, and shares its bucket with a rare one.
    let sample = |i: usize| match i {
        7 => vec![(3 + (1 << 20), 5.0)],
        _ if i.is_multiple_of(2) => vec![(3, i as f64 + 1.0), (10 + i, 2.0)],
        _ => vec![],
    };
    on_every_level(|| {
        let index = InvertedIndex::<f64>::new((0..50).map(|i| sample(i).into_iter()), 1 << 21);
        let row = [(3, 10.0), (14, 100.0), (3 + (1 << 20), 1000.0)];
        let mut totals = [0.0; 50];
        index.add_terms(row.into_iter(), &mut totals, |x, z| x + z);
        for (i, got) in totals.into_iter().enumerate() {
            let term = |(feature, z)| row.iter().find(|own| own.0 == feature).map(|own| own.1 + z);
            assert_eq!(got, sample(i).into_iter().filter_map(term).sum::<f64>(), "sample {i}");
        }
    });
}
