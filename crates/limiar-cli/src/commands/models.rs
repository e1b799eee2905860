//! `limiar models`

use anyhow::Result;
use limiar::registry::{METHODS, Method, Setting};
use serde_json::{Map, Value, json};

use crate::console::Console;
use crate::text::table;

const EXAMPLES: &str = "\
Examples:
  limiar models
  limiar models svm";

/// List the models, or one model's parameters
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Models {
    /// The model to describe
    name: Option<String>,
}

impl Models {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let Some(name) = self.name else {
            let all = || json!({"models": METHODS.iter().map(to_json).collect::<Vec<_>>()});
            let row = |method: &Method| vec![method.name().into(), method.about().into()];
            return console.result(all, || table(2, METHODS.iter().map(row)));
        };
        let method = Method::named(&name)?;
        console.result(|| to_json(method), || describe(method))
    }
}

fn describe(method: &Method) -> String {
    let mut text = format!("{}: {}\n", method.name(), method.about());
    for setting in method.settings() {
        let Setting { key, default, meaning, .. } = &setting;
        text += &format!("\n  -p {key}={default}\n      {meaning}\n");
        if !setting.words.is_empty() {
            text += &format!("      Takes {}.\n", setting.takes());
        }
    }
    if !method.grid().is_empty() {
        let axis = |(key, values): &(&str, &[&str])| format!(" -p {key}={}", values.join(","));
        let grid: String = method.grid().iter().map(axis).collect();
        text += &format!("\nThe values shown are the defaults. `limiar tune` tries{grid}\n");
    }
    text
}

fn to_json(method: &'static Method) -> Value {
    let defaults = method.learner().settings();
    let parameter = |setting: Setting| {
        let default = defaults.get(&setting.key);
        let about = json!({"default": default, "takes": setting.takes(), "about": setting.meaning});
        (setting.key, about)
    };
    let parameters: Map<_, _> = method.settings().into_iter().map(parameter).collect();
    let grid: Map<_, _> =
        method.grid().iter().map(|&(key, all)| (key.into(), all.into())).collect();
    json!({"model": method.name(), "about": method.about(), "params": parameters, "grid": grid})
}
