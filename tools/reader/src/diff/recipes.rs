//! Changes of recipes.

use std::collections::BTreeSet;

use bythebook_spec::{Recipe, Setting};

use super::pairing::Pairing;
use super::{Changes, Difference, Findings, Subject};

pub(super) fn compare(old: &[Recipe], new: &[Recipe], changes: &mut Changes) {
    let recipes = Pairing::new(old, new).by(|recipe| Some(&recipe.id));
    let subject = |recipe: &Recipe| Subject::Recipe { id: recipe.id.clone() };
    for recipe in recipes.removed {
        changes.removed(Difference::PromiseRemoved, subject(recipe), &recipe.source);
    }
    for recipe in recipes.added {
        changes.added(Difference::PromiseAdded, subject(recipe), &recipe.source);
    }
    for (old, new) in recipes.pairs {
        changes.paired(subject(old), findings(old, new), old.need != new.need, [&old.source, &new.source]);
    }
}

fn findings(old: &Recipe, new: &Recipe) -> Findings {
    let mut findings = Vec::new();
    for name in BTreeSet::from_iter(old.settings.keys().chain(new.settings.keys())) {
        let (before, after) = (old.settings.get(name), new.settings.get(name));
        if before != after {
            let what = format!("`{name}` changed from {} to {}", written(before), written(after));
            findings.push((Difference::loosened_if(after == Some(&Setting::Any)), what));
        }
    }
    if BTreeSet::from_iter(&old.unread) != BTreeSet::from_iter(&new.unread) {
        findings.push((Difference::Altered, "a part that is not understood changed".to_owned()));
    }
    findings
}

fn written(setting: Option<&Setting>) -> String {
    match setting {
        None => "its default".to_owned(),
        Some(Setting::Value { value }) => format!("`{value}`"),
        Some(Setting::Any) => "any".to_owned(),
        Some(Setting::EmptyGroup) => "an empty group".to_owned(),
        Some(Setting::Group { name }) => format!("the {name} group"),
        Some(Setting::Column { name, column_type }) => format!("the `{column_type}` column `{name}`"),
        Some(other) => format!("{other:?}"),
    }
}
