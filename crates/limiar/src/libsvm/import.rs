//! From LIBSVM's model file to a pipeline.

use std::collections::BTreeMap;
use std::ops::Range;
use std::str::FromStr;

use limiar_core::multiclass::{check_pairable, pair_count, pair_place, pairs};
use limiar_core::{Classifier, Features, check};
use limiar_data::{Encoder, Label, limits};
use limiar_kernel::{Formula, Kernel, Machine, Svm, SvmModel};
use serde_json::{Map, Value};

use super::coefficient_place;
use crate::{AnyModel, Error, Pipeline, Result};

pub(crate) fn parse(bytes: &[u8]) -> Result<Pipeline> {
    let text = str::from_utf8(bytes).map_err(Error::damaged)?;
    let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    let header = lines.by_ref().map(|(_, line)| line).take_while(|&line| line != "SV");
    let header = Header(header.filter_map(|line| line.split_once([' ', '\t'])).collect());

    let kernel = Kernel::from(header.formula()?);
    let class_count: usize = header.one("nr_class")?;
    check_pairable(class_count)?;
    if class_count < 2 {
        return Err(limiar_core::Error::OneClass.into());
    }
    let labels: Vec<i32> = header.list("label", class_count)?;
    let rhos: Vec<f64> = header.list("rho", pair_count(class_count))?;
    let counts: Vec<u32> = header.list("nr_sv", class_count)?;

    let vectors = lines.map(|(number, line)| {
        let bad = || Error::damaged(format!("line {number} is not a support vector"));
        Vector::parse(line, class_count - 1).ok_or_else(bad)
    });
    let vectors = vectors.collect::<Result<Vec<_>>>()?;
    let promised: [u64; 2] =
        [header.one("total_sv")?, counts.iter().map(|&count| u64::from(count)).sum()];
    // A cut inside the last line would otherwise only drop some of its features.
    if promised != [vectors.len() as u64; 2] || !text.ends_with('\n') {
        return Err(Error::damaged("it is cut short, or its support vectors are miscounted"));
    }

    let mut sorted = labels.clone();
    sorted.sort_unstable();
    sorted.dedup();
    if sorted.len() < class_count {
        return Err(Error::damaged("it lists a label twice"));
    }
    let classes = Classes::new(&labels, &sorted, &counts);

    let indices = || vectors.iter().flat_map(|vector| &vector.entries).map(|entry| entry.0);
    let first_index = indices().min().unwrap_or(1).min(1);
    let width = (indices().max().unwrap_or(1) - first_index).saturating_add(1);
    check::size("the number of features", &[width], limits::SPARSE_WIDTH)?;
    let encoder = Encoder::indexed(width, first_index);
    let rows = vectors.iter().map(|row| row.entries.iter().map(|&(i, x)| (i - first_index, x)));
    let rows = Features::sparse(rows, width).map_err(Error::damaged)?;

    let machines = classes.machines(&vectors, &rhos);
    let model = SvmModel::from_parts(kernel, rows, classes.of_vectors(), machines);
    let model = AnyModel::of::<Svm>(model.map_err(Error::damaged)?)?;
    let labels = sorted.iter().map(|label| Label::from(label.to_string().as_str())).collect();
    Ok(Pipeline::new(encoder, Classifier::new(model, labels)?, settings(kernel))?)
}

/// The file does not record C or the tolerance, so the kernel's are the only settings known.
fn settings(kernel: Kernel) -> Map<String, Value> {
    serde_json::to_value(kernel).and_then(serde_json::from_value).unwrap_or_default()
}

/// The rest of each line before `SV`, by its first word.
struct Header<'a>(BTreeMap<&'a str, &'a str>);

impl Header<'_> {
    fn formula(&self) -> Result<Formula> {
        let unsupported = |what| Error::Import { what };
        let svm_type: String = self.one("svm_type")?;
        if svm_type != "c_svc" {
            return Err(unsupported(format!("a model of type {svm_type}")));
        }
        let (gamma, coef0) = (|| self.one("gamma"), || self.one("coef0"));
        Ok(match self.one::<String>("kernel_type")?.as_str() {
            "linear" => Formula::Linear,
            "polynomial" => {
                let degree = self.one("degree")?;
                Formula::Polynomial { gamma: gamma()?, coef0: coef0()?, degree }
            }
            "rbf" => Formula::Rbf { gamma: gamma()? },
            "sigmoid" => Formula::Sigmoid { gamma: gamma()?, coef0: coef0()? },
            other => return Err(unsupported(format!("a model with a {other} kernel"))),
        })
    }

    fn one<T: FromStr>(&self, key: &str) -> Result<T> {
        Ok(self.list(key, 1)?.remove(0))
    }

    fn list<T: FromStr>(&self, key: &str, len: usize) -> Result<Vec<T>> {
        let line = self.0.get(key).ok_or_else(|| Error::damaged(format!("it has no `{key}`")))?;
        let values: Option<Vec<T>> = line.split_whitespace().map(|x| x.parse().ok()).collect();
        let bad = || Error::damaged(format!("`{key}` should be followed by {len} valid value(s)"));
        values.filter(|values| values.len() == len).ok_or_else(bad)
    }
}

struct Vector {
    coefficients: Vec<f64>,
    entries: Vec<(usize, f64)>,
}

impl Vector {
    fn parse(line: &str, coefficient_count: usize) -> Option<Self> {
        let mut words = line.split_ascii_whitespace();
        let coefficients = (0..coefficient_count).map(|_| words.next()?.parse().ok());
        let coefficients = coefficients.collect::<Option<_>>()?;
        let entry = |word: &str| {
            let (index, value) = word.split_once(':')?;
            Some((index.parse().ok()?, value.parse().ok()?))
        };
        Some(Self { coefficients, entries: words.map(entry).collect::<Option<_>>()? })
    }
}

/// For each class in the file's order, its number in ours and its run of support vectors.
struct Classes(Vec<(usize, Range<usize>)>);

impl Classes {
    fn new(labels: &[i32], sorted: &[i32], counts: &[u32]) -> Self {
        let mut end = 0;
        let class = |(label, &count): (&i32, &u32)| {
            end += count as usize;
            (sorted.partition_point(|other| other < label), end - count as usize..end)
        };
        Self(labels.iter().zip(counts).map(class).collect())
    }

    fn of_vectors(&self) -> Vec<usize> {
        self.0.iter().flat_map(|(class, run)| run.clone().map(|_| *class)).collect()
    }

    fn machines(&self, vectors: &[Vector], rhos: &[f64]) -> Vec<Machine> {
        let terms = |own: usize, other| {
            let place = coefficient_place(own, other);
            self.0[own].1.clone().map(move |at| (at, vectors[at].coefficients[place]))
        };
        let mut machines = vec![Machine::new([], 0.0); rhos.len()];
        for ((i, j), rho) in pairs(self.0.len()).zip(rhos) {
            let (favoured, rival) = (self.0[i].0, self.0[j].0);
            // Our decision values favour the later class of the pair.
            let sign = if favoured > rival { 1.0 } else { -1.0 };
            let terms = terms(i, j).chain(terms(j, i)).filter(|term| term.1 != 0.0);
            machines[pair_place(favoured, rival, self.0.len())] =
                Machine::new(terms.map(|(at, beta)| (at, sign * beta)), -sign * rho);
        }
        machines
    }
}
