//! Which rows to learn from, and which to test on.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use limiar_core::{Error, Result, check, random};
use rand::seq::SliceRandom;

/// The most row numbers that the splits may hold together.
const MAX_LISTED: usize = 1 << 28;

/// Two sets of row numbers that share none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// The rows to learn from.
    pub train: Vec<usize>,
    /// The rows to test on.
    pub test: Vec<usize>,
}

/// A rule for splitting rows. Unless told otherwise it shuffles them, and gives every part its
/// share of each class.
///
/// ```
/// let splits = limiar_eval::Splitter::folds(2).seed(7).split(&["a", "a", "b", "b"])?;
/// assert!(splits.iter().all(|split| split.test[0] < 2 && split.test[1] >= 2));
/// # Ok::<(), limiar_eval::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Splitter {
    parts: Parts,
    rule: Rule,
    seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Parts {
    Folds(usize),
    HoldOut(f64),
}

#[derive(Clone, Debug, PartialEq)]
enum Rule {
    Stratified,
    Groups(Vec<usize>),
    Times(Vec<usize>),
    RowOrder,
}

impl Default for Splitter {
    /// Five folds.
    fn default() -> Self {
        Self::folds(5)
    }
}

impl Splitter {
    /// `count` splits, each of which tests on another part of the rows.
    pub fn folds(count: usize) -> Self {
        Self { parts: Parts::Folds(count), rule: Rule::Stratified, seed: 0 }
    }

    /// One split, which tests on this share of the rows.
    pub fn hold_out(share: f64) -> Self {
        Self { parts: Parts::HoldOut(share), ..Self::default() }
    }

    /// The seed of the shuffle; at first 0.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Keeps the rows of each group (a patient, say) on one side of every split.
    #[must_use]
    pub fn by_group<G: Ord>(self, groups: impl IntoIterator<Item = G>) -> Self {
        Self { rule: Rule::Groups(ranks(groups)), ..self }
    }

    /// Tests only on rows that are later than all those learned from. For k folds the rows are cut
    /// into k + 1 periods, and each but the first is tested after learning from those before it.
    #[must_use]
    pub fn by_time<T: Ord>(self, times: impl IntoIterator<Item = T>) -> Self {
        Self { rule: Rule::Times(ranks(times)), ..self }
    }

    /// Like [`by_time`](Self::by_time), for rows that come oldest first.
    #[must_use]
    pub fn in_row_order(self) -> Self {
        Self { rule: Rule::RowOrder, ..self }
    }

    /// Splits the rows that have these labels. Each side lists its rows in ascending order.
    pub fn split<L: Ord>(&self, labels: impl IntoIterator<Item = L>) -> Result<Vec<Split>> {
        self.split_classes(&ranks(labels))
    }

    fn split_classes(&self, classes: &[usize]) -> Result<Vec<Split>> {
        let in_time = matches!(self.rule, Rule::Times(_) | Rule::RowOrder);
        let (units, name) = self.units(classes.len())?;
        let shares = self.shares(in_time, units.len(), name)?;
        check::size("the rows times the folds", &[classes.len(), shares.len()], MAX_LISTED)?;

        let part_of = match self.rule {
            Rule::Stratified => self.deal_rows(classes),
            Rule::Groups(_) => self.deal_groups(units, classes, &shares),
            Rule::Times(_) | Rule::RowOrder => cut_periods(&units, classes.len(), &shares),
        };
        let rows_where = |is: &dyn Fn(usize) -> bool| {
            (0..classes.len()).filter(|&row| is(part_of[row])).collect()
        };
        let split = |tested: usize| Split {
            train: rows_where(&|part| if in_time { part < tested } else { part != tested }),
            test: rows_where(&|part| part == tested),
        };
        let first_tested = usize::from(in_time || matches!(self.parts, Parts::HoldOut(_)));
        Ok((first_tested..shares.len()).map(split).collect())
    }

    /// The sets of rows that stay together, and what they are called.
    fn units(&self, len: usize) -> Result<(Vec<Vec<usize>>, &'static str)> {
        let (keys, name) = match &self.rule {
            Rule::Groups(keys) => (keys, "groups"),
            Rule::Times(keys) => (keys, "distinct times"),
            _ => return Ok(((0..len).map(|row| vec![row]).collect(), "rows")),
        };
        check::count("groups or times, one per row", len, keys.len())?;
        let mut units = vec![Vec::new(); keys.iter().max().map_or(0, |last| last + 1)];
        keys.iter().enumerate().for_each(|(row, &key)| units[key].push(row));
        Ok((units, name))
    }

    /// The share of the rows that each part should get.
    fn shares(&self, in_time: bool, units: usize, name: &str) -> Result<Vec<f64>> {
        if units < 2 {
            let reason = format!("a split needs at least 2 {name}, but the data has {units}");
            return Err(Error::Unsuitable { reason });
        }
        match self.parts {
            Parts::HoldOut(share) => {
                check::parameter("share", share, share > 0.0 && share < 1.0, "between 0 and 1")?;
                Ok(vec![1.0 - share, share])
            }
            Parts::Folds(count) => {
                check::parameter("folds", count, count >= 2, "at least 2")?;
                let most = units - usize::from(in_time);
                let expected = format!("at most {most}, as there are {units} {name}");
                check::parameter("folds", count, count <= most, &expected)?;
                let parts = count + usize::from(in_time);
                Ok(vec![1.0 / parts as f64; parts])
            }
        }
    }

    /// Deals the rows like cards, class after class, so that no part is a whole row off its share.
    fn deal_rows(&self, classes: &[usize]) -> Vec<usize> {
        let len = classes.len();
        let mut deck: Vec<usize> = (0..len).collect();
        deck.shuffle(&mut random::generator(self.seed));
        deck.sort_by_key(|&row| classes[row]);
        let mut part_of = vec![0; len];
        for (place, row) in deck.into_iter().enumerate() {
            part_of[row] = match self.parts {
                Parts::Folds(count) => place % count,
                Parts::HoldOut(share) => {
                    let tested = ((share * len as f64).round() as usize).clamp(1, len - 1);
                    (place + 1) * tested / len - place * tested / len
                }
            };
        }
        part_of
    }

    /// Gives each group, the largest first, to the part that is shortest of its classes: the one
    /// where `Σ (rows of the class in the part)² / (its fair number)` grows least.
    fn deal_groups(
        &self,
        mut groups: Vec<Vec<usize>>,
        classes: &[usize],
        shares: &[f64],
    ) -> Vec<usize> {
        groups.shuffle(&mut random::generator(self.seed));
        groups.sort_by_key(|rows| Reverse(rows.len()));
        let totals = count_classes(classes.iter().copied());
        let mut held = vec![BTreeMap::<usize, f64>::new(); shares.len()];
        let mut sizes = vec![0; shares.len()];
        let mut part_of = vec![0; classes.len()];
        for (dealt, rows) in groups.iter().enumerate() {
            let added = count_classes(rows.iter().map(|&row| classes[row]));
            let growth = |part: usize| -> f64 {
                let of_class = |(class, added): (&usize, &f64)| {
                    added * (2.0 * held[part].get(class).unwrap_or(&0.0) + added) / totals[class]
                };
                added.iter().map(of_class).sum::<f64>() / shares[part]
            };
            // The last groups go to any parts that are still empty.
            let must_fill = sizes.iter().filter(|&&size| size == 0).count() == groups.len() - dealt;
            let open = (0..shares.len()).filter(|&part| !must_fill || sizes[part] == 0);
            let part = open
                .min_by(|&a, &b| growth(a).total_cmp(&growth(b)).then(sizes[a].cmp(&sizes[b])))
                .unwrap_or(0);
            added.iter().for_each(|(&class, added)| *held[part].entry(class).or_default() += added);
            sizes[part] += rows.len();
            rows.iter().for_each(|&row| part_of[row] = part);
        }
        part_of
    }
}

/// Cuts the moments, in order, into periods of about the given shares of the rows, none empty.
fn cut_periods(moments: &[Vec<usize>], len: usize, shares: &[f64]) -> Vec<usize> {
    let mut part_of = vec![0; len];
    let (mut part, mut end, mut passed) = (0, shares[0], 0);
    for (index, rows) in moments.iter().enumerate() {
        let middle = (passed as f64 + rows.len() as f64 / 2.0) / len as f64;
        let parts_left = shares.len() - 1 - part;
        if index > 0 && parts_left > 0 && (middle > end || moments.len() - index == parts_left) {
            part += 1;
            end += shares[part];
        }
        rows.iter().for_each(|&row| part_of[row] = part);
        passed += rows.len();
    }
    part_of
}

fn count_classes(classes: impl Iterator<Item = usize>) -> BTreeMap<usize, f64> {
    let mut counts = BTreeMap::new();
    classes.for_each(|class| *counts.entry(class).or_default() += 1.0);
    counts
}

/// Each key's place among the distinct keys, in ascending order.
fn ranks<K: Ord>(keys: impl IntoIterator<Item = K>) -> Vec<usize> {
    let keys: Vec<K> = keys.into_iter().collect();
    let mut places = BTreeMap::new();
    places.extend(keys.iter().map(|key| (key, 0)));
    places.values_mut().enumerate().for_each(|(rank, place)| *place = rank);
    keys.iter().map(|key| places[key]).collect()
}
