//! Identity settings, links, sessions, merging and erasing.

use bythebook_test_support::{Answer, Project, Rig, SiteCaller, send, text};
use serde_json::{Value, json};

use super::{
    ANN, DAY, HOUR, MINUTE, ORIGIN, column, create, declare_grants, is_id, keys, list_origin, read, reference, rules,
    start, without_redirects,
};

const LANDING: &str = "https://shop.example/welcome";

/// A project that lets visitors sign in, and has private notes.
struct Shop {
    rig: Rig,
    project: Project,
    /// A signed-out browser.
    page: SiteCaller,
}

impl Shop {
    async fn open(on_email_conflict: &str) -> Self {
        let (rig, project) = start().await;
        list_origin(&project).await;
        let settings = json!({"anonymous": true, "landing_url": LANDING, "on_email_conflict": on_email_conflict});
        project.secret.ok("PATCH /_identity", settings).await;
        project.define("notes", rules("owner:by"), json!({"by": reference("users", "cascade")})).await;
        Self { rig, page: project.signed_out.with("origin", ORIGIN), project }
    }

    async fn visitor(&self, email: Option<&str>) -> (SiteCaller, String) {
        let (visitor, identity) = self.rig.sign_in(&self.project, email).await;
        (visitor.with("origin", ORIGIN), identity)
    }

    fn browser_of(&self, session: &Value) -> SiteCaller {
        self.page.with("sch3ma-session", &text(&session["token"]))
    }

    async fn mails(&self, email: &str) -> Vec<Value> {
        let mailbox = self.rig.control(&format!("projects/{}/mailbox", self.project.id), json!({"email": email})).await;
        mailbox["messages"].as_array().unwrap().clone()
    }

    async fn ask_for_mail(&self, asker: &SiteCaller, email: &str) -> Value {
        asker.ok("POST /_auth/link", json!({"email": email})).await;
        self.mails(email).await.pop().unwrap()
    }

    async fn follow(&self, mail: &Value) -> Answer {
        let link = text(&mail["link"]);
        assert!(link.starts_with(&format!("{}/_auth/verify?token=", self.page.url)), "{link}");
        send(without_redirects().get(link)).await
    }

    /// The body that trades the mail's code for a session.
    async fn code_of(&self, mail: &Value) -> Value {
        let answer = self.follow(mail).await;
        assert_eq!(answer.status, 302, "{}", answer.text);
        let location = answer.headers["location"].to_str().unwrap();
        json!({"code": location.strip_prefix(&format!("{LANDING}#sch3ma_code=")).unwrap()})
    }

    /// Goes through the whole flow in one browser, and returns the new session.
    async fn sign_in(&self, browser: &SiteCaller, email: &str) -> Value {
        let code = self.code_of(&self.ask_for_mail(browser, email).await).await;
        browser.ok("POST /_auth/session", code).await["data"].take()
    }
}

async fn is_signed_in(browser: &SiteCaller) -> bool {
    !read(browser, "/_auth/session").await.is_null()
}

#[tokio::test]
async fn settings_start_at_their_defaults_and_nested_objects_merge_by_key() {
    let (_rig, project) = start().await;
    let defaults = read(&project.secret, "/_identity").await;
    let flat = ["anonymous", "on_email_conflict", "landing_url", "callback_url"].map(|key| defaults.get(key).unwrap());
    assert_eq!(json!(flat), json!([false, "reject", null, null]));
    project.secret.ok("PATCH /_identity", json!({"template": {"product": "Shop", "button": "Go"}})).await;
    let merged = project.secret.ok("PATCH /_identity", json!({"template": {"button": null, "subject": "Hi"}})).await;
    let template = ["product", "button", "subject"].map(|key| &merged["data"]["template"][key]);
    assert_eq!(json!(template), json!(["Shop", null, "Hi"]));
    assert_eq!(project.secret.ok("PATCH /_identity", json!({"template": null})).await["data"], defaults);
}

#[tokio::test]
async fn an_unknown_setting_or_a_url_outside_the_origins_is_refused() {
    let (_rig, project) = start().await;
    list_origin(&project).await;
    for body in [
        json!({"colour": "red"}),
        json!({"colour": null}),
        json!({"sender": {"from": "x"}}),
        json!({"anonymous": "yes"}),
        json!({"on_email_conflict": "merge"}),
        json!({"callback_url": "https://other.example/"}),
        json!({"callback_url": "https://shop.example.other.example/"}),
        json!({"landing_url": "https://shop.example@other.example/"}),
        json!({"landing_url": "/welcome"}),
    ] {
        assert_eq!(project.secret.refusal("PATCH /_identity", &body).await, "400 bad_request", "{body}");
    }
}

#[tokio::test]
async fn a_sender_stays_pending() {
    let (_rig, project) = start().await;
    let sender = project.secret.ok("PUT /_sender", json!({"domain": "mail.shop.example"})).await;
    assert_eq!(sender["data"]["status"], "pending");
    assert_eq!(project.secret.ok("PUT /_sender", json!({"domain": "mail.shop.example"})).await, sender);
    assert_eq!(project.secret.refusal("PUT /_sender", json!({"domain": "no domain"})).await, "400 bad_request");
}

#[tokio::test]
async fn an_anonymous_session_shows_its_token_once_and_ends_on_signing_out() {
    let shop = Shop::open("reject").await;
    let call = "POST /_auth/anonymous?_idempotency_key=ignored";
    let made = shop.page.send(call, "").await;
    let session = &made.json["data"];
    assert_eq!((made.status, keys(session)), (201, vec!["email", "expires_at", "identity", "is_anonymous", "token"]));
    assert!(is_id(&text(&session["identity"]), "usr"));
    assert_ne!(shop.page.ok(call, "").await["data"]["identity"], session["identity"]);
    let browser = shop.browser_of(session);
    let shown = read(&browser, "/_auth/session").await;
    assert_eq!((&shown["identity"], shown.get("token")), (&session["identity"], None));
    assert_eq!(browser.send("DELETE /_auth/session", "").await.status, 200);
    assert!(!is_signed_in(&browser).await);
    shop.project.secret.ok("PATCH /_identity", json!({"anonymous": false})).await;
    assert_eq!(shop.page.refusal(call, "").await, "403 forbidden");
}

#[tokio::test]
async fn a_new_address_gets_an_activation_and_a_known_one_a_sign_in_with_the_same_answer() {
    let shop = Shop::open("reject").await;
    let ask = async || shop.page.send("POST /_auth/link", json!({"email": "Ann@Example.ORG"})).await;
    let new = ask().await;
    let session = shop.page.ok("POST /_auth/session", shop.code_of(&shop.mails(ANN).await[0]).await).await;
    assert_eq!((&session["data"]["email"], &session["data"]["is_anonymous"]), (&json!(ANN), &json!(false)));
    assert_eq!((new.status, new.text), (202, ask().await.text));
    let mails = shop.mails(ANN).await;
    assert_eq!(keys(&mails[0]), ["kind", "link", "sent_at_ms", "subject", "text"]);
    assert_eq!(column(&mails.into(), "kind"), json!(["activation", "sign_in"]));
    assert_eq!(shop.sign_in(&shop.page, ANN).await["identity"], session["data"]["identity"]);
}

#[tokio::test]
async fn no_link_is_sent_without_a_landing_page_on_a_listed_origin() {
    let shop = Shop::open("reject").await;
    shop.project.confirm("PUT /_origins", json!({"origins": ["https://other.example"]})).await;
    let page = shop.project.signed_out.with("origin", "https://other.example");
    assert_eq!(page.refusal("POST /_auth/link", json!({"email": ANN})).await, "400 bad_request");
    shop.project.secret.ok("PATCH /_identity", json!({"landing_url": null})).await;
    assert_eq!(page.refusal("POST /_auth/link", json!({"email": ANN})).await, "400 bad_request");
    assert!(shop.mails(ANN).await.is_empty());
}

#[tokio::test]
async fn a_code_works_once_and_for_5_minutes() {
    let shop = Shop::open("reject").await;
    let mail = shop.ask_for_mail(&shop.page, ANN).await;
    let late = shop.code_of(&mail).await;
    assert_eq!(shop.follow(&mail).await.json["error"]["code"], "invalid_link");
    shop.rig.advance(&shop.project.user, MINUTE).await;
    let timely = shop.code_of(&shop.ask_for_mail(&shop.page, ANN).await).await;
    shop.rig.advance(&shop.project.user, 4 * MINUTE).await;
    shop.page.ok("POST /_auth/session", &timely).await;
    for code in [late, timely] {
        assert_eq!(shop.page.refusal("POST /_auth/session", code).await, "400 invalid_link");
    }
}

#[tokio::test]
async fn an_address_gets_5_mails_an_hour() {
    let shop = Shop::open("reject").await;
    for _ in 0..5 {
        shop.ask_for_mail(&shop.page, ANN).await;
    }
    let sixth = shop.page.send("POST /_auth/link", json!({"email": "ANN@example.org"})).await;
    assert_eq!((sixth.status, &sixth.json["error"]["code"]), (429, &json!("rate_limited")));
    assert!((1..=3_600).contains(&sixth.headers["retry-after"].to_str().unwrap().parse::<u64>().unwrap()));
    shop.ask_for_mail(&shop.page, "bob@example.org").await;
    shop.rig.advance(&shop.project.user, HOUR).await;
    shop.ask_for_mail(&shop.page, ANN).await;
    assert_eq!(shop.mails(ANN).await.len(), 6);
}

#[tokio::test]
async fn an_activation_ends_the_sessions_of_whoever_asked_for_it() {
    let shop = Shop::open("reject").await;
    let (asker, identity) = shop.visitor(None).await;
    let (anns, askers) = (shop.ask_for_mail(&asker, ANN).await, shop.ask_for_mail(&asker, "eve@example.org").await);
    let session = shop.page.ok("POST /_auth/session", shop.code_of(&anns).await).await["data"].take();
    assert_eq!(session["identity"], identity);
    assert!(!is_signed_in(&asker).await);
    // Nor does a second link of the asker's lead back to the identity.
    let second = shop.page.ok("POST /_auth/session", shop.code_of(&askers).await).await;
    assert_ne!(second["data"]["identity"], identity);
    assert_eq!(read(&shop.browser_of(&session), "/_auth/session").await["email"], ANN);
}

#[tokio::test]
async fn two_activations_of_one_address_lead_to_one_identity() {
    let shop = Shop::open("reject").await;
    let mails = [shop.ask_for_mail(&shop.page, ANN).await, shop.ask_for_mail(&shop.page, ANN).await];
    let codes = [shop.code_of(&mails[0]).await, shop.code_of(&mails[1]).await];
    let sessions = futures::future::join_all(codes.map(|code| shop.page.ok("POST /_auth/session", code))).await;
    assert_eq!(sessions[0]["data"]["identity"], sessions[1]["data"]["identity"]);
    assert_eq!(shop.project.count("users").await, 1);
}

#[tokio::test]
async fn under_reject_an_anonymous_caller_cannot_use_the_code_of_a_known_address() {
    let shop = Shop::open("reject").await;
    shop.visitor(Some(ANN)).await;
    let anonymous = shop.visitor(None).await.0;
    let code = shop.code_of(&shop.ask_for_mail(&anonymous, ANN).await).await;
    assert_eq!(anonymous.refusal("POST /_auth/session", code).await, "409 email_in_use");
    assert!(is_signed_in(&anonymous).await);
}

#[tokio::test]
async fn only_the_new_session_merges_its_orphan_and_grants_stay_behind() {
    let shop = Shop::open("signin").await;
    let ((older, ann_id), (anonymous, orphan)) = (shop.visitor(Some(ANN)).await, shop.visitor(None).await);
    declare_grants(&shop.project, json!({"editor": {}})).await;
    shop.project.secret.ok("POST /_grants", json!({"identity": orphan, "grant": "editor"})).await;
    let note = create(&anonymous, "notes", json!({})).await;
    // The orphan is the one who sends the code, whoever asked for the link.
    let code = shop.code_of(&shop.ask_for_mail(&shop.visitor(None).await.0, ANN).await).await;
    let session = anonymous.ok("POST /_auth/session", code).await["data"].take();
    assert_eq!(session["orphan"], json!({"identity": orphan, "mergeable": true}));
    let (ann, body) = (shop.browser_of(&session), json!({"identity": orphan}));
    assert_eq!(older.refusal("POST /_auth/merge", &body).await, "403 forbidden");
    assert_eq!(shop.page.refusal("POST /_auth/merge", &body).await, "401 unauthenticated");
    ann.ok("POST /_auth/merge", &body).await;
    assert_eq!(read(&older, &format!("/notes/{note}")).await["by"], json!({"id": ann_id}));
    assert_eq!(read(&ann, "/_grants").await, json!([]));
}

#[tokio::test]
async fn an_orphan_that_gained_an_address_cannot_be_merged() {
    let shop = Shop::open("signin").await;
    shop.visitor(Some(ANN)).await;
    let (anonymous, orphan) = shop.visitor(None).await;
    let activation = shop.ask_for_mail(&anonymous, "bob@example.org").await;
    let ann = shop.browser_of(&shop.sign_in(&anonymous, ANN).await);
    let bob = shop.page.ok("POST /_auth/session", shop.code_of(&activation).await).await;
    assert_eq!(bob["data"]["identity"], orphan);
    assert_eq!(ann.refusal("POST /_auth/merge", json!({"identity": orphan})).await, "403 forbidden");
}

#[tokio::test]
async fn erasing_soft_deletes_records_and_ends_grants_and_sessions() {
    let shop = Shop::open("reject").await;
    let ((ann, ann_id), phone) = (shop.visitor(Some(ANN)).await, shop.visitor(Some(ANN)).await.0);
    declare_grants(&shop.project, json!({"editor": {}})).await;
    shop.project.secret.ok("POST /_grants", json!({"identity": ann_id, "grant": "editor"})).await;
    let note = create(&ann, "notes", json!({})).await;
    assert_eq!(ann.refusal("POST /_auth/erase", json!({"mode": "anonymize"})).await, "400 bad_request");
    ann.ok("POST /_auth/erase", json!({"mode": "delete"})).await;
    assert!(!is_signed_in(&ann).await && !is_signed_in(&phone).await);
    assert_eq!(column(&read(&shop.project.secret, "/notes?_deleted=true").await, "id"), json!([note]));
    for path in ["/_grants", "/users", "/notes"] {
        assert_eq!(read(&shop.project.secret, path).await, json!([]), "{path}");
    }
    assert_ne!(shop.sign_in(&shop.page, ANN).await["identity"], ann_id);
    shop.rig.advance(&shop.project.user, 30 * DAY).await;
    assert_eq!(read(&shop.project.secret, "/notes?_deleted=true").await, json!([]));
}

#[tokio::test]
async fn of_racing_trades_of_one_code_one_gets_a_session() {
    let shop = Shop::open("reject").await;
    shop.visitor(Some(ANN)).await;
    let code = shop.code_of(&shop.ask_for_mail(&shop.page, ANN).await).await;
    let mut outcomes =
        futures::future::join_all([&code; 3].map(|code| shop.page.refusal("POST /_auth/session", code))).await;
    outcomes.sort();
    assert_eq!(outcomes, ["200 ", "400 invalid_link", "400 invalid_link"]);
}
