//! Steps that make databases and tables.

use std::rc::Rc;
use std::time::Duration;

use bythebook_engine::contract::{Result, Stop};
use bythebook_engine::scenario::Steps;
use bythebook_engine::scenario::steps::or;
use bythebook_engine::wire::json::{items, merge};
use bythebook_engine::wire::{Call, PathParams};
use bythebook_spec::{Setting, slug};
use serde_json::{Value, json};

use super::{APP, COLUMN, SimpleDb, TABLE, TABLE_WORDS, World};
use crate::platform::accounts;
use crate::platform::identity::{Identity, OWNER, THE_APP, by_owner, the_owner};

/// How far the clock is advanced at a time while a sort builds. The manual says "about half a minute" and "seconds to
/// minutes".
const SORT_CLOCK_STEP_MS: u64 = 60_000;

pub fn register(steps: &mut Steps<SimpleDb>) {
    steps.given(r#"a database(?: for (another app|the app "\w+"))?"#, a_database);
    steps.given(r"(\d+|\$\{.+\}) apps with a database each", many_databases);
    steps.given(r#"a table "(\w+)"(?: in (another app|the app "\w+"))? with (.+?)(?: and (\{.*))?"#, a_table);
    steps.given(r#"a table "(\w+)" from the recipe "([^"]+)"(?: and (\{.*))?"#, a_recipe_table);
    steps.given(r#"the table has gained the column "(\w+)" of (\w+)(?: with the default (.+))?"#, a_column);
    steps.given_or_when(&format!("the sorts(?: of ({TABLE_WORDS}))? have become ready"), sorts_become_ready);
    steps.then(&format!("the sorts(?: of ({TABLE_WORDS}))? become ready"), sorts_become_ready);
}

async fn a_database(world: &mut World, app: String) -> Result {
    let params = world.params_named(or(&app, "the app")).await?;
    ensure_database(world, &params).await
}

async fn many_databases(world: &mut World, count: String) -> Result {
    let mut calls = Vec::new();
    for index in 1..=world.render_number(&count).await? {
        let app = accounts::new_app(world, &format!("app{index}"), OWNER, "public").await?;
        calls.push(by_owner("apps/create").on(APP, &app));
    }
    world.must_all(calls).await
}

async fn a_table(world: &mut World, name: String, app: String, columns: String, settings: String) -> Result {
    let mut declared = Vec::new();
    for column in columns.split(", ") {
        let (name, kind) =
            column.split_once(": ").ok_or_else(|| Stop::script(format!("`{column}` is not `name: type`")))?;
        // `c1..c${n}` declares a run of columns.
        match world.render(name).await?.split_once("1..") {
            Some((prefix, last)) => {
                let count = world.render_number(last.trim_start_matches(prefix)).await?;
                declared.extend((1..=count).map(|index| json!({"name": format!("{prefix}{index}"), "type": kind})));
            }
            None => declared.push(json!({"name": name, "type": kind})),
        }
    }
    let params = world.params_named(or(&app, "the app")).await?;
    let settings = world.render_object(&settings).await?;
    create_table(world, &params, &name, declared, &settings).await
}

/// Creates each group of the recipe with no members. Steps can name it by its own name or by its setting's.
async fn a_recipe_table(world: &mut World, name: String, label: String, overrides: String) -> Result {
    let service = Rc::clone(&world.service);
    let recipe = service.spec().recipes.iter().find(|recipe| recipe.id == slug(&label) && recipe.unread.is_empty());
    let recipe = recipe.ok_or_else(|| Stop::not_in_spec(format!("readable recipe \"{label}\"")))?;
    let mut columns = vec![json!({"name": "title", "type": "text"}), json!({"name": "photo", "type": "file"})];
    let mut settings = json!({});
    for (setting, value) in &recipe.settings {
        settings[setting] = match value {
            Setting::Value { value } => value.clone(),
            Setting::EmptyGroup => accounts::new_group(world, setting, OWNER, [].into()).await?.into(),
            Setting::Group { name } => {
                let name = super::policy::group_name(name);
                let id = if let Ok(id) = accounts::group(world, &name) {
                    id
                } else {
                    accounts::new_group(world, &name, OWNER, [].into()).await?
                };
                accounts::name_group(world, setting, &id);
                id.into()
            }
            Setting::Column { name, column_type } => {
                columns.retain(|column| column["name"] != *name);
                columns.push(json!({"name": name, "type": column_type}));
                world.variables.values.insert(setting.clone(), name.as_str().into());
                name.as_str().into()
            }
            _ => Value::Null,
        };
    }
    merge(&mut settings, &world.render_object(&overrides).await?);
    world.evidence.consult(service.recipe_id(&recipe.id));
    let params = PathParams::from([(APP.into(), accounts::app(world, THE_APP).await?)]);
    create_table(world, &params, &name, columns, &settings).await
}

async fn a_column(world: &mut World, name: String, kind: String, default: String) -> Result {
    let mut request = json!({"name": name, "type": kind});
    if !default.is_empty() {
        request["default"] = world.render_json(&default).await?;
    }
    world.must(by_owner("columns/add").with(&request)).await?;
    if kind == "file" {
        world.variables.params.insert(COLUMN.into(), name);
    }
    Ok(())
}

/// Waits until the sorts are ready. If the target has no clock to advance, the wait is in real time.
async fn sorts_become_ready(world: &mut World, table: String) -> Result {
    let params = world.params_named_or_current(&table).await?;
    let database = params.get(APP).and_then(|app| world.state.apps.get(app));
    let owner = database.map_or_else(the_owner, |database| database.owner.clone());
    let Identity::Person { name, .. } = Identity::parse(&owner.phrase, true)? else {
        unreachable!("people own databases")
    };
    let has_clock = world.session.control.has("clock");
    let bound = if has_clock {
        world.session.read_wait().max(Duration::from_secs(10))
    } else {
        world.session.target.waits.sort()
    };
    world
        .poll(bound, async |world| {
            if has_clock {
                accounts::advance_clock_of(world, &name, SORT_CLOCK_STEP_MS).await?;
            }
            world.timing.data_changed();
            let walk = world.walk(Call::new(owner.clone(), "tables/list").at(&params)).await?;
            let table = walk.items.iter().find(|table| params.get(TABLE).is_some_and(|name| table["name"] == *name));
            match table {
                Some(table) if items(&table["sorts"]).iter().all(|sort| sort["state"] == "ready") => Ok(()),
                _ => Err(world.fail(walk.first_page(), "every sort of the table to become ready")),
            }
        })
        .await
}

async fn ensure_database(world: &mut World, params: &PathParams) -> Result {
    if !world.state.apps.contains_key(&params[APP]) {
        world.must(by_owner("apps/create").at(params)).await?;
    }
    Ok(())
}

async fn create_table(
    world: &mut World,
    params: &PathParams,
    name: &str,
    columns: Vec<Value>,
    settings: &Value,
) -> Result {
    ensure_database(world, params).await?;
    let mut request = json!({"table": name, "columns": columns, "read_group": null, "write_group": null});
    merge(&mut request, settings);
    let exchange = world.must(by_owner("tables/create").at(params).with(&request)).await?;
    world.variables.values.insert(name.into(), exchange.answer.value()["table"].clone());
    Ok(())
}
