use bythebook_reader::Severity;

use crate::{SHELF, assert_warnings, collapse, contract, read, wrap};

const LAST_RECIPE_END: &str = "an empty group |";

#[test]
fn a_collapsed_file_gives_the_same_spec_and_says_so() {
    assert_eq!(contract(&collapse(SHELF)), contract(SHELF));
    let diagnostics = read(&collapse(SHELF)).diagnostics;
    assert_eq!(diagnostics.len(), 1);
    assert!(diagnostics[0].severity == Severity::Note && diagnostics[0].message.contains("line breaks"));
}

#[test]
fn positions_are_those_of_the_saved_file_in_characters() {
    for text in [collapse(SHELF), wrap(&collapse(SHELF), 80)] {
        let at = read(&text).spec.routes[0].errors[1].source.clone();
        let from_line = text.split_inclusive('\n').skip(at.line - 1).collect::<String>();
        assert!(collapse(&from_line.chars().skip(at.column - 1).collect::<String>()).starts_with("| 413 | — |"));
        assert_eq!(at.heading, "#### Errors");
    }
}

#[test]
fn a_path_that_wrapping_cut_in_two_is_read_whole() {
    let text = "## GET \n/a/long/pa\nth Reads \nit ## PUT \n/b ## GET \n/c";
    let routes = read(text).spec.routes;
    assert_eq!(routes[0].path, "/a/long/path");
    assert_eq!((routes[1].source.line, routes[1].source.column), (4, 4));
}

#[test]
fn an_added_row_is_read_however_it_is_set_off() {
    for (before, after) in [(" ", ""), ("", ""), ("\n", "\n"), ("\r\n", "\r\n"), ("\n\n", "\n\n")] {
        let added = format!("{LAST_RECIPE_END}{before}| Attic | an empty group | `null` | — |{after}");
        let reading = read(&collapse(SHELF).replace(LAST_RECIPE_END, &added));
        assert_eq!(reading.spec.recipes[2].id, "attic", "{before:?}");
        assert_warnings(&reading, &[]);
    }
}

#[test]
fn a_ragged_row_is_a_warning_and_spoils_no_other() {
    for row in ["| 409 | `a_b` |", "| 409 | `a_b` | x | y |"] {
        let reading = read(&collapse(SHELF).replace("| 500 |", &format!("{row} | 500 |")));
        assert_eq!(reading.spec.errors.iter().map(|row| row.status).collect::<Vec<_>>(), [404, 404, 409, 500]);
        assert_warnings(&reading, &[(1, "the header has 3 cells")]);
    }
}

#[test]
fn a_row_added_after_the_prose_is_a_warning() {
    let text = collapse(SHELF).replace("of its own.", "of its own. | Loans | 5 | And more.");
    assert_warnings(&read(&text), &[(1, "the extra ones are not read")]);
    let text = collapse(SHELF) + " ## End It is cut at a `\n| Loans | `5` |";
    assert_warnings(&read(&text), &[(1, "table rows that are not read")]);
}

#[test]
fn a_heading_ends_a_code_block_that_lost_a_fence() {
    let text = collapse(SHELF).replace("## a comment", "a comment");
    for damaged in [text.replace("#### Example ```bash", "`https://"), text.replacen("' ```", "'", 1)] {
        assert_eq!(contract(&damaged)["routes"][0]["response"], contract(SHELF)["routes"][0]["response"]);
    }
}

#[test]
fn stripped_placeholders_and_a_cut_off_end_spoil_no_table() {
    let damaged = collapse(SHELF).replace("## Limits", "## Limits Send (``, or `a`).") + " It ends in a `";
    assert_eq!(contract(&damaged), contract(SHELF));
}

#[test]
fn a_clean_file_with_marks_inside_a_line_is_not_taken_for_collapsed() {
    assert_eq!(read(&format!("{SHELF}\nWrite ## before a title.\n")).diagnostics, []);
}
