//! The vector routines under Limiar's classifiers. This crate knows nothing of classes.
//!
//! Each routine has one generic body, for `f32` and `f64`, which runs on the widest instruction
//! set that the processor has (see [`level`]). Most of the arithmetic in Limiar is one operation:
//! pack a set of samples into [`Panels`], and stream other rows past them.
//!
//! ```
//! use limiar_linalg::{Dot, Panels};
//!
//! let samples: [&[f32]; 2] = [&[1.0, 2.0], &[3.0, 4.0]];
//! let panels = Panels::from_rows(&samples, 2);
//! let mut products = vec![0.0; panels.padded_len()];
//! panels.combine::<Dot>(&[&[10.0, 1.0]], &mut products);
//! assert_eq!(products[..2], [12.0, 34.0]);
//! ```

mod aligned;
mod bits;
mod blocks;
mod buffer;
mod bytes;
mod cholesky;
mod deviations;
mod exp;
mod in_order;
mod interleaved;
mod inverted;
mod lanewise;
mod level;
mod logarithm;
mod outer;
mod panels;
mod prefetch;
mod real;
mod scaled;
mod slices;
mod stacked;
mod tile;
mod words;

pub use aligned::Aligned;
pub use bits::{BitPanels, pack_bits};
pub use blocks::{Block, Blocks, Extent, add_product, add_transposed_product, transpose_block};
pub use buffer::Buffer;
pub use bytes::{BytePanels, ByteRow};
pub use cholesky::Cholesky;
pub use deviations::Deviations;
pub use exp::{decay, exp, tanh};
pub use in_order::{SecondSquared, combine_in_order};
pub use interleaved::Interleaved;
pub use inverted::InvertedIndex;
pub use lanewise::Lanewise;
pub use level::{level, levels, with_level};
pub use logarithm::{log_sum_exp_columns, softmax_rows, take_logarithms};
pub use outer::triangle;
pub use panels::{PANEL, Panels};
pub use prefetch::prefetch;
pub use real::{Real, Vector, lanes, splat};
pub use scaled::{ScaledCentres, Strides};
pub use slices::{
    add_scaled, add_weighted_rows, add_weighted_slices, all_finite, dot, map_in_place, reduce,
    replace_each, sparse_dot, subtract, sum, take_inverse_roots, totals, widened_dot,
    widened_reduce,
};
pub use stacked::{STACK, add_to_stacked, padded_dot, stacked_products};
pub use tile::{
    AbsoluteDifference, Combine, Dot, LargestDifference, Mismatches, SquaredDifference, TILE_ROWS,
    Tile, tile,
};
