//! What every built-in service gets from a control API, or from ready-made credentials: people, apps, groups and time.

pub mod account_steps;
pub mod accounts;
mod doctor;
mod fixtures;
pub mod identity;
mod ready_made;

use std::collections::HashSet;
use std::rc::Rc;

use bythebook_engine::contract::Result;
use bythebook_engine::scenario::{ScenarioContext, Service};
use bythebook_engine::wire::{Call, Caller, Credential};
use serde_json::Value;

pub use self::accounts::Accounts;
pub use self::doctor::{Findings, Needs, examine};
use self::identity::Identity;
pub use self::ready_made::ReadyMade;

/// A service whose callers are [`Accounts`].
pub trait Controlled: Service<Fixtures = Accounts> {
    const NAME: &str;
    /// What its scenarios may ask of a control API.
    const CAPABILITIES: &[&str];
    /// Whether its callers get their headers from the control API's `credentials`.
    const USES_CREDENTIALS: bool = true;
    /// Whether a bare name such as `alice` calls through the app, rather than with that person's own token.
    const PEOPLE_CALL_THROUGH_THE_APP: bool = false;
    /// The path parameter that holds an app's id.
    const APP_PARAMETER: Option<&str> = None;
    /// A route that answers the owner 404 for an app in which nothing is stored.
    const EMPTY_APP_ROUTE: Option<&str> = None;
    /// The route that lists everything in an account, and so can only be checked on a new account.
    const ACCOUNT_LIST_ROUTE: Option<&str> = None;

    fn caller(phrase: &str) -> Result<Caller> {
        Ok(Caller::new(phrase, Identity::parse(phrase, Self::PEOPLE_CALL_THROUGH_THE_APP)?.has_credential()))
    }

    async fn authenticate(world: &mut ScenarioContext<Self>, call: &mut Call) -> Result<Rc<Credential>> {
        accounts::credential(world, &call.caller).await
    }

    /// Its own names in expressions, which come before the platform's.
    async fn variable(_world: &mut ScenarioContext<Self>, _name: &str) -> Result<Option<Value>> {
        Ok(None)
    }

    /// The calls that delete all that a scenario has stored.
    fn leftovers(state: &Self::State, unregistered_apps: &HashSet<String>) -> Vec<Call>;
}
