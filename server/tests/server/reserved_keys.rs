//! Keys that serde_json reserves under some of its features are stored and returned like any other.

use bythebook_test_support::Rig;
use serde_json::{Value, json};

/// Each key comes first in its object, where serde_json would look for it, with and without JSON text as its value.
fn objects() -> impl Iterator<Item = Value> {
    ["$serde_json::private::RawValue", "$serde_json::private::Number"]
        .into_iter()
        .flat_map(|key| [json!({key: "1"}), json!({key: [{key: true}], "other": {key: "not JSON"}})])
}

#[test]
fn no_feature_of_serde_json_reserves_a_key() {
    for object in objects() {
        assert_eq!(serde_json::from_str::<Value>(&object.to_string()).unwrap(), object);
    }
}

#[tokio::test]
async fn simple_db_stores_compares_and_defaults_them() {
    let rig = Rig::start().await;
    let table = rig.db("j: json, n: integer", json!({})).await.table();
    for (index, object) in objects().enumerate() {
        let record = table.create(json!({"j": object})).await;
        let column = format!("d{index}");
        table.ok("/columns/add", json!({"name": column, "type": "json", "default": object})).await;
        table.ok(&format!("{record}/update"), json!({"inc": {"n": 1}, "if": {"j": object}})).await;
        let found = table.walk(json!({"eq": {"j": object}})).await;
        assert_eq!((found.len(), &found[0]["j"], &found[0][&column]), (1, &object, &object));
        let page = bythebook_test_support::send(table.request(&format!("{record}/get"))).await;
        assert!(page.text.contains(&object.to_string()), "{}", page.text);
    }
}

#[tokio::test]
async fn simple_env_sets_and_patches_them() {
    let rig = Rig::start().await;
    let env = rig.env_caller(&rig.user().await).await;
    for mut object in objects() {
        let set = env.under(&env.new_set().await);
        set.ok("/set", object.clone()).await;
        set.ok("/patch", json!({"set": object})).await;
        set.ok("/patch", json!({"set": {"nested": object}})).await;
        object["nested"] = object.clone();
        assert_eq!(set.ok("/get", json!({})).await, object);
    }
}

#[tokio::test]
async fn simple_host_keeps_them_in_every_kind_of_data() {
    let rig = Rig::start().await;
    for object in objects() {
        let site = rig.site().await;
        let ann = rig.visitor(&site, "ann@example.org").await;
        assert_eq!(ann.ok("PUT /state", &object).await, object);
        let ops = json!({"ops": [
            {"op": "append", "path": "list", "value": object},
            {"op": "removeWhere", "path": "list", "match": object},
            {"op": "set", "path": "copy", "value": object},
        ]});
        let state = ann.ok("PATCH /state", ops).await;
        assert_eq!((&state["list"], &state["copy"]), (&json!([]), &object));

        for (kind, caller) in [("content", &site.key), ("mine", &ann)] {
            site.key.ok(&format!("PUT /data/{kind}/kind"), json!({"kind": kind})).await;
            caller.ok(&format!("PUT /data/{kind}"), &object).await;
            assert_eq!(caller.get(&format!("/data/{kind}")).await["data"], object);
        }

        ann.ok("POST /collections/notes", &object).await;
        assert_eq!(site.key.get("/collections/notes").await["items"][0]["data"], object);
        let csv = site.key.send("GET /collections/notes/export.csv", "").await;
        let key = object.as_object().unwrap().keys().next().unwrap();
        assert!(csv.text.starts_with(&format!("id,created_at,{key}")), "{}", csv.text);
    }
}
