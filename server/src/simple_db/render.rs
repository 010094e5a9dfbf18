//! Tables and records as answers show them.

use std::time::Duration;

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Value, json};

use super::SimpleDb;
use super::access::Access;
use super::gate::Granted;
use super::record::{File, Record};
use super::table::{CREATED, EmailMode, SUBMITTER, Sort, Table, UPDATED};
use super::value::Kind;
use crate::error::Result;
use crate::pilely::{Reply, Request, markdown};

/// A record, flat, as one caller sees it.
pub struct Shown<'a> {
    granted: &'a Granted<'a>,
    record: &'a Record,
    /// The request, if it asks for links to the files.
    links_for: Option<&'a Request>,
}

#[derive(serde::Serialize)]
struct OneRecord<'a> {
    record: &'a Shown<'a>,
}

impl Granted<'_> {
    pub fn show<'a>(&'a self, record: &'a Record, links_for: Option<&'a Request>) -> Shown<'a> {
        Shown { granted: self, record, links_for }
    }
}

impl Shown<'_> {
    pub fn reply(&self, request: &Request, heading: &str) -> Result<Reply> {
        request.reply(OneRecord { record: self }, || format!("# {heading}\n\n{}", markdown::pretty_block(self)))
    }

    fn file(&self, file: &File) -> Value {
        let mut shown =
            json!({"file_id": file.file_id, "content_type": file.content_type, "size_bytes": file.size_bytes});
        if let Some(request) = self.links_for {
            shown["url"] = self.granted.service.download_link(request, file).into();
        }
        shown
    }
}

impl Serialize for Shown<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let record = self.record;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("id", &record.id)?;
        for column in &self.granted.table.columns {
            if column.kind == Kind::File {
                map.serialize_entry(&column.name, &record.files.get(&column.name).map(|file| self.file(file)))?;
            } else {
                map.serialize_entry(&column.name, record.cell(column))?;
            }
        }
        if self.granted.grant.actor.is_signed_in() {
            map.serialize_entry(SUBMITTER, &record.submitter)?;
        }
        map.serialize_entry("_submitter_handle", &record.handle)?;
        map.serialize_entry(CREATED, &record.created_ms)?;
        map.serialize_entry(UPDATED, &record.updated_ms)?;
        map.serialize_entry("_version", &record.version)?;
        map.serialize_entry("_key", &record.key)?;
        map.end()
    }
}

impl SimpleDb {
    pub(super) fn download_link(&self, request: &Request, file: &File) -> String {
        let [at_least, at_most] =
            [self.limits.download_link_min_ms, self.limits.download_link_max_ms].map(Duration::from_millis);
        self.blobs.download_link(request.host(), &file.blob, at_least, at_most)
    }
}

pub fn table_json(table: &Table) -> Value {
    let columns: Value = table.columns.iter().map(|column| json!({"name": column.name, "type": column.kind})).collect();
    let rest = json!({"new_row_email": table.email, "sorts": sorts_json(table), "created_at_ms": table.created_ms, "columns": columns});
    with_access(json!({"name": table.name}), &table.access, rest)
}

/// The keys of `first`, the access settings, and the keys of `last`, as one object.
pub fn with_access(first: Value, access: &Access, last: Value) -> Value {
    [first, json!(access), last]
        .into_iter()
        .filter_map(|part| if let Value::Object(keys) = part { Some(keys) } else { None })
        .flatten()
        .collect()
}

pub fn sorts_json(table: &Table) -> Value {
    table.sorts.iter().map(|sort| json!({"by": sort.by, "state": state(sort)})).collect()
}

pub fn table_reply(request: &Request, table: &Table) -> Result<Reply> {
    let reserved = format!("`id`, `{SUBMITTER}`, `_submitter_handle`, `{CREATED}`, `{UPDATED}`, `_version` and `_key`");
    request.reply(json!({"table": table_json(table)}), || {
        format!("# {}\nEvery record also carries {reserved}.\n", table_section(table))
    })
}

/// Without the `#` marks of its heading.
pub fn table_section(table: &Table) -> String {
    let sorts: Vec<String> = table.sorts.iter().map(|sort| format!("`{}` ({})", sort.by, state(sort))).collect();
    let sorts = if sorts.is_empty() { "none (stored order)".into() } else { sorts.join(", ") };
    let columns: String =
        table.columns.iter().map(|column| format!("- `{}`: {}\n", column.name, column.kind.name())).collect();
    format!(
        "Table `{}`\n\n{}\n\n{}\n\nSorts: {sorts}\n\nColumns:\n\n{columns}",
        table.name,
        access_line(&table.access),
        email_line(table.email)
    )
}

pub fn access_line(access: &Access) -> String {
    let named =
        |name: &Option<String>, null: &str| name.as_ref().map_or_else(|| null.to_owned(), |name| format!("`{name}`"));
    let word = |setting: Value| setting.as_str().unwrap_or_default().to_owned();
    format!(
        "Access: read_group: {}; write_group: {}; anon_read: {}; read_scope: {}; audience_column: {}; mutate_scope: {}; mutate_group: {}; deny_group: {}",
        named(&access.read_group, if access.anon_read { "anyone (anon_read)" } else { "everyone" }),
        named(&access.write_group, "everyone"),
        access.anon_read,
        word(json!(access.read_scope)),
        named(&access.audience_column, "none"),
        word(json!(access.mutate_scope)),
        named(&access.mutate_group, "none"),
        named(&access.deny_group, "none"),
    )
}

pub fn email_line(mode: EmailMode) -> &'static str {
    match mode {
        EmailMode::Off => "New-row email: off",
        EmailMode::Each => "New-row email: each (at most every 10 minutes)",
        EmailMode::Daily => "New-row email: daily (UTC)",
    }
}

pub fn cursor_line(cursor: Option<&String>) -> String {
    cursor.map(|cursor| format!("\nNext `cursor`: `{cursor}`\n")).unwrap_or_default()
}

fn state(sort: &Sort) -> &'static str {
    if sort.is_ready { "ready" } else { "building" }
}
