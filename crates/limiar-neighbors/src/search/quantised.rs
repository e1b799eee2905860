//! Euclidean and cosine distances, estimated from one byte a feature.

use limiar_core::Features;
use limiar_linalg::{BytePanels, ByteRow};

use super::Method;
use super::frame::Frame;
use super::scan::Code;
use super::shortlist::Tolerance;

#[derive(Debug)]
pub(super) struct Bytes(Frame);

impl Bytes {
    pub(super) fn new(frame: &Frame) -> Option<Self> {
        (frame.is_squared() && frame.width() <= ByteRow::MAX_DEPTH).then(|| Self(frame.clone()))
    }
}

impl Code for Bytes {
    type Block = BytePanels;
    type Query = ByteRow;

    const METHOD: Method = Method::Quantised;

    fn is_squared(&self) -> bool {
        true
    }

    fn bytes_per_row(&self) -> usize {
        self.0.width()
    }

    fn cycles_per_panel(&self) -> usize {
        self.0.width().div_ceil(4) + 4
    }

    fn block(&self, rows: &Features, errors: &mut [f32]) -> Option<BytePanels> {
        let mut panels = BytePanels::zeros(rows.len(), rows.width());
        let mut point = vec![0.0; rows.width()];
        for (at, (row, error)) in rows.rows().zip(errors).enumerate() {
            let placed = self.0.place(row, &[], &mut point);
            *error = placed.map_or(f32::INFINITY, |_| panels.set(at, &point));
        }
        Some(panels)
    }

    fn query(&self, queries: &Features, query: usize) -> Option<(ByteRow, Tolerance)> {
        let mut point = vec![0.0; queries.width()];
        let mut tolerance = self.0.place_query(queries, query, &mut point)?;
        let bytes = ByteRow::new(&point);
        tolerance.absolute += bytes.error();
        Some((bytes, tolerance))
    }

    fn keys(&self, block: &BytePanels, queries: &[ByteRow], keys: &mut [f32]) {
        block.squared_distances(queries, keys);
    }
}
