//! The course, in order. Each demo is a module that writes a [`Lesson`].

mod bayes;
mod digits;
mod dual;
mod em;
mod kernels;
mod line;
mod margins;
mod neighbors;
mod neuron;
mod perceptron;
mod pocket;
mod rate;
mod xor;

use anyhow::Result;
use limiar::data::Table;

use super::lesson::Lesson;

pub(super) struct Demo {
    pub(super) name: &'static str,
    pub(super) title: &'static str,
    teach: Teach,
}

enum Teach {
    OwnData(fn(&mut Lesson) -> Result<()>),
    AnyData(fn(&mut Lesson, Option<&Table>) -> Result<()>),
}

use Teach::{AnyData, OwnData};

const fn demo(name: &'static str, title: &'static str, teach: Teach) -> Demo {
    Demo { name, title, teach }
}

pub(super) static DEMOS: [Demo; 12] = [
    demo("neighbors", "Nearest neighbours", AnyData(neighbors::teach)),
    demo("bayes", "Bayes' rule", AnyData(bayes::teach)),
    demo("em", "Expectation-maximisation", AnyData(em::teach)),
    demo("neuron", "From a nerve cell to a model neuron", OwnData(neuron::teach)),
    demo("perceptron", "The perceptron learns AND", OwnData(perceptron::teach)),
    demo("rate", "The learning rate, and bipolar inputs", OwnData(rate::teach)),
    demo("pocket", "Perceptron, pocket and ADALINE", AnyData(pocket::teach)),
    demo("xor", "XOR needs two layers", OwnData(xor::teach)),
    demo("dual", "The dual perceptron", AnyData(dual::teach)),
    demo("margins", "Lines and margins", AnyData(margins::teach)),
    demo("kernels", "The kernel trick", AnyData(kernels::teach)),
    demo("digits", "Every classifier on handwritten digits", AnyData(digits::teach)),
];

impl Demo {
    /// Its place in the course, from 1.
    pub(super) fn number(&self) -> usize {
        1 + DEMOS.iter().take_while(|other| other.name != self.name).count()
    }

    pub(super) fn takes_data(&self) -> bool {
        matches!(self.teach, AnyData(_))
    }

    pub(super) fn run(&'static self, file: Option<&Table>) -> Result<Lesson> {
        let mut lesson = Lesson { demo: self, parts: Vec::new() };
        match self.teach {
            OwnData(teach) => teach(&mut lesson)?,
            AnyData(teach) => teach(&mut lesson, file)?,
        }
        Ok(lesson)
    }
}

#[cfg(test)]
mod tests {
    use limiar::data::ReadOptions;

    use super::*;
    use crate::demo::gallery;
    use crate::demo::lesson::Part;

    fn claims_hold(name: &str, expected: usize) {
        let demo = DEMOS.iter().find(|demo| demo.name == name).unwrap();
        let mut claims = 0;
        for part in demo.run(None).unwrap().parts {
            let figures = match part {
                Part::Claim { sentence, holds } => {
                    assert!(holds, "{sentence}");
                    claims += 1;
                    continue;
                }
                Part::Picture(figure) => vec![figure],
                Part::Slider { frames, .. } => {
                    frames.into_iter().map(|frame| frame.figure).collect()
                }
                Part::Text(_) | Part::Table(_) => continue,
            };
            for svg in figures.iter().map(ToString::to_string) {
                assert!(svg.len() < 300_000 && !svg.contains("NaN"));
            }
        }
        assert_eq!(claims, expected);
    }

    macro_rules! test_each {
        ($($name:ident: $claims:literal),*) => {
            $(#[test] fn $name() { claims_hold(stringify!($name), $claims) })*
            const _: [&str; DEMOS.len()] = [$(stringify!($name)),*];
        };
    }
    // Each demo, and the number of claims that it makes on its own data.
    test_each!(
        neighbors: 3, bayes: 3, em: 2, neuron: 2, perceptron: 1, rate: 2,
        pocket: 2, xor: 3, dual: 2, margins: 3, kernels: 3, digits: 1
    );

    #[test]
    fn a_file_reaches_every_demo_that_takes_one_and_its_names_stay_text() {
        let row = |at: usize| {
            let class = ["<img src=x>", "b & c", "d"][at % 3];
            format!("{},{},{},{class}\n", at % 3 * 4 + at % 5, at * 7 % 11, ["u", "v"][at % 2])
        };
        let csv = "size,</svg>,kind,label\n".to_owned() + &String::from_iter((0..45).map(row));
        let table = ReadOptions::new().read(csv.as_bytes()).unwrap();
        for demo in DEMOS.iter().filter(|demo| demo.takes_data()) {
            let page = gallery::page(&[demo.run(Some(&table)).unwrap()]);
            assert!(page.contains("&lt;img src=x&gt;") && !page.contains("<img"), "{}", demo.name);
        }
    }
}
