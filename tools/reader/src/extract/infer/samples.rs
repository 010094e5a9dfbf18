//! Tells `/users/42`, an example of `/users/{id}`, from `/users/me`, a route of its own.

use std::collections::{HashMap, HashSet};

use crate::extract::path::shape;

/// Words that APIs put where an id would stand.
const FIXED_WORDS: &[&str] = &["me", "self", "current", "new", "all", "search", "latest", "default", "count"];

/// Writes a parameter in place of each sample value. A segment is one where another path has a
/// parameter, if it looks like an id or the README quotes it as a string.
pub fn generalise(paths: Vec<&mut String>, markdown: &str) {
    let strings = regex!(r#"["']([A-Za-z0-9_.@-]+)["']( ?:)?"#).captures_iter(markdown);
    let quoted: HashSet<&str> =
        strings.filter(|found| found.get(2).is_none()).filter_map(|found| Some(found.get(1)?.as_str())).collect();
    let mut parameter_after = HashMap::new();
    for path in &paths {
        for (slash, _) in path.match_indices("/{") {
            let segment = path[slash + 1..].split('/').next().unwrap_or_default();
            parameter_after.entry(shape(&path[..slash])).or_insert_with(|| segment.to_owned());
        }
    }
    for path in paths {
        let (mut general, mut its_shape) = (String::new(), String::new());
        for segment in path.split('/').skip(1) {
            let is_quoted = !general.is_empty() && quoted.contains(segment) && !FIXED_WORDS.contains(&segment);
            let is_sample = is_quoted || (!segment.contains('{') && regex!("^[0-9]|[0-9]{2}").is_match(segment));
            let segment = parameter_after.get(&its_shape).filter(|_| is_sample).map_or(segment, String::as_str);
            general.extend(["/", segment]);
            its_shape.extend(["/", &shape(segment)]);
        }
        *path = general;
    }
}
