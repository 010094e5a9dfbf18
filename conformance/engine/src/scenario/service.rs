//! What a service adds in Rust to its README, overlay and features.

// Scenarios share one thread, so no future here has to be `Send`.
#![allow(async_fn_in_trait)]

use std::rc::Rc;

use serde_json::Value;

use super::{FeatureText, Model, Register, ScenarioContext, Steps};
use crate::contract::{Fault, Result, ServiceUnderTest};
use crate::target::Session;
use crate::wire::{Call, Caller, Credential, Exchange, PathParams, excerpt};

/// One value lives for a whole run.
pub trait Service: Sized + 'static {
    type Fixtures: Fixtures<Self>;
    type State: State;

    /// Adds its own steps to those that every service has.
    fn steps(steps: &mut Steps<Self>);

    /// The features that it writes from the spec.
    fn features(&self, service: &ServiceUnderTest) -> Vec<FeatureText>;

    /// For `explore`. With a session, it keeps within what that target offers.
    fn model(&self, _session: Option<&Session>) -> Option<Box<dyn Model>> {
        None
    }
}

/// One scenario's callers, and whatever else it needs around the service.
pub trait Fixtures<S: Service>: Default {
    /// Whether each scenario has data of its own, so that several may run at once.
    fn are_isolated(session: &Session) -> bool;

    fn caller(world: &ScenarioContext<S>, phrase: &str) -> Result<Caller>;

    /// Adds to a call what its caller sends beside a credential, and returns the credential.
    async fn authenticate(world: &mut ScenarioContext<S>, call: &mut Call) -> Result<Rc<Credential>>;

    /// Refuses a call that is not ours to make on somebody's real service.
    fn require_permission(world: &ScenarioContext<S>, call: &Call, method: &str) -> Result;

    /// The value of a path parameter that no step has given.
    async fn parameter(world: &mut ScenarioContext<S>, call: &Call, name: &str) -> Result<Option<String>>;

    /// What its own words after `on` stand for.
    async fn path_params(world: &mut ScenarioContext<S>, phrase: &str) -> Result<Option<PathParams>>;

    /// The same call on things that do not exist, outermost first.
    async fn on_unknown_things(world: &mut ScenarioContext<S>, call: &Call) -> Result<Vec<Call>> {
        Ok(world.on_unknown_resources(call))
    }

    /// A caller with no part in any scenario.
    fn bystander(_world: &ScenarioContext<S>) -> Option<Caller> {
        None
    }

    /// Its own names in expressions.
    async fn variable(_world: &mut ScenarioContext<S>, _name: &str) -> Result<Option<Value>> {
        Ok(None)
    }

    /// Whether a variable is read afresh each time, so that a check of it is worth repeating.
    fn is_live(_name: &str) -> bool {
        false
    }

    /// Runs before the first scenario. An error ends the run.
    async fn before_run(world: &mut ScenarioContext<S>) -> Result;

    /// Runs after the last scenario. An error takes the verdict away.
    async fn after_run(_world: &mut ScenarioContext<S>) -> Result {
        Ok(())
    }

    /// Takes in each answer, after the state has.
    fn observe(_world: &mut ScenarioContext<S>, _exchange: &Rc<Exchange>) {}

    /// Deletes what the scenario made. Returns what is left, and why.
    async fn clean_up(world: &mut ScenarioContext<S>) -> Vec<String>;
}

/// What one scenario knows to be stored, from the successes that it was answered.
pub trait State: Default {
    /// How its objects take concurrent calls, where the manual promises one order for them.
    const REGISTER: Option<Register> = None;

    /// Takes in a success. A thing that it made becomes the current one, under the name returned.
    fn observe(&mut self, _exchange: &Exchange) -> Option<(String, PathParams)> {
        None
    }

    /// What an answer lacks, given what is stored.
    fn mismatch(&self, _exchange: &Exchange) -> Option<Fault> {
        None
    }

    /// The call that completes one which the service has only asked to confirm. Its answer then stands for both.
    fn second_call(&self, _exchange: &Exchange) -> Option<Call> {
        None
    }

    /// How the items of a whole walk break the manual's order.
    fn disorder(&self, _service: &ServiceUnderTest, _call: &Call, _items: &[Value]) -> Option<Disorder> {
        None
    }

    /// Where the thing lives that an exchange made.
    fn made_by(&self, _exchange: &Rc<Exchange>) -> Option<PathParams> {
        None
    }
}

pub struct Disorder {
    pub rule: String,
    pub found: String,
}

impl Disorder {
    /// The first neighbours that are not `in_order`, shown by their `keys`.
    pub fn find(
        items: &[Value],
        rule: String,
        keys: &[&str],
        in_order: impl Fn(&Value, &Value) -> bool,
    ) -> Option<Self> {
        let pair = items.windows(2).find(|pair| !in_order(&pair[0], &pair[1]))?;
        let shown =
            |item: &Value| excerpt(&keys.iter().map(|&key| (key, item[key].clone())).collect::<Value>().to_string());
        Some(Self { rule, found: format!("{} before {}", shown(&pair[0]), shown(&pair[1])) })
    }
}
