//! The suite for sch3ma: its callers, its steps, its generated grid and its model.

mod answer_steps;
mod answers;
mod callers;
mod collection_steps;
mod definition;
mod export_steps;
mod grid;
mod mail_steps;
mod model;
mod order;
mod pattern_steps;
mod project;
mod project_steps;
mod race;
mod record_steps;

use std::collections::HashSet;
use std::rc::Rc;

use bythebook_engine::contract::{Result, ServiceUnderTest, Stop};
use bythebook_engine::scenario::{FeatureText, Model, ScenarioContext, Service, Steps};
use bythebook_engine::target::Session;
use bythebook_engine::wire::{Call, Caller, Credential};
use rand::distr::{Alphanumeric, SampleString};
use serde_json::Value;

use crate::platform::{Accounts, Controlled, account_steps};

// The names of the path parameters.
const PROJECT: &str = "project";
const COLLECTION: &str = "collection";
const ID: &str = "id";

/// The length of `${random_text}`, which fits in a record as three fields.
const RANDOM_TEXT_LENGTH: usize = 250_000;

type World = ScenarioContext<Sch3ma>;

#[derive(Default)]
pub struct Sch3ma;

impl Service for Sch3ma {
    type Fixtures = Accounts;
    type State = project::Project;

    fn steps(steps: &mut Steps<Self>) {
        account_steps::register(steps);
        answer_steps::register(steps);
        collection_steps::register(steps);
        export_steps::register(steps);
        mail_steps::register(steps);
        pattern_steps::register(steps);
        project_steps::register(steps);
        record_steps::register(steps);
    }

    fn features(&self, service: &ServiceUnderTest) -> Vec<FeatureText> {
        vec![grid::feature(service)]
    }

    /// Every episode writes records, so a target without those routes gets none.
    fn model(&self, session: Option<&Session>) -> Option<Box<dyn Model>> {
        let has_records =
            |session: &Session| ["projects", "project_records"].iter().all(|need| session.control.has(need));
        session.is_none_or(has_records).then(|| crate::explore::model::<model::Projects>(session))
    }
}

impl Controlled for Sch3ma {
    const NAME: &str = "sch3ma";
    const CAPABILITIES: &[&str] = &[
        "clock",
        "project_changes",
        "project_export",
        "project_grants",
        "project_keys",
        "project_records",
        "project_sender",
        "project_settings",
        "project_sign_in",
        "project_usage",
        "projects",
    ];
    const USES_CREDENTIALS: bool = false;

    fn caller(phrase: &str) -> Result<Caller> {
        let unknown = || Stop::script(format!("`{phrase}` names no caller of sch3ma"));
        callers::is_caller(phrase).then(|| Caller::new(phrase, true)).ok_or_else(unknown)
    }

    async fn authenticate(world: &mut World, call: &mut Call) -> Result<Rc<Credential>> {
        world.session.control.with(capability_of(&call.route))?;
        definition::give_unknown_id_its_prefix(call);
        callers::authenticate(world, call).await
    }

    async fn variable(world: &mut World, name: &str) -> Result<Option<Value>> {
        Ok(Some(match name {
            "result" => answers::result(&*world.exchanges.last()?).clone(),
            "error" => answers::error(&*world.exchanges.last()?),
            "outcome" => answers::outcome(&*world.exchanges.last()?),
            "random_text" => Alphanumeric.sample_string(&mut rand::rng(), RANDOM_TEXT_LENGTH).into(),
            _ => return callers::visitor_facts(world, name).await,
        }))
    }

    /// Nothing is left over, because the control API deletes the whole project.
    fn leftovers(_: &project::Project, _: &HashSet<String>) -> Vec<Call> {
        Vec::new()
    }
}

/// The capability by which a target says that it has a route. Only the routes of the manual and the clients need none
/// beyond `projects`.
fn capability_of(route: &str) -> &'static str {
    match route.split_once('/').unwrap_or_default() {
        ("schemas", "change" | "list" | "get") => "project_changes",
        ("origins" | "identity", "get") => "project_settings",
        ("records", "count") => "projects",
        ("records", _) => "project_records",
        ("sender", _) => "project_sender",
        ("grants", _) => "project_grants",
        ("auth" | "session", _) => "project_sign_in",
        ("export", _) => "project_export",
        ("usage", _) => "project_usage",
        _ => "projects",
    }
}
