//! simple-db, as the suite reads its manual.

mod data;
mod file_steps;
mod grid;
mod list_steps;
mod model;
mod order;
mod policy;
mod race;
mod record_steps;
mod table_steps;
mod uniform;

use serde_json::{Value, json};

use super::{Conventions, Data, Lag, Paging, Service, Thing, Unobservable};
use crate::call::{Call, Place};
use crate::explore::Terrain;
use crate::gherkin_text::FeatureText;
use crate::history::Register;
use crate::subject::Subject;

const APP: &str = "app_id";
const TABLE: &str = "table";
const RECORD: &str = "record_id";
const COLUMN: &str = "column";

pub struct SimpleDb;

impl Service for SimpleDb {
    fn name(&self) -> &'static str {
        "simple-db"
    }

    fn conventions(&self) -> &'static Conventions {
        &super::pilely::CONVENTIONS
    }

    fn people_call_through_the_app(&self) -> bool {
        true
    }

    fn vacancy_route(&self) -> Option<&'static str> {
        Some("tables/list")
    }

    fn account_list_route(&self) -> Option<&'static str> {
        Some("apps/list")
    }

    fn app_parameter(&self) -> Option<&'static str> {
        Some(APP)
    }

    fn things(&self) -> &'static [Thing] {
        &[
            Thing { noun: "app", parameter: APP, unknown: || uuid::Uuid::new_v4().to_string() },
            Thing { noun: "table", parameter: TABLE, unknown: || "never_made".into() },
            Thing { noun: "record", parameter: RECORD, unknown: || uuid::Uuid::new_v4().to_string() },
        ]
    }

    fn place_of(&self, record: &Value, call: &Call) -> Option<Place> {
        let mut place = call.place.clone();
        place.insert(RECORD.into(), record["id"].as_str()?.into());
        Some(place)
    }

    fn shared_error_applies(&self, code: &str, route: &str) -> Option<bool> {
        match code {
            // Lists and deletes go on over the allowance, unless they ask for download links.
            "storage_over_quota" => {
                Some(!matches!(route, "apps/list" | "apps/delete" | "tables/list" | "records/delete"))
            }
            // A limiter policy covers paths under one app.
            "rate_limited" => Some(route != "apps/list"),
            "internal" => Some(true),
            _ => None,
        }
    }

    fn unobservable(&self) -> &'static [Unobservable] {
        &[Unobservable {
            limit: "storage",
            name: "billed-size",
            reason: "the manual defines neither a record's stored size nor its weight",
        }]
    }

    fn lag(&self, call: &Call) -> Lag {
        match call.route.as_str() {
            "records/create" | "records/update" | "records/delete" => Lag::Causes,
            "records/list" => Lag::Content,
            "records/get" if call.sent()["consistent"] != true => Lag::Status,
            "files/download" => Lag::Status,
            _ => Lag::None,
        }
    }

    fn paging(&self, route: &str) -> Option<Paging> {
        let (items, id) = match route {
            "apps/list" => ("apps", "app_id"),
            "tables/list" => ("tables", "name"),
            "records/list" => ("records", "id"),
            _ => return None,
        };
        Some(Paging { items, id, resume: |page| Some(json!({"cursor": page["next_cursor"].as_str()?})) })
    }

    /// The platform's root answers these two before the service sees the call.
    fn may_always_be_json(&self, status: u16) -> bool {
        matches!(status, 401 | 429)
    }

    fn generated_features(&self, subject: &Subject) -> Vec<FeatureText> {
        vec![grid::recipes(subject.spec()), grid::combinations(), uniform::feature(subject)]
    }

    fn terrain(&self) -> Option<&'static Terrain> {
        Some(&model::TERRAIN)
    }

    fn register(&self) -> Option<Register> {
        Some(race::REGISTER)
    }

    fn new_data(&self) -> Box<dyn Data> {
        Box::<data::Databases>::default()
    }
}
