//! The settings of any registered model, behind one type.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use limiar_core::{Examples, Learner};
use limiar_eval::Calibrated;
use serde::Serialize;
use serde_json::{Map, Value};

use super::model::ErasedModel;
use super::setting::{as_text, readings};
use super::{AnyModel, Input, Method, names};
use crate::{Error, Result};

type Fitted = limiar_core::Result<Arc<dyn ErasedModel>>;

pub(super) trait ErasedLearner: Any + Send + Sync {
    fn values(&self) -> Value;

    /// Learns with each of `all`, which have the type of `self`.
    fn learn_all(&self, all: &[AnyLearner], examples: &Examples) -> Vec<Fitted>;

    fn learn_one(&self, examples: &Examples) -> Fitted;
}

impl<S> ErasedLearner for S
where
    S: Learner<Model: Serialize> + Clone + Send + Serialize + 'static,
{
    fn values(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    fn learn_all(&self, all: &[AnyLearner], examples: &Examples) -> Vec<Fitted> {
        let all: Vec<S> = all.iter().filter_map(AnyLearner::downcast).cloned().collect();
        S::learn_many(&all, examples).into_iter().map(|model| Ok(Arc::new(model?) as _)).collect()
    }

    fn learn_one(&self, examples: &Examples) -> Fitted {
        Ok(Arc::new(self.learn(examples)?))
    }
}

/// The settings of a model that is chosen at run time.
#[derive(Clone)]
pub struct AnyLearner {
    method: &'static Method,
    settings: Arc<dyn ErasedLearner>,
    calibration_seed: Option<u64>,
}

impl AnyLearner {
    pub(super) fn new(method: &'static Method, settings: Arc<dyn ErasedLearner>) -> Self {
        Self { method, settings, calibration_seed: None }
    }

    /// The registered model of this name, with its default settings.
    pub fn named(name: &str) -> Result<Self> {
        Ok(Method::named(name)?.learner())
    }

    /// The given settings, whose type must be a registered one.
    pub fn of<S>(settings: S) -> Result<Self>
    where
        S: Learner<Model: Serialize> + Clone + Send + Serialize + 'static,
    {
        Ok(Self::new(Method::of::<S>()?, Arc::new(settings)))
    }

    /// Changes one parameter to the value that `text` spells: a number, a word, or a list of
    /// numbers with colons between them. Its range is checked when fitting starts.
    pub fn set(&self, key: &str, text: &str) -> Result<Self> {
        let (key, text) = (key.trim(), text.trim());
        let settings = self.method.settings();
        let setting = settings.iter().find(|setting| setting.key == key).ok_or_else(|| {
            let hint = names::hint(key, settings.iter().map(|setting| setting.key.as_str()));
            Error::UnknownSetting { model: self.name(), key: key.into(), hint }
        })?;
        let mut hint = String::new();
        for value in readings(text) {
            match self.with_value(key, value) {
                Ok(changed) => return Ok(changed),
                Err(refusal) => hint = setting.hint(text, &refusal),
            }
        }
        Err(Error::BadSetting { key: key.into(), value: text.into(), hint })
    }

    /// Sets the seed, if the model makes random choices.
    #[must_use]
    pub fn seeded(&self, seed: u64) -> Self {
        let random = self.settings().contains_key("seed");
        random.then(|| self.with_value("seed", seed.into()).ok()).flatten().unwrap_or(self.clone())
    }

    /// Gives its models probabilities, fitted on held-out folds that `seed` draws.
    #[must_use]
    pub fn calibrated(&self, seed: u64) -> Self {
        Self { calibration_seed: Some(seed), ..self.clone() }
    }

    /// The method with these parameters, if all of them are there.
    pub(crate) fn restored(method: &'static Method, values: &Map<String, Value>) -> Option<Self> {
        let learner = Self::new(method, (method.parse)(&values.clone().into()).ok()?);
        learner.settings().keys().all(|key| values.contains_key(key)).then_some(learner)
    }

    fn with_value(&self, key: &str, value: Value) -> serde_json::Result<Self> {
        let mut values = self.settings();
        values.insert(key.into(), value);
        Ok(Self { settings: (self.method.parse)(&values.into())?, ..self.clone() })
    }

    /// Its row of the registry.
    pub fn method(&self) -> &'static Method {
        self.method
    }

    /// The model's name.
    pub fn name(&self) -> &'static str {
        self.method.name()
    }

    /// Every parameter, with its value.
    pub fn settings(&self) -> Map<String, Value> {
        self.settings.values().as_object().cloned().unwrap_or_default()
    }

    /// The form in which it wants a table's columns.
    pub fn input(&self) -> Input {
        (self.method.input)(&self.settings.values())
    }

    /// The settings, if their type is `S`.
    pub fn downcast<S: 'static>(&self) -> Option<&S> {
        (&*self.settings as &dyn Any).downcast_ref()
    }
}

impl Learner for AnyLearner {
    type Model = AnyModel;

    fn learn(&self, examples: &Examples) -> limiar_core::Result<AnyModel> {
        let Some(seed) = self.calibration_seed else {
            return Ok(AnyModel::new(self.method, self.settings.learn_one(examples)?));
        };
        let plain = Self::new(self.method, self.settings.clone());
        Ok(Calibrated::new(plain).seed(seed).learn(examples)?.into())
    }

    fn learn_many(settings: &[Self], examples: &Examples) -> Vec<limiar_core::Result<AnyModel>> {
        let learn = |alike: &[Self]| {
            if let [only] = alike {
                return vec![only.learn(examples)];
            }
            let method = alike[0].method;
            let models = alike[0].settings.learn_all(alike, examples);
            models.into_iter().map(|model| Ok(AnyModel::new(method, model?))).collect()
        };
        let plain = |one: &Self| one.calibration_seed.is_none();
        settings
            .chunk_by(|a, b| a.method == b.method && plain(a) && plain(b))
            .flat_map(learn)
            .collect()
    }
}

/// The name, and then the parameters that differ from their defaults: `svm c=10`.
impl fmt::Display for AnyLearner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        let defaults = (self.method.default)().values();
        let mut changed =
            self.settings().into_iter().filter(|(key, value)| defaults[key] != *value);
        changed.try_for_each(|(key, value)| write!(f, " {key}={}", as_text(&value)))
    }
}

impl fmt::Debug for AnyLearner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl PartialEq for AnyLearner {
    fn eq(&self, other: &Self) -> bool {
        (self.method, self.calibration_seed) == (other.method, other.calibration_seed)
            && self.settings() == other.settings()
    }
}
