//! Word counts.

use rand::RngExt;

use crate::stream::Draw;
use crate::{Sample, Synth};

/// Words follow Zipf's law: the r-th commonest has a chance of about `1/r`. Every k-th word
/// belongs to one of the k classes, and a word on topic is swapped for its neighbour that does.
pub(crate) fn documents(synth: &Synth) -> Draw {
    let &Synth { features, classes, noise, words, .. } = synth;
    let log_vocabulary = libm::log(features as f64 + 1.0);
    Box::new(move |row, random| {
        let class = row % classes;
        let word = |_| {
            let rank = libm::exp(log_vocabulary * random.random::<f64>()) as usize;
            let common = rank.min(features) - 1;
            let own = (common / classes).min(features / classes - 1) * classes + class;
            if random.random_bool(noise) { common } else { own }
        };
        let mut document: Vec<usize> = (0..words).map(word).collect();
        document.sort_unstable();
        let counts = document.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as f64));
        Sample::sparse(class, features, counts.collect())
    })
}
