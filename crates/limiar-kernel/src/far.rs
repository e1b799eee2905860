//! Columns of sparse rows that lie far from 0, such as times. Their products lose the digits that
//! tell rows apart. But such a column is in nearly every row, so centring it keeps the rows sparse.

use limiar_core::{Features, Moments, Result};

/// A column is far from 0 if its squared mean is this many times its variance.
const FAR: f64 = 1e4;

/// The columns that are far from 0, in order.
pub(crate) fn columns(mean: &[f64], variances: &[f64]) -> Vec<usize> {
    (0..mean.len()).filter(|&j| mean[j] * mean[j] > FAR * variances[j]).collect()
}

/// The `used` rows, which are in ascending order, with their far columns centred, and the origin
/// that they are then measured from. The other rows are left empty. Nothing, if no column is far.
pub(crate) fn centred(
    features: &Features,
    used: &[usize],
) -> Result<Option<(Features<'static>, Vec<f64>)>> {
    let moments = Moments::of_rows(features, None, used);
    let far = columns(&moments.mean, &moments.variance());
    if far.is_empty() {
        return Ok(None);
    }
    let mut origin = vec![0.0; features.width()];
    far.iter().for_each(|&column| origin[column] = moments.mean[column]);
    let rows = features.rows().enumerate().map(|(index, row)| {
        let mut entries = Vec::new();
        if used.binary_search(&index).is_ok() {
            entries.extend(row.non_zeros().filter(|&(column, _)| origin[column] == 0.0));
            entries.extend(far.iter().map(|&column| (column, row.get(column) - origin[column])));
            entries.sort_by_key(|&(column, _)| column);
        }
        entries
    });
    Ok(Some((Features::sparse(rows, features.width())?, origin)))
}
