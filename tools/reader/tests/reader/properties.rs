use bythebook_reader::{Impact, diff, lint, openapi};
use bythebook_spec::{Overlay, Spec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{SHELF, collapse, contract, read, signatures, wrap};

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "|", "| |", "|---|", "|---|---|", "\\|", "`", "``", "```", " ```json ", " ~~~ ", " # ", " ## ", " - ", "> ", "\n",
    "\n\n", "\r", "\t", " ", "(", ")", ";", ", or ", ": ", " — ", "é", "\u{a0}", "\u{1}", "\0", "GET /a", "404", "1..",
    "<b>", "[a]: b", "*", "---", "<table><tr><td>", "</table>", "<summary>", "</summary>", "</details>", "{", "}", "/:", "](#",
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

/// A route as a README may spell it, and as a spec does.
fn spelled_route() -> impl Strategy<Value = (String, String, String)> {
    let segment = ("[a-z]{2,5}", select(&["_", "_", "{_}", ":_", "<_>", "[_]", "$_", "{_:[0-9]+}", "<int:_>"][..]));
    let method = select(&["GET", "POST", "PUT", "DELETE"][..]);
    let ends = (select(&["", "https://example.org"][..]), select(&["", "?a=1&b=<c>"][..]));
    (method, prop::collection::vec(segment, 1..4), ends).prop_map(|(method, segments, (origin, query))| {
        let path = |spell: fn(&str) -> &str| -> String {
            segments.iter().map(|(name, form)| format!("/{}", spell(form).replace('_', &format!("x{name}")))).collect()
        };
        let in_spec = path(|form| if form == "_" { "_" } else { "{_}" });
        (method.to_owned(), format!("{origin}{}{query}", path(|form| form)), format!("{method} {in_spec}"))
    })
}

/// What opens a list of routes, and each entry of it.
const LAYOUTS: &[(&str, &str)] = &[
    ("| a | b |\n|-|-|\n", "| `PATH` | METHOD |\n"),
    ("a | b\n--- | ---\n", "text | **METHOD** PATH\n"),
    ("<table>\n", "<tr><td>METHOD</td><td><code>PATH</code></td></tr>\n"),
    ("", "### METHOD PATH\n\n"),
    ("", "- `METHOD PATH` — text\n"),
];

fn with_rows_reversed(readme: &str) -> String {
    let mut lines: Vec<&str> = readme.lines().collect();
    for table in lines.chunk_by_mut(|above, below| above.starts_with('|') && below.starts_with('|')) {
        table.get_mut(2..).unwrap_or_default().reverse();
    }
    lines.join("\n")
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
    fn a_route_is_the_same_in_every_layout_and_spelling(
        (method, path, expected) in spelled_route(),
        (opening, entry) in select(LAYOUTS),
    ) {
        let closing = if opening.starts_with('<') { "</table>" } else { "" };
        let text = format!("{opening}{}{closing}", entry.replace("METHOD", &method).replace("PATH", &path));
        prop_assert_eq!(signatures(&text), [expected], "{}", text);
    }

    #[test]
    fn the_order_of_rows_is_no_change(readme in readme()) {
        let reading = read(&readme);
        // Of two rows with one name, the first is another after reversing.
        prop_assume!(reading.diagnostics.iter().all(|found| !found.rule.starts_with("repeated")));
        prop_assert_eq!(diff(&reading.spec, &read(&with_rows_reversed(&readme)).spec), []);
    }

    #[test]
    fn a_changed_status_or_limit_number_is_always_found(readme in readme(), which: Index, step in 1..9_u16) {
        let old = read(&readme).spec;
        let (mut other_status, mut other_number) = (old.clone(), old.clone());
        which.get_mut(&mut other_status.errors).status += step;
        let quantities = &mut which.get_mut(&mut other_number.limits).quantities;
        which.get_mut(quantities).value += u64::from(step);
        for new in [other_status, other_number] {
            for changes in [diff(&old, &new), diff(&new, &old)] {
                prop_assert!(changes.iter().any(|change| change.impact != Impact::Rewording), "{changes:?}");
            }
        }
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
        for at in lint(&text)?.iter().map(|diagnostic| &diagnostic.position) {
            prop_assert!(at.column <= lines[at.line - 1].chars().count() + 1, "{at:?}");
        }
        prop_assert_eq!(diff(&reading.spec, &reading.spec), []);
        let document = openapi(&reading.spec, &Overlay::default());
        prop_assert!(document["paths"].as_object().is_some_and(|paths| paths.keys().all(|path| path.starts_with('/'))));
        prop_assert_eq!(serde_json::from_str::<Spec>(&reading.spec.to_json())?, reading.spec);
    }
}
