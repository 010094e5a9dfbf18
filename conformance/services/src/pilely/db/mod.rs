//! The suite for simple-db: its steps, its generated features and its model.

mod audit_steps;
mod data;
mod email_rules;
mod email_steps;
mod file_steps;
mod grid;
mod list_steps;
mod model;
mod order;
mod policy;
mod race;
mod race_steps;
mod record_steps;
mod table_steps;
mod uniform;
mod usage_steps;

use std::collections::HashSet;

use bythebook_engine::contract::ServiceUnderTest;
use bythebook_engine::scenario::{FeatureText, Model, ScenarioContext, Service, Steps};
use bythebook_engine::target::Session;
use bythebook_engine::wire::Call;

use super::app_steps;
use crate::explore;
use crate::platform::{Accounts, Controlled, account_steps};

const APP: &str = "app_id";
const TABLE: &str = "table";
const RECORD: &str = "record_id";
const COLUMN: &str = "column";
/// How a step names a table: by its name alone, or with its app.
const TABLE_WORDS: &str = r#""\w+"|[\w' ]+ and table "\w+""#;

type World = ScenarioContext<SimpleDb>;

#[derive(Default)]
pub struct SimpleDb;

impl Service for SimpleDb {
    type Fixtures = Accounts;
    type State = data::Databases;

    fn steps(steps: &mut Steps<Self>) {
        account_steps::register(steps);
        app_steps::register(steps);
        audit_steps::register(steps);
        email_steps::register(steps);
        file_steps::register(steps);
        list_steps::register(steps);
        race_steps::register(steps);
        record_steps::register(steps);
        table_steps::register(steps);
        usage_steps::register(steps);
    }

    fn features(&self, service: &ServiceUnderTest) -> Vec<FeatureText> {
        vec![grid::recipes(service.spec()), grid::combinations(), uniform::feature(service)]
    }

    fn model(&self, session: Option<&Session>) -> Option<Box<dyn Model>> {
        Some(explore::model::<model::Databases>(session))
    }
}

impl Controlled for SimpleDb {
    const NAME: &str = "simple-db";
    const CAPABILITIES: &[&str] = super::CAPABILITIES;
    const PEOPLE_CALL_THROUGH_THE_APP: bool = true;
    const APP_PARAMETER: Option<&str> = Some(APP);
    const EMPTY_APP_ROUTE: Option<&str> = Some("tables/list");
    const ACCOUNT_LIST_ROUTE: Option<&str> = Some("apps/list");

    fn leftovers(databases: &data::Databases, unregistered_apps: &HashSet<String>) -> Vec<Call> {
        databases.leftovers(unregistered_apps)
    }
}
