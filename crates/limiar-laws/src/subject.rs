//! A learner with its type erased, so that the laws are compiled once for all learners.

use limiar_core::{Classifier, Dataset, Learner, Model, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

type Fit<'a> = dyn Fn(&Dataset<String>) -> Result<Fitted> + Sync + 'a;
type Load = fn(&str) -> serde_json::Result<Fitted>;
type Save<M> = fn(&Classifier<M, String>) -> serde_json::Result<String>;

pub(crate) type Fitted = Box<dyn AnyClassifier>;

pub(crate) struct Subject<'a> {
    pub(crate) fit: Box<Fit<'a>>,
    pub(crate) load: Option<Load>,
}

impl<'a> Subject<'a> {
    pub(crate) fn saved<L>(learner: L) -> Self
    where
        L: Learner<Model: Serialize + DeserializeOwned + 'static> + 'a,
    {
        let load: Load = |text| {
            let classifier: Classifier<L::Model, String> = serde_json::from_str(text)?;
            Ok(Box::new(Typed { classifier, save: Some(serde_json::to_string) }))
        };
        Self::new(learner, Some(serde_json::to_string), Some(load))
    }

    pub(crate) fn new<L>(learner: L, save: Option<Save<L::Model>>, load: Option<Load>) -> Self
    where
        L: Learner<Model: 'static> + 'a,
    {
        let fit = move |data: &Dataset<String>| -> Result<Fitted> {
            Ok(Box::new(Typed { classifier: learner.fit(data)?, save }))
        };
        Self { fit: Box::new(fit), load }
    }
}

pub(crate) trait AnyClassifier: Send + Sync {
    fn model(&self) -> &dyn Model;
    fn classes(&self) -> &[String];
    /// The JSON, if the model can be saved at all.
    fn save(&self) -> serde_json::Result<Option<String>>;
}

struct Typed<M> {
    classifier: Classifier<M, String>,
    save: Option<Save<M>>,
}

impl<M: Model> AnyClassifier for Typed<M> {
    fn model(&self) -> &dyn Model {
        self.classifier.model()
    }

    fn classes(&self) -> &[String] {
        self.classifier.classes()
    }

    fn save(&self) -> serde_json::Result<Option<String>> {
        self.save.map(|save| save(&self.classifier)).transpose()
    }
}
