//! How visitors and owners sign in to Simple Host.

use std::net::Ipv4Addr;
use std::sync::mpsc::sync_channel;

use bythebook_server::Config;
use bythebook_test_support::{Answer, Rig, SiteCaller, client_builder, send, text};
use reqwest::Method;
use serde_json::{Value, json};

const ANN: &str = "ann@example.org";

/// A page of a new site. Its paths start at the root.
struct Page {
    caller: SiteCaller,
    host: String,
    site: String,
    owner: String,
}

impl Page {
    async fn of_a_site(rig: &Rig, new_account: bool) -> Self {
        Self::of_a_site_of(rig, rig.user().await, new_account).await
    }

    async fn of_a_site_of(rig: &Rig, owner: String, new_account: bool) -> Self {
        let made = rig.control("sites", json!({"owner_id": owner, "new_account": new_account})).await;
        let host = text(&made["origins"]["site"]).replace("http://", "");
        let caller = SiteCaller { url: rig.url("simple-host"), headers: vec![("host", host.clone())] };
        Self { caller, host, site: text(&made["site"]), owner }
    }

    async fn post(&self, path: &str, body: Value) -> Answer {
        self.caller.with("x-sh-csrf", "1").send(&format!("POST /v1/sites/{}{path}", self.site), body).await
    }

    async fn me(&self, cookie: &str) -> Value {
        self.caller.with("cookie", cookie).get(&format!("/v1/sites/{}/me", self.site)).await
    }

    /// Follows no redirect. With a form, it is a POST.
    async fn navigate(&self, path: &str, cookie: &str, form: Option<&'static str>) -> Answer {
        let client = client_builder().redirect(reqwest::redirect::Policy::none()).build().unwrap();
        let request = client.request(form.map_or(Method::GET, |_| Method::POST), format!("{}{path}", self.caller.url));
        send(request.header("host", &self.host).header("cookie", cookie).body(form.unwrap_or_default())).await
    }
}

fn header<'a>(answer: &'a Answer, name: &str) -> &'a str {
    answer.headers[name].to_str().unwrap()
}

fn cookie(answer: &Answer) -> &str {
    header(answer, "set-cookie").split(';').next().unwrap()
}

async fn latest_code(rig: &Rig) -> Value {
    rig.control("mailbox", json!({"email": ANN})).await["messages"].as_array().unwrap().last().unwrap()["code"].clone()
}

#[tokio::test]
async fn a_visitors_code_works_once_on_its_own_site_and_the_session_lasts_30_days() {
    let rig = Rig::start().await;
    let (page, other) = (Page::of_a_site(&rig, false).await, Page::of_a_site(&rig, false).await);
    assert_eq!(page.post("/visitor/auth", json!({"email": ANN})).await.status, 202);
    let guess = json!({"email": ANN, "code": latest_code(&rig).await, "handle": "ann"});
    assert_eq!(other.post("/visitor/auth/verify", guess.clone()).await.status, 401);
    assert_eq!(page.caller.refusal("POST /v1/auth/verify", &guess).await, "401 invalid_code");
    let verified = page.post("/visitor/auth/verify", guess.clone()).await;
    assert!(header(&verified, "set-cookie").ends_with("Path=/; HttpOnly; SameSite=Lax"));
    assert_eq!(page.post("/visitor/auth/verify", guess).await.status, 401);

    let signed_out = json!({"signed_in": false, "sign_in": "/v1/auth/oauth/providers"});
    assert_eq!(other.me(cookie(&verified)).await, signed_out);
    rig.advance(&page.owner, 29 * 86_400_000).await;
    assert_eq!(page.me(cookie(&verified)).await["email"], ANN);
    rig.advance(&page.owner, 86_400_000).await;
    assert_eq!(page.me(cookie(&verified)).await, signed_out);
}

#[tokio::test]
async fn another_page_signs_nobody_in_or_out() {
    let rig = Rig::start().await;
    let page = Page::of_a_site(&rig, false).await;
    let (site, body) = (format!("POST /v1/sites/{}/visitor/auth", page.site), json!({"email": ANN, "code": "1"}));
    let foreign = page.caller.with("x-sh-csrf", "1").with("origin", "http://elsewhere.example");
    for call in [&site, &format!("{site}/verify"), "POST /v1/visitor/logout"] {
        assert_eq!(foreign.refusal(call, &body).await, "403 origin_not_allowed", "{call}");
        assert_eq!(page.caller.refusal(call, &body).await, "403 csrf_required", "{call}");
    }
    let own_page = page.caller.with("origin", &format!("http://{}", page.host));
    for call in ["POST /v1/auth", "POST /v1/auth/verify"] {
        assert_eq!(foreign.refusal(call, &body).await, "403 origin_not_allowed", "{call}");
        assert_eq!(own_page.refusal(call, &body).await, "403 origin_not_allowed", "{call}");
    }
    assert_eq!(rig.control("mailbox", json!({"email": ANN})).await["messages"], json!([]));
    page.caller.with("origin", "http://simple-host.localhost").ok("POST /v1/auth", &body).await;
}

#[tokio::test]
async fn the_stand_in_for_google_signs_in_only_the_browser_that_started() {
    let rig = Rig::start().await;
    for new_account in [false, true] {
        let page = Page::of_a_site(&rig, new_account).await;
        let return_to = format!("http://{}/{}/form.html", page.host, page.site);
        let start = page.navigate(&format!("/v1/visitor/oauth/google?return_to={return_to}"), "", None).await;
        let (form, ann) = (header(&start, "location"), Some("email=ann%40example.org"));
        assert!(page.navigate(form, cookie(&start), None).await.text.contains("This is not Google"));
        assert_eq!(page.navigate(form, "sh_sign_in=another", ann).await.status, 400);
        assert_eq!(page.navigate(form, cookie(&start), Some("email=ann")).await.status, 400);
        let finish = page.navigate(form, cookie(&start), ann).await;
        assert_eq!((finish.status, header(&finish, "location")), (303, return_to.as_str()));
        let identity = page.me(cookie(&finish)).await;
        assert_eq!([&identity["email"], &identity["provider"]], [ANN, "google"]);
    }
}

#[tokio::test]
async fn the_stand_in_shows_the_owners_address_as_text() {
    let rig = Rig::start().await;
    let (apex, email) = (SiteCaller { url: rig.url("simple-host"), headers: Vec::new() }, "<b>&@example.org");
    apex.ok("POST /v1/auth", json!({"email": email})).await;
    let code = rig.control("mailbox", json!({"email": email})).await["messages"][0]["code"].take();
    let account = apex.ok("POST /v1/auth/verify", json!({"email": email, "code": code, "handle": "ann"})).await;
    let page = Page::of_a_site_of(&rig, text(&account["user_id"]), false).await;
    let start = page.navigate("/v1/visitor/oauth/google", "", None).await;
    let form = page.navigate(header(&start, "location"), cookie(&start), None).await;
    assert!(form.text.contains("&lt;b>&amp;@example.org"), "{}", form.text);
}

#[tokio::test]
async fn a_sign_in_returns_only_to_its_own_address() {
    let rig = Rig::start().await;
    let page = Page::of_a_site(&rig, false).await;
    let others = format!(
        "//elsewhere.example/ /%5Celsewhere.example/ /%09/elsewhere.example javascript:x http://{0}:1/ \
         http://{0}.example/ http://{0}@elsewhere.example/",
        page.host
    );
    for (return_to, status) in others.split(' ').map(|other| (other, 400)).chain([("/form.html", 302)]) {
        let answer = page.navigate(&format!("/v1/visitor/oauth/google?return_to={return_to}"), "", None).await;
        assert_eq!(answer.status, status, "{return_to}");
    }
}

#[tokio::test]
async fn beyond_loopback_no_code_is_shown_and_there_is_no_stand_in() {
    for (address, is_local) in [(Ipv4Addr::LOCALHOST, true), (Ipv4Addr::UNSPECIFIED, false)] {
        let (mut config, (sender, lines)) = (Config::default(), sync_channel(1));
        (config.address, config.sign_in_codes) = (Some(address.into()), Some(sender));
        let rig = Rig::with(config).await;
        let page = Page::of_a_site(&rig, false).await;
        assert_eq!(page.post("/visitor/auth", json!({"email": ANN})).await.status, 202);
        assert_eq!(lines.try_recv().is_ok(), is_local);
        let start = page.navigate("/v1/visitor/oauth/google", "", None).await;
        let state = header(&start, "location").rsplit_once("state=").unwrap().1;
        let form = format!("/v1/visitor/oauth/stand-in?state={state}");
        let finish = page.navigate(&form, cookie(&start), Some("email=ann%40example.org")).await;
        assert_eq!(finish.status, if is_local { 303 } else { 404 });
    }
}

#[tokio::test]
async fn any_page_may_read_the_ways_to_sign_in() {
    let rig = Rig::start().await;
    let answer = Page::of_a_site(&rig, false).await.navigate("/v1/auth/oauth/providers", "", None).await;
    assert_eq!(answer.json, json!({"providers": ["google"], "email_enabled": true}));
    assert_eq!(header(&answer, "access-control-allow-origin"), "*");
}
