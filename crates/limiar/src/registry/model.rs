//! A fitted model of any registered kind, behind one type.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use limiar_core::{Features, Learner, Model, Pairwise, Probabilistic, Report, Result};
use limiar_eval::CalibratedModel;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Method;

/// What stands in place of a model's name when it is wrapped in a calibration.
const CALIBRATED: &str = "calibrated";

pub(super) trait ErasedModel: Model + Any + erased_serde::Serialize {}

impl<M: Model + Any + Serialize> ErasedModel for M {}

erased_serde::serialize_trait_object!(ErasedModel);

/// A model whose kind is known only at run time. It is saved as `{"NAME": {…}}`.
#[derive(Clone)]
pub struct AnyModel {
    method: &'static Method,
    model: Arc<dyn ErasedModel>,
}

impl AnyModel {
    pub(super) fn new(method: &'static Method, model: Arc<dyn ErasedModel>) -> Self {
        Self { method, model }
    }

    /// A model of the kind that the registered settings `S` give.
    pub fn of<S: Learner<Model: Serialize> + 'static>(model: S::Model) -> crate::Result<Self> {
        Ok(Self::new(Method::of::<S>()?, Arc::new(model)))
    }

    /// Its row of the registry.
    pub fn method(&self) -> &'static Method {
        self.method
    }

    /// The model, beneath any calibration, if its type is `M`.
    pub fn downcast<M: 'static>(&self) -> Option<&M> {
        match self.as_calibrated() {
            Some(calibrated) => calibrated.inner().downcast(),
            None => (&*self.model as &dyn Any).downcast_ref(),
        }
    }

    /// The plain model and its calibration, if it has one.
    pub fn as_calibrated(&self) -> Option<&CalibratedModel<Self>> {
        (&*self.model as &dyn Any).downcast_ref()
    }
}

impl From<CalibratedModel<AnyModel>> for AnyModel {
    fn from(calibrated: CalibratedModel<Self>) -> Self {
        Self::new(calibrated.inner().method, Arc::new(calibrated))
    }
}

impl Model for AnyModel {
    fn width(&self) -> usize {
        self.model.width()
    }

    fn class_count(&self) -> usize {
        self.model.class_count()
    }

    fn write_scores(&self, rows: &Features, scores: &mut [f64]) -> Result<()> {
        self.model.write_scores(rows, scores)
    }

    fn report(&self) -> Report {
        self.model.report()
    }

    fn work_per_row(&self) -> usize {
        self.model.work_per_row()
    }

    fn as_probabilistic(&self) -> Option<&dyn Probabilistic> {
        self.model.as_probabilistic()
    }

    fn as_pairwise(&self) -> Option<&dyn Pairwise> {
        self.model.as_pairwise()
    }
}

impl fmt::Debug for AnyModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AnyModel").field("method", self.method).finish_non_exhaustive()
    }
}

impl Serialize for AnyModel {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let name = self.as_calibrated().map_or(self.method.name(), |_| CALIBRATED);
        serializer.collect_map([(name, &*self.model)])
    }
}

// The name comes before the model, so the model's arrays are decoded straight from the source.
impl<'de> Deserialize<'de> for AnyModel {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Named)
    }
}

struct Named;

impl<'de> de::Visitor<'de> for Named {
    type Value = AnyModel;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("one model under its name")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<AnyModel, A::Error> {
        let name: String = map.next_key()?.ok_or_else(|| de::Error::invalid_length(0, &self))?;
        let model = match name.as_str() {
            CALIBRATED => map.next_value::<CalibratedModel<AnyModel>>()?.into(),
            name => map.next_value_seed(OfKind(Method::named(name).map_err(de::Error::custom)?))?,
        };
        match map.next_key::<IgnoredAny>()? {
            None => Ok(model),
            Some(_) => Err(de::Error::invalid_length(2, &self)),
        }
    }
}

struct OfKind(&'static Method);

impl<'de> DeserializeSeed<'de> for OfKind {
    type Value = AnyModel;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<AnyModel, D::Error> {
        let model = (self.0.load)(&mut <dyn erased_serde::Deserializer>::erase(deserializer));
        Ok(AnyModel::new(self.0, model.map_err(de::Error::custom)?))
    }
}
