//! The suite for simple-env: its steps, its generated features and its model.

mod data;
mod grid;
mod model;
mod race;
mod steps;
mod uniform;

use std::collections::HashSet;

use bythebook_engine::contract::ServiceUnderTest;
use bythebook_engine::scenario::{FeatureText, Model, ScenarioContext, Service, Steps};
use bythebook_engine::target::Session;
use bythebook_engine::wire::Call;

use super::app_steps;
use crate::explore;
use crate::platform::{Accounts, Controlled, account_steps};

const SET: &str = "env_id";

type World = ScenarioContext<SimpleEnv>;

#[derive(Default)]
pub struct SimpleEnv;

impl Service for SimpleEnv {
    type Fixtures = Accounts;
    type State = data::Sets;

    fn steps(steps: &mut Steps<Self>) {
        account_steps::register(steps);
        app_steps::register(steps);
        steps::register(steps);
    }

    fn features(&self, service: &ServiceUnderTest) -> Vec<FeatureText> {
        vec![grid::feature(), uniform::feature(service)]
    }

    fn model(&self, session: Option<&Session>) -> Option<Box<dyn Model>> {
        Some(explore::model::<model::Sets>(session))
    }
}

impl Controlled for SimpleEnv {
    const NAME: &str = "simple-env";
    const CAPABILITIES: &[&str] = super::CAPABILITIES;
    const ACCOUNT_LIST_ROUTE: Option<&str> = Some("list");

    fn leftovers(sets: &data::Sets, _: &HashSet<String>) -> Vec<Call> {
        sets.leftovers()
    }
}
