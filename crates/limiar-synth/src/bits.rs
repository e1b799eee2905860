//! Logic gates and noisy bit patterns.

use limiar_core::random::generator;
use limiar_core::{Result, check};
use rand::RngExt;

use crate::stream::{Draw, MAX_VALUES, blurred};
use crate::{Sample, Synth};

/// The bits in one line of a [`Shape::Glyphs`](crate::Shape::Glyphs) picture.
pub const GLYPH_WIDTH: usize = 5;

const DIGITS: [&str; 7] = [
    ".###. ..#.. .###. ####. ...#. ##### ..##. ##### .###. .###.",
    "#...# .##.. #...# ....# ..##. #.... .#... ....# #...# #...#",
    "#..## ..#.. ....# ....# .#.#. ####. #.... ...#. #...# #...#",
    "#.#.# ..#.. ...#. .###. #..#. ....# ####. ..#.. .###. .####",
    "##..# ..#.. ..#.. ....# ##### ....# #...# .#... #...# ....#",
    "#...# ..#.. .#... ....# ...#. #...# #...# .#... #...# ...#.",
    ".###. .###. ##### ####. ...#. .###. .###. .#... .###. .##..",
];

/// The truth table of `output(bits that are on, all bits)`, over and over; or random lines of it,
/// if it has more than 16 bits.
pub(crate) fn gate(synth: &Synth, output: fn(usize, usize) -> bool) -> Draw {
    let &Synth { features, noise, bipolar, .. } = synth;
    Box::new(move |row, random| {
        let bit = |place| if features <= 16 { row >> place & 1 == 1 } else { random.random() };
        let bits: Vec<bool> = (0..features).rev().map(bit).collect();
        let class = output(bits.iter().filter(|&&on| on).count(), features).into();
        let values = bits.into_iter().map(|on| level(on, bipolar)).collect();
        Sample::dense(class, blurred(values, noise, random))
    })
}

pub(crate) fn patterns(synth: &Synth) -> Result<Draw> {
    check::size("the bits of all the patterns", &[synth.classes, synth.features], MAX_VALUES / 8)?;
    let mut random = generator(synth.seed);
    let pattern = |_| (0..synth.features).map(|_| random.random()).collect();
    Ok(flipped(synth, (0..synth.classes).map(pattern).collect()))
}

pub(crate) fn glyphs(synth: &Synth) -> Draw {
    let glyph = |digit: usize| {
        let lines = DIGITS.iter().map(|line| &line[digit * (GLYPH_WIDTH + 1)..][..GLYPH_WIDTH]);
        lines.flat_map(str::chars).map(|dot| dot == '#').collect()
    };
    flipped(synth, (0..synth.classes).map(glyph).collect())
}

fn flipped(synth: &Synth, patterns: Vec<Vec<bool>>) -> Draw {
    let &Synth { classes, noise, bipolar, .. } = synth;
    Box::new(move |row, random| {
        let flip = |&on: &bool| level(on != random.random_bool(noise), bipolar);
        Sample::dense(row % classes, patterns[row % classes].iter().map(flip).collect())
    })
}

fn level(on: bool, bipolar: bool) -> f64 {
    match (on, bipolar) {
        (true, _) => 1.0,
        (false, true) => -1.0,
        (false, false) => 0.0,
    }
}
