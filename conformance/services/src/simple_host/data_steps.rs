//! Steps that declare names and add items, and that look at what is saved.

use std::rc::Rc;

use bythebook_engine::contract::{Expected, Result, Stop};
use bythebook_engine::scenario::Steps;
use bythebook_engine::scenario::steps::listed;
use bythebook_engine::wire::json::{self, items, plain};
use bythebook_engine::wire::{Call, Exchange, PathParams, excerpt};
use bythebook_spec::{Recipe, Setting, slug};
use serde_json::{Value, json};

use super::{ID, NAME, SimpleHost, World};
use crate::platform::identity::by_owner;

pub fn register(steps: &mut Steps<SimpleHost>) {
    steps.given(r#"a name "(\w+)" from the recipe "([^"]+)"(?: and (\{.+))?"#, a_name);
    steps.given(r#"(.+) has (added|appended) "([\w-]+)"( on .+?)?(?: with (.+))?"#, has_added);
    steps.then(r"(.+) finds (.+) in (collections/list\S*|data/get\S*)", finds);
    steps.then(r"the state is (.+)", the_state_is);
    steps.then(r"([^:{]+?) reads (\{.*|\$\{.*|null)", reads);
    steps.then(r"the CSV's rows have (\[.+)", csv_rows);
    steps.then(r"the refusal is (\d{3} \w+), unless (\d{3}.*) comes first", refusal_unless_preceded);
}

async fn refusal_unless_preceded(world: &mut World, refusal: String, other: String) -> Result {
    let exchange = world.exchanges.last()?;
    world.evidence.assert_unless_preceded(&exchange, &refusal, &other)
}

/// The body that declares a recipe's name. `None` for a recipe that is not made of plain values.
pub fn declaration(recipe: &Recipe) -> Option<Value> {
    let value = |(name, setting): (&String, &Setting)| match setting {
        Setting::Value { value } => Some((name.clone(), value.clone())),
        _ => None,
    };
    recipe.settings.iter().map(value).collect::<Option<Value>>().filter(|_| recipe.unread.is_empty())
}

async fn a_name(world: &mut World, name: String, label: String, more: String) -> Result {
    let service = Rc::clone(&world.service);
    let recipe = service.spec().recipes.iter().find(|recipe| recipe.id == slug(&label));
    let mut body =
        recipe.and_then(declaration).ok_or_else(|| Stop::not_in_spec(format!("usable recipe \"{label}\"")))?;
    json::merge(&mut body, &world.render_object(&more).await?);
    let params = PathParams::from([(NAME.into(), name.clone())]);
    world.variables.params.extend(params.clone());
    world.variables.named_params.insert(name, params);
    if !body["kind"].is_null() {
        world.must(by_owner("data/declare").with(&body)).await?;
    }
    world.evidence.consult(service.recipe_id(&slug(&label)));
    Ok(())
}

/// An item's text is its name, unless the step gives a body.
async fn has_added(world: &mut World, caller: String, verb: String, name: String, on: String, body: String) -> Result {
    let route = if verb == "added" { "data/add" } else { "collections/append" };
    let body = if body.is_empty() { json!({"text": name}).to_string() } else { body };
    let call = world.call(&format!("{caller} calls {route}{on} with {body}"), None).await?;
    let added = world.must(call).await?;
    world.exchanges.set_last(&added);
    let item = added.answer.value().clone();
    remember_as(world, name, item, &added)
}

/// The order is checked only for `collections/list`, because the manual gives none for `data/get`.
async fn finds(world: &mut World, caller: String, names: String, route: String) -> Result {
    let call = world.call(&format!("{caller} calls {route}"), None).await?;
    let is_ordered = call.route == "collections/list";
    let (page, found) = if is_ordered {
        world.walk(call).await.map(|walk| (Rc::clone(walk.first_page()), walk.items))?
    } else {
        let page = read(world, call).await?;
        (Rc::clone(&page), items(&page.answer.value()["items"]).to_vec())
    };
    let mut wanted = Vec::new();
    for name in listed(&names).filter(|name| *name != "nothing") {
        wanted.push(world.required(&format!("{name}.id")).await?);
    }
    let ids: Vec<Value> = found.iter().map(|item| item["id"].clone()).collect();
    if if is_ordered { ids != wanted } else { !json::same_in_any_order(&ids, &wanted) } {
        return world.blame_last_call(Err(world.fail(&page, format!("{names}, with the ids {}", json!(wanted)))));
    }
    world.exchanges.set_last(&page);
    world.evidence.assert(&page, &Expected::success())
}

async fn the_state_is(world: &mut World, document: String) -> Result {
    holds(world, "nobody calls state/get", "", &document).await
}

/// Checks what the caller reads under a name of the kind Page info or Personal.
async fn reads(world: &mut World, caller: String, document: String) -> Result {
    holds(world, &format!("{caller} calls data/get"), "/data", &document).await
}

async fn csv_rows(world: &mut World, patterns: String) -> Result {
    let (export, patterns) = (world.exchanges.last()?, world.render_json(&patterns).await?);
    let mut reader = csv::Reader::from_reader(&export.answer.body[..]);
    let rows =
        reader.deserialize::<std::collections::BTreeMap<String, String>>().collect::<std::result::Result<Vec<_>, _>>();
    let rows = json!(rows.map_err(|error| world.fail(&export, format!("CSV ({error})")))?);
    let is_there = |pattern: &Value| items(&rows).iter().any(|row| json::includes(row, pattern));
    if items(&rows).len() != items(&patterns).len() || !items(&patterns).iter().all(is_there) {
        return Err(world.fail(&export, format!("these rows, in any order: {}", excerpt(&patterns.to_string()))));
    }
    world.evidence.asserted();
    Ok(())
}

/// Makes an item or a change the current one, and lets later steps call it `name`.
pub fn remember_as(world: &mut World, name: String, thing: Value, shown_in: &Exchange) -> Result {
    let id = thing.get("id").map(plain).ok_or_else(|| world.fail(shown_in, "an `id`").in_set_up())?;
    let list = shown_in.call.params.get(NAME).map(|name| (NAME.into(), name.clone()));
    let params: PathParams = list.into_iter().chain([(ID.into(), id)]).collect();
    world.variables.params.extend(params.clone());
    world.variables.named_params.insert(name.clone(), params);
    world.variables.values.insert(name, thing);
    Ok(())
}

pub async fn read(world: &mut World, call: Call) -> Result<Rc<Exchange>> {
    let exchange = world.send(call).await?;
    Expected::success().judge(&world.service, &exchange).map(|_| exchange)
}

async fn holds(world: &mut World, phrase: &str, pointer: &str, document: &str) -> Result {
    let (wanted, call) = (world.render_json(document).await?, world.call(phrase, None).await?);
    let exchange = read(world, call).await?;
    if !json::same(exchange.answer.value().pointer(pointer).unwrap_or(&Value::Null), &wanted) {
        return world.blame_last_call(Err(world.fail(&exchange, excerpt(&wanted.to_string()))));
    }
    world.evidence.assert(&exchange, &Expected::success())
}
