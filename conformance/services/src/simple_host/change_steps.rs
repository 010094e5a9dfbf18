//! Steps that check what has changed on a site: against a snapshot, in a history, and in Recently deleted.

use std::collections::HashSet;
use std::rc::Rc;

use bythebook_engine::contract::{Expected, Result, Stop};
use bythebook_engine::scenario::Steps;
use bythebook_engine::scenario::steps::listed;
use bythebook_engine::wire::json::{self, items, parts, plain};
use bythebook_engine::wire::{Call, Exchange};
use serde_json::{Value, json};

use super::data_steps::{read, remember_as};
use super::{NAME, SimpleHost, World};
use crate::platform::identity::by_owner;

/// No scenario deletes enough items to need this many pages.
const MAX_PAGES: usize = 1_000;

pub fn register(steps: &mut Steps<SimpleHost>) {
    steps.given("the site's data is noted", is_noted);
    steps.then("the site's data is as noted", is_as_noted);
    steps.given(r"(.+) has looked at (\S+(?: on .+)?)", has_looked_at);
    steps.given_or_then(r#"(.+) sees (?:a new change "(\w+)"|no new change) in (\S+(?: on .+)?)"#, sees_change);
    steps.then(r"Recently deleted(?: on (.+?))? has (?:(\d+) items|(.+))", recently_deleted);
}

async fn is_noted(world: &mut World) -> Result {
    let mut phrases = vec!["the owner calls state/get", "the owner calls data/list"];
    if world.variables.params.contains_key(NAME) {
        phrases.extend(["the owner calls data/get", "alice calls data/get", "the owner calls deleted/list"]);
    }
    let mut calls = Vec::new();
    for phrase in phrases {
        calls.push(world.call(phrase, None).await?);
    }
    let width = calls.len();
    world.state.noted = world.send_all(calls, width).await?;
    Ok(())
}

async fn is_as_noted(world: &mut World) -> Result {
    let before = world.state.noted.clone();
    if before.is_empty() {
        return Err(Stop::script("no step has noted the site's data"));
    }
    let after = world.send_all(before.iter().map(|read| read.call.clone()).collect(), before.len()).await?;
    for (before, after) in before.iter().zip(&after) {
        let (was, is) = (&before.answer, &after.answer);
        if was.status != is.status || (is.is_success() && !json::same(was.value(), is.value())) {
            return world.blame_last_call(Err(world.fail(after, format!("as before the refusals: {}", was.summary()))));
        }
    }
    world.evidence.asserted();
    Ok(())
}

async fn has_looked_at(world: &mut World, caller: String, route: String) -> Result {
    unseen_changes(world, &caller, &route).await.map(drop).map_err(Stop::in_set_up)
}

/// The manual gives neither the shape nor the order of a history, so a change is recognised by an id not seen before.
async fn sees_change(world: &mut World, caller: String, name: String, route: String) -> Result {
    let (page, mut unseen) = unseen_changes(world, &caller, &route).await?;
    if unseen.len() != usize::from(!name.is_empty()) {
        return Err(world.fail(&page, if name.is_empty() { "no new change" } else { "one new change, with an `id`" }));
    }
    world.exchanges.set_last(&page);
    world.evidence.assert(&page, &Expected::success())?;
    unseen.pop().map_or(Ok(()), |change| remember_as(world, name, change, &page))
}

async fn recently_deleted(world: &mut World, list: String, count: String, names: String) -> Result {
    let params = world.params_named_or_current(&list).await?;
    let mut page = read(world, by_owner("deleted/list").at(&params)).await?;
    let mut found = rows(&page).to_vec();
    for _ in 0..MAX_PAGES {
        let Some(cursor) = next(page.answer.value()).map(plain) else { break };
        page = read(world, Call { query: [("before".into(), cursor)].into(), ..page.call.clone() }).await?;
        found.extend_from_slice(rows(&page));
    }
    let wanted: Vec<&str> = listed(&names).filter(|name| *name != "nothing").collect();
    let distinct: HashSet<String> = found.iter().map(Value::to_string).collect();
    let mut fits = distinct.len() == found.len() && found.len() == count.parse().unwrap_or(wanted.len());
    for name in wanted {
        let id = world.required(&format!("{name}.id")).await?;
        fits &= found.iter().any(|row| parts(row).into_iter().any(|part| *part == id));
    }
    if !fits {
        let expected = if count.is_empty() { names } else { format!("{count} different items") };
        return world.blame_last_call(Err(world.fail_on(Some(&page), expected, &json!(found).to_string())));
    }
    world.evidence.asserted();
    Ok(())
}

async fn unseen_changes(world: &mut World, caller: &str, route: &str) -> Result<(Rc<Exchange>, Vec<Value>)> {
    let call = world.call(&format!("{caller} calls {route}"), None).await?;
    let page = read(world, call).await?;
    let seen = &mut world.state.seen_changes;
    let unseen = rows(&page)
        .iter()
        .filter(|row| seen.insert(format!("{caller} {} {}", page.path, row["id"])))
        .cloned()
        .collect();
    Ok((page, unseen))
}

/// The list in an answer whose shape the manual leaves open: its first array of objects.
fn rows(page: &Exchange) -> &[Value] {
    let mut arrays = parts(page.answer.value()).into_iter().map(items);
    arrays.find(|array| array.first().is_some_and(Value::is_object)).unwrap_or_default()
}

/// The cursor of the page after this one.
fn next(page: &Value) -> Option<&Value> {
    page.get("next").filter(|next| !next.is_null() && *next != "")
}
