//! Help with a name that does not exist.

/// The one of `names` that `wrong` is likeliest to be a slip for, if any is near.
pub(super) fn nearest<'a>(wrong: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let scored = names.map(|name| (strsim::jaro_winkler(&wrong.to_lowercase(), name), name));
    scored.filter(|near| near.0 > 0.7).max_by(|a, b| a.0.total_cmp(&b.0)).map(|near| near.1)
}

/// The nearest of `names` if one is near, and otherwise all of them.
pub(super) fn hint<'a>(wrong: &str, names: impl Iterator<Item = &'a str> + Clone) -> String {
    let all: Vec<&str> = names.clone().collect();
    match nearest(wrong, names) {
        Some(name) => format!("did you mean `{name}`?"),
        None if all.is_empty() => "there are none".into(),
        None => format!("the choices are {}", all.join(", ")),
    }
}
