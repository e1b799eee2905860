//! The values of the cached kernel rows.
//!
//! Memory is taken a page of slots at a time. Within a page each slab's columns lie together, slot
//! after slot, so threads that work on different slabs share no memory.

use limiar_linalg::{Aligned, Real};

/// A page holds as many slots as fit in this. It stops just short of two of the system's huge pages.
const PAGE_BYTES: usize = (4 << 20) - 64;

pub(crate) struct Kept<T> {
    pages: Vec<Aligned<T>>,
    /// The values in a row, and in one slab of it.
    len: usize,
    width: usize,
    page_slots: usize,
}

impl<T: Real> Kept<T> {
    /// For up to `most_slots` rows of `len` values, cut into slabs of `width`.
    pub(crate) fn new(len: usize, width: usize, most_slots: usize) -> Self {
        let page_slots = (PAGE_BYTES / (len * size_of::<T>())).min(most_slots).max(1);
        Self { pages: Vec::new(), len, width, page_slots }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    pub(crate) fn clear(&mut self) {
        self.pages.clear();
    }

    /// Makes room for the first `slots` slots.
    pub(crate) fn reserve(&mut self, slots: usize) {
        while self.pages.len() * self.page_slots < slots {
            self.pages.push(Aligned::zeros(self.len * self.page_slots));
        }
    }

    /// A slot's page, and its place among that page's slots.
    pub(crate) fn locate(&self, slot: usize) -> (usize, usize) {
        (slot / self.page_slots, slot % self.page_slots)
    }

    /// Writes the values of a slot's row in some `columns`, which [`column`](Self::column) gave.
    pub(crate) fn pick(&self, slot: usize, columns: &[(usize, usize)], out: &mut [T]) {
        let (page, place) = self.locate(slot);
        let page = &*self.pages[page];
        out.iter_mut()
            .zip(columns)
            .for_each(|(out, (first, step))| *out = page[first + place * step]);
    }

    /// Where a column's value lies for a page's first slot, and how much further on for each next.
    pub(crate) fn column(&self, column: usize) -> (usize, usize) {
        let start = column - column % self.width;
        (start * self.page_slots + column % self.width, self.width.min(self.len - start))
    }

    /// For each slab, its part of every page.
    pub(crate) fn slabs(&mut self) -> impl Iterator<Item = Vec<&mut [T]>> {
        let size = self.width * self.page_slots;
        let mut pages = Vec::from_iter(self.pages.iter_mut().map(|page| page.chunks_mut(size)));
        std::iter::repeat_with(move || pages.iter_mut().filter_map(Iterator::next).collect())
    }
}
