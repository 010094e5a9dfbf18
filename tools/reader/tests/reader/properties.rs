use bythebook_spec::Spec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{SHELF, collapse, contract, wrap};

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "|", "| |", "|---|", "|---|---|", "\\|", "`", "``", "```", " ```json ", " ~~~ ", " # ", " ## ", " - ", "> ", "\n",
    "\n\n", "\r", "\t", " ", "(", ")", ";", ", or ", ": ", " — ", "é", "\u{a0}", "\u{1}", "\0", "GET /a", "404", "1..",
    "<b>", "[a]: b", "*", "---",
];

/// Cell text, with marks that mean something elsewhere.
fn cell() -> impl Strategy<Value = String> {
    let word = select(&["word", "Word.", "-", "—", "# of", "`a`", "`## A`", "`a - b`", "\\|", "(1;", "2)", "é,"][..]);
    prop::collection::vec(word, 0..5).prop_map(|words| words.join(" "))
}

fn table(header: &'static str, row: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    let delimiter = select(&["|---", "| --- ", "|:-:", "|-"][..]);
    let prose = select(&["", "Some prose.", "Either `a | b` or `a || b`.", "- An item."][..]);
    (prose.clone(), delimiter, prop::collection::vec(row, 1..5), prose).prop_map(
        move |(above, delimiter, rows, below)| {
            let delimiter = delimiter.repeat(header.matches('|').count() - 1);
            format!("{above}\n\n{header}\n{delimiter}|\n{}\n\n{below}\n\n", rows.join("\n"))
        },
    )
}

fn error_table() -> impl Strategy<Value = String> {
    let row = (400..600, "`[a-z_]{1,6}`|—", cell())
        .prop_map(|(status, code, cause)| format!("| {status} | {code} | {cause} |"));
    table("| Status | Code | When |", row)
}

fn readme() -> impl Strategy<Value = String> {
    let route = ("(GET|PUT) /[a-c]", cell(), cell()).prop_map(|(route, a, b)| format!("| `{route}` | {a} | {b} |"));
    let limit =
        ("[A-Z][a-z]{2}", 0..999, cell()).prop_map(|(label, size, rest)| format!("| {label} | {size} {rest} |"));
    let section =
        ("[d-z]{3}", error_table()).prop_map(|(path, errors)| format!("### PUT /{path}\n\n#### Errors\n\n{errors}"));
    let tables = (table("| Limit | Value |", limit), error_table(), table("| Route | Purpose | Who |", route));
    (tables, prop::collection::vec(section, 0..3)).prop_map(|((limits, errors, routes), sections)| {
        format!(
            "# a.example.org\n\n## Limits\n\n{limits}## Errors\n\n{errors}## Routes\n\n{routes}{}",
            sections.concat()
        )
    })
}

fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn collapsing_and_wrapping_change_no_table(readme in readme(), width in 30..200_usize) {
        prop_assert_eq!(contract(&collapse(&readme)), contract(&readme));
        prop_assert_eq!(contract(&wrap(&collapse(&readme), width)), contract(&readme));
    }

    #[test]
    fn a_damaged_file_never_panics_and_is_reported_inside_itself(
        collapsed: bool,
        edits in prop::collection::vec((any::<Index>(), 0..40_usize, select(FRAGMENTS)), 0..40),
    ) {
        let mut characters: Vec<char> = if collapsed { collapse(SHELF) } else { SHELF.to_owned() }.chars().collect();
        for (at, cut, fragment) in edits {
            let start = at.index(characters.len());
            characters.splice(start..characters.len().min(start + cut), fragment.chars());
        }
        let text = String::from_iter(characters).replace("\r\n", "\n");
        let Ok(reading) = bythebook_reader::read(&text) else { return Ok(()) };

        let lines: Vec<&str> = text.split(['\n', '\r']).collect();
        for at in reading.diagnostics.iter().map(|diagnostic| &diagnostic.position) {
            prop_assert!(at.column <= lines[at.line - 1].chars().count() + 1, "{at:?}");
        }
        prop_assert_eq!(serde_json::from_str::<Spec>(&reading.spec.to_json())?, reading.spec);
    }
}
