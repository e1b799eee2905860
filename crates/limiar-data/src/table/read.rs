//! Reading a table, step by step: roles, rows, labels, and then the types of the columns.

use std::io::Read;

use super::roles::Roles;
use super::{Cells, Table, asides, columns, totals};
use crate::block::Block;
use crate::delimited::Expected;
use crate::names::folded;
use crate::schema::Schema;
use crate::source::{Kind, Parser, Source};
use crate::{Column, Error, Notice, ReadOptions, Result, number};

impl Table {
    pub(crate) fn read(reader: Box<dyn Read + '_>, options: &ReadOptions) -> Result<Self> {
        let named_label = options.label.as_deref().filter(|it| !number::is_number(it)).map(folded);
        let names_label =
            |cell: &String| named_label.as_ref().is_some_and(|it| *it == folded(cell));
        let expected = Expected {
            is_header: &|cells| cells.iter().any(names_label).then_some(true),
            may_be_one_column: options.no_label,
            categories: &[],
            may_be_bare_labels: false,
            decimal: None,
            widths: &[],
        };
        let (mut source, heading) = Source::open(reader, options, &expected)?;
        let roles = Roles::assign(&heading, &source.parser, options)?;
        let by_index = matches!(source.parser, Parser::Libsvm);
        let mut notices = [heading.notices, roles.notices].concat();
        if roles.features.is_empty() && !by_index {
            return Err(no_features(heading.names.len(), &notices));
        }
        for feature in &roles.features {
            let is_text = matches!(feature.kind, Kind::Text | Kind::Categories(_));
            source.plan.add_feature(feature.position, is_text);
        }
        let [label, weight, group] = [roles.label, roles.weight, roles.group].map(|position| {
            let position = position?;
            let column =
                Column { name: heading.names[position].clone(), position, categories: None };
            Some((source.plan.set_aside(position), column))
        });
        source.settle(options, &expected, &heading.names, &options.missing)?;

        let (mut block, mut more) = (Block::new(&source.plan), true);
        while more {
            more = source.advance(|next| block.append(next))?;
            if let Parser::Arff(arff) = &source.parser {
                arff.check_filled(block.len(), &source.plan)?;
            }
            if let Some((at, column)) = &label {
                asides::check_spellings(&block.asides[*at], column)?;
            }
        }
        if block.len() == 0 {
            return Err(Error::data("the file has no rows"));
        } else if totals::ends_in_totals(&block, source.plan.width) {
            notices.push(Notice::Totals { line: block.lines.get(block.len() - 1) });
            block.retain(&(0..block.len() - 1).collect::<Vec<_>>());
        }

        let mut schema = Schema {
            named: heading.named,
            column_count: heading.names.len(),
            label: label.as_ref().map(|(_, column)| column.clone()),
            decimal: source.plan.decimal,
            missing: options.missing.clone(),
            ..Schema::default()
        };
        let (mut classes, mut labels) = (Vec::new(), Vec::new());
        if let Some((at, column)) = &label {
            let aside = std::mem::take(&mut block.asides[*at]);
            schema.class_words =
                asides::class_words(&aside, &heading.kinds[column.position], &schema);
            (classes, labels) = asides::classes(aside, &schema);
            asides::check_classes(&classes, &labels, column, roles.label_is_categorical)?;
            let words = schema.class_words.iter().cloned();
            notices.extend(words.map(|class| Notice::MissingWordIsClass { class }));
            notices.extend(Notice::of_alike(&column.name, &classes));
        }

        let has_label = |row: usize| labels.get(row) != Some(&asides::NO_LABEL);
        let mut sparse = None;
        if source.plan.sparse {
            let (least, most) = block.index_range().unwrap_or((1, 0));
            let first = if by_index { least.min(1) } else { 0 };
            let width = if by_index { most + 1 - first } else { roles.features.len() };
            schema.first_index = by_index.then_some(first);
            sparse = Some(block.take_sparse(width, first, has_label)?);
        }
        if labels.contains(&asides::NO_LABEL) {
            let kept: Vec<usize> = (0..block.len()).filter(|&row| has_label(row)).collect();
            notices.push(Notice::Unlabelled { rows: block.len() - kept.len() });
            block.retain(&kept);
            labels.retain(|&class| class != asides::NO_LABEL);
        }
        let weights = weight.map(|(at, column)| {
            asides::weights(&block.asides[at], &column, &block.lines, schema.decimal)
        });
        let number = if options.groups_are_times { asides::times } else { asides::groups };
        let groups =
            group.map(|(at, column)| number(&block.asides[at], &column, &block.lines, &schema));
        let (weights, groups) = (weights.transpose()?, groups.transpose()?);

        let (columns, missing) = match sparse {
            Some(_) => (roles.features.iter().map(|feature| feature.column(None)).collect(), 0),
            None => columns::assign_types(&mut block, &roles.features, &schema, &mut notices)?,
        };
        let cells = sparse.map_or(Cells::Dense(block.cells), |rows| Cells::Sparse(rows.into()));
        let lines = block.lines;
        let table = Self {
            schema,
            columns,
            cells,
            lines,
            classes,
            labels,
            weights,
            groups,
            missing,
            notices,
        };
        if table.width() == 0 {
            Err(no_features(heading.names.len(), &table.notices))
        } else {
            Ok(table)
        }
    }
}

fn no_features(columns: usize, notices: &[Notice]) -> Error {
    let left_out = notices.iter().filter(|notice| matches!(notice, Notice::LeftOut { .. }));
    let mut reasons: Vec<String> = left_out.take(3).map(|notice| format!(": {notice}")).collect();
    if columns == 1 {
        reasons
            .push(": the file has one column; if it should have more, pass `--separator`".into());
    }
    Error::data(format!("there is no column to learn from{}", reasons.concat()))
}
