//! sch3ma: a parent gets children that cascade and watchers that are set to null, and is then purged.

use bythebook_test_support::{Project, SiteCaller, text};
use futures::future::join_all;
use serde_json::{Value, json};

use super::progress::{Kind, Progress};
use super::sch3ma::{Keyed, listed};
use super::{number, sorted};

pub const PURGE: Kind = "sch3ma cascading purge";
const PREPARE: Kind = "sch3ma batch of referrers";

pub const COLLECTIONS: [&str; 3] = ["parents", "children", "watchers"];
/// A child takes three of a transaction's 100 writes.
const CHILDREN: u64 = 40;
const CHILDREN_AT_ONCE: u64 = 10;
const WATCHERS: usize = 3;

pub struct Purges {
    watchers: Vec<String>,
    purged: u64,
    parent: String,
    step: Step,
}

/// What is under way. All writes have keys, so a step that a kill broke off is simply sent again.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Parent,
    Watchers,
    Children { done: u64 },
    Purge,
}

impl Purges {
    pub async fn new(project: &Project) -> Self {
        let parent = |on_delete| json!({"type": "reference", "to": "parents", "on_delete": on_delete});
        let fields = [
            json!({}),
            json!({"n": {"type": "integer"}, "parent": parent("cascade")}),
            json!({"parent": parent("set_null")}),
        ];
        for (name, fields) in COLLECTIONS.into_iter().zip(fields) {
            project.define(name, json!({}), fields).await;
        }
        let watchers = join_all((0..WATCHERS).map(|_| project.create("watchers", json!({})))).await;
        Self { watchers, purged: 0, parent: String::new(), step: Step::Parent }
    }

    fn keyed(&self, call: String, name: impl std::fmt::Display, body: Value) -> Keyed {
        Keyed { call, key: format!("purge-{}-{name}", self.purged), body }
    }

    fn purge(&self) -> Keyed {
        self.keyed(format!("DELETE /parents/{}?_purge=true", self.parent), "purge", json!({}))
    }

    pub async fn write(&mut self, secret: &SiteCaller, progress: &Progress) {
        let send_all = async |writes: Vec<Keyed>| {
            progress.track(PREPARE, join_all(writes.iter().map(|write| write.send(secret)))).await
        };
        loop {
            self.step = match self.step {
                Step::Parent => {
                    let answers = send_all(vec![self.keyed("POST /parents".into(), "parent", json!({}))]).await;
                    self.parent = text(&answers[0].0["id"]);
                    Step::Watchers
                }
                Step::Watchers => {
                    let point = |id| self.keyed(format!("PATCH /watchers/{id}"), id, json!({"parent": self.parent}));
                    send_all(self.watchers.iter().map(point).collect()).await;
                    Step::Children { done: 0 }
                }
                Step::Children { done: CHILDREN } => Step::Purge,
                Step::Children { done } => {
                    let create = |n| self.keyed("POST /children".into(), n, json!({"n": n, "parent": self.parent}));
                    send_all((done..done + CHILDREN_AT_ONCE).map(create).collect()).await;
                    Step::Children { done: done + CHILDREN_AT_ONCE }
                }
                Step::Purge => {
                    progress.track(PURGE, self.purge().expect(secret, false)).await;
                    self.purged += 1;
                    Step::Parent
                }
            };
        }
    }

    pub async fn verify(&mut self, project: &Project, progress: &Progress) {
        // The children come first, so that their list is the request which meets a purge that broke off.
        let children = listed(project, "children").await;
        let (parents, watchers) = (listed(project, "parents").await, listed(project, "watchers").await);
        if self.step == Step::Purge && parents.is_empty() {
            progress.count_unanswered(PURGE, true);
            self.purge().expect(&project.secret, true).await;
            (self.purged, self.step) = (self.purged + 1, Step::Parent);
        }
        let step = self.step;
        match step {
            Step::Parent => assert!(parents.len() <= 1, "{parents:?}"),
            _ => assert_eq!(Vec::from_iter(parents.iter().map(|parent| text(&parent["id"]))), [self.parent.as_str()]),
        }

        let (acknowledged, sent) = match step {
            Step::Parent | Step::Watchers => (0, 0),
            Step::Children { done } => (done, done + CHILDREN_AT_ONCE),
            Step::Purge => (CHILDREN, CHILDREN),
        };
        let numbers = sorted(children.iter().map(|child| number(&child["n"])));
        let expected = (0..sent).filter(|n| *n < acknowledged || numbers.contains(n));
        assert_eq!(numbers, Vec::from_iter(expected), "the children at {step:?}");
        assert!(children.iter().all(|child| child["parent"]["id"] == self.parent), "{children:?}");

        assert_eq!(watchers.len(), WATCHERS);
        for watcher in &watchers {
            let refers = !watcher["parent"].is_null();
            assert!(step == Step::Watchers || refers == (step != Step::Parent), "{watcher} at {step:?}");
            assert!(!refers || watcher["parent"]["id"] == self.parent, "{watcher}");
            // Each parent adds one version when it is set, and one when it is purged.
            assert_eq!(watcher["version"], 1 + 2 * self.purged + u64::from(refers), "{watcher} at {step:?}");
        }
    }

    pub async fn finish(&self, project: &Project) {
        for collection in ["parents", "watchers"] {
            for record in listed(project, collection).await {
                project.secret.ok(&format!("DELETE /{collection}/{}?_purge=true", text(&record["id"])), "").await;
            }
        }
    }
}
