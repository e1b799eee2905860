//! One row of the registry.

use std::any::{TypeId, type_name};
use std::fmt;
use std::sync::Arc;

use limiar_core::Learner;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::learner::ErasedLearner;
use super::model::ErasedModel;
use super::{AnyLearner, METHODS, Profile, Setting, names};
use crate::{Error, Learned, Pipeline, Result};

/// Beyond this many multiplications, the folds of one model can take minutes on one core.
const TOO_SLOW: f64 = 1e12;

/// For each of some parameters, its key and the values to try, written as for
/// [`AnyLearner::set`].
pub type UsualGrid = &'static [(&'static str, &'static [&'static str])];

/// The form in which a model wants a table's columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// Numbers on a common scale, and categories one-hot.
    Scaled,
    /// Numbers as they are, and categories one-hot.
    Unscaled,
    /// Numbers as they are, and each category as a whole number in one column.
    Codes,
}

type Loader = fn(&mut dyn erased_serde::Deserializer) -> erased_serde::Result<Arc<dyn ErasedModel>>;

/// A kind of model, and what tools need to know of it.
pub struct Method {
    name: &'static str,
    about: &'static str,
    grid: UsualGrid,
    path: Option<&'static str>,
    unsuited: fn(&Profile) -> Option<&'static str>,
    work: fn(&Profile) -> f64,
    learned: fn(&Pipeline) -> Option<Vec<Learned>>,
    schema: fn() -> Schema,
    pub(super) input: fn(&Value) -> Input,
    settings_type: fn() -> TypeId,
    pub(super) default: fn() -> Arc<dyn ErasedLearner>,
    pub(super) parse: fn(&Value) -> serde_json::Result<Arc<dyn ErasedLearner>>,
    pub(super) load: Loader,
}

#[allow(dead_code, reason = "which of these the rows use depends on the features")]
impl Method {
    /// The method whose settings are `S`. Until told otherwise it wants [`Input::Scaled`], suits
    /// any data, costs a pass over the data for each class, and has nothing to tune.
    pub(super) const fn new<S>(name: &'static str, about: &'static str) -> Self
    where
        S: Learner + Clone + Default + Send + Serialize + DeserializeOwned + JsonSchema + 'static,
        S::Model: Serialize + DeserializeOwned,
    {
        Self {
            name,
            about,
            grid: &[],
            path: None,
            unsuited: |_| None,
            work: |data| data.rows * data.stored * data.classes,
            learned: |_| None,
            schema: || {
                let settings = SchemaSettings::default().with(|s| s.inline_subschemas = true);
                settings.into_generator().into_root_schema_for::<S>()
            },
            input: |_| Input::Scaled,
            settings_type: TypeId::of::<S>,
            default: || Arc::new(S::default()),
            parse: |values| Ok(Arc::new(S::deserialize(values)?)),
            load: |saved| Ok(Arc::new(erased_serde::deserialize::<S::Model>(saved)?)),
        }
    }

    /// Sets the input that it wants, given its settings as a JSON object.
    pub(super) const fn wants(self, input: fn(&Value) -> Input) -> Self {
        Self { input, ..self }
    }

    /// Sets the test that says why it is a poor choice for some data, if it is.
    pub(super) const fn unless(self, unsuited: fn(&Profile) -> Option<&'static str>) -> Self {
        Self { unsuited, ..self }
    }

    /// Sets roughly how many multiplications it takes, at its default settings, to fit some data
    /// and predict as many rows.
    pub(super) const fn costs(self, work: fn(&Profile) -> f64) -> Self {
        Self { work, ..self }
    }

    /// Sets the grid to search when a user gives none.
    pub(super) const fn tunes(self, grid: UsualGrid) -> Self {
        Self { grid, ..self }
    }

    /// Sets the parameter along which its [`Learner::learn_many`] shares work.
    pub(super) const fn follows(self, key: &'static str) -> Self {
        Self { path: Some(key), ..self }
    }

    /// Sets what lays out the learned parameters of a pipeline that holds its model.
    pub(super) const fn shows(self, learned: fn(&Pipeline) -> Option<Vec<Learned>>) -> Self {
        Self { learned, ..self }
    }
}

impl Method {
    pub(crate) fn learned(&self, pipeline: &Pipeline) -> Option<Vec<Learned>> {
        (self.learned)(pipeline)
    }

    /// The registered method of this name.
    pub fn named(name: &str) -> Result<&'static Self> {
        METHODS.iter().find(|method| method.name == name).ok_or_else(|| Error::UnknownModel {
            name: name.into(),
            hint: names::hint(name, METHODS.iter().map(Self::name)),
        })
    }

    /// The registered method whose settings are `S`.
    pub(super) fn of<S: 'static>() -> Result<&'static Self> {
        METHODS.iter().find(|method| method.is::<S>()).ok_or_else(|| Error::UnknownModel {
            name: type_name::<S>().into(),
            hint: "only the registered types can be chosen at run time".into(),
        })
    }

    /// Whether its settings are `S`.
    pub fn is<S: 'static>(&self) -> bool {
        (self.settings_type)() == TypeId::of::<S>()
    }

    /// Its name in the program and in model files.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it is, in a line.
    pub fn about(&self) -> &'static str {
        self.about
    }

    /// The grid to search when a user gives none.
    pub fn grid(&self) -> UsualGrid {
        self.grid
    }

    pub(crate) fn path(&self) -> Option<&'static str> {
        self.path
    }

    /// Its parameters, with their defaults and meanings.
    pub fn settings(&self) -> Vec<Setting> {
        Setting::all((self.schema)().as_value(), &(self.default)().values())
    }

    /// A learner with the default settings.
    pub fn learner(&'static self) -> AnyLearner {
        AnyLearner::new(self, (self.default)())
    }

    /// Why it is not worth trying on this data unasked, if it is not.
    pub fn objection(&self, data: &Profile) -> Option<&'static str> {
        let slow = (self.work)(data) > TOO_SLOW;
        (self.unsuited)(data).or(slow.then_some("too slow on data of this size"))
    }
}

impl fmt::Debug for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl PartialEq for Method {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
