use bythebook_reader::Severity;

use crate::{assert_warnings, read, signatures};

/// The routes of one row, beside another that shows which column is which.
fn row(cells: &str) -> String {
    let header =
        if cells.contains(" | ") { "| a | b |\n|-|-|\n| GET | /first |" } else { "| a |\n|-|\n| GET /first |" };
    signatures(&format!("{header}\n| {cells} |"))[1..].join(", ")
}

#[test]
fn every_common_spelling_of_a_parameter_is_written_in_braces() {
    for spelling in [
        "{id}",
        ":id",
        "<id>",
        "`<id>`",
        "&lt;id&gt;",
        "\\<id\\>",
        "<int:id>",
        "{id:[0-9]{2}}",
        "{{id}}",
        "${id}",
        "$id",
        "[id]",
        "[...id]",
        "{:id}",
        "{*id}",
        "*id",
        "{id?}",
        ":id?",
        ":id(\\d+)",
        "**:id**",
        "(?P<id>[0-9]+)",
    ] {
        assert_eq!(row(&format!("GET | /a/{spelling}/b")), "GET /a/{id}/b", "{spelling}");
    }
}

#[test]
fn a_path_loses_its_origin_its_query_and_its_remarks() {
    for (written, path) in [
        ("https://api.example.org/v1/a?x=<y>", "/v1/a"),
        ("localhost:3000/a", "/a"),
        ("http://{host}:{port}/a", "/a"),
        ("/a{?page,size}", "/a"),
        ("/a[?page=1]", "/a"),
        ("/a(.:format)", "/a"),
        ("/a[/:id]", "/a/{id}"),
        ("/a/:name.:ext", "/a/{name}.{ext}"),
        ("/a/{name}:cancel", "/a/{name}:cancel"),
        ("/a/$count", "/a/$count"),
        ("/verify/<code>", "/verify/{code}"),
        ("<code>/a/</code><sup>1</sup>", "/a/"),
        ("/a（需要登录）", "/a"),
        ("a/b", "/a/b"),
        ("{tenant}/a", "/{tenant}/a"),
    ] {
        assert_eq!(row(&format!("GET | {written}")), format!("GET {path}"), "{written}");
    }
}

#[test]
fn a_row_may_give_several_routes() {
    for cells in
        ["`GET` / `PUT` | /a", "get, put | /a", "GET<br>PUT | /a", "GET、PUT | /a", "GET\\|PUT /a", "/a (GET or PUT)"]
    {
        assert_eq!(row(cells), "GET /a, PUT /a", "{cells}");
    }
    assert_eq!(row("GET | `/a`, `/b`"), "GET /a, GET /b");
    assert_eq!(row("GET<br>PUT | /a<br>/b"), "GET /a, PUT /b");
    assert_eq!(row("GET /a (list)<br>PUT /b (edit)"), "GET /a, PUT /b");
}

#[test]
fn methods_may_be_parted_by_a_pipe_that_is_not_escaped() {
    assert_eq!(row("GET|HEAD | /a"), "GET /a, HEAD /a");
}

#[test]
fn an_unknown_method_is_a_warning_and_spoils_no_other() {
    let reading = read("| Method | URI |\n|-|-|\n| GET, QUERY | `books` |");
    assert_eq!(reading.spec.routes[0].signature(), "GET /books");
    assert_warnings(&reading, &[(3, "\"QUERY\" is not read")]);
}

#[test]
fn a_bracket_that_opens_in_the_host_and_closes_in_the_path_gives_no_route() {
    assert_eq!(row("POST | `http://<a/b c>`"), "");
    assert_eq!(row("POST | `http://{a/b}`"), "");
}

#[test]
fn a_placeholder_alone_is_no_path_and_a_warning() {
    let reading = read("| a | b |\n|-|-|\n| GET | /a |\n| PUT | `<location>?x=1` |\n| PUT | |");
    assert_eq!(reading.spec.routes.len(), 1);
    assert_warnings(&reading, &[(4, "<location>"), (5, "not a method and a path")]);
}

#[test]
fn a_generated_table_has_its_routes_under_another_header_than_method() {
    let table = "Calls:\nMethod | HTTP request | Description\n--- | --- | ---\n\n\
                 [**get**](A.md#get) | **Get** /a/{id} | Get one/any\n[**delete**](A.md#delete) | **Delete** /a | Delete all";
    assert_eq!(signatures(table), ["GET /a/{id}", "DELETE /a"]);
    assert!(!read(table).spec.routes[0].inferred);
}

#[test]
fn a_blank_cell_continues_the_row_above_and_a_title_row_is_a_note() {
    let reading = read("| 路径 | 方法 | 说明 |\n|-|-|-|\n| **书** | | |\n| /a | GET | 读 |\n| | PUT | 写 |");
    assert_eq!(Vec::from_iter(reading.spec.routes.iter().map(|route| route.signature())), ["GET /a", "PUT /a"]);
    assert_eq!(Vec::from_iter(reading.diagnostics.iter().map(|found| found.severity)), [Severity::Note]);
    assert_eq!(signatures("| a | b |\n|-|-|\n| GET | /a |\n| | /b |"), ["GET /a", "GET /b"]);
}

#[test]
fn an_html_table_is_read_with_its_spanning_cells() {
    let table = "<table>\n<tr><th>Path<th>Verb<th>Use\n\n    <tr><td rowspan=\"2\"><code>/a/&lt;id&gt;</code></td>\
                 <td>GET</td><td>read</td></tr>\n<!-- <tr><td>POST</td></tr> -->\n<tr><td>PUT</td><td>write</td></tr>\n</table>";
    let reading = read(table);
    assert_eq!(signatures(table), ["GET /a/{id}", "PUT /a/{id}"]);
    assert_eq!((reading.spec.routes[1].purpose.as_str(), reading.spec.routes[1].source.line), ("write", 6));
    assert_eq!(reading.diagnostics, []);
}

#[test]
fn a_table_is_found_in_a_list_a_quote_or_a_collapsible_part() {
    for (above, indent) in [("- Routes:\n", "  "), ("", "> "), ("<details><summary>Routes</summary>\n", "")] {
        let text = format!("{above}{indent}| a | b |\n{indent}|-|-|\n{indent}| GET | /a |\n");
        let route = read(&text).spec.routes.remove(0);
        assert_eq!((route.signature().as_str(), route.inferred), ("GET /a", false), "{text}");
    }
}

#[test]
fn methods_may_head_the_columns_and_a_route_may_be_the_header() {
    assert_eq!(signatures("| a | GET | PUT |\n|-|-|-|\n| /a | list | — |\n| /b | ❌ | edit |"), ["GET /a", "PUT /b"]);
    assert_eq!(signatures("| GET | /a |\n|-|-|\n| PUT | /b |"), ["GET /a", "PUT /b"]);
}

#[test]
fn a_column_of_examples_or_media_types_is_not_the_path() {
    let table = "| Example | Type | Verb | Path |\n|-|-|-|-|\n| GET /a/1 | application/json | GET | /a/:id |";
    assert_eq!(signatures(table), ["GET /a/{id}"]);
    assert_eq!(signatures("| Verb | Type |\n|-|-|\n| GET | text/html |\n\n## PUT /b"), ["PUT /b"]);
}

#[test]
fn rows_that_differ_in_their_query_are_one_route_with_the_statuses_of_both() {
    let reading = read("| a | b | c |\n|-|-|-|\n| POST /a | `202` | `404` |\n| POST /a?x=1 | `201` | `404`/`400` |");
    let route = &reading.spec.routes[0];
    assert_eq!(route.response.status, Some(202));
    assert_eq!(Vec::from_iter(route.errors.iter().map(|row| row.status)), [404, 400]);
    assert_eq!(reading.diagnostics, []);
}
