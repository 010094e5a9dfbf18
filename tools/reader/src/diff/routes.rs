//! Changes of routes and of error rows.

use std::collections::BTreeSet;

use bythebook_spec::{ErrorRow, Example, Route, Spec};

use super::pairing::Pairing;
use super::{Changes, Difference, Subject, fields};
use crate::extract::path;

pub(super) fn compare(old: &Spec, new: &Spec, changes: &mut Changes) {
    let (old, new) = (all_routes(old), all_routes(new));
    let routes = Pairing::new(&old, &new)
        .by(|route| Some((&route.method, &route.path)))
        .by(|route| Some((&route.method, path::shape(&route.path))));
    let subject = |route: &Route| Subject::Route { signature: route.signature() };
    for route in routes.removed {
        changes.removed(Difference::PromiseRemoved, subject(route), &route.source);
    }
    for route in routes.added {
        changes.added(Difference::PromiseAdded, subject(route), &route.source);
    }
    for (old, new) in routes.pairs {
        let (before, after) = (old.success_status(), new.success_status());
        if before == after {
            let renamed = (old.path != new.path).then(|| (Difference::Reworded, format!("now written {}", new.path)));
            let is_reworded = is_reworded(old, new, changes);
            changes.paired(subject(old), Vec::from_iter(renamed), is_reworded, [&old.source, &new.source]);
        } else {
            let sides =
                [old, new].map(|route| Some(route.response.status.map_or(&route.source, |_| &route.response.source)));
            let (difference, what) = match (old.response.status, new.response.status) {
                (None, _) => (Difference::PromiseAdded, format!("the success status is now stated as {after}")),
                (_, None) => (Difference::PromiseRemoved, format!("the success status {before} is no longer stated")),
                _ => (Difference::Altered, format!("the success status changed from {before} to {after}")),
            };
            changes.add(difference, subject(old), &what, sides);
        }
        fields::compare(old, new, changes);
        compare_errors(Some(&old.signature()), &old.errors, &new.errors, changes);
    }
}

/// Side routes are promises too, and one may move into the table.
fn all_routes(spec: &Spec) -> Vec<Route> {
    let sides = spec.side_routes.iter().cloned().map(|side| {
        let mut route = Route::default();
        (route.method, route.path, route.purpose, route.source) =
            (side.method, side.path, side.description, side.source);
        route
    });
    spec.routes.iter().cloned().chain(sides).collect()
}

fn is_reworded(old: &Route, new: &Route, changes: &Changes) -> bool {
    fn texts(examples: &[Example]) -> BTreeSet<&str> {
        examples.iter().map(|example| &*example.text).collect()
    }
    let answer = Pairing::new(&old.response.fields, &new.response.fields).by(|field| Some(&field.name));
    !changes.is_same_paragraph(&old.purpose, &new.purpose)
        || (&old.callers, &old.auth, old.response.status) != (&new.callers, &new.auth, new.response.status)
        || texts(&old.examples) != texts(&new.examples)
        || texts(&old.response.examples) != texts(&new.response.examples)
        || answer.added.len() + answer.removed.len() > 0
        || answer.pairs.iter().any(|(old, new)| !changes.is_same_paragraph(&old.description, &new.description))
}

pub(super) fn compare_errors(signature: Option<&str>, old: &[ErrorRow], new: &[ErrorRow], changes: &mut Changes) {
    let rows = Pairing::new(old, new)
        .by(|row| Some((row.status, &row.code)))
        .by(|row| row.code.as_ref())
        .by(|row| Some(&row.causes).filter(|causes| !causes.is_empty()))
        .by(|row| Some(row.status));
    let subject = |row: &ErrorRow| Subject::Error {
        signature: signature.map(str::to_owned),
        status: row.status,
        code: row.code.clone(),
    };
    for row in rows.removed {
        changes.removed(Difference::PromiseRemoved, subject(row), &row.source);
    }
    for row in rows.added {
        changes.added(Difference::PromiseAdded, subject(row), &row.source);
    }
    for (old, new) in rows.pairs {
        let altered = ((old.status, &old.code) != (new.status, &new.code))
            .then(|| (Difference::Altered, format!("now {}", answer(new.status, new.code.as_deref()))));
        let is_reworded = BTreeSet::from_iter(&old.causes) != BTreeSet::from_iter(&new.causes);
        changes.paired(subject(old), Vec::from_iter(altered), is_reworded, [&old.source, &new.source]);
    }
}

pub(super) fn answer(status: u16, code: Option<&str>) -> String {
    code.map_or_else(|| status.to_string(), |code| format!("{status} {code}"))
}
