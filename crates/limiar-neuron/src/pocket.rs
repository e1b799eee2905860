//! Gallant's pocket: the best weights seen so far.
//!
//! Weights that have just got a record number of rows right in succession are likely to be good,
//! so only those, and the weights at each epoch's end, are counted against all the data. Records
//! grow rare quickly: `n` visits set about `ln n` of them.

use limiar_core::{Batch, LinearModel, Result, predict};

/// Whether the net inputs put `class` strictly first. A tie is a mistake.
#[inline(always)]
pub(crate) fn is_right(nets: &[f64], class: usize) -> bool {
    match *nets {
        [net] if class == 1 => net > 0.0,
        [net] => net < 0.0,
        _ => nets.iter().filter(|&&net| net >= nets[class]).count() == 1,
    }
}

/// The current run of right answers, and the longest before it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Streak {
    length: u64,
    record: u64,
}

impl Streak {
    /// Counts one answer, and says whether it ends a record run.
    #[inline(always)]
    pub(crate) fn ends_record(&mut self, right: bool) -> bool {
        let broken = !right & (self.length > self.record);
        self.record = if broken { self.length } else { self.record };
        self.length = if right { self.length + 1 } else { 0 };
        broken
    }
}

/// The weights in the pocket.
#[derive(Clone, Debug)]
pub(crate) struct Best {
    pub(crate) neurons: LinearModel,
    /// The weighted share of rows that they get wrong.
    pub(crate) error: f64,
}

impl Best {
    pub(crate) fn count(neurons: LinearModel, batch: &Batch) -> Result<Self> {
        let count = neurons.function_count();
        // Each row's winner, which is none in a tie.
        let winners =
            predict::map_blocks(batch.features(), 1, count * batch.width(), |rows, out| {
                let mut nets = vec![0.0; rows.len() * count];
                neurons.write_values(rows, &mut nets);
                for (winner, nets) in out.iter_mut().zip(nets.chunks_exact(count)) {
                    let top = if count == 1 {
                        usize::from(nets[0] > 0.0)
                    } else {
                        predict::arg_max(nets)
                    };
                    *winner = is_right(nets, top).then_some(top);
                }
                Ok(())
            })?;
        let (mut wrong, mut total) = (0.0, 0.0);
        for (row, (winner, &class)) in winners.into_iter().zip(batch.labels()).enumerate() {
            wrong += batch.weight(row) * f64::from(winner != Some(class));
            total += batch.weight(row);
        }
        Ok(Self { neurons, error: wrong / total })
    }

    /// Keeps `candidate` only if it makes fewer mistakes.
    pub(crate) fn offer(&mut self, candidate: LinearModel, batch: &Batch) -> Result<()> {
        let candidate = Self::count(candidate, batch)?;
        if candidate.error < self.error {
            *self = candidate;
        }
        Ok(())
    }
}
