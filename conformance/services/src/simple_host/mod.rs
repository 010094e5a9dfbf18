//! The suite for Simple Host: its callers, its steps, its generated features and its model.

mod callers;
mod change_steps;
mod data_steps;
mod grid;
mod item_steps;
mod mail_steps;
mod model;
mod policy;
mod race;
mod refusals;
mod register;
mod site;
mod site_steps;

use std::collections::HashSet;
use std::rc::Rc;

use bythebook_engine::contract::{Result, ServiceUnderTest, Stop};
use bythebook_engine::scenario::{FeatureText, Model, ScenarioContext, Service, Steps};
use bythebook_engine::target::Session;
use bythebook_engine::wire::{Call, Caller, Credential};

use crate::platform::{Accounts, Controlled, account_steps};

// The names of the path parameters.
const SITE: &str = "site";
const NAME: &str = "name";
const ID: &str = "id";

/// The fields that the server adds to an entry of a private list.
const STAMPS: [&str; 2] = ["_submitted_by", "_submitted_at"];

type World = ScenarioContext<SimpleHost>;

#[derive(Default)]
pub struct SimpleHost;

impl Service for SimpleHost {
    type Fixtures = Accounts;
    type State = site::Site;

    fn steps(steps: &mut Steps<Self>) {
        account_steps::register(steps);
        change_steps::register(steps);
        data_steps::register(steps);
        item_steps::register(steps);
        mail_steps::register(steps);
        site_steps::register(steps);
    }

    fn features(&self, service: &ServiceUnderTest) -> Vec<FeatureText> {
        vec![grid::feature(service), refusals::feature(service)]
    }

    fn model(&self, session: Option<&Session>) -> Option<Box<dyn Model>> {
        Some(crate::explore::model::<model::Host>(session))
    }
}

impl Controlled for SimpleHost {
    const NAME: &str = "simple-host";
    const CAPABILITIES: &[&str] = &[
        "clock",
        "site_caps",
        "site_domains",
        "site_install",
        "site_mail",
        "site_new_account",
        "site_rates",
        "site_save_delay",
        "sites",
    ];

    fn caller(phrase: &str) -> Result<Caller> {
        let unknown = || Stop::script(format!("`{phrase}` names no caller of simple-host"));
        callers::is_caller(phrase).then(|| Caller::new(phrase, true)).ok_or_else(unknown)
    }

    async fn authenticate(world: &mut World, call: &mut Call) -> Result<Rc<Credential>> {
        callers::authenticate(world, call).await
    }

    /// Nothing is left over, because the control API deletes the whole site.
    fn leftovers(_: &site::Site, _: &HashSet<String>) -> Vec<Call> {
        Vec::new()
    }
}
