use bythebook_reader::Reading;
use bythebook_spec::Quantity;

use crate::{SHELF, assert_warnings, read, read_fragment};

fn read_value(value: &str) -> Reading {
    read_fragment(&format!("| Limit | Value |\n|-|-|\n| Size | {value} |"))
}

#[test]
fn numbers_get_their_units_and_roles() {
    let show = |found: &Quantity| format!("{:?} {} {}", found.role, found.value, found.unit.as_deref().unwrap_or("-"));
    for (value, expected) in [
        ("1–100 rows, default 50", "Min 1 -, Max 100 -, Default 50 -"),
        ("default 50, clamped into 1..100", "Default 50 -, Min 1 -, Max 100 -"),
        ("valid 5 to 10 minutes", "Min 5 minutes, Max 10 minutes"),
        ("between 30 s and 1 hour", "Min 30 seconds, Max 1 hours"),
        ("2 GB (2,147,483,648 bytes)", "Max 2 GB, Max 2147483648 bytes"),
        ("up to 64 keys and 16kb", "Max 64 -, Max 16 KB"),
        ("at least 8 characters of UTF-8", "Min 8 -"),
        ("10 MiB by default", "Max 10 MiB"),
        ("at most 100, 20 by default", "Max 100 -, Default 20 -"),
        ("`2 × (S + 100)` bytes, else `400` or HTTP 413", ""),
        ("500", "Max 500 -"),
    ] {
        let shown: Vec<_> = read_value(value).spec.limits[0].quantities.iter().map(show).collect();
        assert_eq!(shown.join(", "), expected, "{value}");
    }
}

#[test]
fn a_number_that_a_quantity_cannot_hold_is_a_warning() {
    for (value, words) in [("1.5 MB", "\"1.5\""), ("10k rows", "\"10k\""), ("99999999999999999999", "not read")] {
        let reading = read_value(value);
        assert_warnings(&reading, &[(3, words)]);
        assert_eq!(reading.spec.limits[0].quantities, []);
    }
}

#[test]
fn code_spans_give_patterns_and_statuses() {
    let limit = read_value("`a–z 0-9 _` in `name` (`413 too_large`, `400`, `413`), `S + 1`").spec.limits.remove(0);
    assert_eq!(limit.patterns, ["a–z 0-9 _"]);
    assert_eq!(limit.statuses, [400, 413]);
}

#[test]
fn an_escaped_pipe_is_a_pipe() {
    assert_eq!(read(SHELF).spec.limits[2].patterns, ["^(a|b)[a-z]{0,9}$"]);
}

#[test]
fn under_a_limits_heading_the_column_with_the_numbers_is_the_value() {
    let spec = read_fragment("## Quotas\n| How much | Of what |\n|-|-|\n| 5 MB | `Cover` size |").spec;
    assert_eq!((spec.limits[0].id.as_str(), spec.limits[0].value.as_str()), ("cover-size", "5 MB"));
}

#[test]
fn a_repeated_label_gets_an_id_of_its_own() {
    let reading = read_value("1 |\n| size | 2");
    assert_warnings(&reading, &[(4, "same label")]);
    assert_eq!(reading.spec.limits[1].id, "size--2");
}
