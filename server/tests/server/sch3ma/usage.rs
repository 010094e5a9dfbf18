//! The meters and the quota.

use serde_json::json;

use super::{change_settings, keys, public, read, start};

#[tokio::test]
async fn the_meters_count_a_record_until_it_is_purged() {
    let (_rig, project) = start().await;
    project.define("notes", json!({}), json!({"t": public("text")})).await;
    let usage = read(&project.secret, "/_usage").await;
    assert_eq!(keys(&usage), ["account", "allowance", "project", "rung"]);
    assert_eq!((&usage["allowance"], &usage["rung"]), (&json!({"records": null, "stored_bytes": null}), &json!("ok")));
    let meters = async || {
        let usage = read(&project.secret, "/_usage").await;
        assert_eq!(usage["project"], usage["account"]);
        (usage["project"]["records"].as_u64().unwrap(), usage["project"]["stored_bytes"].as_u64().unwrap())
    };
    let id = project.create("notes", json!({"t": ""})).await;
    let (_, small) = meters().await;
    project.secret.ok(&format!("PATCH /notes/{id}"), json!({"t": "é".repeat(500)})).await;
    assert_eq!(meters().await, (1, small + 1_000));
    project.secret.ok(&format!("DELETE /notes/{id}"), "").await;
    assert!(matches!(meters().await, (1, 1_000..)));
    project.secret.ok(&format!("DELETE /notes/{id}?_purge=true"), "").await;
    assert_eq!(meters().await, (0, 0));
}

#[tokio::test]
async fn the_rung_warns_from_80_percent_and_an_exhausted_account_only_fails_to_create() {
    let (rig, project) = start().await;
    let sibling = rig.project_of(&project.user).await;
    for each in [&project, &sibling] {
        each.define("notes", json!({}), json!({})).await;
    }
    change_settings(&rig, &sibling, json!({"allowance_records": 5})).await;
    change_settings(&rig, &sibling, json!({"export_job_records": 1})).await;
    let id = project.create("notes", json!({})).await;
    for rung in ["ok", "ok", "warning", "exhausted"] {
        sibling.create("notes", json!({})).await;
        assert_eq!(read(&project.secret, "/_usage").await["rung"], rung);
    }
    for call in [format!("PATCH /notes/{id}"), format!("DELETE /notes/{id}"), format!("POST /notes/{id}/_restore")] {
        project.secret.ok(&call, "{}").await;
        assert_eq!(project.secret.refusal("POST /notes", "{}").await, "402 quota_exhausted");
    }
    project.define("other", json!({}), json!({})).await;
    change_settings(&rig, &project, json!({"allowance_records": null})).await;
    sibling.create("notes", json!({})).await;
}

#[tokio::test]
async fn racing_creates_in_two_projects_stop_at_the_allowance() {
    let (rig, project) = start().await;
    let projects = [rig.project_of(&project.user).await, project];
    for each in &projects {
        each.define("notes", json!({}), json!({})).await;
    }
    change_settings(&rig, &projects[0], json!({"allowance_records": 3})).await;
    let creates = projects.iter().cycle().take(10).map(|each| each.secret.send("POST /notes", "{}"));
    let mut statuses: Vec<_> = futures::future::join_all(creates).await.iter().map(|answer| answer.status).collect();
    statuses.sort_unstable();
    assert_eq!(statuses, [[201; 3].as_slice(), &[402; 7]].concat());
}
