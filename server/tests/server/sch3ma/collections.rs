//! Definitions, and the values that each type and option accepts.

use serde_json::json;

use super::{ANN, broken, column, keys, public, read, reference, start};

#[tokio::test]
async fn a_definition_reads_back_alone_and_in_the_list() {
    let (_rig, project) = start().await;
    let sent = json!({
        "prefix": "not",
        "rules": {"read": "public", "delete": ["authenticated", "none"]},
        "fields": {"title": {"type": "text", "required": true, "maxLength": 9, "visible": "public"}},
    });
    let made = project.secret.ok("PUT /_schemas/notes", &sent).await["data"].take();
    for key in ["prefix", "rules", "fields"] {
        assert_eq!(made[key], sent[key]);
    }
    assert_eq!(read(&project.secret, "/_schemas/notes").await, made);
    assert_eq!(read(&project.secret, "/_schemas").await, json!([made]));
}

#[tokio::test]
async fn a_name_is_lowercase_and_has_at_most_63_characters() {
    let (_rig, project) = start().await;
    for name in ["Notes", "9lives", "_notes", "my-notes", "café", &"n".repeat(64)] {
        let refusal = project.secret.refusal(&format!("PUT /_schemas/{name}"), json!({"prefix": "not"})).await;
        assert_eq!(refusal, "400 invalid_definition", "{name}");
        let body = json!({"prefix": "not", "fields": {name: {"type": "text"}}});
        assert_eq!(project.secret.refusal("PUT /_schemas/notes", body).await, "400 invalid_definition", "{name}");
    }
    let longest = format!("not_9{}", "n".repeat(58));
    project.define(&longest, json!({}), json!({&longest: {"type": "text"}, "a": {"type": "text"}})).await;
}

#[tokio::test]
async fn a_prefix_has_2_to_8_letters_and_belongs_to_one_collection() {
    let (_rig, project) = start().await;
    project.secret.ok("PUT /_schemas/short", json!({"prefix": "ab"})).await;
    project.secret.ok("PUT /_schemas/long", json!({"prefix": "abcdefgh"})).await;
    for prefix in json!([null, "a", "abcdefghi", "Abc", "ab1", "usr", "grt", "ab"]).as_array().unwrap() {
        let refusal = project.secret.refusal("PUT /_schemas/notes", json!({"prefix": prefix})).await;
        assert_eq!(refusal, "400 invalid_definition", "{prefix}");
    }
    assert_eq!(project.secret.refusal("PUT /_schemas/notes", "{}").await, "400 invalid_definition");
}

#[tokio::test]
async fn an_unknown_misplaced_or_contradictory_option_is_refused() {
    let (_rig, project) = start().await;
    let bad_fields = json!([
        {}, {"type": "date"}, {"type": "text", "unique": true}, {"type": "text", "min": 1},
        {"type": "number", "maxLength": 1}, {"type": "integer", "enum": [1]}, {"type": "text", "to": "users"},
        {"type": "text", "touch": true}, {"type": "json", "on_delete": "cascade"}, {"type": "reference"},
        {"type": "text", "maxLength": -1}, {"type": "number", "min": 2, "max": 1}, {"type": "text", "default": 1},
        {"type": "text", "enum": ["a"], "default": "b"}, {"type": "integer", "max": 1, "default": 2},
        {"type": "reference", "to": "users", "on_delete": "ignore"}, {"type": "text", "visible": "everyone"},
        {"type": "reference", "to": "users", "on_delete": "set_null", "required": true},
        {"type": "text", "visible": "owner:f"}, {"type": "text", "visible": "grant:undeclared"},
    ]);
    let mut bodies: Vec<_> =
        bad_fields.as_array().unwrap().iter().map(|field| json!({"fields": {"f": field}})).collect();
    for name in ["id", "created_at", "updated_at", "version", "deleted_at"] {
        bodies.push(json!({"fields": {name: {"type": "text"}}}));
    }
    let two = json!({"a": reference("users", "cascade"), "b": reference("users", "cascade"), "t": public("text")});
    for rules in [
        json!({"list": "public"}),
        json!({"read": "everyone"}),
        json!({"read": "owner:t"}),
        json!({"read": "owner:missing"}),
        json!({"read": "grant:undeclared"}),
        json!({"read": "owner:a", "update": "owner:b"}),
    ] {
        bodies.push(json!({"rules": rules, "fields": two}));
    }
    bodies.push(json!({"indexes": []}));
    for mut body in bodies {
        body["prefix"] = "not".into();
        assert_eq!(project.secret.refusal("PUT /_schemas/notes", &body).await, "400 invalid_definition", "{body}");
    }
    assert_eq!(read(&project.secret, "/_schemas").await, json!([]));
}

#[tokio::test]
async fn no_value_is_converted_to_another_type() {
    let (_rig, project) = start().await;
    let wrong = json!({
        "text": [1, true, ["a"]],
        "number": ["1", true],
        "integer": ["1", 1.5, 9_223_372_036_854_775_808_u64, 1e300],
        "boolean": ["true", 0],
        "timestamp": [0, "2026-01-02", "2026-01-02T03:04:05", "2026-02-30T00:00:00Z", "2026-01-02T03:04Z"],
    });
    let fields = keys(&wrong).into_iter().map(|kind| (kind, public(kind))).collect();
    project.define("things", json!({}), fields).await;
    for (kind, values) in wrong.as_object().unwrap() {
        for value in values.as_array().unwrap() {
            assert_eq!(broken(&project.secret, "POST /things", json!({kind: value})).await, format!("{kind} type"));
        }
    }
}

#[tokio::test]
async fn the_ends_of_each_range_read_back_and_times_are_in_utc_with_milliseconds() {
    let (_rig, project) = start().await;
    let fields = json!({"i": public("integer"), "n": public("number"), "at": public("timestamp"), "j": public("json")});
    project.define("things", json!({}), fields).await;
    let time = regex::Regex::new(r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$").unwrap();
    for (i, n) in [(i64::MIN, f64::MIN), (i64::MAX, f64::MAX), (0, 5e-324), (-1, 0.1)] {
        let j = json!({"": [u64::MAX, n, null, "\0"], "$serde_json::private::RawValue": "1"});
        let id = project.create("things", json!({"i": i, "n": n, "at": "2026-01-02T03:04:05+02:00", "j": j})).await;
        let record = read(&project.secret, &format!("/things/{id}")).await;
        assert_eq!((record["i"].as_i64(), record["n"].as_f64(), &record["j"]), (Some(i), Some(n), &j));
        assert_eq!(record["at"], "2026-01-02T01:04:05.000Z");
        assert!(time.is_match(record["created_at"].as_str().unwrap()), "{record}");
    }
}

#[tokio::test]
async fn a_refusal_names_each_field_and_the_constraint_that_it_broke() {
    let (_rig, project) = start().await;
    let fields = json!({
        "a": {"type": "text", "required": true}, "b": {"type": "text", "maxLength": 1},
        "c": {"type": "text", "enum": ["x"]}, "d": {"type": "integer", "min": 1, "max": 2},
        "e": {"type": "number", "min": 0.5, "max": 1.5}, "f": reference("users", "cascade"),
    });
    project.define("things", json!({}), fields).await;
    let body = json!({"a": null, "b": "xx", "c": "y", "d": 0, "e": 1.6, "g": 1});
    let expected = "a required, b maxLength, c enum, d min, e max, g unknown";
    assert_eq!(broken(&project.secret, "POST /things", body).await, expected);
    assert_eq!(broken(&project.secret, "POST /things", json!({"a": "", "f": "usr_x"})).await, "f reference");
    project.create("things", json!({"a": "", "d": 1, "e": 1.5})).await;
    project.create("things", json!({"a": "", "d": 2, "e": 0.5, "c": null})).await;
}

#[tokio::test]
async fn a_bound_on_an_integer_is_exact_beyond_53_bits() {
    let (_rig, project) = start().await;
    project.define("things", json!({}), json!({"n": {"type": "integer", "max": 1_i64 << 53}})).await;
    assert_eq!(broken(&project.secret, "POST /things", json!({"n": (1_i64 << 53) + 1})).await, "n max");
}

#[tokio::test]
async fn a_default_fills_a_field_that_a_create_leaves_out_and_nothing_else() {
    let (_rig, project) = start().await;
    project.define("things", json!({}), json!({"n": {"type": "integer", "default": 7}})).await;
    project.create("things", json!({})).await;
    let id = project.create("things", json!({"n": null})).await;
    project.secret.ok(&format!("PATCH /things/{id}"), "{}").await;
    assert_eq!(column(&read(&project.secret, "/things?_sort=n").await, "n"), json!([null, 7]));
}

#[tokio::test]
async fn the_secret_key_reads_users_and_nobody_writes_them() {
    let (rig, project) = start().await;
    let ann = rig.sign_in(&project, Some(ANN)).await.1;
    rig.sign_in(&project, None).await;
    let users = read(&project.secret, "/users?_sort=email").await;
    assert_eq!((column(&users, "email"), column(&users, "is_anonymous")), (json!([null, ANN]), json!([true, false])));
    for call in [
        "POST /users".into(),
        format!("PATCH /users/{ann}"),
        format!("DELETE /users/{ann}"),
        format!("DELETE /users/{ann}?_purge=true"),
        "PATCH /_schemas/users".into(),
        "DELETE /_schemas/users".into(),
    ] {
        assert_eq!(project.secret.send(&call, "{}").await.status / 100, 4, "{call}");
    }
    assert_eq!(project.secret.send("PUT /_schemas/users", json!({"prefix": "use"})).await.status / 100, 4);
    assert_eq!(read(&project.secret, "/users?_sort=email").await, users);
}
