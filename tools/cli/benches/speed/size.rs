//! What calls cost as the data grows, and the server's memory.

use std::time::Instant;

use bytes::Bytes;
use bythebook_test_support::process::{Scratch, Served};
use bythebook_test_support::{Project, Rig, Site, SiteCaller, client, send, text};
use serde_json::json;

use crate::load::{Table, each, fields, median};
use crate::process::peak_megabytes;
use crate::{BYTHEBOOK, LARGE, SMALL};

const UPLOAD_MEGABYTES: usize = 2_000;
const CALLS: usize = 200;
const SLOW_CALLS: usize = 5;

/// A small side and a large one, each on a server of its own.
async fn servers(folder: &Scratch) -> [Rig<Served>; 2] {
    [
        BYTHEBOOK.serve(&["--data", &folder.path("small")]).await,
        BYTHEBOOK.serve(&["--data", &folder.path("large")]).await,
    ]
}

/// Makes the call on the small side and on the large one in turns.
async fn compare(what: &str, sizes: [u64; 2], calls: usize, mut call: impl AsyncFnMut(usize)) {
    let mut times = [const { Vec::new() }; 2];
    for side in (0..2).cycle().take(2 * calls) {
        let start = Instant::now();
        call(side).await;
        times[side].push(start.elapsed().as_secs_f64() * 1e3);
    }
    let [small, large] = times.map(|times| median(times.into_iter()));
    println!("{what}: {small:.2} ms at {}, {large:.2} ms at {}, ratio {:.2}", sizes[0], sizes[1], large / small);
}

pub async fn simple_db() {
    let (folder, sizes) = (Scratch::new(), [SMALL, LARGE]);
    let rigs = servers(&folder).await;
    let tables = [Table::filled(&rigs[0], SMALL).await, Table::filled(&rigs[1], LARGE).await];
    let requests = [tables[0].deep_page(SMALL).await, tables[1].deep_page(LARGE).await];
    compare("a deep page", sizes, CALLS, async |side| tables[side].call("/records/list", requests[side].clone()).await)
        .await;
    println!("peak memory at {LARGE} records: {} MB", peak_of(&rigs[1]));

    let caller = &tables[1].caller;
    let ticket = caller.ok("/files/f/upload/start", json!({"content_type": "video/mp4"})).await;
    let chunks = std::iter::repeat_n(Bytes::from(vec![7; 1_000_000]), UPLOAD_MEGABYTES).map(Ok::<_, String>);
    let put = (client().put(text(&ticket["upload_url"])).header("content-type", "video/mp4"))
        .header("content-length", UPLOAD_MEGABYTES * 1_000_000)
        .body(reqwest::Body::wrap_stream(futures::stream::iter(chunks)));
    assert_eq!(send(put).await.status, 200);
    caller.create(json!({"f": {"upload": ticket["upload_id"]}})).await;
    println!("peak memory after also an upload of {UPLOAD_MEGABYTES} MB: {} MB", peak_of(&rigs[1]));
}

pub async fn sch3ma() {
    let (folder, sizes) = (Scratch::new(), [SMALL, LARGE]);
    let rigs = servers(&folder).await;
    let sides = [notes(&rigs[0], SMALL).await, notes(&rigs[1], LARGE).await];
    compare("sch3ma, a default list", sizes, CALLS, async |side| drop(sides[side].0.secret.get("/notes").await)).await;
    compare("sch3ma, an owner's list", sizes, CALLS, async |side| drop(sides[side].1.get("/notes").await)).await;
    compare("sch3ma, a get", sizes, CALLS, async |side| drop(sides[side].1.get(&sides[side].2).await)).await;
    for (what, path) in [
        ("another sort", "/notes?_sort=-n"),
        ("a rare filter", r#"/notes?_filter={"n":7}"#),
        ("a count", "/notes/_count"),
    ] {
        let call = async |side: usize| drop(sides[side].0.secret.get(path).await);
        compare(&format!("sch3ma, {what}"), sizes, SLOW_CALLS, call).await;
    }
    let (project, before) = (&sides[1].0, peak_of(&rigs[1]));
    let job = text(&project.secret.ok("POST /_export", "").await["data"]["id"]);
    rigs[1].advance(&project.user, 60_000).await;
    let url = text(&project.secret.get(&format!("/_export/{job}")).await["data"]["url"]);
    let bytes = client().get(url).send().await.unwrap().error_for_status().unwrap().bytes().await.unwrap().len();
    println!("sch3ma, peak memory: {before} MB, and {} MB after an export of {bytes} bytes", peak_of(&rigs[1]));
}

/// The project, a visitor who owns its oldest hundred records, and the path of one of those.
async fn notes(rig: &Rig<Served>, records: u64) -> (Project, SiteCaller, String) {
    let project = rig.project().await;
    let columns = json!({
        "n": {"type": "integer"}, "title": {"type": "text"}, "body": {"type": "text"},
        "visitor": {"type": "reference", "to": "users"},
    });
    project.define("notes", json!({"read": "owner:visitor", "create": "authenticated"}), columns).await;
    let [(early, _), (late, _)] = [rig.sign_in(&project, None).await, rig.sign_in(&project, None).await];
    each(records, async |number| if number < 100 { &early } else { &late }.ok("POST /notes", fields(number)).await)
        .await;
    let path = format!("/notes/{}", text(&early.get("/notes").await["data"][0]["id"]));
    (project, early, path)
}

pub async fn simple_host() {
    let (folder, sizes) = (Scratch::new(), [SMALL / 2, 5 * SMALL]);
    let rigs = servers(&folder).await;
    let mut sides = [orders(&rigs[0], sizes[0]).await, orders(&rigs[1], sizes[1]).await];
    let own_page = async |side: usize| drop(sides[side].1.get("/data/orders?mine=1").await);
    compare("Simple Host, a page of one's own entries", sizes, CALLS, own_page).await;
    compare("Simple Host, a delete for good", sizes, CALLS, async |side| {
        let (site, _, deleted) = &mut sides[side];
        site.key.ok(&format!("DELETE /collections/orders/deleted/{}", deleted.pop().unwrap()), "").await;
    })
    .await;
}

/// A site with edited entries of one visitor, and the ids of the oldest, which are deleted.
async fn orders(rig: &Rig<Served>, entries: u64) -> (Site, SiteCaller, Vec<u64>) {
    let site = rig.site().await;
    rig.control(&format!("sites/{}/settings", site.name), json!({"rate_limits": "lifted"})).await;
    site.key.ok("PUT /data/orders/kind", json!({"kind": "entries", "notify": "off"})).await;
    let (visitor, mut ids) = (rig.visitor(&site, "ann@example.org").await, Vec::new());
    for number in 0..entries {
        ids.push(visitor.ok("POST /data/orders", fields(number)).await["id"].as_u64().unwrap());
        visitor.ok(&format!("PATCH /data/orders/items/{}", ids[ids.len() - 1]), json!({"n": 0})).await;
    }
    ids.truncate(CALLS);
    for id in &ids {
        site.key.ok(&format!("DELETE /collections/orders/items/{id}"), "").await;
    }
    (site, visitor, ids)
}

fn peak_of(rig: &Rig<Served>) -> u64 {
    peak_megabytes(rig.server.process.id().unwrap()).unwrap()
}
