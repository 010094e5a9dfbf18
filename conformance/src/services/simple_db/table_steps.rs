//! Steps that make databases and tables.

use std::rc::Rc;
use std::time::Duration;

use bythebook_spec::{Setting, slug};
use cucumber::{given, then, when};
use serde_json::{Value, json};

use super::data::Databases;
use super::{APP, COLUMN, TABLE};
use crate::call::{Call, Place};
use crate::caller::{OWNER, THE_APP};
use crate::json::{items, merge};
use crate::outcome::{Result, Stop};
use crate::stage::{Stage, World};
use crate::steps::or;

/// The manual's "about half a minute" and "seconds to minutes" are taken in strides this long.
const SORT_STRIDE_MS: u64 = 60_000;

#[given(regex = r#"^a database(?: for (another app|the app "\w+"))?$"#)]
async fn a_database(world: &mut World, app: String) -> Result {
    let place = world.place_named(or(&app, "the app")).await?;
    ensure_database(world, &place).await
}

#[given(regex = r"^(\d+|\$\{.+\}) apps with a database each$")]
async fn many_databases(world: &mut World, count: String) -> Result {
    let mut calls = Vec::new();
    for index in 1..=world.render_number(&count).await? {
        let app = world.new_app(&format!("app{index}"), OWNER, "public").await?;
        calls.push(Call::by_owner("apps/create").on(APP, &app));
    }
    world.must_all(calls).await
}

#[given(regex = r#"^a table "(\w+)"(?: in (another app|the app "\w+"))? with (.+?)(?: and (\{.*))?$"#)]
async fn a_table(world: &mut World, name: String, app: String, columns: String, settings: String) -> Result {
    let mut declared = Vec::new();
    for column in columns.split(", ") {
        let (name, kind) =
            column.split_once(": ").ok_or_else(|| Stop::trouble(format!("`{column}` is not `name: type`")))?;
        // `c1..c${n}` declares a run of columns.
        match world.render(name).await?.split_once("1..") {
            Some((prefix, last)) => {
                let count = world.render_number(last.trim_start_matches(prefix)).await?;
                declared.extend((1..=count).map(|index| json!({"name": format!("{prefix}{index}"), "type": kind})));
            }
            None => declared.push(json!({"name": name, "type": kind})),
        }
    }
    let place = world.place_named(or(&app, "the app")).await?;
    let settings = world.render_object(&settings).await?;
    create_table(world, &place, &name, declared, &settings).await
}

/// Each group of the recipe is made empty, and goes by its own name and by its setting's.
#[given(regex = r#"^a table "(\w+)" from the recipe "([^"]+)"(?: and (\{.*))?$"#)]
async fn a_recipe_table(world: &mut World, name: String, label: String, overrides: String) -> Result {
    let subject = Rc::clone(&world.subject);
    let recipe = subject.spec().recipes.iter().find(|recipe| recipe.id == slug(&label) && recipe.unread.is_empty());
    let recipe = recipe.ok_or_else(|| Stop::not_in_spec(format!("readable recipe \"{label}\"")))?;
    let mut columns = vec![json!({"name": "title", "type": "text"}), json!({"name": "photo", "type": "file"})];
    let mut settings = json!({});
    for (setting, value) in &recipe.settings {
        settings[setting] = match value {
            Setting::Value { value } => value.clone(),
            Setting::EmptyGroup => world.new_group(setting, OWNER, [].into()).await?.into(),
            Setting::Group { name } => {
                let name = super::policy::group_name(name);
                let id =
                    if let Ok(id) = world.group(&name) { id } else { world.new_group(&name, OWNER, [].into()).await? };
                world.name_group(setting, &id);
                id.into()
            }
            Setting::Column { name, column_type } => {
                columns.retain(|column| column["name"] != *name);
                columns.push(json!({"name": name, "type": column_type}));
                world.remembered.insert(setting.clone(), name.as_str().into());
                name.as_str().into()
            }
            _ => Value::Null,
        };
    }
    merge(&mut settings, &world.render_object(&overrides).await?);
    world.consult(subject.recipe_id(&recipe.id));
    let place = Place::from([(APP.into(), world.app(THE_APP).await?)]);
    create_table(world, &place, &name, columns, &settings).await
}

#[given(regex = r#"^the table has gained the column "(\w+)" of (\w+)(?: with the default (.+))?$"#)]
async fn a_column(world: &mut World, name: String, kind: String, default: String) -> Result {
    let mut request = json!({"name": name, "type": kind});
    if !default.is_empty() {
        request["default"] = world.render_json(&default).await?;
    }
    world.must(Call::by_owner("columns/add").with(&request)).await?;
    if kind == "file" {
        world.place.insert(COLUMN.into(), name);
    }
    Ok(())
}

/// Without a clock to advance, this takes as long as the service does.
#[given(regex = r#"^the sorts(?: of ("\w+"))? have become ready$"#)]
#[when(regex = r#"^the sorts(?: of ("\w+"))? have become ready$"#)]
#[then(regex = r#"^the sorts(?: of ("\w+"))? become ready$"#)]
async fn sorts_become_ready(world: &mut World, table: String) -> Result {
    let place = world.place_named_or_current(&table).await?;
    let has_clock = world.session.control.has("clock");
    let bound = if has_clock {
        world.session.read_wait().max(Duration::from_secs(10))
    } else {
        world.session.target.waits.sort()
    };
    world
        .poll(bound, async |stage| {
            if has_clock {
                stage.advance_clock(SORT_STRIDE_MS).await?;
            }
            stage.data_changed();
            let walk = stage.walk(Call::by_owner("tables/list").at(&place)).await?;
            let table = walk.items.iter().find(|table| place.get(TABLE).is_some_and(|name| table["name"] == *name));
            match table {
                Some(table) if items(&table["sorts"]).iter().all(|sort| sort["state"] == "ready") => Ok(()),
                _ => Err(stage.fail(walk.first_page(), "every sort of the table to become ready")),
            }
        })
        .await
}

async fn ensure_database(stage: &mut Stage, place: &Place) -> Result {
    if !stage.data::<Databases>()?.0.contains_key(&place[APP]) {
        stage.must(Call::by_owner("apps/create").at(place)).await?;
    }
    Ok(())
}

async fn create_table(stage: &mut Stage, place: &Place, name: &str, columns: Vec<Value>, settings: &Value) -> Result {
    ensure_database(stage, place).await?;
    let mut request = json!({"table": name, "columns": columns, "read_group": null, "write_group": null});
    merge(&mut request, settings);
    let exchange = stage.must(Call::by_owner("tables/create").at(place).with(&request)).await?;
    stage.remembered.insert(name.into(), exchange.answer.value()["table"].clone());
    Ok(())
}
