//! Two servers act as one, on a store that throttles calls, and cancels and tears commits.

use std::time::Duration;

use bythebook_spec::Builtin;
use bythebook_test_support::Rig;
use bythebook_test_support::dynamodb::{Event, Faults, FlakyStore};

use crate::command::{Scratch, command, run};
use crate::served::{Served, start};
use crate::turns::target_taking_turns;

/// Eight failures in a row, which would make a server give up, stay too rare to be seen.
const FAULTS: Faults = Faults {
    throttle: 0.02,
    leave_keys: 0.1,
    cancel: 0.1,
    lose_answer: 0.04,
    tear: 0.7,
    longest_lock: Duration::from_millis(10),
};
const EVENTS: [Event; 9] = [
    Event::Throttled,
    Event::KeysLeft,
    Event::CancelledAsConflict,
    Event::CancelledAsThrottled,
    Event::AnswerLost,
    Event::TokenRepeated,
    Event::Torn,
    Event::MetLock,
    Event::ConditionFailed,
];
/// The words in the ids of the scenarios whose calls race.
const RACING_WORDS: [&str; 8] =
    ["race", "races", "racing", "concurrent", "patterns", "many-at-once", "name-at-once", "burst"];
/// One episode in this many is a race.
const RACE_EVERY: u64 = 6;

struct Pair {
    store: FlakyStore,
    servers: [Rig<Served>; 2],
    target: String,
    _home: Scratch,
}

/// `EXPLORE_SEED` and `EXPLORE_SECONDS` make it a long run.
fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

impl Pair {
    async fn start() -> Self {
        let (store, home) = (FlakyStore::start(setting("EXPLORE_SEED", 1), FAULTS).await, Scratch::new());
        // With one home folder, the servers share their key and their files.
        let server = || {
            start(|target| {
                let mut serve = command(&["serve", "--port=0", "--write-target", target]);
                serve.args(["--dynamodb-endpoint", &store.url]).env("HOME", home.path(""));
                serve
            })
        };
        let servers = [server().await, server().await];
        let target = home.write("target.toml", target_taking_turns(&servers).await);
        Self { store, servers, target, _home: home }
    }

    /// The command has to pass, and to meet every kind of fault.
    async fn passes(&self, args: &[&str], phrase: &str) {
        let outcome = run(&[args, &["--target", &self.target]].concat()).await;
        let events = self.store.take_events();
        println!("{events:?}");
        for rig in self.servers.iter().filter(|_| outcome.code != 0) {
            println!("{}", rig.server.scratch.read("log"));
        }
        println!("{}", outcome.expect(0, &[phrase]).stdout);
        for event in EVENTS {
            assert!(events.contains_key(&event), "no {event:?} in {events:?}");
        }
    }
}

fn is_racing(id: &str) -> bool {
    if let Some((_, episode)) = id.split_once("/explore/") {
        return episode.parse::<u64>().unwrap().is_multiple_of(RACE_EVERY);
    }
    let words = format!("-{}-", id.replace('/', "-"));
    RACING_WORDS.iter().any(|word| words.contains(&format!("-{word}-")))
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes half a minute"]
async fn the_races_of_the_suite_pass() {
    let listed = run(&["check", "--list"]).await.expect(0, &[]).stdout;
    let ids = listed.lines().filter_map(|line| line.split('\t').next()).filter(|id| is_racing(id));
    let only = Vec::from_iter(ids.map(|id| format!("--only={id}")));
    let services = Builtin::ALL.iter().map(|builtin| builtin.name());
    for part in services.flat_map(|service| [service.to_owned(), format!("{service}/explore")]) {
        assert!(only.iter().any(|only| only.starts_with(&format!("--only={part}/"))), "no race in {part}");
    }
    let args = Vec::from_iter(["check", "--strict"].into_iter().chain(only.iter().map(String::as_str)));
    Pair::start().await.passes(&args, "verdict: conforms").await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes half a minute"]
async fn explore_has_no_finding() {
    let (seed, seconds) = (setting("EXPLORE_SEED", 1).to_string(), setting("EXPLORE_SECONDS", 0).to_string());
    Pair::start().await.passes(&["explore", "--seed", &seed, "--seconds", &seconds], "no finding\n").await;
}
