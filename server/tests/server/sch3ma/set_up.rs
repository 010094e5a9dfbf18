//! The calls that a set-up script makes, of the kind that sch3ma's makers run for their sites.

use bythebook_test_support::{SiteCaller, text};
use serde_json::{Value, json};

use super::{ORIGIN, create, read, start};

/// Returns how each collection's PUT was answered.
async fn run_script(secret: &SiteCaller) -> Vec<String> {
    let secret = secret.with("content-type", "application/json");
    let owner = json!({"type": "reference", "to": "users", "on_delete": "cascade"});
    let rules = json!({"read": "owner:visitor", "create": "authenticated", "delete": "owner:visitor"});
    let plants = json!({"visitor": owner, "name": {"type": "text", "required": true, "maxLength": 80}});
    let waterings = json!({
        "visitor": owner,
        "plant": {"type": "reference", "to": "plants", "required": true, "on_delete": "cascade", "touch": true},
        "litres": {"type": "number", "min": 0, "max": 20},
        "source": {"type": "text", "enum": ["tap", "rain"], "default": "tap"},
    });
    let mut outcomes = Vec::new();
    for (name, prefix, fields) in [("plants", "pla", plants), ("waterings", "wat", waterings)] {
        let definition = json!({"prefix": prefix, "rules": rules, "fields": fields});
        outcomes.push(secret.refusal(&format!("PUT /_schemas/{name}"), definition).await.trim_end().into());
    }

    let origins = json!({"origins": [ORIGIN, "https://www.shop.example"]});
    let first = secret.send("PUT /_origins", &origins).await;
    let token = text(&first.json["report"]["confirm_token"]);
    let second = secret.send(&format!("PUT /_origins?_confirm={token}"), &origins).await;
    assert_eq!((first.status, second.status), (200, 200));

    let identity = json!({
        "anonymous": true,
        "on_email_conflict": "signin",
        "landing_url": format!("{ORIGIN}/garden"),
        "callback_url": format!("{ORIGIN}/enter"),
        "sender": {"name": "Garden", "reply_to": "help@shop.example"},
        "template": {
            "product": "Garden", "subject": "Come in", "activation_subject": "Keep your plants",
            "body": "Here is your link.", "activation_body": "Confirm this address.", "button": "Open",
            "color": "#228833", "logo_url": format!("{ORIGIN}/logo.png"),
        },
    });
    let answer = secret.send("PATCH /_identity", &identity).await;
    assert_eq!((answer.status, &answer.json["data"]), (200, &identity));
    outcomes
}

#[tokio::test]
async fn a_script_sets_a_project_up_and_a_second_run_changes_nothing() {
    let (_rig, project) = start().await;
    assert_eq!(run_script(&project.secret).await, ["201", "201"]);
    let page = project.signed_out.with("origin", ORIGIN);
    let visitor = page.with("sch3ma-session", &text(&page.ok("POST /_auth/anonymous", "").await["data"]["token"]));
    let plant = create(&visitor, "plants", json!({"name": "Fern"})).await;
    create(&visitor, "waterings", json!({"plant": {"id": plant}, "litres": 0.5})).await;
    let state = async || -> Vec<Value> {
        let paths = ["/_schemas", "/_origins", "/_identity", "/plants", "/waterings"];
        futures::future::join_all(paths.map(|path| read(&project.secret, path))).await
    };
    let before = state().await;
    assert_eq!(run_script(&project.secret).await, ["409 collection_exists", "409 collection_exists"]);
    assert_eq!(state().await, before);
    assert_eq!(read(&visitor, "/waterings?_include=plant").await[0]["plant"]["name"], "Fern");
}
