//! Bugs that take a history: `explore` finds each, and prints a short scenario.

mod sch3ma;
mod simple_db;
mod simple_env;
mod simple_host;

use crate::command::{Outcome, run};
use crate::lawful::lawful;
use crate::proxy::Proxy;

const MOST_STEPS: usize = 12;
/// A run ends at its first finding, so this only bounds a test that fails.
const SECONDS: &str = "120";

async fn explore(proxy: &Proxy, args: &[&str]) -> Outcome {
    run(&[&["explore", "--target", &proxy.target], args].concat()).await
}

async fn first_finding(proxy: &Proxy, service: &str) -> Outcome {
    explore(proxy, &["--service", service, "--seed", "1", "--seconds", SECONDS]).await
}

/// Returns the scenario, which fails as it stands behind the proxy and passes without it.
async fn finding(proxy: Proxy, service: &str) -> String {
    let proxy = proxy.with_short_waits();
    let found = format!("{service}/found");
    let printed = first_finding(&proxy, service).await.expect(1, &[&format!("--only {found}")]);
    proxy.scratch.write("findings/found.feature", &printed.stdout);
    let only_it = ["--features", &proxy.scratch.path("findings"), "--only", &found];
    proxy.check(&only_it).await.expect(1, &["0 passed, 1 failed"]);
    run(&[&["check"], &only_it[..]].concat()).await.expect(0, &["1 passed, 0 failed"]);
    println!("{}", printed.stdout);
    printed.stdout.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn assert_is_short_and_names(scenario: &str, features: &[&str]) {
    let is_step = |line: &&str| ["Given ", "When ", "Then ", "And "].iter().any(|word| line.trim().starts_with(word));
    assert!(scenario.lines().filter(is_step).count() <= MOST_STEPS, "{scenario}");
    for feature in features {
        assert!(scenario.contains(feature), "no {feature} in:\n{scenario}");
    }
}

#[tokio::test]
async fn a_run_tells_what_it_reached() {
    let outcome = run(&["explore", "--seed", "1", "--seconds", "0"]).await;
    outcome.expect(0, &["records/update", "version_conflict", "seed 1: 96 episodes", "no finding\n"]);
}

/// `EXPLORE_SEED` and `EXPLORE_SECONDS` make it a long run, and `EXPLORE_SERVICE` narrows it.
#[tokio::test]
#[ignore = "waits out every delay that the manuals allow"]
async fn a_server_that_uses_every_freedom_gives_no_finding() {
    let [seed, seconds] = ["EXPLORE_SEED", "EXPLORE_SECONDS"].map(|name| std::env::var(name).unwrap_or("1".into()));
    let service = std::env::var("EXPLORE_SERVICE").map(|name| format!("--service={name}"));
    let args = Vec::from_iter(["--seed", &seed, "--seconds", &seconds].into_iter().chain(service.as_deref()));
    let outcome = explore(&lawful().await, &args).await;
    println!("{}", outcome.expect(0, &["no finding\n"]).stdout);
}
