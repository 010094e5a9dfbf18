//! What calls read and write, counted between the server and its store.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use bythebook_test_support::dynamodb::{Call, StoreProxy, at_endpoint, engine};
use bythebook_test_support::{Rig, text};
use serde_json::{Value, json};

/// A server that runs no job by itself, and each call to its store with the answer.
struct Watched {
    rig: Rig,
    calls: Arc<Mutex<Vec<(Call, Value)>>>,
}

impl Watched {
    async fn start() -> Self {
        let calls = Arc::new(Mutex::new(Vec::new()));
        let seen = Arc::clone(&calls);
        let proxy = StoreProxy::start(move |call: Call| {
            let (status, output) = if call.is_job_poll() { (200, json!({"Items": []})) } else { call.forward() };
            seen.lock().unwrap().extend((!call.is_job_poll()).then(|| (call, output.clone())));
            std::future::ready((status, output))
        });
        Self { rig: proxy.await.rig, calls }
    }

    async fn during(&self, request: impl Future) -> Vec<(Call, Value)> {
        self.calls.lock().unwrap().clear();
        request.await;
        std::mem::take(&mut self.calls.lock().unwrap())
    }

    /// How many items the request asks for by key, or gets from a query.
    async fn reads(&self, request: impl Future) -> usize {
        let count = |(call, output): &(Call, Value)| {
            let items = output["Items"].as_array().or(call.input["RequestItems"]["bythebook"]["Keys"].as_array());
            items.map_or(usize::from(call.operation == "GetItem"), Vec::len)
        };
        self.during(request).await.iter().map(count).sum()
    }
}

#[tokio::test]
async fn a_get_from_a_table_whose_settings_are_unchanged_reads_one_item_beside_the_record() {
    let watched = Watched::start().await;
    let table = watched.rig.db("n: integer", json!({})).await.table();
    let get = format!("{}/get", table.create(json!({})).await);
    assert_eq!(watched.reads(table.ok(&get, json!({}))).await, 2);
}

#[tokio::test]
async fn each_change_of_settings_on_one_server_holds_on_another_from_the_next_request() {
    let url = engine().await;
    let (one, other) = (Rig::with(at_endpoint(&url)).await, Rig::with(at_endpoint(&url)).await);
    for change in ["access", "traffic", "allowance", "unregister", "limit", "delete"] {
        let db = one.db("n: integer", json!({})).await;
        let guest = one.guest(&db).await.0.moved_to(&other.url("simple-db"));
        let (get, app) = (format!("{}/get", guest.create(json!({})).await), format!("apps/{}", db.app));
        guest.ok(&get, json!({})).await;
        match change {
            "access" => {
                let access = json!({"read_group": one.group(&db.user, &[]).await, "write_group": null});
                db.table().ok("/access/set", access).await;
            }
            "traffic" => one.set_account(&db.user, json!({"traffic": "exhausted"})).await,
            "allowance" => one.set_account(&db.user, json!({"storage_allowance_bytes": 1})).await,
            "unregister" => drop(one.control(&format!("{app}/unregister"), json!({})).await),
            "limit" => {
                let limit = json!({"service": "simple-db", "max_requests": 0, "window_ms": 60_000});
                one.control(&format!("{app}/limit"), limit).await;
            }
            _ => drop(db.owner.ok("/delete", json!({})).await),
        }
        assert_eq!(guest.post(&get, json!({})).await.status, if change == "limit" { 429 } else { 404 }, "{change}");
    }
}

#[tokio::test]
async fn own_entries_and_a_delete_for_good_read_as_much_in_a_long_list_as_in_a_short_one() {
    let (watched, mut reads) = (Watched::start().await, Vec::new());
    for entries in [10, 60] {
        let site = watched.rig.site().await;
        watched.rig.control(&format!("sites/{}/settings", site.name), json!({"rate_limits": "lifted"})).await;
        site.key.ok("PUT /data/orders/kind", json!({"kind": "entries"})).await;
        let (ann, mut ids) = (watched.rig.visitor(&site, "ann@example.org").await, Vec::new());
        for number in 0..entries {
            ids.push(ann.ok("POST /data/orders", "{}").await["id"].take());
            ann.ok(&format!("PATCH /data/orders/items/{}", ids[number]), json!({"n": 1})).await;
        }
        // More changes than one transaction deletes.
        for number in 0..35 {
            ann.ok(&format!("PATCH /data/orders/items/{}", ids[0]), json!({"n": number})).await;
        }
        site.key.ok(&format!("DELETE /collections/orders/items/{}", ids[0]), "").await;
        let purge = format!("DELETE /collections/orders/deleted/{}", ids[0]);
        reads.push([
            watched.reads(ann.get("/data/orders?mine=1&limit=5")).await,
            watched.reads(site.key.ok(&purge, "")).await,
        ]);
        let history = site.key.get("/collections/orders/history?limit=200").await["history"].take();
        assert_eq!(
            Vec::from_iter(history.as_array().unwrap().iter().rev().map(|change| &change["item_id"])),
            Vec::from_iter(&ids[1..])
        );
    }
    assert_eq!(reads[0], reads[1]);
}

#[tokio::test]
async fn sch3mas_default_list_an_owners_list_and_a_get_read_as_much_among_many_records_as_among_few() {
    let (watched, mut reads) = (Watched::start().await, Vec::new());
    for others in [10, 60] {
        let project = watched.rig.project().await;
        let owner = json!({"visitor": {"type": "reference", "to": "users"}});
        project.define("notes", json!({"read": "owner:visitor", "create": "authenticated"}), owner).await;
        let (ann, _) = watched.rig.sign_in(&project, None).await;
        let get = format!("/notes/{}", text(&ann.ok("POST /notes", "{}").await["data"]["id"]));
        for number in 0..2 * others {
            let id = project.create("notes", json!({})).await;
            if number >= others {
                project.secret.ok(&format!("DELETE /notes/{id}"), "").await;
            }
        }
        let list = "/notes?_limit=5";
        reads.push([
            watched.reads(project.secret.get(list)).await,
            watched.reads(ann.get(list)).await,
            watched.reads(ann.get(&get)).await,
        ]);
    }
    assert_eq!(reads[0], reads[1]);
}

#[tokio::test]
async fn a_large_set_is_written_across_partitions_outside_transactions_and_collected_later() {
    let watched = Watched::start().await;
    let user = watched.rig.user().await;
    let env = watched.rig.env_caller(&user).await;
    let (set, values) = (format!("{}/set", env.new_set().await), json!({"LONG": "x".repeat(1_200_000)}));
    env.ok(&set, values.clone()).await;
    let calls = watched.during(env.ok(&set, values)).await;
    let of = |calls: &[(Call, Value)], operation: &str| {
        Vec::from_iter(calls.iter().filter(|(call, _)| call.operation == operation).map(|(call, _)| call.input.clone()))
    };
    let partitions: HashSet<_> = of(&calls, "PutItem").iter().map(|put| text(&put["Item"]["pk"]["S"])).collect();
    assert_eq!((partitions.len(), of(&calls, "DeleteItem").len()), (5, 0));
    assert!(of(&calls, "TransactWriteItems").iter().all(|input| input.to_string().len() < 5_000));
    assert_eq!(of(&watched.during(watched.rig.advance(&user, 1)).await, "DeleteItem").len(), 5);
}
