//! The owner's routes on a table: its columns, access, email and sorts.

use bythebook_engine::scenario::OperationSteps;
use bythebook_engine::wire::json::{items, merge, text};
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{App, CREATED, Call, Column, Databases, Incoming, Table, TableId, entries, fits};
use crate::explore::{Refusals, Request};
use crate::pilely::explore::{Access, Platform};

const MAX_SORTS: usize = 3;
const GROUPS: [&str; 4] = ["read_group", "write_group", "mutate_group", "deny_group"];

impl Databases {
    pub(super) fn create_table(&mut self, incoming: &Incoming) -> Option<OperationSteps> {
        let (request, mut table) = (&incoming.request, Table::default());
        let (body, app) = (&request.body, incoming.call.table.app);
        let id = TableId { app, name: body["table"].as_str()?.into() };
        for column in items(&body["columns"]) {
            let declared = Column { kind: column["type"].as_str()?.into(), default: Value::Null, is_late: false };
            table.columns.insert(column["name"].as_str()?.into(), declared);
        }
        let audience = &body["audience_column"];
        table.access = json!({"audience_column": audience});
        let access = table.access_after(body, &self.platform, incoming.payer)?;
        let sorts = table.sort_names(body.get("sorts").unwrap_or(&json!([CREATED])));
        let is_admitted = incoming.requester.is_owner() && self.has_database(app);
        let mut refusals = self.refusals(incoming, is_admitted, Access::Other)?;
        let is_sound = !table.columns.is_empty() && (audience.is_null() || table.kind(text(audience)) == "text");
        refusals.add_if(!is_sound || access.is_none() || sorts.is_none(), "400");
        refusals.add_if(!refusals.any() && self.live_tables().any(|(other, _)| *other == id), "409 table_exists");
        if refusals.any() {
            return Some(self.refused(incoming, &refusals));
        }
        (table.access, table.sorts) = (access?, sorts?.into_iter().map(|by| (by, true)).collect());
        let (described, step) = (json!({"table": table.describe(&id.name)}), table.step(&id, body));
        self.tables.insert(id, table);
        let steps = self.table_written(incoming, &described);
        Some(if request.caller == "the owner" && !request.in_markdown { steps.briefly(step) } else { steps })
    }

    pub(super) fn add_column(&mut self, incoming: &Incoming) -> Option<OperationSteps> {
        let (id, body) = (&incoming.call.table, &incoming.request.body);
        let (name, kind, default) = (body["name"].as_str()?, body["type"].as_str()?, &body["default"]);
        let mut refusals = self.owner_only(incoming)?;
        refusals.add_if(!default.is_null() && !fits(kind, default), "400");
        refusals.add_if(!refusals.any() && self.tables[id].columns.contains_key(name), "409 column_exists");
        if refusals.any() {
            return Some(self.refused(incoming, &refusals));
        }
        // A service may write the default into the records that are there.
        if !default.is_null() && self.live_records(id).next().is_some() {
            self.rewrite_records(id)?;
        }
        let table = &mut self.tables[id];
        table.columns.insert(name.into(), Column { kind: kind.into(), default: default.clone(), is_late: true });
        let described = json!({"table": table.describe(&id.name)});
        Some(self.table_written(incoming, &described))
    }

    pub(super) fn set_access(&mut self, incoming: &Incoming) -> Option<OperationSteps> {
        let mut refusals = self.owner_only(incoming)?;
        let table = &mut self.tables[&incoming.call.table];
        let access = table.access_after(&incoming.request.body, &self.platform, incoming.payer)?;
        refusals.add_if(access.is_none(), "400");
        if refusals.any() {
            return Some(self.refused(incoming, &refusals));
        }
        let access = access?;
        table.scope_changes += usize::from(access["read_scope"] != table.access["read_scope"]);
        table.access = access.clone();
        Some(self.table_written(incoming, &access))
    }

    pub(super) fn set_email(&mut self, incoming: &Incoming) -> Option<OperationSteps> {
        let (id, body) = (&incoming.call.table, &incoming.request.body);
        let mode = body["new_row_email"].as_str()?;
        let mut refusals = self.owner_only(incoming)?;
        refusals.add_if(mode != "off" && !self.email_accounts.contains(&id.app), "400 email_not_ready");
        if refusals.any() {
            return Some(self.refused(incoming, &refusals));
        }
        self.tables[id].email = (mode != "off").then(|| mode.into());
        Some(self.table_written(incoming, &json!({"table": id.name, "new_row_email": mode})))
    }

    pub(super) fn set_sorts(&mut self, incoming: &Incoming) -> Option<OperationSteps> {
        let id = &incoming.call.table;
        let mut refusals = self.owner_only(incoming)?;
        let names = self.tables[id].sort_names(&incoming.request.body["sorts"]);
        refusals.add_if(names.is_none(), "400");
        if refusals.any() {
            return Some(self.refused(incoming, &refusals));
        }
        let holds_records = self.live_records(id).next().is_some();
        let never_held_any = self.records.values().all(|record| record.table != *id);
        if !never_held_any {
            self.rewrite_records(id)?;
        }
        let table = &mut self.tables[id];
        let is_ready = |by: &String| table.sorts.get(by).copied().unwrap_or(never_held_any);
        let sorts: IndexMap<_, _> = names?.into_iter().map(|by| (by.clone(), is_ready(&by))).collect();
        let before = std::mem::replace(&mut table.sorts, sorts);
        table.sort_changes += 1;
        let mut described = table.describe(&id.name);
        for sort in described["sorts"].as_array_mut()? {
            if holds_records && !before.contains_key(text(&sort["by"])) {
                merge(sort, &json!({"state": "building"}));
            }
        }
        Some(self.table_written(incoming, &json!({"table": described})))
    }

    /// `None` for a table that was never made.
    fn owner_only(&self, incoming: &Incoming) -> Option<Refusals> {
        let is_there = !self.tables.get(&incoming.call.table)?.is_deleted;
        self.refusals(incoming, is_there && incoming.requester.is_owner(), Access::Other)
    }

    /// Notes that background work changes what a table's records take. `None` if that could cross the allowance.
    fn rewrite_records(&mut self, id: &TableId) -> Option<()> {
        let records = self.live_records(id).map(|(name, _)| name.clone()).collect();
        (!self.platform.account(id.app.owner()).is_limited()).then(|| self.unsettle_usage(id.app.owner(), records))
    }

    /// A page in Markdown cannot be compared with the table, so a list of the tables follows it.
    fn table_written(&self, incoming: &Incoming, pattern: &Value) -> OperationSteps {
        let mut steps = incoming.request.written(pattern);
        if incoming.request.in_markdown {
            let table = &incoming.call.table;
            let list =
                Request { on: table.app.words().into(), ..Call::by_owner("tables/list", table, Value::Null).request };
            let walk = self.table_walk(&list, table.app);
            steps.brief.extend(walk.brief);
            steps.full.extend(walk.full);
        }
        steps
    }
}

impl Table {
    /// The fields of a list of sorts, or `None` if the service has to refuse the list.
    fn sort_names(&self, sorts: &Value) -> Option<Vec<String>> {
        let names: Vec<String> = sorts.as_array()?.iter().map(|by| text(by).to_owned()).collect();
        let is_fit = |(at, by): (usize, &String)| self.sortable().any(|known| known == by) && !names[..at].contains(by);
        (names.len() <= MAX_SORTS && names.iter().enumerate().all(is_fit)).then_some(names)
    }

    /// The access settings after a request. `Some(None)` means that it is refused, and `None` that the model cannot
    /// tell.
    fn access_after(&self, body: &Value, platform: &Platform, owner: &str) -> Option<Option<Value>> {
        let mut access = json!({
            "read_group": body["read_group"],
            "write_group": body["write_group"],
            "anon_read": body["anon_read"] == true,
            "audience_column": self.access["audience_column"],
        });
        let defaults = json!({"read_scope": "all", "mutate_scope": "owner", "mutate_group": null, "deny_group": null});
        for (setting, default) in entries(&defaults) {
            let value = body.get(setting).unwrap_or(&self.access[setting]);
            access[setting] = if value.is_null() { default } else { value }.clone();
        }
        let mut is_sound = GROUPS[..2].iter().all(|group| body.get(group).is_some());
        for group in GROUPS {
            let is_usable = platform.is_usable(&access[group], owner)?;
            // The manual does not say whether a group is checked again when the request leaves it unchanged.
            if !is_usable && body.get(group).is_none() {
                return None;
            }
            is_sound &= is_usable;
        }
        is_sound &= body.get("audience_column").is_none_or(|column| *column == access["audience_column"]);
        is_sound &= access["anon_read"] == false || (access["read_group"].is_null() && access["read_scope"] == "all");
        Some(is_sound.then_some(access))
    }

    /// The `Given` step with which the owner creates this table.
    fn step(&self, id: &TableId, body: &Value) -> String {
        let columns = Vec::from_iter(self.columns.keys().map(|name| format!("{name}: {}", self.kind(name))));
        let is_implied = |key: &str, value: &Value| {
            matches!(key, "table" | "columns") || (GROUPS[..2].contains(&key) && value.is_null())
        };
        let settings: Value = entries(body)
            .filter(|(key, value)| !is_implied(key, value))
            .map(|(key, value)| (key.as_str(), value.clone()))
            .collect();
        let and = if settings == json!({}) { String::new() } else { format!(" and {settings}") };
        let place = if id.app == App::First { String::new() } else { format!(" in {}", id.app.words()) };
        format!("Given a table \"{}\"{place} with {}{and}", id.name, columns.join(", "))
    }
}
