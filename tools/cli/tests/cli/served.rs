//! `bythebook serve` as a process of its own.

use std::fs::File;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::{Child, Command};

use crate::command::{Scratch, command};
use crate::rig::Rig;

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Served {
    pub process: Child,
    /// Holds `target.toml`, and both output streams in `log`.
    pub scratch: Scratch,
}

pub async fn serve(args: &[&str]) -> Rig<Served> {
    start(|target| command(&[&["serve", "--port", "0", "--write-target", target], args].concat())).await
}

/// `command_for` gets the path of the target file that the server is to write.
pub async fn start(command_for: impl FnOnce(&str) -> Command) -> Rig<Served> {
    let scratch = Scratch::new();
    let (target, log) = (scratch.path("target.toml"), File::create(scratch.path("log")).unwrap());
    let mut command = command_for(&target);
    let mut process =
        command.stdin(Stdio::null()).stdout(log.try_clone().unwrap()).stderr(log).kill_on_drop(true).spawn().unwrap();
    until("the server is up", async || {
        assert!(process.try_wait().unwrap().is_none(), "{}", scratch.read("log"));
        std::fs::exists(&target).unwrap()
    })
    .await;
    Rig::at(&scratch.read("target.toml"), Served { process, scratch })
}

pub async fn until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let wait = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(PATIENCE, wait).await.unwrap_or_else(|_| panic!("waited in vain until {what}"));
}

impl Served {
    pub async fn terminate(&self) {
        let id = self.process.id().unwrap();
        crate::command::shell(&format!("kill {id}")).await.expect(0, &[]);
    }
}
