//! Tracks the databases, tables and records that a scenario has created, from the answers that it got.

use std::collections::{HashMap, HashSet};

use bythebook_engine::contract::{Fault, ServiceUnderTest};
use bythebook_engine::scenario::{Disorder, Register, State};
use bythebook_engine::wire::json::{self, items, text};
use bythebook_engine::wire::{Call, Caller, Exchange, PathParams, excerpt};
use bythebook_spec::Form;
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::usage_steps::Ledger;
use super::{APP, COLUMN, RECORD, TABLE, order};
use crate::platform::identity::{Identity, with_own_token};

const SUBMITTER: &str = "_submitter_user_id";

#[derive(Default)]
pub struct Databases {
    /// By the app's id.
    pub apps: IndexMap<String, Database>,
    /// By the words that name the person.
    pub ledgers: HashMap<String, Ledger>,
}

#[derive(Clone)]
pub struct Database {
    pub owner: Caller,
    pub tables: IndexMap<String, Table>,
}

#[derive(Clone, Default)]
pub struct Table {
    /// The table as `tables/list` would show it. After a change in Markdown it is null until it is listed.
    pub settings: Value,
    /// The latest acknowledged state of each record, by id.
    pub records: IndexMap<String, Value>,
    /// The sort orders in which a list has already shown every write.
    pub caught_up: HashSet<String>,
}

impl Databases {
    pub fn table(&self, params: &PathParams) -> Option<&Table> {
        self.apps.get(params.get(APP)?)?.tables.get(params.get(TABLE)?)
    }

    pub fn table_mut(&mut self, params: &PathParams) -> Option<&mut Table> {
        self.apps.get_mut(params.get(APP)?)?.tables.get_mut(params.get(TABLE)?)
    }

    fn add_table(&mut self, call: &Call, settings: &Value) -> Option<(String, PathParams)> {
        let name = call.sent()["table"].as_str()?.to_owned();
        let table = Table { settings: settings.clone(), ..Table::default() };
        let mut params = PathParams::from([(APP.into(), call.parameter(APP).into()), (TABLE.into(), name.clone())]);
        params.extend(table.columns().find(|(_, kind)| *kind == "file").map(|(name, _)| (COLUMN.into(), name.into())));
        self.apps.get_mut(call.parameter(APP))?.tables.insert(name.clone(), table);
        Some((name, params))
    }

    /// A list changes nothing, but it tells which sorts have become ready, and what a change in Markdown has left.
    fn note_listed_tables(&mut self, call: &Call, page: &Value) -> Option<()> {
        let database = self.apps.get_mut(call.parameter(APP))?;
        for listed in items(&page["tables"]) {
            let Some(table) = database.tables.get_mut(text(&listed["name"])) else { continue };
            if table.settings.is_null() {
                table.settings = listed.clone();
            }
            let known = table.settings.get_mut("sorts").and_then(Value::as_array_mut);
            for sort in known.into_iter().flatten() {
                if let Some(now) = items(&listed["sorts"]).iter().find(|now| now["by"] == sort["by"]) {
                    *sort = now.clone();
                }
            }
        }
        Some(())
    }
}

impl Table {
    /// Each column's name and type.
    pub fn columns(&self) -> impl Iterator<Item = (&str, &str)> {
        items(&self.settings["columns"]).iter().map(|column| (text(&column["name"]), text(&column["type"])))
    }

    /// Whether a record that was read is the one that was last written.
    pub fn is_current(&self, record: &Value) -> bool {
        let Some(Value::Object(known)) = self.records.get(text(&record["id"])) else { return false };
        let is_file = |name: &str| self.columns().any(|column| column == (name, "file"));
        known.iter().all(|(name, value)| match record.get(name) {
            None => name == SUBMITTER,
            // A file field may have gained a link.
            Some(read) if is_file(name) => json::includes(read, value),
            Some(read) => json::same(read, value),
        })
    }

    fn observe(&mut self, exchange: &Exchange, answer: &Value) {
        let call = &exchange.call;
        match call.route.as_str() {
            "columns/add" | "sorts/set" => self.settings = answer["table"].clone(),
            "access/set" | "notify/set" if exchange.form == Form::Markdown => self.settings = Value::Null,
            "access/set" | "notify/set" => {
                let changed = self.settings.as_object_mut().into_iter().flatten();
                changed.for_each(|(name, setting)| *setting = answer.get(name).unwrap_or(setting).clone());
            }
            "records/create" | "records/update" => {
                let record = record_of(exchange, answer);
                let id = text(&record["id"]);
                let is_outdated = call.route == "records/update"
                    && self.records.get(id).is_some_and(|known| version(known) > version(record));
                if !is_outdated {
                    self.records.insert(id.into(), record.clone());
                }
            }
            "records/delete" => drop(self.records.shift_remove(call.parameter(RECORD))),
            _ => return,
        }
        self.caught_up.clear();
    }

    fn record_mismatch(&self, call: &Call, record: &Value) -> Option<String> {
        let is_visitor = matches!(Identity::parse(&call.caller.phrase, true), Ok(Identity::Visitor { .. }));
        if record.get(SUBMITTER).is_some() == is_visitor {
            return Some(format!("`{SUBMITTER}` for every caller but a signed-out visitor, and never for one"));
        }
        let wants_links = call.sent()["file_urls"] == true;
        let wrong =
            self.columns().find(|&(name, kind)| !record.get(name).is_some_and(|value| fits(value, kind, wants_links)));
        wrong.map(|(name, kind)| format!("the column `{name}` in every record, as null or in the shape of `{kind}`"))
    }

    fn consistent_read_mismatch(&self, record: &Value) -> Option<String> {
        let known = self.records.get(text(&record["id"]))?;
        let is_stale = version(record) <= version(known) && !self.is_current(record);
        is_stale.then(|| format!("the record as last written: {}", excerpt(&known.to_string())))
    }
}

impl Databases {
    /// The calls that delete everything that the scenario has stored.
    pub fn leftovers(&self, unregistered_apps: &HashSet<String>) -> Vec<Call> {
        let delete = |(app, database): (&String, &Database)| {
            Call::new(database.owner.clone(), "apps/delete")
                .on(APP, app)
                .with(&json!({"pile_row_exists": !unregistered_apps.contains(app)}))
        };
        self.apps.iter().map(delete).collect()
    }

    /// Describes what the answer should have held, if it contradicts what is known to be stored.
    fn contradiction(&self, exchange: &Exchange) -> Option<String> {
        let (call, answer) = (&exchange.call, exchange.answer.json.as_ref().filter(|_| exchange.answer.is_success())?);
        let sent = call.sent();
        let page = ["apps", "tables", "records"].into_iter().find_map(|key| answer[key].as_array());
        if let Some((page, limit)) = page.zip(sent["limit"].as_u64())
            && page.len() as u64 > limit
        {
            return Some(format!("a page of at most {limit}"));
        }
        let table = self.table(&call.params)?;
        if call.route == "records/list"
            && (sent["count"] == true) != answer.get("count").is_some_and(|_| page.is_none_or(Vec::is_empty))
        {
            return Some("a count in place of the records when `count` is true, and only then".into());
        }
        let mut records = items(&answer["records"]).iter().chain(answer.get("record"));
        let shape = records.find_map(|record| table.record_mismatch(call, record));
        shape.or_else(|| table.consistent_read_mismatch(answer.get("record").filter(|_| sent["consistent"] == true)?))
    }
}

impl State for Databases {
    const REGISTER: Option<Register> = Some(super::race::REGISTER);

    fn observe(&mut self, exchange: &Exchange) -> Option<(String, PathParams)> {
        let (call, answer) = (&exchange.call, exchange.document());
        match call.route.as_str() {
            "apps/create" => {
                let Ok(Identity::Person { name, .. }) = &Identity::parse(&call.caller.phrase, true) else {
                    return None;
                };
                self.apps.insert(
                    call.parameter(APP).into(),
                    Database { owner: with_own_token(name), tables: IndexMap::new() },
                );
            }
            "apps/delete" => drop(self.apps.shift_remove(call.parameter(APP))),
            "tables/create" => return self.add_table(call, &answer["table"]),
            "tables/list" => self.note_listed_tables(call, &answer)?,
            _ => self.table_mut(&call.params)?.observe(exchange, &answer),
        }
        None
    }

    fn mismatch(&self, exchange: &Exchange) -> Option<Fault> {
        self.contradiction(exchange).map(Fault::worded)
    }

    fn disorder(&self, service: &ServiceUnderTest, call: &Call, items: &[Value]) -> Option<Disorder> {
        match call.route.as_str() {
            "apps/list" => order::of_apps(items),
            "tables/list" => order::of_tables(items),
            _ => order::of_records(service, &self.table(&call.params)?.settings, &call.sent(), items),
        }
    }
}

/// The Markdown form prints the record without the envelope.
fn record_of<'a>(exchange: &Exchange, answer: &'a Value) -> &'a Value {
    if exchange.form == Form::Json { &answer["record"] } else { answer }
}

fn version(record: &Value) -> u64 {
    record["_version"].as_u64().unwrap_or_default()
}

fn fits(value: &Value, kind: &str, wants_links: bool) -> bool {
    match kind {
        _ if value.is_null() => true,
        "text" => value.is_string(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        "real" => value.is_number(),
        "boolean" => value.is_boolean(),
        "file" => {
            value["file_id"].is_string()
                && value["content_type"].is_string()
                && value["size_bytes"].is_u64()
                && value["url"].is_string() == wants_links
        }
        _ => true,
    }
}
