use bythebook_reader::Impact::{Breaking, Compatible, Rewording};
use bythebook_reader::{Change, Impact, diff};
use serde_json::json;

use crate::{SHELF, collapse, edited, read};

fn changes(old: &str, new: &str) -> Vec<Change> {
    diff(&read(old).spec, &read(new).spec)
}

#[track_caller]
fn assert_one(old: &str, new: &str, impact: Impact, words: &str) {
    let found = changes(old, new);
    assert!(
        matches!(&found[..], [only] if only.impact == impact && only.summary.contains(words)),
        "{words}: {found:#?}"
    );
}

#[test]
fn each_edit_is_one_change_of_its_class() {
    for (old, new, impact, words) in [
        ("| `GET /shelves` |", "| `GET /a` | a | b |\n| `GET /shelves` |", Compatible, "route GET /a: added"),
        ("- `GET /ping` — answers `pong`.\n", "", Breaking, "route GET /ping: removed"),
        ("`201`", "`200`", Breaking, "from 201 to 200"),
        ("| 400 |", "| 422 |", Breaking, "now 422 bad_book"),
        ("| 413 |", "| 400 |", Breaking, "error 413 of POST /shelves/{shelf}/books: now 400"),
        ("`internal`", "`failed`", Breaking, "shared error 500 internal: now 500 failed"),
        ("| 500 |", "| 503 | `busy` | x |\n| 500 |", Compatible, "503 busy: added"),
        ("| Cover image |", "| Loans | 5 |\n| Cover image |", Breaking, "limit loans: added"),
        ("| Cover image | 2 MB (`413 too_large`) |\n", "", Compatible, "limit cover-image: removed"),
        ("]{0,9}", "]{0,8}", Breaking, "the pattern changed"),
        ("`guests: true`", "`guests: false`", Breaking, "`guests` changed from `true` to `false`"),
        ("| the club group | the club group |", "| the club group | any |", Compatible, "`lend_group`"),
        ("- `isbn` — REQUIRED string.\n", "", Breaking, "field `isbn` of POST /shelves/{shelf}/books: removed"),
        ("- `isbn`", "- `year` — required.\n- `isbn`", Breaking, "added, and required"),
        ("- `isbn`", "- `year` — number.\n- `isbn`", Compatible, "`year`"),
        ("REQUIRED string", "optional string", Compatible, "no longer required"),
        ("REQUIRED string", "required number", Breaking, "type changed from string to number"),
        ("`https://shelf.example.org`", "`https://shelf.example.org/v2`", Breaking, "base URL"),
        ("it failed", "it broke", Rewording, "500 internal"),
        ("add a book", "shelve a book", Rewording, "route POST"),
        ("members only", "for members", Rewording, "recipe book-club"),
    ] {
        assert_one(SHELF, &edited(old, new), impact, words);
    }
}

#[test]
fn a_limit_is_its_numbers_units_and_statuses() {
    let limit = |value: &str| format!("| Limit | Value |\n|-|-|\n| Size | {value} |\n\n## GET /a");
    for (old, new, impact) in [
        ("2 MB", "1 MB", Breaking),
        ("2 MB", "2 GB", Compatible),
        ("2 MB", "2 KB", Breaking),
        ("200 characters", "200 bytes", Breaking),
        ("1–100", "0–100", Compatible),
        ("1–100, default 50", "1–50, default 100", Breaking),
        ("5 minutes, then 10 minutes", "10 minutes, and after it 5 minutes", Breaking),
        ("7 days, 7 days, 8 days", "7 days, 8 days, 8 days", Compatible),
        ("`503` for owners, else `404`", "`404` for owners, else `503`", Breaking),
        ("else `413 too_large`", "or `413 too_big`", Breaking),
        ("`S + 100` bytes", "takes `S + 200` bytes", Breaking),
        ("1.5 MB", "up to 1.5 GB", Breaking),
        ("1–100, default 50", "default 50, from 1 to 100", Rewording),
        ("1 hour", "60 minutes", Rewording),
        ("7 days", "7 days; after those 7 days, none", Rewording),
    ] {
        assert_one(&limit(old), &limit(new), impact, "limit size");
    }
}

#[test]
fn a_field_is_also_its_default_range_choices_and_numbers() {
    let field = |text: &str| format!("## PUT /a\n### Request\n- `n` — {text}");
    for (old, new, impact) in [
        ("number, default 5.", "a number, which defaults to 6.", Breaking),
        ("number, 1–9.", "number, 1..20.", Compatible),
        ("`\"a\"` or `\"b\"`.", "`\"a\"` or `\"c\"`.", Breaking),
        ("up to 64 keys.", "up to 32 keys.", Breaking),
        ("the page.", "optional number, the page.", Rewording),
    ] {
        assert_one(&field(old), &field(new), impact, "field `n`");
    }
}

#[test]
fn stating_200_or_renaming_a_parameter_is_rewording() {
    assert_one("## GET /a", "## GET /a\n### Response\n`200`.", Rewording, "route GET /a");
    assert_one("# T\n## GET /a/{id}", "# T\n## GET /a/:key", Rewording, "now written /a/{key}");
}

#[test]
fn how_a_file_was_saved_is_no_change() {
    let with_prose = edited("REQUIRED string.", "REQUIRED string.\n\nNo other key is kept.");
    for saved in [with_prose.replace('\n', "\r\n"), collapse(&with_prose)] {
        assert_eq!(changes(&with_prose, &saved), []);
    }
}

#[test]
fn a_change_has_its_subject_and_both_positions_and_the_heaviest_comes_first() {
    let new = format!("\n{}", edited("| 500 |", "| 503 |").replace("add a book", "shelve a book"));
    let found = json!(changes(SHELF, &new));
    assert_eq!(found[0]["subject"], json!({"kind": "error", "signature": null, "status": 500, "code": "internal"}));
    assert_eq!([&found[0]["old"]["line"], &found[0]["new"]["line"]], [20, 21]);
    assert_eq!([&found[0]["impact"], &found[1]["impact"]], ["breaking", "rewording"]);
}

#[test]
fn a_status_that_was_never_stated_has_not_changed() {
    let (silent, stated) = ("## POST /a\n", "## POST /a\n### Response\n`201`.\n");
    assert_one(silent, stated, Compatible, "now stated as 201");
    assert_one(stated, silent, Breaking, "201 is no longer stated");
}
