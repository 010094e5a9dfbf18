//! simple-env: a set of several chunks that is replaced again and again.

use bythebook_test_support::{Caller, Rig};
use serde_json::json;

use super::progress::{Kind, Progress};
use super::{large_object, number};

const SET: Kind = "simple-env set in chunks";

/// More than two chunks.
const SET_BYTES: usize = 700_000;

pub struct SimpleEnv {
    set: Caller,
    version: u64,
}

impl SimpleEnv {
    pub async fn new(rig: &Rig<()>, user: &str) -> Self {
        let owner = rig.env_caller(user).await;
        let set = owner.under(&owner.new_set().await);
        set.ok("/set", large_object(0, SET_BYTES)).await;
        Self { set, version: 0 }
    }

    pub async fn write(&mut self, progress: &Progress) {
        loop {
            progress.track(SET, self.set.ok("/set", large_object(self.version + 1, SET_BYTES))).await;
            self.version += 1;
        }
    }

    pub async fn verify(&mut self, rig: &Rig<()>, progress: &Progress) {
        self.set = self.set.moved_to(&rig.url("simple-env"));
        let values = self.set.ok("/get", json!({})).await;
        progress.settle(SET, &mut self.version, number(&values["first"]));
        assert!(values == large_object(self.version, SET_BYTES), "the set is a mix");
    }

    pub async fn finish(&self) {
        self.set.ok("/delete", json!({})).await;
    }
}
