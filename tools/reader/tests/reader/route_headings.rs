use crate::{read, signatures};

fn routes_of(heading: &str) -> String {
    signatures(&format!("## HEAD /first\n\n{heading}\n"))[1..].join(", ")
}

#[test]
fn a_heading_may_set_off_its_route_in_many_ways() {
    for heading in [
        "## **GET /a/<id>**",
        "## `GET` /a/:id — one book",
        "## 2.1 [GET] /a/{id}",
        "## GET: /a/{id}",
        "## get /a/{id}",
        "## GET a/:id",
        "## Show a post `GET /a/:id`",
        "## Show (GET /a/:id)",
        "## /a/:id (GET)",
        "## GET /a/{id} (prefer POST /b)",
        "## 查询：GET /a/{id}",
        "GET /a/{id}\n-----",
        "<h3><code>GET</code><code>/a/{id}</code></h3>",
        "<dl><dt>GET /a/{id}</dt><dd>One book.</dd></dl>",
        "## /a/{id}\n### GET",
        "## Book [/a/{id}]\n### Show [GET]",
    ] {
        assert_eq!(routes_of(heading), "GET /a/{id}", "{heading}");
    }
}

#[test]
fn a_heading_that_only_speaks_of_methods_is_no_route() {
    for heading in [
        "## POST then PUT",
        "## GET/SET values",
        "## Delete /tmp files",
        "## Get and/or set",
        "## Why GET /a is slow",
        "## Example: GET /a/1",
        "## GET requests",
    ] {
        assert_eq!(routes_of(heading), "", "{heading}");
    }
}

#[test]
fn routes_that_share_a_heading_share_its_section() {
    let routes = read("## POST, PUT /a\nSaves.\n\n| Status | When |\n|-|-|\n| 409 | taken |").spec.routes;
    let found: Vec<_> = routes.iter().map(|route| (&*route.method, &*route.purpose, route.errors.len())).collect();
    assert_eq!(found, [("POST", "Saves.", 1), ("PUT", "Saves.", 1)]);
}

#[test]
fn a_collapsible_part_is_a_section_to_its_end() {
    let errors = |status| format!("\n\n| Status | When |\n|-|-|\n| {status} | x |\n\n");
    let inner = "<details><summary>More</summary>text</details>\n\n## Errors";
    let text = format!(
        "<details>\n<summary><code>GET</code> <b>/a</b></summary>\n\n{inner}{}</details>{}",
        errors(404),
        errors(500)
    );
    let spec = read(&text).spec;
    assert_eq!((spec.routes[0].errors[0].status, spec.errors[0].status), (404, 500));
}

#[test]
fn a_section_may_name_a_parameter_otherwise_than_its_row() {
    assert_eq!(signatures("| a |\n|-|\n| GET /a/:id |\n\n## GET /a/{book}"), ["GET /a/{id}"]);
}

#[test]
fn a_title_in_words_over_one_route_is_its_section() {
    let text = "# API\n## Add\n### Request\n`POST /a`\n### Response\n`201`.\n## List\n```http\nGET /a\n```";
    let routes = read(text).spec.routes;
    let found: Vec<_> = routes.iter().map(|route| (&*route.purpose, route.response.status)).collect();
    assert_eq!(found, [("Add", Some(201)), ("List", None)]);
}
