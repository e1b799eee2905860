//! Which column is for what, as far as the options and the names tell.

use foldhash::HashMap;

use crate::error::quoted;
use crate::names::{self, Names};
use crate::source::{Heading, Kind, Parser};
use crate::{Column, Error, Label, LeftOut, Notice, ReadOptions, Result};

/// Positions in the file.
#[derive(Default)]
pub(super) struct Roles {
    pub(super) label: Option<usize>,
    /// Whether the label is known to hold classes, however many.
    pub(super) label_is_categorical: bool,
    pub(super) weight: Option<usize>,
    pub(super) group: Option<usize>,
    pub(super) features: Vec<Candidate>,
    pub(super) notices: Vec<Notice>,
}

/// A column that becomes features unless its cells speak against it.
pub(super) struct Candidate {
    pub(super) name: String,
    pub(super) position: usize,
    pub(super) kind: Kind,
    pub(super) is_wanted: bool,
}

impl Candidate {
    pub(super) fn column(&self, categories: Option<Vec<Label>>) -> Column {
        Column { name: self.name.clone(), position: self.position, categories }
    }
}

impl Roles {
    pub(super) fn assign(
        heading: &Heading,
        parser: &Parser,
        options: &ReadOptions,
    ) -> Result<Self> {
        if matches!(parser, Parser::Libsvm) {
            return Self::of_libsvm(options);
        }
        let names = Names::new(&heading.names);
        let one = |column: &Option<String>| column.as_ref().map(|it| names.resolve(it)).transpose();
        let (label, weight, group) =
            (one(&options.label)?, one(&options.weight)?, one(&options.group)?);
        let ignored = names.resolve_all(&options.ignore)?;
        let included = names.resolve_all(&options.include)?;
        let categorical = names.resolve_all(&options.categorical)?;

        let mut is_taken = vec![false; heading.names.len()];
        ignored.iter().for_each(|&position| is_taken[position] = true);
        for position in [label, weight, group].into_iter().flatten() {
            if std::mem::replace(&mut is_taken[position], true) {
                let name = quoted(&heading.names[position]);
                return Err(Error::usage(format!("the column {name} is given two different uses")));
            }
        }
        let last_free = is_taken.iter().rposition(|taken| !taken).filter(|_| !options.no_label);
        let label = label.or(last_free);
        let label_is_categorical = label.is_some_and(|at| {
            categorical.contains(&at) || matches!(heading.kinds[at], Kind::Categories(_))
        });
        let mut roles = Self { label, label_is_categorical, weight, group, ..Self::default() };

        for (position, name) in heading.names.iter().enumerate() {
            if is_taken[position] || label == Some(position) {
                continue;
            }
            let is_wanted = included.contains(&position) || categorical.contains(&position);
            let kind = match parser {
                _ if categorical.contains(&position) => Kind::Categories(Vec::new()),
                Parser::Arff(arff) if arff.is_sparse_number(position) => Kind::Numbers,
                _ => heading.kinds[position].clone(),
            };
            match by_name(name, position).filter(|_| heading.named && !is_wanted) {
                Some(reason) => {
                    roles.notices.push(Notice::LeftOut { column: name.clone(), reason })
                }
                None => {
                    roles.features.push(Candidate { name: name.clone(), position, kind, is_wanted })
                }
            }
        }
        roles.check_distinct(&heading.names)?;
        Ok(roles)
    }

    fn of_libsvm(options: &ReadOptions) -> Result<Self> {
        let ReadOptions { label, ignore, include, categorical, weight, group, .. } = options;
        let mut columns = label.iter().chain(categorical);
        if columns.any(|column| column != "1" && column != "label")
            || ignore.iter().chain(include).chain(weight).chain(group).next().is_some()
        {
            return Err(Error::usage(
                "a LIBSVM file has a label and indices, but no columns to name",
            ));
        }
        let (label, label_is_categorical) =
            ((!options.no_label).then_some(0), !categorical.is_empty());
        Ok(Self { label, label_is_categorical, ..Self::default() })
    }

    /// Prediction finds columns by name.
    fn check_distinct(&self, names: &[String]) -> Result<()> {
        let mut seen = HashMap::default();
        for position in self.features.iter().map(|feature| feature.position).chain(self.label) {
            if let Some(other) = seen.insert(&names[position], position) {
                return Err(names::repeated(
                    &names[position],
                    other.min(position),
                    other.max(position),
                ));
            }
        }
        Ok(())
    }
}

fn by_name(name: &str, position: usize) -> Option<LeftOut> {
    if name.starts_with("Unnamed: 0") || (position == 0 && name == names::by_position(0)) {
        Some(LeftOut::RowIndex)
    } else {
        name.eq_ignore_ascii_case("id").then_some(LeftOut::Identifier)
    }
}
