//! simple-db's rates, beside those of the bare SDK and of a handler that makes only the bare call.

use bythebook_test_support::dynamodb::serve;
use bythebook_test_support::listen;
use bythebook_test_support::process::Scratch;
use serde_json::json;

use crate::bare::{self, Bare};
use crate::load::{Load, Table, each, fields, median, rate};
use crate::{BYTHEBOOK, LARGE, PAGE, ROUNDS, SMALL, connector};

pub async fn run() {
    let folder = Scratch::new();
    println!("the embedded engine, on disk");
    let bare =
        Bare(connector::in_process(bare::database(dynoxide::Database::new(&folder.path("bare.sqlite")).unwrap())));
    compare(&["--data", &folder.path("data")], bare).await;

    println!("an engine at an endpoint, in memory");
    let url = serve(bare::database(dynoxide::Database::memory().unwrap())).await;
    compare(&["--data", &folder.path("files"), "--dynamodb-endpoint", &url], Bare(connector::at_endpoint(&url))).await;
}

/// The sides take turns, so that a busy machine slows all of them.
async fn compare(options: &[&str], bare: Bare) {
    let rig = BYTHEBOOK.serve(options).await;
    let (table, handler) = (Table::filled(&rig, SMALL).await, Load::at(listen(bare.clone().router()).await));
    each(SMALL, |number| bare.put(number)).await;
    let gets = table.paths_of_gets().await;
    let mut rounds = [const { Vec::new() }; 3];
    for round in 1..=ROUNDS as u64 {
        rounds[0].push([
            rate(|turn| table.call(&gets[turn as usize % gets.len()], json!({}))).await,
            rate(|turn| bare.get(turn % SMALL)).await,
            rate(async |turn| handler.post(&format!("/get/{}", turn % SMALL), json!({})).await).await,
        ]);
        rounds[1].push([
            rate(|_| table.call("/records/list", json!({"limit": PAGE}))).await,
            rate(|_| bare.query(PAGE)).await,
            rate(|_| handler.post("/query", json!({"limit": PAGE}))).await,
        ]);
        let (first, second) = (2 * round * LARGE, (2 * round + 1) * LARGE);
        rounds[2].push([
            rate(|turn| table.create(turn)).await,
            rate(|turn| bare.put(first + turn)).await,
            rate(async |turn| handler.post(&format!("/put/{}", second + turn), fields(turn)).await).await,
        ]);
    }
    for (what, rounds) in ["gets", "lists of 50", "creates"].iter().zip(rounds) {
        let [server, sdk, handler] = [0, 1, 2].map(|side| median(rounds.iter().map(|rates| rates[side])));
        let [to_sdk, to_handler] = [1, 2].map(|side| median(rounds.iter().map(|rates| rates[0] / rates[side])));
        println!(
            "  {what} a second: server {server:.0}; bare SDK {sdk:.0}, ratio {to_sdk:.2}; bare handler {handler:.0}, ratio {to_handler:.2}"
        );
    }
}
