//! The step that compares a person's new-row emails with the calls that the scenario has made.

use bythebook_engine::contract::Result;
use bythebook_engine::scenario::Steps;
use bythebook_engine::wire::Exchange;
use bythebook_engine::wire::json::text;
use indexmap::IndexMap;
use serde_json::Value;

use super::email_rules::{Event, Mode, fault};
use super::{APP, SimpleDb, TABLE, World};
use crate::platform::account_steps::person;
use crate::platform::accounts;
use crate::platform::identity::Identity;

/// Each table's events and their times, by app and table.
type Histories = IndexMap<(String, String), Vec<(u64, Event)>>;

pub fn register(steps: &mut Steps<SimpleDb>) {
    steps.then(r"(the owner|\w+)'s emails report the new rows", emails_report_rows);
}

async fn emails_report_rows(world: &mut World, who: String) -> Result {
    let owner = person(&who)?;
    let clock = accounts::clock(world, &owner).await?;
    let mut calls = Histories::new();
    for exchange in world.exchanges.history.iter().filter(|exchange| exchange.answer.is_success()) {
        add_call(&mut calls, exchange, &owner, clock.at(exchange.span.start));
    }
    let check = async |world: &mut World| {
        let (mut histories, mailbox) = (calls.clone(), accounts::mailbox(world, &owner).await?);
        let messages = Vec::from_iter(mailbox.iter().filter(|message| !message["table"].is_null()));
        for message in &messages {
            let event = Event::Email { rows: message["count"].as_u64().unwrap_or_default() as usize };
            let sent_at = message["sent_at_ms"].as_u64().unwrap_or_default();
            histories.entry(table_of(message)).or_default().push((sent_at, event));
        }
        for (table, events) in histories {
            let Some(expected) = fault(events, clock.now_ms) else { continue };
            let summary = |message: &&&Value| format!("{} rows at {}", message["count"], message["sent_at_ms"]);
            let sent = Vec::from_iter(
                messages.iter().filter(|message| table_of(message) == table).map(|message| summary(&message)),
            );
            let got = if sent.is_empty() { "no email".into() } else { format!("emails of {}", sent.join(", ")) };
            return Err(world.fail_on(None, format!("for the table \"{}\", {expected}", table.1), &got));
        }
        Ok(())
    };
    world.poll(world.session.read_wait(), check).await?;
    world.evidence.asserted();
    Ok(())
}

/// Only the owner can turn a table's email on, so a table of anyone else's never gets a history.
fn add_call(histories: &mut Histories, exchange: &Exchange, owner: &str, at: u64) {
    let call = &exchange.call;
    let table = (call.parameter(APP).to_owned(), call.parameter(TABLE).to_owned());
    let is_owner =
        matches!(Identity::parse(&call.caller.phrase, true), Ok(Identity::Person { name, .. }) if name == owner);
    match call.route.as_str() {
        "notify/set" if is_owner => {
            let mode = match text(&call.sent()["new_row_email"]) {
                "each" => Mode::Each,
                "daily" => Mode::Daily,
                _ => Mode::Off,
            };
            histories.entry(table).or_default().push((at, Event::Set(mode)));
        }
        "records/create" if !is_owner => {
            histories.get_mut(&table).into_iter().for_each(|events| events.push((at, Event::Row)))
        }
        "apps/delete" => {
            let gone = histories.iter_mut().filter(|((app, _), _)| *app == table.0);
            gone.for_each(|(_, events)| events.push((at, Event::Deleted)));
        }
        _ => {}
    }
}

fn table_of(message: &Value) -> (String, String) {
    (text(&message["app_id"]).into(), text(&message["table"]).into())
}
