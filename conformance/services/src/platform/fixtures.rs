//! Provides the engine with a built-in service's callers and variables, and cleans up after each scenario.

use std::rc::Rc;

use bythebook_engine::contract::{Result, Stop};
use bythebook_engine::scenario::{Fixtures, ScenarioContext};
use bythebook_engine::target::Session;
use bythebook_engine::wire::{Call, Caller, Credential, PathParams};
use serde_json::{Value, json};

use super::identity::{OTHER_APP, OWNER, STRANGERS_APP, THE_APP, app_named, by_owner, is_person, with_own_token};
use super::{Accounts, Controlled, Needs, ReadyMade, accounts, doctor};

/// A person with no part in any scenario.
const BYSTANDER: &str = "person0";

impl<S: Controlled> Fixtures<S> for Accounts {
    /// Ready-made credentials give all scenarios the same apps.
    fn are_isolated(session: &Session) -> bool {
        session.target.ready_made.is_none()
    }

    fn caller(_: &ScenarioContext<S>, phrase: &str) -> Result<Caller> {
        S::caller(phrase)
    }

    async fn authenticate(world: &mut ScenarioContext<S>, call: &mut Call) -> Result<Rc<Credential>> {
        S::authenticate(world, call).await
    }

    fn require_permission(world: &ScenarioContext<S>, call: &Call, _: &str) -> Result {
        let lists_a_real_account =
            world.session.target.ready_made.is_some() && S::ACCOUNT_LIST_ROUTE == Some(&call.route);
        if lists_a_real_account { Err(Stop::not_listed("fresh account")) } else { Ok(()) }
    }

    async fn parameter(world: &mut ScenarioContext<S>, _: &Call, name: &str) -> Result<Option<String>> {
        if S::APP_PARAMETER == Some(name) { accounts::app(world, THE_APP).await.map(Some) } else { Ok(None) }
    }

    async fn path_params(world: &mut ScenarioContext<S>, phrase: &str) -> Result<Option<PathParams>> {
        let Some((app, parameter)) = app_named(phrase).zip(S::APP_PARAMETER) else { return Ok(None) };
        Ok(Some([(parameter.into(), accounts::app(world, &app).await?)].into()))
    }

    fn bystander(world: &ScenarioContext<S>) -> Option<Caller> {
        world.session.target.ready_made.is_none().then(|| with_own_token(BYSTANDER))
    }

    async fn variable(world: &mut ScenarioContext<S>, name: &str) -> Result<Option<Value>> {
        if let Some(own) = S::variable(world, name).await? {
            return Ok(Some(own));
        }
        Ok(Some(match name {
            "now" => accounts::now_ms(world).await?.into(),
            "stored_bytes" | "usage" => accounts::usage(world, OWNER).await?.into(),
            "mailbox" => accounts::mailbox(world, OWNER).await?.into(),
            THE_APP | OTHER_APP | STRANGERS_APP => json!({"id": accounts::app(world, name).await?}),
            _ if is_person(name) => {
                let person = accounts::person(world, name).await?;
                json!({"id": person.id, "handle": person.handle})
            }
            _ => return Ok(None),
        }))
    }

    fn is_live(name: &str) -> bool {
        matches!(name, "stored_bytes" | "usage" | "mailbox")
    }

    async fn before_run(world: &mut ScenarioContext<S>) -> Result {
        if let Some(ready_made) = ReadyMade::of(&world.session)? {
            for app in &ready_made.disposable_apps {
                require_empty(world, app).await?;
            }
            return Ok(());
        }
        if world.session.target.control.is_none() {
            return Err(Stop::harness(format!(
                "checking {} needs [control] or [ready_made] in the target file",
                S::NAME
            )));
        }
        let findings = doctor::examine(&world.session.control, &[Needs::of::<S>()], false).await;
        match findings.into_iter().find_map(|(probe, fault)| Some((probe, fault?))) {
            Some((probe, fault)) => Err(Stop::harness(format!("the control API is at fault ({probe}): {fault}"))),
            None => Ok(()),
        }
    }

    async fn clean_up(world: &mut ScenarioContext<S>) -> Vec<String> {
        let mut left = Vec::new();
        for (path, body) in std::mem::take(&mut world.fixtures.restores) {
            left.extend(world.session.control.post(&path, body).await.err().map(Stop::into_cause));
        }
        for call in S::leftovers(&world.state, &world.fixtures.unregistered) {
            match world.send(call).await {
                Ok(exchange) if exchange.answer.is_success() || exchange.answer.status == 404 => {}
                Ok(exchange) => {
                    left.push(format!("{} answered {}", exchange.request_line(), exchange.answer.summary()))
                }
                Err(stop) => {
                    // Stop here: if the target does not answer, each further call would wait for its whole timeout.
                    left.push(stop.into_cause());
                    break;
                }
            }
        }
        left
    }
}

/// Scenarios delete the database of a disposable app, so the app has to be empty before the run.
async fn require_empty<S: Controlled>(world: &mut ScenarioContext<S>, app: &str) -> Result {
    let Some((route, parameter)) = S::EMPTY_APP_ROUTE.zip(S::APP_PARAMETER) else { return Ok(()) };
    match world.send(by_owner(route).on(parameter, app)).await?.answer.status {
        404 => Ok(()),
        status => Err(Stop::harness(format!(
            "the disposable app {app} has to be empty, but {route} answers {status}; nothing was changed"
        ))),
    }
}
