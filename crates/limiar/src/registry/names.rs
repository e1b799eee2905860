//! Help with a name that does not exist.

/// The most names that a message lists.
const LISTED: usize = 12;

/// The nearest of `names` and, if they are few, all of them.
pub(super) fn hint<'a>(wrong: &str, names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<&str> = names.collect();
    match limiar_data::nearest(wrong, names.iter().copied()) {
        None => "there are none".into(),
        Some(name) if names.len() > LISTED => format!("the nearest is `{name}`"),
        Some(name) => format!("the nearest is `{name}`, of {}", names.join(", ")),
    }
}
