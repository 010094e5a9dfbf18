//! The features that the episodes of `check` bring together on one site.

use bythebook_engine::scenario::OperationSteps;

use super::call::Call;
use super::{Host, Operation};
use crate::explore::Awkward;
use crate::explore::coverage::assert_each_pair_meets;
use crate::simple_host::policy::Kind;

const FEATURES: [&str; 17] = [
    "state",
    "public list",
    "private list",
    "board",
    "personal",
    "page info",
    "etags",
    "one per person",
    "savers",
    "history",
    "recently deleted",
    "retries",
    "room",
    "emails",
    "clock",
    "several sites",
    "awkward text",
];

/// A feature counts where it shapes an answer, and not where it is only set up.
fn uses(host: &Host, operation: &Operation, steps: &OperationSteps) -> (String, Vec<&'static str>) {
    match operation {
        Operation::Call(call) => (call.place.site.into(), of_call(host, call, steps)),
        Operation::CountEmails(place) => {
            let was_told = host.sites[place.site].names[place.name].mail.at_least > 0;
            (place.site.into(), Vec::from_iter(was_told.then_some("emails")))
        }
        _ => Default::default(),
    }
}

fn of_call(host: &Host, call: &Call, steps: &OperationSteps) -> Vec<&'static str> {
    let site = &host.sites[call.place.site];
    let says = |words: &str| steps.full.iter().any(|step| step.contains(words));
    let is_refused = |code: &str| steps.full.contains(&format!("Then the answer is {code}"));
    let is_write = steps.has_effect && !call.body.is_null() && !call.route.ends_with("declare");
    let kind = site.names.get(call.place.name).map(|name| name.kind).filter(|_| is_write);
    let used = [
        ("state", call.route == "state/patch" && is_write),
        ("public list", matches!(kind, Some(Kind::Shared | Kind::Public))),
        ("private list", kind == Some(Kind::Private)),
        ("board", kind == Some(Kind::Board)),
        ("personal", kind == Some(Kind::Personal)),
        ("page info", kind == Some(Kind::Page)),
        ("etags", says("If-Match") || says("If-None-Match")),
        ("one per person", is_refused("409 one_per_person")),
        ("savers", is_refused("403 not_allowed_to_save")),
        ("history", call.on.starts_with("change") && steps.has_effect),
        (
            "recently deleted",
            ["collections/restore", "deleted/restore", "items/undo"].contains(&call.route) && steps.has_effect,
        ),
        ("retries", says("['idempotent-replayed']")),
        ("room", ["409 list_full", "409 people_full", "507 site_full"].into_iter().any(is_refused)),
        ("clock", site.now > 0 && is_write),
        ("several sites", host.sites.len() > 1 && is_write),
        ("awkward text", is_write && Awkward::is_in(&call.body)),
    ];
    used.into_iter().filter_map(|(feature, is_used)| is_used.then_some(feature)).collect()
}

#[test]
fn each_pair_of_features_meets_in_a_check() {
    assert_each_pair_meets::<Host>(&FEATURES, uses);
}
