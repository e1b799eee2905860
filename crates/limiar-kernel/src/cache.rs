//! Which kernel rows are kept, within a budget of bytes. It knows nothing of their values.

use std::sync::atomic::{AtomicUsize, Ordering};

/// The bytes held by all the caches in this process. Fits that run at once share one budget, which
/// is safe because the size of a cache changes no result.
static HELD: AtomicUsize = AtomicUsize::new(0);

const ABSENT: u32 = u32::MAX;

/// What reading and writing a kept value cost, in multiplications.
struct Costs {
    read: usize,
    write: usize,
}

/// A small matrix stays near the processor, in memory that the allocator hands out again. A large
/// one takes fresh pages from the system, which are dear, above all in a virtual machine.
const SMALL_BYTES: usize = 24 << 20;
const SMALL_COSTS: Costs = Costs { read: 16, write: 30 };
const LARGE_COSTS: Costs = Costs { read: 32, write: 250 };
const CLEARING_COST: usize = 4;

pub(crate) const DEFAULT_MEGABYTES: f64 = 512.0;

pub(crate) fn bytes(megabytes: f64) -> usize {
    (megabytes * f64::from(1 << 20)) as usize
}

/// Gives rows numbered slots, and takes them back from the least recently used.
pub(crate) struct Cache {
    slot_of: Vec<u32>,
    slots: Vec<Slot>,
    clock: u64,
    /// Until the first row is admitted: which were asked for, how often in all, and how many differ.
    was_requested: Vec<bool>,
    requests: usize,
    distinct: usize,
    row_bytes: usize,
    budget: usize,
}

struct Slot {
    row: usize,
    last_used: u64,
}

impl Cache {
    pub(crate) fn new(rows: usize, row_bytes: usize, budget: usize) -> Self {
        Self {
            slot_of: vec![ABSENT; rows],
            slots: Vec::new(),
            clock: 0,
            was_requested: vec![false; rows],
            requests: 0,
            distinct: 0,
            row_bytes,
            budget,
        }
    }

    /// The most slots that there can ever be.
    pub(crate) fn most_slots(&self) -> usize {
        self.slot_of.len().min(self.budget / self.row_bytes)
    }

    /// The slots that are in use.
    pub(crate) fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// Whether less than a quarter of the budget is left.
    pub(crate) fn is_tight(&self) -> bool {
        HELD.load(Ordering::Relaxed) > self.budget / 4 * 3
    }

    /// Where a row is kept, if it is.
    pub(crate) fn slot(&self, row: usize) -> Option<usize> {
        (self.slot_of[row] != ABSENT).then_some(self.slot_of[row] as usize)
    }

    /// Gives each of `rows` a slot, and returns those whose slots are still to be filled.
    /// It admits none if they cannot all be held at once, or are so
    /// cheap at `work_per_value` that keeping them would not pay.
    pub(crate) fn admit(&mut self, rows: &[usize], work_per_value: usize) -> Option<Vec<usize>> {
        if self.slots.is_empty() && !self.starts_to_pay(rows, work_per_value) {
            return None;
        }
        self.clock += 1;
        let mut missing = Vec::new();
        for &row in rows {
            match self.slots.get_mut(self.slot_of[row] as usize) {
                Some(slot) => slot.last_used = self.clock,
                None => missing.push(row),
            }
        }
        let stale = self.slots.len() + missing.len() - rows.len();
        let granted = self.reserve(missing.len().saturating_sub(stale), missing.len())?;
        let (grown, reused) = missing.split_at(granted);
        if !reused.is_empty() {
            let mut oldest: Vec<usize> = (0..self.slots.len()).collect();
            oldest.select_nth_unstable_by_key(reused.len() - 1, |&slot| self.slots[slot].last_used);
            for (&row, slot) in reused.iter().zip(oldest) {
                self.slot_of[self.slots[slot].row] = ABSENT;
                self.slot_of[row] = slot as u32;
                self.slots[slot] = Slot { row, last_used: self.clock };
            }
        }
        for &row in grown {
            self.slot_of[row] = self.slots.len() as u32;
            self.slots.push(Slot { row, last_used: self.clock });
        }
        Some(missing)
    }

    /// Forgets every row, and returns their bytes to the budget.
    pub(crate) fn clear(&mut self) {
        HELD.fetch_sub(self.slots.len() * self.row_bytes, Ordering::Relaxed);
        self.slots.drain(..).for_each(|slot| self.slot_of[slot.row] = ABSENT);
    }

    /// Whether the rows asked for so far would have been cheaper to keep than to compute each time.
    fn starts_to_pay(&mut self, rows: &[usize], work_per_value: usize) -> bool {
        self.requests += rows.len();
        for &row in rows {
            self.distinct += usize::from(!self.was_requested[row]);
            self.was_requested[row] = true;
        }
        let is_small = self.slot_of.len() * self.row_bytes <= SMALL_BYTES;
        let Costs { read, write } = if is_small { SMALL_COSTS } else { LARGE_COSTS };
        self.requests * work_per_value.saturating_sub(read)
            > self.distinct * write + self.slot_of.len() * CLEARING_COST
    }

    /// Takes as many new slots from the budget as it allows, from `least` to `most`.
    fn reserve(&self, least: usize, most: usize) -> Option<usize> {
        let allowed = |held: usize| most.min(self.budget.saturating_sub(held) / self.row_bytes);
        let grow = |held| (allowed(held) >= least).then(|| held + allowed(held) * self.row_bytes);
        HELD.fetch_update(Ordering::Relaxed, Ordering::Relaxed, grow).ok().map(allowed)
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.clear();
    }
}
