//! A service that the suite knows only from its README: is each route served, with a documented status?

use std::collections::HashSet;
use std::rc::Rc;

use bythebook_spec::slug;
use cucumber::then;
use serde_json::Value;

use super::{Conventions, Data, Disorder, Paging, Service, Thing};
use crate::call::{Call, Exchange, Place};
use crate::gherkin_text::FeatureText;
use crate::outcome::{Failure, Result, Skip, Stop};
use crate::stage::World;
use crate::subject::Subject;

/// Stands in for a path parameter that the target file gives no value.
const ANY_ID: &str = "1";

pub struct AnyReadme;

impl Service for AnyReadme {
    fn name(&self) -> &'static str {
        ""
    }

    fn has_conventions(&self) -> bool {
        false
    }

    fn conventions(&self) -> &'static Conventions {
        &Conventions::PLAIN_JSON
    }

    fn people_call_through_the_app(&self) -> bool {
        false
    }

    fn things(&self) -> &'static [Thing] {
        &[]
    }

    fn place_of(&self, _: &Value, _: &Call) -> Option<Place> {
        None
    }

    fn shared_error_applies(&self, _: &str, _: &str) -> Option<bool> {
        Some(false)
    }

    fn paging(&self, _: &str) -> Option<Paging> {
        None
    }

    fn generated_features(&self, subject: &Subject) -> Vec<FeatureText> {
        let mut feature = FeatureText::new("served", "Each documented route is served");
        let mut ids = HashSet::new();
        for route in &subject.spec().routes {
            let stem = slug(&route.signature());
            let id = (1..)
                .map(|n| if n == 1 { stem.clone() } else { format!("{stem}-{n}") })
                .find(|id| ids.insert(id.clone()));
            // A path is a README's text, so the step and the tag name the route by its place.
            let number = ids.len();
            feature.scenario(
                &id.unwrap_or(stem),
                &[format!("served:{number}")],
                &format!("{} is served", route.signature()),
            );
            feature.then(format!("route {number} is served"));
        }
        vec![feature]
    }

    fn new_data(&self) -> Box<dyn Data> {
        Box::new(Self)
    }
}

impl Data for AnyReadme {
    fn observe(&mut self, _: &Exchange) -> Option<(String, Place)> {
        None
    }

    fn mismatch(&self, _: &Exchange) -> Option<String> {
        None
    }

    fn disorder(&self, _: &Subject, _: &Call, _: &[Value]) -> Option<Disorder> {
        None
    }

    fn leftovers(&self, _: &HashSet<String>) -> Vec<Call> {
        Vec::new()
    }
}

#[then(regex = r"^route (\d+) is served$")]
async fn is_served(world: &mut World, number: usize) -> Result {
    let subject = Rc::clone(&world.subject);
    let route = subject
        .spec()
        .routes
        .get(number.wrapping_sub(1))
        .ok_or_else(|| Stop::not_in_spec(format!("route {number}")))?;
    let mut call = Call::new(world.caller("the client")?, &route.signature());
    for name in route.parameters().filter(|name| !world.session.target.probe.parameters.contains_key(*name)) {
        call = call.on(name, ANY_ID);
    }
    let exchange = world.send(call.clone()).await?;
    let elsewhere = Call { route: format!("/{}", uuid::Uuid::new_v4()), method: Some(route.method.clone()), ..call };
    let (status, status_elsewhere) = (exchange.answer.status, world.send(elsewhere).await?.answer.status);
    let is_listed = subject.errors(route).any(|row| row.status == status);
    let unchecked = |why: &str| Err(Stop::Skipped(Skip::Unchecked(why.into())));
    let expected = match status {
        404 if is_listed || route.path.contains('{') => return unchecked("its 404 could mean an unknown id"),
        500.. if is_listed => return unchecked("it answered a documented server error"),
        404 | 405 | 500.. => "the route to be served",
        _ if status == status_elsewhere => return unchecked("a path that does not exist gets the same status"),
        400.. if !is_listed && subject.errors(route).next().is_some() => {
            "a status that the README lists for this route"
        }
        200..300 if route.response.status.is_some_and(|stated| stated != status) => {
            "the success status that the README states"
        }
        _ => {
            world.consult(subject.served_id(route));
            world.asserted();
            return Ok(());
        }
    };
    Err(Failure { obligation: Some(subject.served_id(route)), ..subject.failure(&exchange, expected) }.into())
}
