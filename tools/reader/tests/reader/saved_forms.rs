use crate::{SHELF, assert_warnings, contract, read};

fn with_lines(change: impl Fn(&str) -> String) -> String {
    SHELF.lines().map(|line| change(line) + "\n").collect()
}

fn with_rows(change: impl Fn(&str) -> String) -> String {
    with_lines(|line| if line.starts_with('|') { change(line) } else { line.to_owned() })
}

fn reversed(row: &str) -> String {
    row.replace("\\|", "\0").rsplit('|').collect::<Vec<_>>().join("|").replace('\0', "\\|")
}

#[test]
fn however_a_file_is_saved_it_gives_the_same_spec() {
    let is_header = |row: &str| ["| Status", "| Limit", "| Route", "| What"].iter().any(|start| row.starts_with(start));
    let after_body_rows =
        |added| with_rows(|row| if is_header(row) { row.to_owned() } else { format!("{row}{added}") });
    for (form, text) in [
        ("CRLF", SHELF.replace('\n', "\r\n")),
        ("CR", SHELF.replace('\n', "\r")),
        ("byte-order mark", format!("\u{feff}{SHELF}")),
        ("tabs", with_rows(|row| row.replace(' ', "\t"))),
        ("trailing spaces", with_lines(|line| format!("{line} \t "))),
        ("no-break spaces", SHELF.replace(' ', "\u{a0}")),
        ("smart quotes", SHELF.replace('\'', "’").replace('"', "”")),
        ("front matter", format!("---\ntitle: Other\n---\n{SHELF}")),
        ("upper-case headers", with_rows(|row| if is_header(row) { row.to_uppercase() } else { row.to_owned() })),
        ("reversed columns", with_rows(reversed)),
        ("empty rows", after_body_rows("\n| | |")),
        ("blank lines", SHELF.replace('\n', "\n\n")),
    ] {
        assert_eq!(contract(&text), contract(SHELF), "{form}");
        assert_warnings(&read(&text), &[]);
    }
}

#[test]
fn positions_count_the_lines_of_the_saved_file() {
    let text = "\u{feff}---\r\ntitle: x\r\n---\r\n| a | b |\r\n|-|-|\r\n| GET /a | x |\r\n\r\n| GET /b | y |";
    let at = &read(text).spec.routes[1].source;
    assert_eq!((at.line, at.column), (8, 1));
}

#[test]
fn two_tables_with_a_blank_line_between_them_stay_two() {
    let spec = read("| a | b |\n|-|-|\n| GET /a | x |\n\n| | |\n|-|-|\n| 404 | gone |").spec;
    assert_eq!((spec.routes.len(), spec.errors.len()), (1, 1));
}
