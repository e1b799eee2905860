//! Deciding from all its cells whether a column holds numbers, categories or nothing of use.

use std::mem;

use foldhash::HashSet;
use indexmap::IndexMap;

use super::roles::Candidate;
use crate::block::{Block, MISSING, word_in};
use crate::schema::Schema;
use crate::source::Kind;
use crate::{Column, Label, LeftOut, Notice, Result, number};

/// Fewer rows than this say nothing about whether values repeat.
const MIN_ROWS: usize = 10;

enum Verdict {
    Numbers,
    Categories(Vec<Label>),
    LeftOut(LeftOut),
}

/// Leaves in `block.cells` the columns that are kept, with each category as its place and each
/// missing value as NaN. Gives those columns, and how many of their cells are missing.
pub(super) fn assign_types(
    block: &mut Block,
    candidates: &[Candidate],
    schema: &Schema,
    notices: &mut Vec<Notice>,
) -> Result<(Vec<Column>, usize)> {
    let (mut columns, mut kept, mut missing) = (Vec::new(), Vec::new(), 0);
    let counts = count_gaps_and_words(block, candidates, schema);
    for (at, (candidate, (gaps, words))) in candidates.iter().zip(counts).enumerate() {
        let mut cells = Strided { block, at, width: candidates.len() };
        let verdict = if gaps == cells.block.len() {
            Verdict::LeftOut(LeftOut::Empty)
        } else if words > 0 {
            cells.categorise(candidate, schema)?
        } else if !candidate.is_wanted && cells.identify_rows(&candidate.name) {
            Verdict::LeftOut(LeftOut::Identifier)
        } else {
            Verdict::Numbers
        };
        columns.push(candidate.column(match verdict {
            Verdict::Numbers => None,
            Verdict::Categories(categories) => {
                notices.extend(Notice::of_alike(&candidate.name, &categories));
                Some(categories)
            }
            Verdict::LeftOut(reason) => {
                notices.push(Notice::LeftOut { column: candidate.name.clone(), reason });
                continue;
            }
        }));
        kept.push(at);
        missing += gaps;
    }
    if kept.len() < candidates.len() {
        for row in 0..block.len() {
            for (to, from) in kept.iter().enumerate() {
                block.cells[row * kept.len() + to] = block.cells[row * candidates.len() + from];
            }
        }
        block.cells.truncate(block.len() * kept.len());
    }
    block.cells.shrink_to_fit();
    Ok((columns, missing))
}

/// Empties the cells that spell a missing value, and counts each column's empty cells and words.
fn count_gaps_and_words(
    block: &mut Block,
    candidates: &[Candidate],
    schema: &Schema,
) -> Vec<(usize, usize)> {
    let is_missing: Vec<bool> = block.words.iter().map(|word| schema.is_missing(word)).collect();
    let mut counts = vec![(0, 0); candidates.len()];
    for row in block.cells.chunks_exact_mut(candidates.len()) {
        // Not `any`, whose early exit would keep this from being vectorised.
        if !row.iter().fold(false, |found, cell| found | cell.is_nan()) {
            continue;
        }
        for ((cell, (gaps, words)), candidate) in row.iter_mut().zip(&mut counts).zip(candidates) {
            let Some(word) = word_in(*cell) else { continue };
            let is_declared = || {
                let word = block.words.get(word);
                matches!(&candidate.kind, Kind::Categories(all) if all.iter().any(|it| it.as_str() == word))
                    && !schema.is_declared_missing(word)
            };
            if is_missing[word] && !is_declared() {
                (*cell, *gaps) = (MISSING, *gaps + 1);
            } else {
                *words += 1;
            }
        }
    }
    counts
}

/// One column of a block.
struct Strided<'a> {
    block: &'a mut Block,
    at: usize,
    width: usize,
}

/// One of a column's distinct values.
struct Tally {
    cell: f64,
    first_row: usize,
    count: usize,
}

impl Strided<'_> {
    fn cells(&self) -> impl Iterator<Item = f64> {
        self.block.cells[self.at..].iter().step_by(self.width).copied()
    }

    fn cells_mut(&mut self) -> impl Iterator<Item = &mut f64> {
        self.block.cells[self.at..].iter_mut().step_by(self.width)
    }

    /// Whether the name is one like `customer_id` or `index`, above whole numbers that never repeat.
    fn identify_rows(&self, name: &str) -> bool {
        let lower = name.to_lowercase();
        let is_named_so = ["index", "level_0", "row", "rownames", "rowid", "#"].contains(&&*lower)
            || lower.split([' ', '_', '-', '.']).any(|word| word == "id")
            || (name.strip_suffix("Id").or(name.strip_suffix("ID")))
                .is_some_and(|stem| stem.ends_with(char::is_lowercase));
        let mut seen = HashSet::default();
        is_named_so
            && self.block.len() >= MIN_ROWS
            && self.cells().all(|cell| cell.fract() == 0.0 && seen.insert(cell.to_bits()))
    }

    /// Numbers the distinct values as they come, and then, if they are categories, in their order.
    fn categorise(&mut self, candidate: &Candidate, schema: &Schema) -> Result<Verdict> {
        let mut distinct = IndexMap::<u64, Tally, foldhash::fast::RandomState>::default();
        for (first_row, cell) in self.cells_mut().enumerate().filter(|it| word_in(*it.1) != Some(0))
        {
            let entry = distinct.entry(cell.to_bits());
            let tally =
                Tally { cell: mem::replace(cell, entry.index() as f64), first_row, count: 0 };
            entry.or_insert(tally).count += 1;
        }
        if !matches!(candidate.kind, Kind::Categories(_)) {
            let present: usize = distinct.values().map(|tally| tally.count).sum();
            let is_free_text = !candidate.is_wanted
                && ((present >= MIN_ROWS && 10 * distinct.len() > 9 * present)
                    || (distinct.len() > 100 && 2 * distinct.len() > present));
            if candidate.kind != Kind::Text {
                self.refuse_numbers(
                    &distinct.values().collect::<Vec<_>>(),
                    candidate,
                    is_free_text,
                )?;
            }
            if is_free_text {
                return Ok(Verdict::LeftOut(LeftOut::Distinct));
            }
        }
        let label = |tally: &Tally| match word_in(tally.cell) {
            Some(word) => Some(Label::read(self.block.words.get(word), schema.decimal)),
            None => Some(Label::from(tally.cell)),
        };
        let (categories, codes) =
            Label::tabulate(&distinct.values().map(label).collect::<Vec<_>>());
        for cell in self.cells_mut().filter(|cell| !cell.is_nan()) {
            *cell = codes[*cell as usize].map_or(MISSING, |code| code as f64);
        }
        Ok(Verdict::Categories(categories))
    }

    /// Refuses a column that is meant as numbers, although it has words.
    fn refuse_numbers(
        &self,
        distinct: &[&Tally],
        candidate: &Candidate,
        is_free_text: bool,
    ) -> Result<()> {
        let text = |tally: &Tally| self.block.words.get(word_in(tally.cell).unwrap_or(0));
        let total = |tallies: &[&Tally]| tallies.iter().map(|tally| tally.count).sum::<usize>();
        let (words, numbers): (Vec<&Tally>, Vec<&Tally>) =
            distinct.iter().partition(|it| it.cell.is_nan());
        let unit =
            words.iter().find_map(|word| number::unit(text(word))).filter(|_| words.len() > 12);
        let (dressed, others): (Vec<&Tally>, Vec<&Tally>) = words.iter().partition(|word| {
            number::is_dressed_number(text(word))
                || (unit.is_some() && number::unit(text(word)) == unit)
        });
        let are_numbers = total(&numbers) + total(&dressed) >= total(&others)
            || numbers.len() + dressed.len() > others.len();
        // Ticket and part numbers are often digits in some rows and not in others.
        let are_codes = is_free_text && others.len() >= 20 && 10 * others.len() >= distinct.len();
        if candidate.kind != Kind::Numbers && (!are_numbers || are_codes) {
            return Ok(());
        }
        let (first, position) = (words[0], candidate.position + 1);
        let mut problem = number::complaint(text(first)).to_owned();
        if !number::is_number(text(first)) {
            problem += match dressed.is_empty() || !numbers.is_empty() {
                true => ", unlike others in its column; correct it, name it with `--missing`",
                false => "; remove the signs or units around the column's numbers",
            };
            problem += &format!(", or pass `--categorical {position}` or `--ignore {position}`");
        }
        Err(candidate.column(None).fault(
            self.block.lines.get(first.first_row),
            text(first),
            &problem,
        ))
    }
}
