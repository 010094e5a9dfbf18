//! simple-env, as the suite reads its manual.

mod data;
mod grid;
mod model;
mod race;
mod steps;
mod uniform;

use rand::distr::{Alphanumeric, SampleString};
use serde_json::Value;

use super::{Conventions, Data, Paging, Service, Thing};
use crate::call::{Call, Place};
use crate::explore::Terrain;
use crate::gherkin_text::FeatureText;
use crate::history::Register;
use crate::subject::Subject;

const SET: &str = "env_id";
const ID_LENGTH: usize = 8;

pub struct SimpleEnv;

impl Service for SimpleEnv {
    fn name(&self) -> &'static str {
        "simple-env"
    }

    fn conventions(&self) -> &'static Conventions {
        &super::pilely::CONVENTIONS
    }

    fn people_call_through_the_app(&self) -> bool {
        false
    }

    fn account_list_route(&self) -> Option<&'static str> {
        Some("list")
    }

    fn things(&self) -> &'static [Thing] {
        &[Thing { noun: "set", parameter: SET, unknown: || Alphanumeric.sample_string(&mut rand::rng(), ID_LENGTH) }]
    }

    fn place_of(&self, set: &Value, _: &Call) -> Option<Place> {
        Some(Place::from([(SET.into(), set["id"].as_str()?.into())]))
    }

    fn shared_error_applies(&self, code: &str, route: &str) -> Option<bool> {
        match code {
            "storage_over_quota" => Some(!matches!(route, "list" | "delete")),
            "not_found" | "internal" => Some(true),
            _ => None,
        }
    }

    fn paging(&self, route: &str) -> Option<Paging> {
        (route == "list").then_some(Paging {
            items: "items",
            id: "id",
            resume: |page| page.get("next").filter(|next| next.is_object()).cloned(),
        })
    }

    fn may_always_be_json(&self, status: u16) -> bool {
        status == 401
    }

    fn generated_features(&self, subject: &Subject) -> Vec<FeatureText> {
        vec![grid::feature(), uniform::feature(subject)]
    }

    fn terrain(&self) -> Option<&'static Terrain> {
        Some(&model::TERRAIN)
    }

    fn register(&self) -> Option<Register> {
        Some(race::REGISTER)
    }

    fn new_data(&self) -> Box<dyn Data> {
        Box::<data::Sets>::default()
    }
}
