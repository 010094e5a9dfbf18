//! Changes of a route's request fields.

use std::collections::BTreeSet;

use bythebook_spec::{Field, Route};

use super::pairing::Pairing;
use super::{Changes, Difference, Findings, Subject, renumbering};
use crate::markdown::inline::{code_spans, mask_code};

pub(super) fn compare(old: &Route, new: &Route, changes: &mut Changes) {
    let fields = Pairing::new(&old.request_fields, &new.request_fields)
        .by(|field| Some((&field.name, field.location.map(|location| location as u8))))
        .by(|field| Some(&field.name));
    let subject = |field: &Field| Subject::Field { signature: old.signature(), name: field.name.clone() };
    for field in fields.removed {
        changes.removed(Difference::PromiseRemoved, subject(field), &field.source);
    }
    for field in fields.added {
        if is_required(field) {
            changes.add(Difference::DemandAdded, subject(field), "added, and required", [None, Some(&field.source)]);
        } else {
            changes.added(Difference::PromiseAdded, subject(field), &field.source);
        }
    }
    for (old, new) in fields.pairs {
        let mut findings = findings(old, new);
        if findings.is_empty() {
            findings = renumbering(&old.description, &new.description);
        }
        let is_reworded = !changes.is_same_paragraph(&old.description, &new.description)
            || (old.required, &old.json_type, old.location) != (new.required, &new.json_type, new.location);
        changes.paired(subject(old), findings, is_reworded, [&old.source, &new.source]);
    }
}

fn is_required(field: &Field) -> bool {
    field.required == Some(true)
}

/// A type, place, default, range or choice is compared where both sides state one.
fn findings(old: &Field, new: &Field) -> Findings {
    let mut findings = match (is_required(old), is_required(new)) {
        (false, true) => vec![(Difference::DemandAdded, "now required".to_owned())],
        (true, false) => vec![(Difference::DemandRemoved, "no longer required".to_owned())],
        _ => Vec::new(),
    };
    let mut add = |is_looser: bool, what: &str, old: &str, new: &str| {
        findings.push((Difference::loosened_if(is_looser), format!("its {what} changed from {old} to {new}")));
    };
    if let Some((old, new)) = differing(old, new, |field| field.json_type.as_deref()) {
        add((old, new) == ("integer", "number"), "type", old, new);
    }
    if let Some((old, new)) = differing(old, new, |field| field.location) {
        add(false, "place", &format!("{old:?}").to_lowercase(), &format!("{new:?}").to_lowercase());
    }
    if let Some((old, new)) = differing(old, new, default) {
        add(false, "default", old, new);
    }
    if let Some((old, new)) = differing(old, new, range) {
        add(
            new.0 <= old.0 && new.1 >= old.1,
            "range",
            &format!("{}–{}", old.0, old.1),
            &format!("{}–{}", new.0, new.1),
        );
    }
    if let Some((old, new)) = differing(old, new, choices) {
        let listed = |choices: &BTreeSet<&str>| Vec::from_iter(choices.iter().copied()).join(" | ");
        add(old.is_subset(&new), "choices", &listed(&old), &listed(&new));
    }
    findings
}

fn differing<'a, T: PartialEq>(
    old: &'a Field,
    new: &'a Field,
    stated: impl Fn(&'a Field) -> Option<T>,
) -> Option<(T, T)> {
    stated(old).zip(stated(new)).filter(|(old, new)| old != new)
}

fn first_sentence(field: &Field) -> &str {
    &field.description[..mask_code(&field.description).find(". ").unwrap_or(field.description.len())]
}

fn default(field: &Field) -> Option<&str> {
    let stated = regex!(r"[Dd]efaults?(?: is| to|:)? (?:`([^`]+)`|([0-9]+|true|false))|`([^`]+)` \(default\)");
    Some(stated.captures(first_sentence(field))?.iter().skip(1).flatten().next()?.as_str())
}

fn range(field: &Field) -> Option<(u64, u64)> {
    let found = regex!(r" ([0-9]+)(?:–|-|\.\.| to )([0-9]+)(?:$|[ .,;)])").captures(first_sentence(field))?;
    found[1].parse().ok().zip(found[2].parse().ok())
}

/// Two or more strings, such as `"asc"` or `"desc"`.
fn choices(field: &Field) -> Option<BTreeSet<&str>> {
    let strings = code_spans(first_sentence(field)).filter(|span| regex!(r#"^"[^"]*"$"#).is_match(span));
    Some(strings.collect::<BTreeSet<_>>()).filter(|choices| choices.len() > 1)
}
