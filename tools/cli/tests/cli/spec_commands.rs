//! `spec extract`, `sync`, `diff` and `lint`.

use bythebook_spec::Builtin;
use serde_json::Value;

use crate::command::{Scratch, run};
use crate::readme_changes::edited;

const DB: &str = "spec/simple-db/README.md";

#[tokio::test]
async fn the_committed_files_are_fresh_and_the_manuals_free_of_faults() {
    run(&["spec", "sync", "--check"]).await.expect(0, &[]);
    for builtin in Builtin::ALL {
        run(&["spec", "lint", &format!("spec/{}/README.md", builtin.name())]).await.expect(0, &[]);
    }
    // Simple Host's manual leaves most answers open.
    for name in ["simple-db", "simple-env"] {
        let contract = Builtin::named(name).unwrap().contract();
        assert!(contract.spec().routes.iter().all(|route| contract.has_schema(route)));
    }
}

#[test]
fn the_specs_hold_the_whole_contracts() {
    let counts = |name| {
        let spec = Builtin::named(name).unwrap().spec();
        [
            spec.routes.len(),
            spec.routes.iter().map(|route| route.errors.len()).sum(),
            spec.errors.len(),
            spec.limits.len(),
            spec.recipes.len(),
        ]
    };
    assert_eq!(counts("simple-db"), [16, 82, 14, 19, 11]);
    assert_eq!(counts("simple-env"), [10, 33, 8, 4, 0]);
    assert_eq!(counts("simple-host"), [40, 141, 28, 21, 7]);
}

#[tokio::test]
async fn sync_shows_what_is_stale_and_mends_it() {
    let scratch = Scratch::new();
    let readme = Builtin::named("simple-env").unwrap().readme();
    let sync = async |more: &[&str]| run(&[&["spec", "sync", "--dir", &scratch.path("")], more].concat()).await;
    scratch.write("env/README.md", readme);
    sync(&[]).await.expect(0, &["openapi.json"]);
    scratch.write("env/README.md", readme.replace("10 MiB", "12 MiB"));
    sync(&["--check"]).await.expect(1, &["stale:", "12 MiB"]);
    sync(&[]).await.expect(0, &[]);
    sync(&["--check"]).await.expect(0, &[]);
    scratch.write("env/overlay.json", r#"{"answers": {"gone": {}}}"#);
    sync(&[]).await.expect(2, &["names no single route"]);
}

#[tokio::test]
async fn a_file_that_cannot_be_read_is_exit_2_with_the_cause() {
    let scratch = Scratch::new();
    let cases = [
        (scratch.path("missing.md"), "No such file"),
        (scratch.write("prose.md", "# Only prose\n"), "route"),
        (scratch.write("utf16.md", b"\xff\xfe#\0"), "not UTF-8"),
        (scratch.write("huge.md", "a".repeat(5 << 20)), "larger than 4 MiB"),
        (scratch.write("spec.json", "{}"), "is not a spec"),
    ];
    for (path, cause) in cases {
        assert!(run(&["spec", "extract", &path]).await.expect(2, &[&path, cause]).stdout.is_empty());
    }
}

#[tokio::test]
async fn every_form_of_a_diff_gives_the_same_class_and_exit_status() {
    let scratch = Scratch::new();
    let (new, line) = edited(&scratch, "`key` | 1–200", "`key` | 1–150");
    let diff = async |format| run(&["spec", "diff", DB, &new, "--format", format]).await;
    diff("text").await.expect(1, &["breaking: ", &format!("new: {new}:{line}:"), "touches: simple-db/record-keys/"]);
    diff("markdown").await.expect(1, &["### Breaking"]);
    let json: Value = serde_json::from_str(&diff("json").await.expect(1, &[]).stdout).unwrap();
    assert_eq!((&json["differs"], &json["changes"][0]["impact"]), (&true.into(), &"breaking".into()));
}

#[tokio::test]
async fn how_a_file_was_saved_is_no_difference() {
    let scratch = Scratch::new();
    let readme = Builtin::named("simple-db").unwrap().readme();
    for copy in [readme.replace('\n', "\r\n"), readme.split_whitespace().collect::<Vec<_>>().join(" ")] {
        run(&["spec", "diff", "spec/simple-db/spec.json", &scratch.write("copy.md", copy)])
            .await
            .expect(0, &["no change of contract"]);
    }
}

#[tokio::test]
async fn lint_points_at_the_fault() {
    let scratch = Scratch::new();
    let (readme, line) = edited(&scratch, "| 409 | `table_exists` |", "| 409 | `bad_request` |");
    run(&["spec", "lint", &readme]).await.expect(1, &[&format!("--> {readme}:{line}:"), "| 409 | `bad_request` |"]);
}

#[tokio::test]
async fn an_input_is_never_overwritten() {
    let (scratch, text) = (Scratch::new(), Builtin::named("simple-env").unwrap().readme());
    let (readme, same) = (scratch.write("README.md", text), scratch.path("./README.md"));
    run(&["spec", "extract", &readme, "-o", &same]).await.expect(2, &["is an input"]);
    run(&["check", "--spec", &readme, "--markdown", &same]).await.expect(2, &["is an input"]);
    assert_eq!(scratch.read("README.md"), text);
}
