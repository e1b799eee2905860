//! The `seconds` of `--json`.

use std::time::Instant;

use serde_json::{Map, Value};

/// Shares out all the time since its start among named stages.
pub(crate) struct Stopwatch {
    last: Instant,
    stages: Map<String, Value>,
}

impl Stopwatch {
    pub(crate) fn start() -> Self {
        Self { last: Instant::now(), stages: Map::new() }
    }

    /// Adds the time since the last lap to `stage`.
    pub(crate) fn lap(&mut self, stage: &str) {
        let start = std::mem::replace(&mut self.last, Instant::now());
        let seconds = self.seconds(stage) + (self.last - start).as_secs_f64();
        self.stages.insert(stage.into(), seconds.into());
    }

    pub(crate) fn seconds(&self, stage: &str) -> f64 {
        self.stages.get(stage).and_then(Value::as_f64).unwrap_or(0.0)
    }

    pub(crate) fn to_json(&self) -> Value {
        self.stages.clone().into()
    }
}
