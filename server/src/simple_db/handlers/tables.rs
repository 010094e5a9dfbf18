//! `tables/create`, `tables/list` and `columns/add`.

use std::collections::HashSet;

use serde_json::{Value, json};
use uuid::Uuid;

use super::access_fields::AccessFields;
use super::paging::RegistryPage;
use crate::error::{Error, Result, require};
use crate::pilely::{Purpose, Reply, Request};
use crate::raw_json::RawJson;
use crate::simple_db::access::Access;
use crate::simple_db::limits::Limits;
use crate::simple_db::storage::registry::{Database, TableEntry};
use crate::simple_db::table::{self, CREATED, Column, Table};
use crate::simple_db::value::Kind;
use crate::simple_db::{SimpleDb, render};
use crate::store::Query;
use crate::web::Object;

pub async fn create(service: &SimpleDb, request: &Request) -> Result<Reply> {
    let gate = service.gate(request).await?;
    let body = request.json()?;
    let fields = AccessFields::of(&body, &service.limits)?;
    let mut table = described(&body, fields.over(&Access::default()), &service.limits)?;
    let owned = gate.owner(Purpose::Other)?;
    let database = owned.database()?;
    fields.require_usable(service, &owned.account).await?;
    (table.id, table.app, table.created_ms) = (Uuid::new_v4(), database.app, owned.account.now_ms());
    let mut writes = table.create(database)?;
    if owned.store.get::<Table>(&Table::key(table.app, &table.name)).await?.is_some() {
        return Err(Error::refused(409, "table_exists", format!("A table `{}` already exists.", table.name)));
    }
    writes.push(database.check());
    owned.store.commit(writes).await?;
    render::table_reply(request, &table)
}

pub async fn list(service: &SimpleDb, request: &Request) -> Result<Reply> {
    let gate = service.gate(request).await?;
    let page = RegistryPage::of(request, &service.limits, |name| service.limits.name_pattern.is_match(name))?;
    let owned = gate.owner(Purpose::ListOrDelete)?;
    let database = owned.database()?;
    let (entries, has_more) = owned
        .store
        .list::<TableEntry>(Query { after: page.after, ..Database::tables(database.id) }, page.limit)
        .await?;
    let keys: Vec<_> = entries.iter().map(|entry| Table::key(database.app, &entry.name)).collect();
    let batch = owned.store.get_many(keys.clone()).await?;
    // A table can only be missing because it is being made, or the database is being deleted.
    let tables: Vec<Table> =
        keys.iter().map(|key| Ok(batch.get(key)?.ok_or(Error::Conflict)?.value)).collect::<Result<_>>()?;
    let cursor = entries.last().filter(|_| has_more).map(|last| format!("{}:{}", last.created_ms, last.name));
    request.reply(
        json!({"tables": tables.iter().map(render::table_json).collect::<Value>(), "next_cursor": cursor}),
        || {
            let sections: String =
                tables.iter().map(|table| format!("\n## {}", render::table_section(table))).collect();
            format!(
                "# Tables\n{}{}",
                if tables.is_empty() { "\nThis database has no tables yet.\n" } else { &sections },
                render::cursor_line(cursor.as_ref())
            )
        },
    )
}

pub async fn add_column(service: &SimpleDb, request: &Request) -> Result<Reply> {
    let gate = service.gate(request).await?;
    let body = request.json()?;
    let mut column = column(&body, &service.limits)?;
    let fitted = |default: RawJson| {
        column
            .kind
            .cell(&default)
            .ok_or_else(|| Error::bad_request(format!("this `default` does not fit a {} column", column.kind.name())))
    };
    column.default = body.optional::<RawJson>("default", "a JSON value")?.map(fitted).transpose()?;
    let owned = gate.owner(Purpose::Other)?;
    let stored = owned.table()?;
    if stored.column(&column.name).is_ok() {
        return Err(Error::refused(409, "column_exists", format!("A column `{}` already exists.", column.name)));
    }
    let mut table = stored.value.clone();
    table.columns.push(column);
    owned.store.commit(stored.change(&table, &owned.account)?).await?;
    render::table_reply(request, &table)
}

/// The table that a body describes, as far as the body alone can tell.
fn described(body: &Object, access: Access, limits: &Limits) -> Result<Table> {
    let name: String = body.required("table", "a string")?;
    table::require_name("a table", &name, limits)?;
    let declared: Vec<Object> = body.required("columns", "an array of objects with `name` and `type`")?;
    let columns: Vec<Column> = declared.iter().map(|declared| column(declared, limits)).collect::<Result<_>>()?;
    require(!columns.is_empty(), || "a table needs at least one column".into())?;
    require(columns.iter().map(|column| &column.name).collect::<HashSet<_>>().len() == columns.len(), || {
        "`columns` repeats a name".into()
    })?;
    let is_text = |name: &String| columns.iter().any(|column| column.name == *name && column.kind == Kind::Text);
    require(access.audience_column.as_ref().is_none_or(is_text), || {
        "`audience_column` must name a text column of the table".into()
    })?;
    let sorts = body.optional("sorts", "an array of names")?.unwrap_or_else(|| vec![CREATED.to_owned()]);
    table::require_sort_list(&sorts, limits)?;
    let mut table = Table { name, columns, access, ..Table::default() };
    table.set_sorts(&sorts)?;
    table.mark_sorts_ready(table.sorts_generation);
    Ok(table)
}

fn column(declared: &Object, limits: &Limits) -> Result<Column> {
    Column::new(declared.required("name", "a string")?, declared.required_word("type", Kind::NAMES)?, limits)
}
