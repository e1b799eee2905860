//! `cargo xtask bench`: Limiar and its peers, side by side. docs/performance.md has the method.

mod checks;
mod measure;
mod ours;
mod peers;
mod program;
mod report;
mod sets;
mod setup;
mod workload;

use std::fs;

use anyhow::{Result, ensure};

use checks::Verdict;
use measure::{Outcome, system_fact};
use peers::Peers;
use report::Race;
use sets::Set;
use workload::{Task, Workload};

/// Times Limiar beside its peers, which it installs under target/bench with the data.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Words that a workload must all have: a group, task, model, setting or set from
    /// xtask/workloads.txt, or `headline`, `wider` or `all`. `svm,knn` means either.
    #[arg(default_value = "headline")]
    filter: Vec<String>,
    /// Lists the workloads, and runs nothing.
    #[arg(long)]
    list: bool,
    /// Leaves the peers out.
    #[arg(long, conflicts_with = "docs")]
    alone: bool,
    /// Writes the table of each group that ran in full into docs/performance.md.
    #[arg(long)]
    docs: bool,
    /// Measures Limiar on this one workload, given as JSON.
    #[arg(long, hide = true)]
    worker: Option<String>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    if let Some(workload) = &arguments.worker {
        println!("{}", serde_json::to_string(&ours::run(&serde_json::from_str(workload)?)?)?);
        return Ok(());
    }
    let workloads = workload::matching(&arguments.filter)?;
    ensure!(!workloads.is_empty(), "no workload has all those words; see `bench all --list`");
    if arguments.list {
        workloads.iter().for_each(|one| println!("{:9}{:19}{one}", one.group, one.set));
        return Ok(());
    }
    ensure!(cfg!(target_os = "linux"), "the benchmark needs Linux, with Debian's apt-get and dpkg");
    if workloads.iter().any(|one| one.task == Task::Program) {
        program::build()?;
    }
    // The page lists every peer's version, whichever groups were run.
    let with_torch = arguments.docs || workloads.iter().any(|one| one.model() == "mlp");
    let peers = (!arguments.alone).then(|| Peers::start(with_torch)).transpose()?;
    let mut session = Session { peers, races: Vec::new(), verdicts: Vec::new() };
    let mut unfinished = Vec::new();
    for (done, workload) in workloads.iter().enumerate() {
        eprintln!("[{}/{}] {workload} on {}", done + 1, workloads.len(), workload.set);
        if let Err(error) = session.run(workload) {
            eprintln!("    {error:#}");
            unfinished.push(format!("\n{workload} on {}: {error:#}", workload.set));
        }
    }
    session.publish(arguments.docs)?;
    ensure!(unfinished.is_empty(), "some workloads did not run:{}", unfinished.concat());
    ensure!(session.verdicts.iter().all(|(_, verdict)| verdict.passed), "a check failed");
    Ok(())
}

/// The threads that each side may use.
fn threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Where Limiar races itself: the other side's name, and its environment variables.
fn variant(task: Task) -> Option<(&'static str, &'static [(&'static str, &'static str)])> {
    match task {
        Task::OneThread => Some(("one thread", &[("RAYON_NUM_THREADS", "1")])),
        Task::Avx2 => Some(("AVX2", &[("LIMIAR_SIMD", "avx2")])),
        Task::Tenfold => Some(("all rows", &[])),
        _ => None,
    }
}

struct Session {
    peers: Option<Peers>,
    races: Vec<Race>,
    verdicts: Vec<(Workload, Verdict)>,
}

impl Session {
    fn run(&mut self, workload: &Workload) -> Result<()> {
        let set = Set::named(&workload.set)?;
        let check = match workload.task {
            Task::Agree => checks::agreement,
            Task::Memory => checks::memory,
            _ => return self.race(workload, &set),
        };
        self.verdicts.push((workload.clone(), check(workload, &set)?));
        Ok(())
    }

    fn race(&mut self, workload: &Workload, set: &Set) -> Result<()> {
        if matches!(workload.task, Task::Read | Task::Program) {
            set.write_csv()?;
        }
        let limiar = |name: &str, workload: &Workload, variables: &[(&str, &str)]| {
            anyhow::Ok(Outcome { name: name.into(), ..ours::run_apart(workload, variables)? })
        };
        let mut ours = limiar("Limiar", workload, &[])?;
        let others = match (variant(workload.task), &mut self.peers) {
            (Some((name, variables)), _) => {
                // Whichever goes first pays for memory that has lain idle, so each goes twice.
                let plain = Workload { task: Task::Fit, ..workload.clone() };
                let first = limiar(name, &plain, variables)?;
                ours = ours.or_faster(limiar("Limiar", workload, &[])?);
                vec![first.or_faster(limiar(name, &plain, variables)?)]
            }
            (None, Some(peers)) => peers.race(workload, set, &ours)?,
            (None, None) => Vec::new(),
        };
        for outcome in [&ours].into_iter().chain(&others) {
            let serial = if outcome.threads == 1 { " (1 thread)" } else { "" };
            eprintln!("    {}{serial}", report::summary(outcome));
        }
        self.races.push(Race { workload: workload.clone(), ours, others });
        Ok(())
    }

    /// Prints a table for each group, and updates the page if asked to.
    fn publish(&self, docs: bool) -> Result<()> {
        let path = crate::root().join("docs/performance.md");
        for (name, text, ran) in self.sections() {
            println!("\n## {name}\n\n{}", text.trim_end());
            let whole = workload::matching(std::slice::from_ref(&name))?.len();
            if docs && ran.is_none_or(|ran| ran == whole) {
                fs::write(
                    &path,
                    report::replace_section(&fs::read_to_string(&path)?, &name, &text)?,
                )?;
            }
        }
        Ok(())
    }

    /// Each section's name and text, and how many workloads it covers.
    fn sections(&self) -> Vec<(String, String, Option<usize>)> {
        let races: Vec<&Race> = self.races.iter().collect();
        let mut sections = Vec::new();
        for group in races.chunk_by(|a, b| a.workload.group == b.workload.group) {
            sections.push((
                group[0].workload.group.clone(),
                report::races(group),
                Some(group.len()),
            ));
        }
        if let Some((workload, _)) = self.verdicts.first() {
            let text = report::verdicts(&self.verdicts);
            sections.push((workload.group.clone(), text, Some(self.verdicts.len())));
        }
        let headline: Vec<&Race> =
            races.into_iter().filter(|race| race.workload.suits("headline")).collect();
        if !headline.is_empty() {
            sections.push((
                "headline".into(),
                report::means(&headline) + "\n",
                Some(headline.len()),
            ));
        }
        let processor =
            system_fact("/proc/cpuinfo", "model name").unwrap_or(std::env::consts::ARCH.into());
        let level = limiar_linalg::levels()[0].0;
        let versions = self.peers.as_ref().map_or("none".into(), |peers| peers.versions.join(", "));
        let machine = format!("{processor}, {} threads, {level}. Peers: {versions}.\n", threads());
        sections.push(("machine".into(), machine, None));
        sections
    }
}
