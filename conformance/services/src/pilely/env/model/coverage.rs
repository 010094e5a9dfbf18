//! Each pair of simple-env's features meets on some set in the episodes of `check`.

use bythebook_engine::scenario::OperationSteps;

use super::{Operation, Sets};
use crate::explore::{Awkward, coverage, verbatim_parts};
use crate::pilely::explore::person;

const FEATURES: [&str; 13] = [
    "set",
    "patch",
    "unset",
    "delete",
    "members",
    "other owners",
    "full storage",
    "over the allowance",
    "traffic",
    "clock",
    "markdown",
    "awkward values",
    "spellings",
];

fn uses(model: &Sets, operation: &Operation, steps: &OperationSteps) -> (String, Vec<&'static str>) {
    let Operation::Call(request) = operation else { return Default::default() };
    let Some(set) = model.sets.get(&request.on) else { return Default::default() };
    let (account, succeeded) = (model.platform.account(set.owner), steps.full[1].ends_with("is 200"));
    let are_used = [
        succeeded && request.route == "set",
        succeeded && request.route == "patch",
        succeeded && request.body["unset"].is_array(),
        succeeded && request.route == "delete",
        succeeded && request.caller != person(set.owner),
        succeeded && model.sets.values().any(|other| other.owner != set.owner),
        account.is_limited() && !account.is_over(),
        account.is_over(),
        account.traffic_used_up,
        account.now.min > 0,
        succeeded && request.in_markdown,
        succeeded && Awkward::is_in(&request.body),
        succeeded && !verbatim_parts(&request.body).is_empty(),
    ];
    (
        request.on.clone(),
        FEATURES.into_iter().zip(are_used).filter_map(|(name, is_used)| is_used.then_some(name)).collect(),
    )
}

#[test]
fn each_pair_of_features_meets_in_a_check() {
    coverage::assert_each_pair_meets(&FEATURES, uses);
}
