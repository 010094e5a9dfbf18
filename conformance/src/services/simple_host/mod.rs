//! Simple Host, as the suite reads its manual.

mod callers;
mod data_steps;
mod grid;
mod mail_steps;
mod policy;
mod site;
mod site_steps;
mod trials;

use futures::FutureExt;
use serde_json::{Value, json};

use super::{Conventions, Data, OwnCallers, Paging, Service, Thing};
use crate::call::{Call, Place};
use crate::gherkin_text::FeatureText;
use crate::subject::Subject;

// The parameters of paths.
const SITE: &str = "site";
const NAME: &str = "name";
const ID: &str = "id";

pub struct SimpleHost;

impl Service for SimpleHost {
    fn name(&self) -> &'static str {
        "simple-host"
    }

    fn conventions(&self) -> &'static Conventions {
        &Conventions::PLAIN_JSON
    }

    /// The manual promises it to another account's key. What `/data` and `/collections` hide has no such twin.
    fn has_uniform_404(&self, route: &str) -> bool {
        !matches!(
            route,
            "data/get"
                | "items/update"
                | "items/delete"
                | "collections/list"
                | "collections/update"
                | "collections/delete"
        )
    }

    fn may_redirect(&self, route: &str) -> bool {
        route == "oauth/google"
    }

    fn own_callers(&self) -> Option<OwnCallers> {
        Some(OwnCallers {
            is_caller: callers::is_caller,
            outfit: |stage, call| callers::outfit(stage, call).boxed_local(),
        })
    }

    fn people_call_through_the_app(&self) -> bool {
        false
    }

    fn things(&self) -> &'static [Thing] {
        &[Thing { noun: "site", parameter: SITE, unknown: || format!("site-{:012x}", rand::random::<u64>() >> 16) }]
    }

    fn place_of(&self, thing: &Value, call: &Call) -> Option<Place> {
        let name = call.place.get(NAME).map(|name| (NAME.into(), name.clone()));
        Some(name.into_iter().chain([(ID.into(), crate::json::plain(thing.get("id")?))]).collect())
    }

    fn shared_error_applies(&self, _: &str, _: &str) -> Option<bool> {
        None
    }

    fn paging(&self, route: &str) -> Option<Paging> {
        (route == "collections/list").then_some(Paging {
            items: "items",
            id: "id",
            resume: |page| next(page).map(|next| json!({"before": next})),
        })
    }

    fn generated_features(&self, subject: &Subject) -> Vec<FeatureText> {
        vec![grid::feature(subject), trials::feature(subject)]
    }

    fn new_data(&self) -> Box<dyn Data> {
        Box::<site::Site>::default()
    }
}

/// The cursor of the page after this one.
fn next(page: &Value) -> Option<&Value> {
    page.get("next").filter(|next| !next.is_null() && *next != "")
}
