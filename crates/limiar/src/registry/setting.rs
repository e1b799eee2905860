//! A model's parameters, read from the schema of its settings type.

use serde_json::Value;

/// One parameter of a model.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setting {
    /// Its name.
    pub key: String,
    /// Its default, written as for [`AnyLearner::set`](super::AnyLearner::set).
    pub default: String,
    /// What it does.
    pub meaning: String,
    /// The words that it takes.
    pub words: Vec<String>,
    /// What else it takes: `"a number"`, say.
    pub kinds: Vec<&'static str>,
}

impl Setting {
    pub(super) fn all(schema: &Value, defaults: &Value) -> Vec<Self> {
        let properties = schema["properties"].as_object().into_iter().flatten();
        let describe = |(key, schema): (&String, &Value)| {
            let mut setting = Self {
                key: key.clone(),
                default: as_text(&defaults[key]),
                meaning: schema["description"].as_str().unwrap_or_default().replace('\n', " "),
                words: Vec::new(),
                kinds: Vec::new(),
            };
            setting.collect_choices(schema);
            setting
        };
        properties.map(describe).collect()
    }

    /// What it takes, as in "scale, auto or a number".
    pub fn takes(&self) -> String {
        let all: Vec<&str> =
            self.words.iter().map(String::as_str).chain(self.kinds.clone()).collect();
        match all.split_last() {
            Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
            _ => all.concat(),
        }
    }

    /// What to tell a user whose `text` the settings type refused with `refusal`.
    pub(super) fn hint(&self, text: &str, refusal: &serde_json::Error) -> String {
        if self.kinds.contains(&TEXT) || self.takes().is_empty() {
            return refusal.to_string();
        }
        let nearest = limiar_data::nearest(text, self.words.iter().map(String::as_str));
        let nearest = nearest.filter(|_| self.words.len() > 1 && number(text).is_none());
        let nearest = nearest.map(|word| format!("; the nearest is `{word}`")).unwrap_or_default();
        format!("it takes {}{nearest}", self.takes())
    }

    fn collect_choices(&mut self, schema: &Value) {
        let list = |key: &str| match &schema[key] {
            Value::Null => [].iter(),
            Value::Array(values) => values.iter(),
            value => std::slice::from_ref(value).iter(),
        };
        list("oneOf").chain(list("anyOf")).for_each(|choice| self.collect_choices(choice));
        let words: Vec<String> = list("const").chain(list("enum")).map(as_text).collect();
        if !words.is_empty() {
            return self.words.extend(words);
        }
        for kind in list("type").filter_map(Value::as_str) {
            match kind {
                "boolean" => self.words.extend(["true".into(), "false".into()]),
                "null" => self.words.push(NONE.into()),
                "integer" if schema["minimum"].is_null() => self.kinds.push("a whole number"),
                "integer" => self.kinds.push("a whole number, not negative"),
                "number" => self.kinds.push("a number"),
                "array" => self.kinds.push("a list with colons between its items"),
                _ => self.kinds.push(TEXT),
            }
        }
    }
}

const TEXT: &str = "text";
const NONE: &str = "none";

/// A parameter's value as a user would write it.
pub fn as_text(value: &Value) -> String {
    match value {
        Value::Null => NONE.into(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join(":"),
        _ => value.to_string().trim_end_matches(".0").into(),
    }
}

/// The values that a user may mean by `text`, likeliest first. Text itself comes last.
pub(super) fn readings(text: &str) -> Vec<Value> {
    let list = text.split([':', ',']).map(|item| number(item.trim())).collect::<Option<Vec<_>>>();
    let none = (text == NONE).then_some(Value::Null);
    let readings = [number(text), serde_json::from_str(text).ok(), list.map(Value::from), none];
    let words = text.contains(':').then(|| text.split(':').map(str::trim).collect());
    readings.into_iter().flatten().chain(words).chain([text.into()]).collect()
}

fn number(text: &str) -> Option<Value> {
    let real = text.parse::<f64>().ok().filter(|real| real.is_finite())?;
    // A count may be written as 1e6.
    let whole = text.parse::<u64>().ok().or(Some(real as u64).filter(|&n| n as f64 == real));
    Some(whole.map_or(real.into(), Value::from))
}
