//! The store as someone with its file sees it.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bythebook_test_support::{Rig, on_disk, text};
use serde_json::{Value, json};

pub struct RawStore(pub dynoxide::Database);

impl RawStore {
    pub fn open(folder: &Path) -> Self {
        Self(dynoxide::Database::new(folder.join("store.sqlite").to_str().unwrap()).unwrap())
    }

    /// The items whose partition starts with `prefix`.
    fn items(&self, prefix: &str) -> Vec<Value> {
        let (mut items, mut request) = (Vec::new(), json!({"TableName": "bythebook"}));
        loop {
            let page = json!(self.0.scan(serde_json::from_value(request.clone()).unwrap()).unwrap());
            items.extend(
                page["Items"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .filter(|item| text(&item["pk"]["S"]).starts_with(prefix))
                    .cloned(),
            );
            request["ExclusiveStartKey"] = page["LastEvaluatedKey"].clone();
            if request["ExclusiveStartKey"].is_null() {
                return items;
            }
        }
    }

    pub fn documents(&self, prefix: &str) -> Vec<String> {
        self.items(prefix).iter().filter_map(|item| item["doc"]["S"].as_str().map(str::to_owned)).collect()
    }

    pub fn edit(&self, prefix: &str, change: impl Fn(&str) -> String) {
        for mut item in self.items(prefix).into_iter().filter(|item| item.get("doc").is_some()) {
            item["doc"]["S"] = change(&text(&item["doc"]["S"])).into();
            self.0.put_item(serde_json::from_value(json!({"TableName": "bythebook", "Item": item})).unwrap()).unwrap();
        }
    }

    /// Adds a copy of each item that has `old` in its key, with `new` in place of it everywhere.
    pub fn copy_renamed(&self, prefix: &str, old: &str, new: &str) {
        for item in self.items(prefix).into_iter().filter(|item| text(&item["sk"]["S"]).contains(old)) {
            let request = json!({"TableName": "bythebook", "Item": item}).to_string().replace(old, new);
            self.0.put_item(serde_json::from_str(&request).unwrap()).unwrap();
        }
    }

    /// Every item as text, and whatever its strings hold in base64.
    fn everything(&self) -> String {
        let items = json!(self.items("")).to_string();
        let decoded: String = items
            .split(['"', '\\'])
            .filter_map(|word| STANDARD.decode(word).ok())
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
            .collect();
        items + &decoded
    }
}

#[tokio::test]
async fn no_key_name_or_value_of_a_set_is_in_the_store() {
    let folder = tempfile::tempdir().unwrap();
    let rig = Rig::with(on_disk(folder.path())).await;
    let owner = rig.env_caller(&rig.user().await).await;
    for repeats in [1, 40_000] {
        let set = format!("/{}", text(&owner.ok("/create", json!({"name": "a-plain-label"})).await["id"]));
        owner.ok(&format!("{set}/set"), json!({"HIDDEN_KEY": "hidden-value".repeat(repeats)})).await;
        owner.ok(&format!("{set}/patch"), json!({"set": {"HIDDEN_TOO": 1}})).await;
    }
    rig.server.stop().await;
    let everything = RawStore::open(folder.path()).everything();
    assert!(everything.contains("a-plain-label"), "the search has to see through base64");
    assert!(!everything.to_lowercase().contains("hidden"));
    assert!(!everything.contains(std::fs::read_to_string(folder.path().join("key")).unwrap().trim()));
}

#[tokio::test]
async fn old_chunks_are_collected() {
    let folder = tempfile::tempdir().unwrap();
    let rig = Rig::with(on_disk(folder.path())).await;
    let user = rig.user().await;
    let owner = rig.env_caller(&user).await;
    let (kept, deleted) = (owner.new_set().await, owner.new_set().await);
    for set in [&kept, &kept, &deleted] {
        owner.ok(&format!("{set}/set"), json!({"value": "x".repeat(400_000)})).await;
    }
    owner.ok(&format!("{deleted}/delete"), json!({})).await;
    rig.advance(&user, 1).await;
    rig.server.stop().await;
    assert_eq!(RawStore::open(folder.path()).documents("chunks#").len(), 2);
}

#[tokio::test]
async fn a_write_that_never_commits_leaves_the_old_set_and_its_chunks_are_collected() {
    let folder = tempfile::tempdir().unwrap();
    let rig = Rig::with(on_disk(folder.path())).await;
    let user = rig.user().await;
    let owner = rig.env_caller(&user).await;
    let set = owner.new_set().await;
    rig.control(&format!("users/{user}/faults"), json!({"failing": ["contention"]})).await;
    assert_eq!(owner.post(&format!("{set}/patch"), json!({"set": {"value": "x".repeat(20_000)}})).await.status, 409);
    rig.server.stop().await;
    assert!(!RawStore::open(folder.path()).documents("chunks#").is_empty());

    let rig = Rig::with(on_disk(folder.path())).await;
    assert_eq!(owner.moved_to(&rig.url("simple-env")).ok(&format!("{set}/get"), json!({})).await, json!({}));
    rig.advance(&user, 3_600_000).await;
    rig.server.stop().await;
    assert!(RawStore::open(folder.path()).documents("chunks#").is_empty());
}

#[tokio::test]
async fn another_sets_bytes_give_a_clear_error_and_are_not_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let rig = Rig::with(on_disk(folder.path())).await;
    let owner = rig.env_caller(&rig.user().await).await;
    let sets = [owner.new_set().await, owner.new_set().await];
    rig.server.stop().await;
    let store = RawStore::open(folder.path());
    let head = |set: &str| serde_json::from_str::<Value>(&store.documents(&format!("env#{}", &set[1..]))[0]).unwrap();
    let (victim, mut swapped) = (format!("env#{}", &sets[0][1..]), head(&sets[0]));
    swapped["values"] = head(&sets[1])["values"].clone();
    store.edit(&victim, |_| swapped.to_string());
    drop(store);

    let rig = Rig::with(on_disk(folder.path())).await;
    let owner = owner.moved_to(&rig.url("simple-env"));
    for route in ["get", "set", "patch"] {
        let answer = owner.post(&format!("{}/{route}", sets[0]), json!({"set": {"a": 1}})).await;
        assert_eq!((answer.status, answer.text.contains("cannot be decrypted")), (500, true), "{route}");
    }
    rig.server.stop().await;
    assert_eq!(RawStore::open(folder.path()).documents(&victim), [swapped.to_string()]);
}
