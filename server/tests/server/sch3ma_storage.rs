//! What a sch3ma project leaves in the store, and what it survives.

use bythebook_test_support::dynamodb::TornStore;
use bythebook_test_support::{Project, Rig, on_disk};
use serde_json::json;

use crate::raw_store::RawStore;

const DAY_MS: u64 = 86_400_000;

async fn notes(rig: &Rig) -> Project {
    let project = rig.project().await;
    let fields = json!({"text": {"type": "text"}, "n": {"type": "integer"}});
    project.define("notes", json!({"create": "public"}), fields).await;
    project
}

#[tokio::test]
async fn what_expires_or_is_destroyed_leaves_the_store_and_the_rest_survives_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let rig = Rig::with(on_disk(folder.path())).await;
    let (short, long) = (json!({"text": "gone"}), json!({"text": "gone ".repeat(80_000)}));
    for end in ["purge", "record", "field", "collection", "project"] {
        let project = notes(&rig).await;
        for (key, body) in [&short, &long].into_iter().enumerate() {
            let id = project.create(&format!("notes?_idempotency_key={key}"), body.clone()).await;
            if let "purge" | "record" = end {
                project.secret.ok(&format!("DELETE /notes/{id}?_purge={}", end == "purge"), "").await;
            }
        }
        match end {
            "field" => drop(project.confirm("PATCH /_schemas/notes", json!({"fields": {"text": null}})).await),
            "collection" => drop(project.confirm("DELETE /_schemas/notes", json!({})).await),
            "project" => drop(rig.control(&format!("projects/{}/delete", project.id), json!({})).await),
            _ => {}
        }
        rig.advance(&project.user, 31 * DAY_MS).await;
        let usage = rig.project_of(&project.user).await.secret.get("/_usage").await["data"]["account"].take();
        assert_eq!(
            (&usage["records"], usage["stored_bytes"].as_u64() < Some(100)),
            (&json!(if end == "field" { 2 } else { 0 }), true),
            "{end}"
        );
    }
    let (kept, text) = (notes(&rig).await, "\"✓".repeat(10_000));
    let id = kept.create("notes", json!({"text": text})).await;
    rig.server.stop().await;
    let store = RawStore::open(folder.path());
    assert_eq!(store.documents("parts#").len(), 1);
    assert!(store.documents("data#").iter().all(|document| !document.contains("gone")));
    assert_eq!(store.documents("jobs#"), [""; 0]);
    drop(store);

    let rig = Rig::with(on_disk(folder.path())).await;
    assert_eq!(kept.moved_to(&rig.url("sch3ma")).secret.get(&format!("/notes/{id}")).await["data"]["text"], text);
}

#[tokio::test]
async fn a_repeat_during_a_torn_write_is_replayed_and_writes_nothing() {
    let store = TornStore::start().await;
    while store.has_tears_left() {
        let here = notes(&store.first).await;
        let there = here.moved_to(&store.second.url("sch3ma"));
        let update = format!("PATCH /notes/{}?_version=1&_idempotency_key=k", here.create("notes", json!({})).await);
        let (first, second) =
            store.overlap(here.secret.ok(&update, json!({"n": 1})), there.secret.ok(&update, json!({"n": 1}))).await;
        assert_eq!((&first, &here.secret.get("/notes").await["data"][0]), (&second, &first["data"]));
    }
}

#[tokio::test]
async fn a_large_record_is_never_read_as_a_mix_of_two_writes() {
    let store = TornStore::start().await;
    while store.has_tears_left() {
        let here = notes(&store.first).await;
        let (there, [old, new]) =
            (here.moved_to(&store.second.url("sch3ma")), ["a", "b"].map(|letter| letter.repeat(300_000)));
        let path = format!("/notes/{}", here.create("notes", json!({"text": old})).await);
        let update = format!("PATCH {path}");
        let (_, read) = store.overlap(here.secret.ok(&update, json!({"text": new})), there.secret.get(&path)).await;
        assert!(read["data"]["text"] == if read["data"]["version"] == 1 { old } else { new });
    }
}

#[tokio::test]
async fn no_write_lands_under_a_definition_that_a_torn_change_has_replaced() {
    let store = TornStore::start().await;
    while store.has_tears_left() {
        let here = notes(&store.first).await;
        let there = here.moved_to(&store.second.url("sch3ma"));
        let change = here.confirm("PATCH /_schemas/notes", json!({"fields": {"n": {"type": "integer", "max": 0}}}));
        let (_, created) = store.overlap(change, there.signed_out.send("POST /notes", json!({"n": 1}))).await;
        assert_eq!(here.count("notes").await, u64::from(created.status == 201), "{}", created.text);
        assert_eq!(there.signed_out.refusal("POST /notes", json!({"n": 1})).await, "400 validation_failed");
    }
}
