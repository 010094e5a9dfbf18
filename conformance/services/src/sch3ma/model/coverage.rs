//! The features that the episodes of `check` have to bring together, two at a time, in one collection.

use bythebook_engine::scenario::OperationSteps;

use super::operation::{Action, ChangeMode, Operation, WriteKind};
use super::project::{BY_OWNER, is_visitor};
use super::{Projects, entries};
use crate::explore::Awkward;
use crate::explore::coverage::assert_each_pair_meets;
use crate::sch3ma::definition::terms;
use crate::sch3ma::pattern_steps::ABSENT;

const FEATURES: [&str; 17] = [
    "owner rule",
    "grant rule",
    "hidden field",
    "default",
    "refused value",
    "awkward value",
    "changed definition",
    "conditional update",
    "restore",
    "purge",
    "include",
    "filter",
    "sorted pages",
    "replay",
    "later clock",
    "allowance",
    "namesake in another project",
];

fn uses(model: &Projects, operation: &Operation, steps: &OperationSteps) -> (String, Vec<&'static str>) {
    let Operation { project: index, caller, collection: name, ref action } = *operation;
    let (project, place) = (&model.projects[index], format!("{index} {name}"));
    let Some(collection) = project.collections.get(name) else { return (place, Vec::new()) };
    let says = |words: &str| steps.full.iter().any(|step| step.contains(words));
    let write = if let Action::Write(write) = action { Some(write) } else { None };
    let done = write.filter(|_| says("Then the answer is 2xx") && !says("is a replay"));
    let is_done = |kind| done.is_some_and(|write| write.kind == kind);
    let is_admitted_by =
        |wanted: &dyn Fn(&str) -> bool| done.is_some() && is_visitor(caller) && terms(&collection.rules).any(wanted);
    let takes_a_default = |body: &serde_json::Value| {
        entries(&collection.fields).any(|(name, field)| field.get("default").is_some() && body.get(name).is_none())
    };
    let used = [
        is_admitted_by(&|term| term == BY_OWNER),
        is_admitted_by(&|term| term.strip_prefix("grant:").is_some_and(|grant| project.holds(caller, grant))),
        is_visitor(caller) && says(ABSENT),
        is_done(WriteKind::Create) && done.is_some_and(|write| takes_a_default(&write.body)),
        says("validation_failed"),
        done.is_some_and(|write| Awkward::is_in(&write.body)),
        matches!(action, Action::Change { mode: ChangeMode::Confirmed, .. }),
        done.is_some_and(|write| write.version.is_some()),
        is_done(WriteKind::Restore),
        is_done(WriteKind::Purge),
        says("_include=") || says(" including "),
        says("pages through") && says(" where "),
        says(" sorted by ") && says(" at a time"),
        says("is a replay"),
        done.is_some() && project.now > 0,
        says("quota_exhausted"),
        done.is_some() && model.projects.iter().filter(|other| other.records_in(name).next().is_some()).count() > 1,
    ];
    (place, FEATURES.into_iter().zip(used).filter_map(|(feature, is_used)| is_used.then_some(feature)).collect())
}

#[test]
fn each_pair_of_features_meets_in_a_check() {
    assert_each_pair_meets::<Projects>(&FEATURES, uses);
}
