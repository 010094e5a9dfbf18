//! Chooses new databases and tables, and changes to a table.

use bythebook_engine::wire::json::{merge, text};
use serde_json::{Value, json};

use super::Chooser;
use super::values::ADDRESSEE;
use crate::pilely::db::model::{App, CREATED, Call, Table, TableId, UPDATED};

const TYPES: [&str; 9] = ["text", "integer", "real", "boolean", "json", "text", "integer", "file", "file"];
/// A name for each of the [`TYPES`].
const COLUMNS: [&str; 9] = ["title", "rank", "score", "done", "extra", "note", "level", "photo", "scan"];
/// Words that stores and languages keep for themselves, and names that start alike.
const AWKWARD_COLUMNS: [&str; 9] =
    ["name", "size", "size_", "constructor", "data", "key", "version", "file", "file_id"];
const NAME_MAX: usize = 64;

impl Chooser<'_> {
    /// Tables of different apps get the same names, and names in one app start alike.
    pub(super) fn new_table(&mut self, app: App) -> Call {
        let mut id = TableId { app, name: String::new() };
        if !self.model.has_database(app) || self.random.chance(3) {
            return self.by_owner("apps/create", &id, Value::Null);
        }
        let names = match self.scope.has("awkward names") {
            true => ["a", "b", "_"].map(|last| "t".repeat(NAME_MAX - 1) + last),
            false => ["notes", "notes_2", "note"].map(String::from),
        };
        let is_free = |name: &&String| !self.model.live_tables().any(|(id, _)| id.app == app && id.name == **name);
        id.name.clone_from(names.iter().find(is_free).filter(|_| self.random.chance(92)).unwrap_or(&names[0]));
        let mut columns = Vec::new();
        for index in 0..self.column_count() {
            if self.random.chance(if index == 0 || index == 7 { 85 } else { 45 }) {
                columns.push(self.column(index));
            }
        }
        let mut body = json!({"table": id.name});
        merge(&mut body, &self.access(&id, &Table::default()));
        if self.random.chance(75) {
            let sortable = columns.iter().filter(|column| !matches!(text(&column["type"]), "json" | "file"));
            body["sorts"] =
                self.sorts(&Vec::from_iter(sortable.map(|column| text(&column["name"])).chain([CREATED, UPDATED])));
        }
        if self.random.chance(40) {
            columns.push(json!({"name": ADDRESSEE, "type": "text"}));
            body["audience_column"] = self.random.chance(90).then_some(ADDRESSEE).into();
        }
        body["columns"] = columns.into();
        self.by_owner("tables/create", &id, body)
    }

    pub(super) fn change_table(&mut self, route: &'static str, id: &TableId, table: &Table) -> Call {
        let body = match route {
            "access/set" => self.access(id, table),
            "sorts/set" => json!({"sorts": self.sorts(&Vec::from_iter(table.sortable()))}),
            "notify/set" => json!({"new_row_email": self.random.weighted(&[(6, "each"), (3, "daily"), (1, "off")])}),
            _ => {
                let lacking = (0..self.column_count()).filter(|index| table.kind(self.column_name(*index)).is_empty());
                let lacking = Vec::from_iter(lacking);
                let index = self.random.any(lacking).filter(|_| self.random.chance(85)).unwrap_or_default();
                let mut body = self.column(index);
                if self.random.chance(if body["type"] == "file" { 10 } else { 75 }) {
                    body["default"] = self.value(text(&body["type"]));
                }
                body
            }
        };
        self.by_owner(route, id, body)
    }

    fn column_count(&self) -> usize {
        TYPES.len() - if self.scope.has("files") { 0 } else { 2 }
    }

    fn column_name(&self, index: usize) -> &'static str {
        if self.scope.has("awkward names") { AWKWARD_COLUMNS[index] } else { COLUMNS[index] }
    }

    /// Now and then a column has another type than its namesakes in other tables.
    fn column(&mut self, index: usize) -> Value {
        let kind = if self.random.chance(10) { self.random.pick(&TYPES[..5]) } else { TYPES[index] };
        json!({"name": self.column_name(index), "type": kind})
    }

    fn sorts(&mut self, sortable: &[&str]) -> Value {
        let count = self.random.weighted(&[(3, 0), (8, 1), (10, 2), (10, 3), (1, 4)]);
        let mut sorts: Vec<&str> = Vec::new();
        for _ in 0..count {
            let by = self.random.pick(sortable);
            if !sorts.contains(&by) || self.random.chance(5) {
                sorts.push(by);
            }
        }
        sorts.into()
    }

    fn access(&mut self, id: &TableId, table: &Table) -> Value {
        // The groups are the owner's, so the stranger may not use them.
        let divisor = if id.app == App::Strangers { 10 } else { 1 };
        let group = |random: &mut _, percent: u32| self.model.platform.choose_group(random, percent / divisor);
        let mut body = json!({"read_group": group(self.random, 35), "write_group": group(self.random, 35)});
        let options = [
            (55, "read_scope", self.random.pick(&[json!("own"), json!("own"), json!("all"), Value::Null])),
            (
                55,
                "mutate_scope",
                self.random.pick(&[json!("own"), json!("own"), json!("own"), json!("owner"), Value::Null]),
            ),
            (40, "mutate_group", group(self.random, 80)),
            (35, "deny_group", group(self.random, 70)),
            (5, "audience_column", self.random.pick(&[table.access["audience_column"].clone(), json!("title")])),
        ];
        for (percent, setting, value) in options {
            // On a new table, only the column that holds ids may become the audience column.
            if self.random.chance(percent) && (setting != "audience_column" || !table.access.is_null()) {
                body[setting] = value;
            }
        }
        if self.random.chance(if body["read_group"].is_null() && body["read_scope"] != "own" { 40 } else { 4 }) {
            body["anon_read"] = true.into();
        }
        body
    }
}
