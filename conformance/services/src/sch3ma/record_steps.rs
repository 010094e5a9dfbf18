//! Steps that create records, and that look at what a caller finds.

use std::rc::Rc;
use std::sync::LazyLock;

use bythebook_engine::contract::{Expected, Result, Stop};
use bythebook_engine::scenario::steps::listed;
use bythebook_engine::scenario::{Step, Steps, Walk};
use bythebook_engine::wire::json::{includes, merge, same_in_any_order, text};
use bythebook_engine::wire::{Call, Exchange, excerpt};
use regex::Regex;
use serde_json::{Value, json};

use super::answers::result;
use super::callers::by_secret_key;
use super::definition::TITLE;
use super::{COLLECTION, ID, Sch3ma, World};

/// The words that narrow a list or a count.
static QUERY: LazyLock<Regex> = crate::pattern!(concat!(
    r#"^(?: in "(?<collection>\w+)")?(?<_deleted> among the deleted)?(?: where (?<_filter>.+?))?"#,
    r"(?: sorted by (?<_sort>\S+?))?(?: including (?<_include>\S+?))?(?:, (?<_limit>\S+) at a time)?",
    r"(?: after (?<_cursor>\S+))?$",
));

pub fn register(steps: &mut Steps<Sch3ma>) {
    const WORDS: &str = r#"((?: in "| among | where | sorted | including |, \S+ at a time| after ).*)?"#;
    steps.given(r#"(.+) has created "(\w+)"(?: in "(\w+)")?(?: with (.+))?"#, has_created);
    steps.given(r"(.+) has created these records:", has_created_these);
    steps.when(&format!("(.+?) asks for a (list|count){WORDS}"), asks_for);
    steps.when(&format!("(.+?) pages through a list{WORDS}"), pages_through);
    steps.then(&format!(r"(.+?) finds (\w+(?:(?:,| and) \w+)*?)( in any order)?{WORDS}"), finds);
    steps.then(&format!(r"(.+?) counts (\S+) records?{WORDS}"), counts);
    steps.then(r"(.+?) reads (\w+) as (\{.+)", reads);
    steps.given("the records are noted", are_noted);
    steps.then("the records are as noted", are_as_noted);
}

async fn has_created(world: &mut World, caller: String, name: String, collection: String, fields: String) -> Result {
    let fields = world.render_object(&fields).await?;
    create(world, &caller, &name, &collection, &fields).await
}

/// The first column has the names, and each other column a field as JSON. An empty cell leaves the field out.
async fn has_created_these(world: &mut World, step: Step, caller: String) -> Result {
    let rows = step.table().and_then(|table| table.rows.split_first());
    let (header, rows) = rows.ok_or_else(|| Stop::script("the step needs a table"))?;
    for row in rows {
        let mut fields = json!({});
        for (field, cell) in header.iter().zip(row).skip(1).filter(|(_, cell)| !cell.is_empty()) {
            fields[field] = world.render_json(cell).await?;
        }
        create(world, &caller, &row[0], "", &fields).await?;
    }
    Ok(())
}

async fn create(world: &mut World, caller: &str, name: &str, collection: &str, fields: &Value) -> Result {
    let mut body = json!({TITLE: name});
    merge(&mut body, fields);
    let call = Call::new(world.caller(caller)?, "records/create").with(&body);
    let created = world.must(if collection.is_empty() { call } else { call.on(COLLECTION, collection) }).await?;
    let id =
        result(&created)["id"].as_str().ok_or_else(|| world.fail(&created, "a record with an `id`").in_set_up())?;
    if collection.is_empty() {
        world.variables.params.insert(ID.into(), id.into());
    }
    world.variables.named_params.insert(name.into(), created.call.clone().on(ID, id).params);
    world.variables.values.insert(name.into(), result(&created).clone());
    Ok(())
}

async fn asks_for(world: &mut World, caller: String, what: String, words: String) -> Result {
    let call = query(world, &caller, &format!("records/{what}"), &words).await?;
    let exchange = world.send(call).await?;
    world.exchanges.set_last(&exchange);
    Ok(())
}

/// Reads every page, which have to be in the order that it asks for. The records become `${found}`.
async fn pages_through(world: &mut World, caller: String, words: String) -> Result {
    let call = query(world, &caller, "records/list", &words).await?;
    let walk = world.ordered_walk(call).await?;
    require_page_sizes(world, &walk)?;
    world.exchanges.set_last(walk.first_page());
    world.evidence.note_answer(walk.first_page(), true);
    world.variables.values.insert("found".into(), walk.items.into());
    Ok(())
}

fn require_page_sizes(world: &World, walk: &Walk) -> Result {
    let most = walk.first_page().call.query_value("_limit").and_then(|size| size.parse().ok()).unwrap_or(usize::MAX);
    if walk.page_sizes.iter().any(|&size| size > most) {
        let sizes = format!("pages of {:?}", walk.page_sizes);
        return Err(world.fail_on(Some(walk.first_page()), format!("pages of at most {most}"), &sizes));
    }
    Ok(())
}

/// Reads every page. The order counts only where the step asks for one. The records become `${found}`.
async fn finds(world: &mut World, caller: String, names: String, any_order: String, words: String) -> Result {
    let call = query(world, &caller, "records/list", &words).await?;
    let is_ordered = call.query_value("_sort").is_some() && any_order.is_empty();
    let walk = world.walk(call).await?;
    require_page_sizes(world, &walk)?;
    let wanted = Vec::from_iter(listed(&names).filter(|&name| name != "nothing").map(Value::from));
    let found = Vec::from_iter(walk.items.iter().map(|record| name_of(world, text(&record["id"]))));
    let holds = if is_ordered { found == wanted } else { same_in_any_order(&found, &wanted) };
    let expected = format!("{}{}", json!(wanted), if is_ordered { "" } else { " in any order" });
    judge(world, walk.first_page(), holds, expected, &json!(found).to_string())?;
    world.variables.values.insert("found".into(), walk.items.into());
    Ok(())
}

async fn counts(world: &mut World, caller: String, count: String, words: String) -> Result {
    let (call, count) = (query(world, &caller, "records/count", &words).await?, world.render_number(&count).await?);
    let exchange = world.send(call).await?;
    let body = exchange.answer.value();
    let is_a_bound = body["exact"] == false && body["count"].as_u64().is_some_and(|bound| bound <= count);
    judge(
        world,
        &exchange,
        body["count"] == count || is_a_bound,
        format!("a count of {count}"),
        &exchange.answer.summary(),
    )
}

async fn reads(world: &mut World, caller: String, name: String, pattern: String) -> Result {
    let (params, pattern) = (world.params_named(&name).await?, world.render_json(&pattern).await?);
    let call = Call::new(world.caller(&caller)?, "records/get").at(&params);
    let exchange = world.send(call).await?;
    let holds = exchange.answer.is_success() && includes(result(&exchange), &pattern);
    judge(
        world,
        &exchange,
        holds,
        format!("a record with {}", excerpt(&pattern.to_string())),
        &exchange.answer.summary(),
    )
}

async fn are_noted(world: &mut World) -> Result {
    world.state.noted.clear();
    for collection in world.state.collections.clone() {
        let walk = world.walk(by_secret_key("records/list").on(COLLECTION, &collection)).await;
        world.state.noted.push((collection, walk.map_err(Stop::in_set_up)?.items));
    }
    Ok(())
}

async fn are_as_noted(world: &mut World) -> Result {
    if world.state.noted.is_empty() {
        return Err(Stop::script("no step has noted the records"));
    }
    for (collection, before) in world.state.noted.clone() {
        let walk = world.walk(by_secret_key("records/list").on(COLLECTION, &collection)).await?;
        let expected = format!("the records of {collection} to be as before: {}", excerpt(&json!(before).to_string()));
        let holds = same_in_any_order(&walk.items, &before);
        judge(world, walk.first_page(), holds, expected, &json!(walk.items).to_string())?;
    }
    Ok(())
}

/// A look right after a write checks that write, and any other checks the route that it looks through.
fn judge(world: &mut World, look: &Exchange, holds: bool, expected: String, got: &str) -> Result {
    if holds {
        return world.evidence.assert(look, &Expected::success());
    }
    let latest_write = world.exchanges.history.iter().rfind(|exchange| exchange.method != "GET");
    let follows_a_write =
        world.exchanges.last().ok().zip(latest_write).is_some_and(|(last, write)| Rc::ptr_eq(&last, write));
    let failure = Err(world.fail_on(Some(look), expected, got));
    if follows_a_write { world.blame_last_call(failure) } else { failure }
}

async fn query(world: &mut World, caller: &str, route: &str, words: &str) -> Result<Call> {
    let parts = QUERY.captures(words).ok_or_else(|| Stop::script(format!("`{}` is no query", words.trim())))?;
    let mut call = Call::new(world.caller(caller)?, route);
    for (name, value) in QUERY.capture_names().flatten().filter_map(|name| Some((name, parts.name(name)?.as_str()))) {
        match name {
            COLLECTION => call = call.on(COLLECTION, value),
            "_deleted" => call.set_query(name, "true".into()),
            "_filter" => call.set_query(name, world.render_json(value).await?.to_string()),
            _ => call.set_query(name, world.render(value).await?),
        }
    }
    Ok(call)
}

/// The name that a step gave a record, or else its id.
pub fn name_of(world: &World, id: &str) -> Value {
    let named = world.variables.named_params.iter().filter(|(_, params)| params.get(ID).is_some_and(|own| own == id));
    let is_its_title = |name: &&String| world.variables.values.get(*name).is_some_and(|record| record[TITLE] == **name);
    // A record that was remembered again keeps the name that it was created with.
    named.map(|(name, _)| name).max_by_key(|name| (is_its_title(name), *name)).map_or(id, String::as_str).into()
}
