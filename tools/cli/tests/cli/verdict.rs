//! The whole suite on the reference server.

use crate::command::run;

#[tokio::test]
async fn the_reference_server_meets_every_obligation_but_a_short_list() {
    let outcome = run(&["check", "--strict", "--verbose"])
        .await
        .expect(0, &["verdict: conforms, with 9 obligations left to --slow\n", " 0 failed, 0 skipped\n"]);
    assert!(!outcome.stderr.contains("warning") && !outcome.stderr.contains("ERROR"), "{}", outcome.stderr);
    assert!(!outcome.stdout.contains("cleaning up"), "{}", outcome.stdout);
    let slow = ["file-per-file-field", "upload-link-upload-url", "download-link-url"]
        .map(|id| format!("simple-db:limit:{id}"));
    let caps = ["live-entries", "people-with-a-record", "live-board-items", "live-data-of-a-site"]
        .map(|id| format!("simple-host:limit:{id}"));
    let exports = ["export-size", "export-records"].map(|id| format!("sch3ma:limit:{id}"));
    assert_eq!(outcome.listed("slow"), [&exports[..], &slow, &caps].concat());
    assert_eq!(
        outcome.listed("unobservable"),
        ["sch3ma:limit:dropped-field:recovery", "simple-db:limit:storage:billed-size"]
    );
}
