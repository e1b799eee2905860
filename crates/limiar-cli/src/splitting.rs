//! The options that say which rows may be tested against which.

use limiar::data::{ReadOptions, Table};
use limiar::eval::Splitter;

#[derive(clap::Args)]
#[command(next_help_heading = "Holding rows out")]
#[group(multiple = false)]
pub(crate) struct Splitting {
    /// Hold out together the rows that share a value in this column, such as a patient's
    #[arg(long, value_name = "COL")]
    group: Option<String>,

    /// Test only on rows later than those learned from, by this column of numbers or ISO dates
    #[arg(long, value_name = "COL")]
    time: Option<String>,

    /// The same, for a file whose rows come oldest first
    #[arg(long)]
    in_order: bool,
}

impl Splitting {
    /// Has the column of groups or times set aside.
    pub(crate) fn reading(&self, options: ReadOptions) -> ReadOptions {
        let options = self.group.iter().fold(options, |all, column| all.group(column));
        self.time.iter().fold(options, |all, column| all.time(column))
    }

    pub(crate) fn apply(&self, splitter: Splitter, table: &Table) -> Splitter {
        match table.groups() {
            Some(times) if self.time.is_some() => splitter.by_time(times),
            Some(groups) => splitter.by_group(groups),
            None if self.in_order => splitter.in_row_order(),
            None => splitter,
        }
    }

    /// What kind of folds they are.
    pub(crate) fn describe(&self, folds: usize) -> String {
        match self {
            Self { group: Some(column), .. } => format!("{folds} folds grouped by {column}"),
            Self { time: None, in_order: false, .. } => format!("{folds} stratified folds"),
            _ => format!("{folds} folds in time order"),
        }
    }
}
