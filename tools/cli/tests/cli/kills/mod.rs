//! SIGKILL under load on all four services. Each writer has calls under way, which may or may not have taken effect;
//! all that was acknowledged has to be there, once and whole.
//!
//! Each service has `write`, which never returns, `verify` for after a restart, and `finish` for after the last one.

mod allowance;
mod progress;
mod sch3ma;
mod sch3ma_purge;
mod simple_db;
mod simple_env;
mod simple_host;

use std::ops::Range;
use std::time::Duration;

use bythebook_test_support::Rig;
use futures::FutureExt;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use self::allowance::FullAccount;
use self::progress::Progress;
use self::sch3ma::Sch3ma;
use self::simple_db::SimpleDb;
use self::simple_env::SimpleEnv;
use self::simple_host::SimpleHost;
use crate::command::Scratch;
use crate::served::{Served, serve};

const DEFAULT_KILLS: u64 = 20;
/// Each check reads all the data, so a long run on one folder would take quadratic time.
const KILLS_PER_FOLDER: u64 = 20;
/// A server's life is counted in acknowledged writes, so that a slow machine tests as much as a fast one.
const WRITES_BEFORE_A_KILL: Range<u64> = 0..80;
/// Keeps a kill from always following an answer.
const EXTRA_MICROSECONDS: Range<u64> = 0..20_000;
/// A purge is short beside the making of its records, so one kill in this many waits for one.
const PURGE_EVERY: u64 = 4;

/// A data folder, the server that now runs on it, and what was written to it.
struct Run {
    server: Served,
    rig: Rig<()>,
    folder: Scratch,
    /// Owns the data of `db` and `env`.
    user: String,
    first_usage: u64,
    db: SimpleDb,
    env: SimpleEnv,
    full: FullAccount,
    host: SimpleHost,
    sch3ma: Sch3ma,
}

/// An object of about `bytes`, each part of which shows its version.
fn large_object(version: u64, bytes: usize) -> Value {
    json!({"first": version, "long": format!("{version:09} ").repeat(bytes / 10), "last": version})
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_else(|| panic!("{value} is no count"))
}

fn sorted(numbers: impl IntoIterator<Item = u64>) -> Vec<u64> {
    let mut numbers = Vec::from_iter(numbers);
    numbers.sort_unstable();
    numbers
}

/// The process is apart from its addresses, so that it can be killed while writers use them.
async fn start_on(folder: &Scratch) -> (Served, Rig<()>) {
    let server = serve(&["--data", &folder.path("data")]).await.server;
    let rig = Rig::at(&server.scratch.read("target.toml"), ());
    (server, rig)
}

impl Run {
    async fn start() -> Self {
        let folder = Scratch::new();
        let (server, rig) = start_on(&folder).await;
        // The record stays to the end, so that usage which is too low shows as well.
        let kept = rig.db("n: integer", json!({})).await;
        kept.table().create(json!({})).await;
        let (first_usage, user) = (rig.usage(&kept.user).await, kept.user);
        let (db, env, full, host, sch3ma) = tokio::join!(
            SimpleDb::new(&rig, &user).boxed_local(),
            SimpleEnv::new(&rig, &user).boxed_local(),
            FullAccount::new(&rig).boxed_local(),
            SimpleHost::new(&rig).boxed_local(),
            Sch3ma::new(&rig).boxed_local(),
        );
        Self { server, rig, folder, user, first_usage, db, env, full, host, sch3ma }
    }

    async fn write_until_killed(&mut self, round: u64, random: &mut StdRng, progress: &Progress) {
        let rig = &self.rig;
        self.db.change_sorts(rig, round).await;
        let writes = futures::future::join_all([
            self.db.write(rig, progress).boxed_local(),
            self.env.write(progress).boxed_local(),
            self.full.write(progress).boxed_local(),
            self.host.write(progress).boxed_local(),
            self.sch3ma.write(progress).boxed_local(),
        ]);
        let kill = async {
            let delay = if round % PURGE_EVERY == PURGE_EVERY - 1 {
                progress.next_start_of(sch3ma_purge::PURGE).await.mul_f64(random.random())
            } else {
                progress.after_writes(random.random_range(WRITES_BEFORE_A_KILL)).await;
                Duration::from_micros(random.random_range(EXTRA_MICROSECONDS))
            };
            tokio::time::sleep(delay).await;
            // The connections are still open, so the server has no warning.
            self.server.process.start_kill().unwrap();
        };
        tokio::select! {
            _ = writes => unreachable!("the writers never end"),
            () = kill => progress.count_kill(),
        }
        self.server.process.wait().await.unwrap();
    }

    async fn restart_and_verify(&mut self, progress: &Progress) {
        (self.server, self.rig) = start_on(&self.folder).await;
        let rig = &self.rig;
        tokio::join!(
            self.db.verify(rig, progress).boxed_local(),
            self.env.verify(rig, progress).boxed_local(),
            self.full.verify(rig, progress).boxed_local(),
            self.host.verify(rig, progress).boxed_local(),
            self.sch3ma.verify(rig, progress).boxed_local(),
        );
    }

    async fn finish(mut self) {
        let rig = &self.rig;
        tokio::join!(
            self.db.finish(rig).boxed_local(),
            self.env.finish().boxed_local(),
            self.full.finish(rig).boxed_local(),
            self.host.finish().boxed_local(),
            self.sch3ma.finish().boxed_local(),
        );
        // Uploads that a kill left without a record expire.
        rig.advance(&self.user, 7 * 86_400_000).await;
        assert_eq!(rig.usage(&self.user).await, self.first_usage);
    }
}

/// `scripts/kill-test` sets `BYTHEBOOK_KILLS` for a long run.
#[tokio::test]
#[ignore = "takes a minute"]
async fn kills_lose_nothing() {
    let kills = std::env::var("BYTHEBOOK_KILLS").map_or(DEFAULT_KILLS, |kills| kills.parse().unwrap());
    let (progress, mut previous) = (Progress::default(), None);
    for (seed, done) in (1..).zip((0..kills).step_by(KILLS_PER_FOLDER as usize)) {
        let rounds = KILLS_PER_FOLDER.min(kills - done);
        println!("kills {} to {} of {kills}, with seed {seed}", done + 1, done + rounds);
        let next = async {
            let (mut run, mut random) = (Run::start().await, StdRng::seed_from_u64(seed));
            for round in 0..rounds {
                run.write_until_killed(round, &mut random, &progress).await;
                run.restart_and_verify(&progress).await;
            }
            run
        };
        // The end of a run waits for idempotency keys to be freed, so the next one starts meanwhile.
        let ending = futures::future::OptionFuture::from(previous.map(Run::finish));
        previous = Some(tokio::join!(next.boxed_local(), ending.boxed_local()).0);
    }
    println!("{progress}");
    previous.expect("BYTHEBOOK_KILLS is at least 1").finish().await;
    if kills >= DEFAULT_KILLS {
        progress.assert_each_kind_was_written();
    }
}
