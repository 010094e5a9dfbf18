//! Generates the scenarios for the refusals that many routes share. Each checks that the refused call changes
//! nothing, and that the same call succeeds for a permitted caller.

use bythebook_engine::contract::ServiceUnderTest;
use bythebook_engine::scenario::FeatureText;
use bythebook_spec::{ErrorRow, slug};

use super::grid::ITS_VERSION;

const KEY: &str = "the owner";
const SIGNED_IN: &str = "the owner signed in";
const ALICE: &str = "alice";

const STATE: &[&str] = &[r#"the owner has called state/put with {"text": "what_was_saved"}"#];
const STATE_CHANGE: &[&str] = &[
    STATE[0],
    "the owner has looked at state/history",
    r#"the owner has called state/put with {"text": "later"}"#,
    r#"the owner sees a new change "put" in state/history"#,
];
const SHARED: &[&str] = &[r#"a name "things" from the recipe "Shared""#, r#"alice has appended "what_was_saved""#];
const PRIVATE: &[&str] =
    &[r#"a name "things" from the recipe "Private Submissions""#, r#"alice has added "what_was_saved""#];
const DELETED: &[&str] = &[PRIVATE[0], PRIVATE[1], "the owner has called collections/delete"];
const LIST_CHANGE: &[&str] = &[
    PRIVATE[0],
    PRIVATE[1],
    "the owner has looked at collections/history",
    DELETED[2],
    r#"the owner sees a new change "delete" in collections/history"#,
];
const BOARD: &[&str] = &[r#"a name "things" from the recipe "Shared board""#, PRIVATE[1]];
const BOARD_DELETED: &[&str] = &[BOARD[0], BOARD[1], "alice has called items/delete"];
const PAGE: &[&str] = &[r#"a name "things" from the recipe "Page info""#];
const PERSONAL: &[&str] =
    &[r#"a name "things" from the recipe "Personal""#, r#"alice has called data/put with {"n": 1}"#];
const PERSONAL_CHANGE: &[&str] = &[
    PERSONAL[0],
    PERSONAL[1],
    "alice has looked at data/history",
    r#"alice has called data/put with {"n": 2}"#,
    r#"alice sees a new change "put" in data/history"#,
];

const OBJECT: &str = r#"{"text": "changed"}"#;
const OPS: &str = r#"{"ops": [{"op": "inc", "path": "n", "by": 1}]}"#;
const CONFIRM: &str = r#"{"confirm": "things"}"#;

/// A valid call of each route: the route's name, the `Given` steps that it needs, a caller and a body.
const VALID_CALLS: [(&str, &[&str], &str, &str); 36] = [
    ("data/list", PRIVATE, KEY, ""),
    ("data/declare", PRIVATE, KEY, r#"{"kind": "entries", "visibility": "public", "confirm_public": true}"#),
    ("data/get", BOARD, ALICE, ""),
    ("data/put", PAGE, SIGNED_IN, OBJECT),
    ("data/add", BOARD, ALICE, OBJECT),
    ("data/patch", PERSONAL, ALICE, OPS),
    ("data/delete", PERSONAL, ALICE, ""),
    ("data/history", PERSONAL, ALICE, ""),
    ("data/restore", PERSONAL_CHANGE, ALICE, ""),
    ("items/update", BOARD, ALICE, OBJECT),
    ("items/delete", BOARD, ALICE, ""),
    ("items/undo", BOARD_DELETED, ALICE, ""),
    ("savers/set", &[], KEY, r#"{"mode": "listed", "allow": ["@example.org"], "block": []}"#),
    ("savers/block", &[], KEY, r#"{"email": "someone@example.org"}"#),
    ("state/get", STATE, ALICE, ""),
    ("state/put", STATE, ALICE, OBJECT),
    ("state/patch", STATE, ALICE, OPS),
    ("state/history", STATE_CHANGE, KEY, ""),
    ("state/version", STATE_CHANGE, KEY, ""),
    ("state/restore", STATE_CHANGE, KEY, ""),
    ("history/clear", STATE_CHANGE, KEY, r#"{"confirm": "${site.name}"}"#),
    ("collections/index", PRIVATE, KEY, ""),
    ("collections/list", SHARED, ALICE, ""),
    ("collections/append", SHARED, ALICE, OBJECT),
    ("collections/clear", SHARED, KEY, CONFIRM),
    ("collections/update", PRIVATE, SIGNED_IN, OBJECT),
    ("collections/delete", SHARED, SIGNED_IN, ""),
    ("collections/restore", DELETED, KEY, ""),
    ("collections/history", LIST_CHANGE, KEY, ""),
    ("collections/revert", LIST_CHANGE, KEY, ""),
    ("collections/privacy", PRIVATE, KEY, r#"{"private": false, "confirm_public": true}"#),
    ("collections/export", PRIVATE, KEY, ""),
    ("deleted/list", DELETED, KEY, ""),
    ("deleted/empty", DELETED, KEY, CONFIRM),
    ("deleted/purge", DELETED, KEY, ""),
    ("deleted/restore", DELETED, KEY, r#"{"all": true}"#),
];

/// One reason to refuse a call.
#[derive(Default)]
struct Case {
    id: &'static str,
    covers: Vec<String>,
    given: Option<&'static str>,
    /// Each caller, and the headers that they send.
    calls: Vec<(String, &'static str)>,
    /// The step that checks each refusal.
    answer: String,
    undo: Option<&'static str>,
    /// The host at which the permitted caller calls afterwards, such as ` at the domain`.
    at: &'static str,
}

pub fn feature(service: &ServiceUnderTest) -> FeatureText {
    let mut feature = FeatureText::new("refusals", "Each route refuses who has no business there, and changes nothing");
    for (name, given, caller, body) in VALID_CALLS {
        let Some(route) = service.route(name) else { continue };
        let body = if body.is_empty() { String::new() } else { format!(" with {body}") };
        let body = if name == "items/update" { format!("{ITS_VERSION}{body}") } else { body };
        let cases = route
            .errors
            .iter()
            .filter_map(|row| case(service, name, row, caller))
            .chain((caller == KEY).then(outsiders));
        for mut case in cases {
            case.covers.push(format!("{name}:json"));
            feature.scenario(
                &format!("{}/{}", slug(name), case.id),
                &case.covers,
                &format!("{name}: {}", case.id.replace('-', " ")),
            );
            ["a site"].iter().chain(given).chain(&case.given).for_each(|step| feature.given(step));
            feature.given("the site's data is noted");
            for (refused, headers) in &case.calls {
                feature.when(format!("{refused} calls {name}{headers}{body}"));
                feature.then(&case.answer);
                feature.then(r#"the body does not contain "what_was_saved""#);
            }
            feature.then("the site's data is as noted");
            case.undo.iter().for_each(|step| feature.given(step));
            feature.when(format!("{caller}{} calls {name}{body}", case.at));
            feature.then("the answer is 2xx");
        }
    }
    feature
}

fn case(service: &ServiceUnderTest, route: &str, row: &ErrorRow, caller: &str) -> Option<Case> {
    let Some(code) = row.code.as_deref() else {
        let is_uniform = service.profile.uniform_404.as_ref().is_some_and(|routes| routes.contains(route));
        return (row.status == 404 && is_uniform).then(|| Case {
            id: "another-accounts-key",
            covers: vec![format!("{route}:404"), format!("{route}:uniform-404")],
            calls: vec![("stranger with their own key".into(), "")],
            answer: "the answer is the uniform 404".into(),
            ..Case::default()
        });
    };
    let status = row.status;
    let answer = match competing_refusal(route, code) {
        Some(other) => format!("the refusal is {status} {code}, unless {other} comes first"),
        None => format!("the answer is {status} {code}"),
    };
    let by = |id, calls: &[(&str, &'static str)]| Case {
        id,
        covers: vec![format!("{route}:{status}:{code}")],
        calls: calls.iter().map(|&(caller, headers)| (caller.into(), headers)).collect(),
        answer: answer.clone(),
        ..Case::default()
    };
    Some(match code {
        "invalid_api_key" => by("an-unknown-key", &[("an unknown key", "")]),
        "visitor_auth_required" => by("no-sign-in", &[("nobody", r#" sending "X-SH-CSRF: 1""#)]),
        "csrf_required" => by("no-csrf-header", &[(caller, r#" sending "X-SH-CSRF:""#)]),
        "origin_not_allowed" => by(
            "a-foreign-page",
            &[
                (caller, r#" sending "Origin: https://elsewhere.example""#),
                (caller, r#" sending "Origin: ${site.origin}.elsewhere.example""#),
                (caller, r#" sending "Origin:" sending "Referer: https://elsewhere.example/${site.origin}""#),
            ],
        ),
        "not_allowed_to_save" => Case {
            given: Some(r#"the owner has called savers/block with {"email": "alice@${site.mail_domain}"}"#),
            undo: Some(r#"the owner has called savers/set with {"mode": "anyone", "allow": [], "block": []}"#),
            ..by("a-blocked-visitor", &[(caller, "")])
        },
        "use_custom_domain" => Case {
            given: Some("the site has a domain"),
            at: " at the domain",
            ..by("the-previous-address", &[(caller, ""), ("the owner at the site's address", "")])
        },
        _ => return None,
    })
}

/// The answer of another rule that refuses the same call. The manual puts neither rule first.
fn competing_refusal(route: &str, code: &str) -> Option<&'static str> {
    match (route, code) {
        // Whoever is not shown to be the owner gets a 404 for changing items, and for reading a private list.
        (
            "collections/clear" | "collections/update" | "collections/delete",
            "invalid_api_key" | "origin_not_allowed",
        )
        | ("collections/export" | "collections/history" | "deleted/list", "invalid_api_key") => Some("404 not_found"),
        // A sign-in counts only on the site's own pages, and Page info is only for an owner who is signed in.
        ("data/put", "origin_not_allowed") => Some("401 visitor_auth_required or 403 owner_only"),
        // A board is read without a sign-in.
        ("data/get", _) => None,
        (_, "origin_not_allowed") if route.starts_with("data/") || route.starts_with("items/") => {
            Some("401 visitor_auth_required")
        }
        _ => None,
    }
}

/// Callers other than the owner, on a route for the owner. The manual gives no status for their refusal.
fn outsiders() -> Case {
    let callers = ["nobody", "bob", "stranger with their own key"];
    Case {
        id: "anyone-but-the-owner",
        calls: callers.map(|caller| (caller.into(), "")).into(),
        answer: "the answer is 4xx".into(),
        ..Case::default()
    }
}
