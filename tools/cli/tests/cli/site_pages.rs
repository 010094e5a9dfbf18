//! The pages in `site/` use Simple Host's browser helper, in Chromium, against `serve --site`.

use bythebook_test_support::{Rig, SiteCaller};
use serde_json::{Value, json};

use crate::chromium::{Chromium, Tab};
use crate::serve_sites::announced;
use crate::served::{Served, serve, until};

const ANN: &str = "ann@example.org";
const BOB: &str = "bob@example.org";

/// Page code for `refusal(promise)`, which gives the status and the code that it rejects with.
const REFUSAL: &str = "const refusal = (call) => call.then(() => 'no refusal', (e) => `${e.status} ${e.code}`);";

struct Shop {
    rig: Rig<Served>,
    browser: Chromium,
    key: SiteCaller,
}

impl Shop {
    async fn start(kinds: &[(&str, &str)]) -> Self {
        let rig = serve(&["--site", "shop=tools/cli/tests/cli/site"]).await;
        let url = format!("{}/v1/sites/shop", rig.url("simple-host"));
        let key = SiteCaller { url, headers: vec![("x-api-key", announced(&rig, "shop", "key"))] };
        for (name, kind) in kinds {
            key.ok(&format!("PUT /data/{name}/kind"), json!({"kind": kind})).await;
        }
        Self { rig, browser: Chromium::start(), key }
    }

    fn url(&self, page: &str) -> String {
        format!("{}/{page}", announced(&self.rig, "shop", "address"))
    }

    async fn open(&self, page: &str) -> Tab<'_> {
        self.browser.open(&self.url(page)).await
    }

    async fn open_as(&self, email: &str, page: &str) -> Tab<'_> {
        let tab = self.open(page).await;
        tab.run("setTimeout(SH.signIn)").await;
        pass_the_stand_in(&tab, email).await;
        tab
    }

    async fn code_in_the_terminal(&self, email: &str) -> String {
        let (log, start) = (|| self.rig.server.scratch.read("log"), format!("code of {email} for the site shop: "));
        until("the code is printed", async || log().contains(&start)).await;
        log().split_once(&start).unwrap().1[..6].into()
    }
}

async fn pass_the_stand_in(tab: &Tab<'_>, email: &str) {
    tab.shows("This is not Google").await;
    tab.fill("email", email).await;
    tab.press("Sign in").await;
    tab.wait_until("window.SH").await;
}

async fn run(tab: &Tab<'_>, body: &str) -> Value {
    tab.run(&format!("{REFUSAL} {body}")).await
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_visitor_signs_in_by_code_and_signs_the_guestbook() {
    let shop = Shop::start(&[]).await;
    let (tab, email) = (shop.open("").await, "ann&lt@example.org");
    tab.shows("Signatures… 0").await;
    tab.fill("email", email).await;
    tab.press("Email me a code").await;
    tab.fill("code", "wrong").await;
    tab.press("Sign in").await;
    tab.shows("the code is wrong").await;
    tab.fill("code", &shop.code_in_the_terminal(email).await).await;
    tab.press("Sign in").await;
    tab.shows(&format!("Signed in as {email} · Sign out")).await;
    tab.fill("greeting", "Grüße").await;
    tab.press("Sign the book").await;
    tab.shows("Signatures… 1").await;
    shop.open("").await.shows("Grüße").await;
    assert_eq!(shop.key.get("/collections/guestbook").await["items"][0]["by"], email);

    let stale_put = "const { etag } = await SH.state.get();
        await SH.state.put({ signatures: 5 }, { ifMatch: etag });
        return [await refusal(SH.state.put({}, { ifMatch: etag })), (await SH.me({ fresh: true })).provider]";
    assert_eq!(run(&tab, stale_put).await, json!(["412 precondition_failed", "email"]));
    tab.press("Sign out").await;
    tab.shows("Sign in with Google").await;
    let refused = "return book.append({}).catch((e) => [e instanceof Error, e.status, e.code, e.body.retry])";
    assert_eq!(tab.run(refused).await, json!([true, 401, "visitor_auth_required", true]));
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn orders_are_private_to_their_sender_and_the_owners_page() {
    let shop = Shop::start(&[]).await;
    let ann = shop.open("order.html").await;
    ann.press("Order").await;
    pass_the_stand_in(&ann, ANN).await;
    ann.fill("loaf", "rye").await;
    ann.press("Order").await;
    ann.shows("Refused with 409 declare_first").await;
    shop.key.ok("PUT /data/orders/kind", json!({"kind": "entries"})).await;
    ann.press("Order").await;
    ann.shows(&format!("Thank you, {ANN}")).await;
    let own = "const orders = SH.data('orders', 'entries'), [{ id }] = (await orders.mine()).items;
        await orders.update(id, { loaf: 'spelt' });
        const { withdrawn } = await orders.remove(id);
        await orders.undo(withdrawn);
        return [await refusal(orders.count()), await refusal(SH.data('orders', 'board').add({}))]";
    assert_eq!(run(&ann, own).await, json!(["404 not_found", "409 wrong_kind"]));
    ann.go(&shop.url("bakery.html")).await;
    ann.shows("Refused with 404 not_found").await;

    let owner = shop.open("bakery.html").await;
    pass_the_stand_in(&owner, &announced(&shop.rig, "shop", "owner")).await;
    owner.shows(&format!("spelt for {ANN}, waiting")).await;
    assert_eq!(owner.run("return SH.data('orders').count()").await, 1);
    owner.press("Baked").await;
    owner.shows(", baked").await;
    owner.press("Collected").await;
    owner.shows("Open orders: 0").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_personal_record_follows_its_visitor_to_another_browser() {
    let shop = Shop::start(&[("garden", "mine"), ("hours", "content")]).await;
    let changes = "const garden = SH.data('garden', 'personal'), before = await garden.get();
        await garden.set({ watered: 1, beds: [] });
        await garden.set('shed.door', 'shut');
        await garden.inc('watered', 2);
        await garden.patch([{ op: 'append', path: 'beds', value: 'kale' }]);
        await garden.clear();
        const cleared = await garden.get();
        await garden.restore((await garden.history()).history[0].id);
        return [before, cleared, await refusal(SH.data('hours', 'content').set({}))]";
    assert_eq!(run(&shop.open_as(ANN, "").await, changes).await, json!([null, null, "403 owner_only"]));
    let read = "return SH.data('garden', 'personal').get()";
    let record = json!({"watered": 3, "beds": ["kale"], "shed": {"door": "shut"}});
    assert_eq!(shop.open_as(ANN, "").await.run(read).await, record);
    assert_eq!(shop.open_as(BOB, "").await.run(read).await, Value::Null);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn two_visitors_edit_one_board_and_each_sees_the_others_changes() {
    let shop = Shop::start(&[("packing", "board")]).await;
    let (ann, bob) = (shop.open_as(ANN, "board.html").await, shop.open_as(BOB, "board.html").await);
    let tent = ann.run("return board.add({ thing: 'tent' })").await;
    let rename = |thing| format!("board.update({}, {{ thing: '{thing}' }}, {{ version: 1 }})", tent["id"]);
    bob.shows("Pack [tent]").await;
    bob.run(&format!("await {}", rename("tarp"))).await;
    ann.shows("Pack [tarp]").await;
    let conflict = ann.run(&format!("return {}.catch((e) => [e.code, e.body.item.data])", rename("yurt"))).await;
    assert_eq!(conflict, json!(["version_conflict", {"thing": "tarp"}]));
    ann.run(&format!("await board.remove({})", tent["id"])).await;
    bob.shows("Pack []").await;
    ann.run(&format!("await board.undo({})", tent["id"])).await;
    bob.shows("Pack [tarp]").await;

    let idle = "shown.length = 0; performance.clearResourceTimings()";
    bob.run(idle).await;
    bob.wait_until("performance.getEntriesByType('resource').filter((poll) => poll.responseStatus === 304).length > 2")
        .await;
    bob.run("stopWatching()").await;
    for _ in 0..200 {
        shop.key.ok("POST /data/packing", json!({"thing": "peg"})).await;
    }
    ann.wait_until("shown.at(-1).length === 201").await;
    assert_eq!(bob.run("return [shown.length, (await board.list()).items.length]").await, json!([0, 201]));
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_write_whose_answer_is_lost_is_saved_once() {
    let shop = Shop::start(&[("orders", "entries")]).await;
    let tab = shop.open_as(ANN, "order.html").await;
    // The first `lost` POSTs reach the server, and the page gets a network error.
    let lose = async |lost: u32, call: &str| {
        let body = format!(
            "const real = fetch; let posts = 0;
            window.fetch = (url, options) => {{
                const answer = real(url, options);
                return options.method === 'POST' && posts++ < {lost} ? Promise.reject(new TypeError()) : answer;
            }};
            const outcome = await refusal({call});
            window.fetch = real;
            return [outcome, posts]"
        );
        run(&tab, &body).await
    };
    let add = "SH.data('orders', 'entries').add({})";
    let saved = async || shop.key.get("/data/orders?count=1").await["count"].take();
    assert_eq!((lose(1, add).await[0].take(), saved().await), (json!("no refusal"), json!(1)));
    assert_eq!(lose(9, add).await, json!(["0 network_error", 2]));
    assert_eq!(lose(1, "SH.collection('notes').append({})").await, json!(["0 network_error", 1]));
    until("the write with no answer is saved", async || saved().await == 2).await;

    shop.rig.control("sites/shop/settings", json!({"save_delay_ms": 2000})).await;
    let outcome = lose(1, add).await;
    assert!(outcome[0] == "no refusal" && outcome[1].as_u64() > Some(2), "{outcome}");
    assert_eq!(saved().await, 3);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_page_on_the_previous_address_points_to_the_domain() {
    let shop = Shop::start(&[]).await;
    let tab = shop.open_as(ANN, "order.html?a=1").await;
    let domain = shop.rig.control("sites/shop/domain", json!({})).await["domain"].take();
    let moved = "await SH.me({ fresh: true });
        const error = await SH.requireSignIn().catch((e) => e), link = document.querySelector('#account a');
        return [error.code, error.domain, link.hostname, link.pathname + link.search]";
    assert_eq!(tab.run(moved).await, json!(["use_custom_domain", domain, domain, "/order.html?a=1"]));
    tab.go(&shop.url("order.html")).await;
    assert_eq!(tab.run("return location.hostname").await, domain);

    // An address may hold markup.
    let email = "<b>ann</b>@example.org";
    tab.run(&format!("await SH.email.request('{email}')")).await;
    tab.run(&format!("await SH.email.verify('{email}', '{}')", shop.code_in_the_terminal(email).await)).await;
    tab.shows(&format!("Signed in as {email}")).await;
}
