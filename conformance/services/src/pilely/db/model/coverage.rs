//! Each pair of simple-db's features meets on some table in the episodes of `check`.

use bythebook_engine::scenario::OperationSteps;

use super::{Databases, Operation, entries};
use crate::explore::{Awkward, coverage};

/// A call, the model after it, and whether it was answered with a success.
struct Used<'a> {
    model: &'a Databases,
    call: &'a super::Call,
    table: &'a super::Table,
    succeeded: bool,
}

impl Used<'_> {
    fn sent(&self, key: &str) -> bool {
        self.succeeded && !self.call.request.body[key].is_null()
    }

    fn was(&self, route: &str) -> bool {
        self.succeeded && self.call.request.route == route
    }

    fn account(&self) -> crate::pilely::explore::Account {
        self.model.platform.account(self.call.table.app.owner())
    }
}

type Feature = (&'static str, fn(&Used) -> bool);

const FEATURES: [Feature; 21] = [
    ("groups", |used| entries(&used.table.access).any(|(name, value)| name.ends_with("group") && value.is_string())),
    ("own rows", |used| used.was("records/list") && used.table.policy().reads_own),
    ("audience", |used| used.was("records/create") && used.table.policy().audience_column.is_some()),
    ("keys", |used| used.sent("key")),
    ("conditions", |used| used.sent("if") || used.sent("if_version")),
    ("increments", |used| used.sent("inc")),
    ("defaults", |used| used.sent("default")),
    ("new sorts", |used| used.was("sorts/set")),
    ("filters", |used| used.sent("where")),
    ("cursors", |used| !used.call.request.body["cursor"].is_null()),
    ("files", |used| used.sent("fields") && used.call.request.body.to_string().contains(".upload_id")),
    ("email", |used| used.was("records/create") && used.table.email.is_some()),
    ("usage", |used| used.sent("fields") && used.model.is_usage_known(used.call.table.app.owner())),
    ("full storage", |used| used.account().is_limited() && !used.account().is_over()),
    ("over the allowance", |used| used.account().is_over()),
    ("traffic", |used| used.account().traffic_used_up),
    ("clock", |used| used.succeeded && used.account().now.min > 0),
    ("markdown", |used| used.succeeded && used.call.request.in_markdown),
    ("awkward values", |used| used.succeeded && Awkward::is_in(&used.call.request.body)),
    ("namesakes", |used| used.succeeded && used.model.table_words(&used.call.table).contains(' ')),
    ("deleted databases", |used| used.was("apps/delete")),
];

fn uses(model: &Databases, operation: &Operation, steps: &OperationSteps) -> (String, Vec<&'static str>) {
    let Operation::Call(call) = operation else { return Default::default() };
    // The closing deletes come after the last advance of the clock, and would pair it with everything.
    let is_closing = call.request.route == "records/delete" && call.request.body.is_null();
    let Some(table) = model.tables.get(&call.table).filter(|_| !is_closing) else { return Default::default() };
    let succeeded = steps.full.iter().all(|step| !step.starts_with("Then the answer is") || step.ends_with("is 200"));
    let used = Used { model, call, table, succeeded };
    let features = FEATURES.iter().filter(|(_, is_used)| is_used(&used)).map(|(name, _)| *name);
    (format!("{} {}", call.table.app.name(), call.table.name), features.collect())
}

#[test]
fn each_pair_of_features_meets_in_a_check() {
    coverage::assert_each_pair_meets(&FEATURES.map(|(name, _)| name), uses);
}
