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
    // The manuals of Simple Host and sch3ma leave most answers open.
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
    assert_eq!(counts("sch3ma"), [33, 77, 23, 14, 8]);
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

#[tokio::test]
async fn a_diff_takes_its_old_side_from_a_git_commit() {
    let scratch = Scratch::new();
    let text = |status| format!("# Shed\n\n## POST /tools\n\nReturns {status}.\n");
    let readme = scratch.write("docs/README.md", text(201));
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"];
    for arguments in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "First"]] {
        let git =
            std::process::Command::new("git").current_dir(scratch.path("")).args(identity).args(arguments).status();
        assert!(git.unwrap().success());
    }
    run(&["spec", "diff", "--base", "HEAD", &readme]).await.expect(0, &["no change of contract"]);
    scratch.write("docs/README.md", text(202));
    run(&["spec", "diff", "--base", "HEAD", &readme])
        .await
        .expect(1, &["from 201 to 202", &format!("old: HEAD:{readme}:5:")]);
    run(&["spec", "diff", "--base", "no-such-branch", &readme]).await.expect(2, &["cannot read no-such-branch:"]);
    run(&["spec", "diff", "--base=--help", &readme]).await.expect(2, &["is not a Git reference"]);
}

#[tokio::test]
async fn a_read_sums_up_its_notes_in_one_line_and_lint_shows_each() {
    let scratch = Scratch::new();
    let readme = scratch.write("README.md", "| Route | Who |\n|-|-|\n| GET /a | friends |\n| GET /b | neighbours |\n");
    let read = run(&["spec", "extract", &readme]).await.expect(0, &["2 notes"]);
    assert_eq!(read.stderr.lines().count(), 1);
    run(&["spec", "lint", &readme]).await.expect(0, &["| GET /a | friends |", "| GET /b | neighbours |", "notes: 2"]);
}
