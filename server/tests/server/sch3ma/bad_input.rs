//! No input draws a 500, and a refused one gets the error envelope and changes nothing.

use bythebook_test_support::{Project, Rig, SiteCaller, send, text};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Method};
use serde_json::{Value, json};

use super::{
    ANN, ORIGIN, create, declare_grants, encoded, list_origin, public, reference, rules, start, without_redirects,
};

/// A sound request to one route, which a test then spoils in one place.
#[derive(Clone)]
struct Request {
    method: Method,
    path: String,
    headers: HeaderMap,
    body: Vec<u8>,
}

struct Sweep {
    _rig: Rig,
    project: Project,
    client: Client,
    routes: Vec<Request>,
    random: StdRng,
}

impl Sweep {
    async fn start() -> Self {
        let (rig, project) = start().await;
        list_origin(&project).await;
        declare_grants(&project, json!({"editor": {}})).await;
        project.secret.ok("PATCH /_identity", json!({"anonymous": true, "landing_url": ORIGIN})).await;
        let fields = json!({
            "t": public("text"), "i": public("integer"), "n": public("number"), "b": public("boolean"),
            "at": public("timestamp"), "j": public("json"), "up": reference("notes", "set_null"),
        });
        project.define("notes", rules("public"), fields).await;
        let (visitor, identity) = rig.sign_in(&project, None).await;
        let visitor = visitor.with("origin", ORIGIN);
        let routes = routes(&project, &visitor, &identity).await;
        assert_eq!(routes.len(), 33);
        Self { _rig: rig, project, client: without_redirects(), routes, random: StdRng::seed_from_u64(3) }
    }

    /// As text, since a stored value may be one that a `Value` cannot hold.
    async fn current_state(&self) -> Vec<String> {
        let mut state = Vec::new();
        for path in ["_schemas", "_origins", "_identity", "_grants", "_usage", "users", "notes?_sort=-updated_at"] {
            let answer = self.project.secret.send(&format!("GET /{path}"), "").await;
            assert_eq!(answer.status, 200, "{path}");
            // A cursor is spelt differently each time.
            state.push(answer.text.split(r#""cursor":"#).next().unwrap().into());
        }
        state
    }

    /// Odd input may be valid. Otherwise it has to get a client error in the envelope.
    async fn is_accepted(&self, request: &Request) -> bool {
        let sent = self.client.request(request.method.clone(), format!("{}{}", self.project.secret.url, request.path));
        let answer = send(sent.headers(request.headers.clone()).body(request.body.clone())).await;
        let error = &answer.json["error"];
        let refused = (400..500).contains(&answer.status) && error["code"].is_string() && error["message"].is_string();
        let (method, path, body) = (&request.method, &request.path, String::from_utf8_lossy(&request.body));
        assert!(
            refused || answer.status < 300,
            "{method} {path:.200} {body:.600}: {} {:.200}",
            answer.status,
            answer.text
        );
        !refused
    }

    /// Accepted writes change the state, so the refused ones are sent a second time, on their own.
    async fn run(&self, requests: Vec<Request>) {
        let mut refused = Vec::new();
        for request in &requests {
            if !self.is_accepted(request).await && request.method != Method::GET {
                refused.push(request);
            }
        }
        let mut state = self.current_state().await;
        for request in refused {
            // An accepted write may have made this one valid, as a delete does a restore.
            if self.is_accepted(request).await {
                state = self.current_state().await;
            }
        }
        assert_eq!(self.current_state().await, state);
    }
}

/// Those that end a session or a record come after those that need it.
async fn routes(project: &Project, visitor: &SiteCaller, identity: &str) -> Vec<Request> {
    let id = create(visitor, "notes", json!({})).await;
    let grant = json!({"identity": identity, "grant": "editor"});
    let grant_id = text(&project.secret.ok("POST /_grants", &grant).await["data"]["id"]);
    let record =
        json!({"t": "a", "i": 1, "n": 1.5, "b": true, "at": "2026-01-02T03:04:05Z", "j": [1], "up": {"id": id}});
    let fields = json!({
        "x": {"type": "text", "required": false, "maxLength": 9, "enum": ["a"], "default": "a", "visible": ["public"]},
        "y": {"type": "integer", "min": 0, "max": 9},
        "z": {"type": "reference", "to": "users", "on_delete": "cascade", "touch": true},
    });
    let settings = json!({
        "anonymous": true, "on_email_conflict": "signin", "callback_url": ORIGIN,
        "sender": {"name": "a", "reply_to": ANN}, "template": {"subject": "a", "color": "#000000", "logo_url": ORIGIN},
    });
    let by_secret = json!({
        "PUT /_schemas/other": {"prefix": "oth", "rules": {"read": "owner:z"}, "fields": {"z": fields["z"]}},
        "PATCH /_schemas/notes": {"rules": {"read": ["public"]}, "fields": fields},
        "DELETE /_schemas/notes": null, "POST /_schemas/notes/_restore": null,
        "GET /_schemas": null, "GET /_schemas/notes": null,
        "PUT /_origins": {"origins": [ORIGIN]}, "GET /_origins": null,
        "PATCH /_identity": settings, "GET /_identity": null, "PUT /_sender": {"domain": "shop.example"},
        "POST /_grants": grant, "GET /_grants": null, format!("DELETE /_grants/{grant_id}"): null,
        "POST /_export": null, "GET /_export/job": null, "GET /_export/job/archive": null, "GET /_usage": null,
        format!("POST /notes/{id}/_restore"): null,
    });
    let by_visitor = json!({
        "GET /notes": null, "GET /notes/_count": null, format!("GET /notes/{id}"): null,
        "POST /notes": record, format!("PATCH /notes/{id}"): record, format!("DELETE /notes/{id}"): null,
        "POST /_auth/anonymous": null, "POST /_auth/link": {"email": ANN}, "GET /_auth/verify": null,
        "POST /_auth/session": {"code": "a"}, "GET /_auth/session": null, "POST /_auth/merge": {"identity": identity},
        "POST /_auth/erase": {"mode": "delete"}, "DELETE /_auth/session": null,
    });
    let mut routes = Vec::new();
    for (caller, calls) in [(&project.secret, by_secret), (visitor, by_visitor)] {
        let pairs = caller.headers.iter().map(|(name, value)| (HeaderName::from_static(name), value.parse().unwrap()));
        let headers: HeaderMap = pairs.collect();
        for (call, body) in calls.as_object().unwrap() {
            let (method, path) = call.split_once(' ').unwrap();
            let body = if body.is_null() { Vec::new() } else { body.to_string().into() };
            routes.push(Request { method: method.parse().unwrap(), path: path.into(), headers: headers.clone(), body });
        }
    }
    routes
}

/// As JSON text, since a `Value` cannot hold many of them.
fn odd_values() -> Vec<String> {
    let short = r#"null true 0 -1 1.5 1e308 1e999 -9223372036854775808 18446744073709551615 "" "\u0000" "\ud800" "é😀"
        "a\r\nb" "9999-12-31T23:59:59-23:59" "0000-01-01T00:00:00+23:59" [] [null] {} {"":{}} {"id":1,"id":""}"#;
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    let long = [nested(126), nested(5_000), "9".repeat(400), format!("\"{}\"", "k".repeat(5_000))];
    short.split_whitespace().map(String::from).chain(long).collect()
}

/// A copy of the value for each of its values and keys, with `"@"` in that place.
fn with_holes(value: &Value) -> Vec<Value> {
    let mut copies = vec![json!("@")];
    if let Some(first) = value.get(0) {
        copies.extend(with_holes(first).into_iter().map(|hole| json!([hole])));
    }
    for (key, inner) in value.as_object().into_iter().flatten() {
        for hole in with_holes(inner) {
            copies.push(value.clone());
            copies.last_mut().unwrap()[key] = hole;
        }
    }
    if let Some(inner) = value.as_object().and_then(|object| object.values().next()) {
        copies.push(value.clone());
        copies.last_mut().unwrap()["@"] = inner.clone();
    }
    copies
}

#[tokio::test]
async fn every_place_in_every_body_survives_odd_values() {
    let mut sweep = Sweep::start().await;
    let mut routes = sweep.routes.clone();
    let declare = json!({"grants": {"admin": {"mintable_by": "editor"}}}).to_string().into();
    routes.insert(0, Request { path: "/_schemas/_grants".into(), body: declare, ..routes[1].clone() });
    let (values, mut requests) = (odd_values(), Vec::new());
    for route in routes {
        let Ok(body) = serde_json::from_slice::<Value>(&route.body) else { continue };
        for shape in with_holes(&body) {
            for value in values.sample(&mut sweep.random, 9) {
                requests.push(Request { body: shape.to_string().replace("\"@\"", value).into(), ..route.clone() });
            }
        }
    }
    sweep.run(requests).await;
}

#[tokio::test]
async fn a_body_that_is_no_json_object_is_refused() {
    let sweep = Sweep::start().await;
    let before = sweep.current_state().await;
    let bodies: [&[u8]; 6] = [b"{", b"[]", b"{} {}", b"\0", b"{\"t\": \"\xff\"}", b"{\"t\": \"\\udc00\"}"];
    for route in sweep.routes.iter().filter(|route| !route.body.is_empty()) {
        for body in bodies {
            assert!(
                !sweep.is_accepted(&Request { body: body.into(), ..route.clone() }).await,
                "{} {body:?}",
                route.path
            );
        }
    }
    assert_eq!(sweep.current_state().await, before);
}

#[tokio::test]
async fn every_segment_and_parameter_of_every_route_survives_odd_text() {
    let mut sweep = Sweep::start().await;
    let short =
        ["", "%00", "%FF", "%", "%ED%A0%80", "%2F", "%23", "%F0%9F%98%80", "-1", "_", "users", "_grants", "true"];
    let mut texts = short.map(String::from).to_vec();
    texts.extend(["k".repeat(5_000), "9".repeat(400), format!("not_{}", "%C3%A9".repeat(13)), "A".repeat(43)]);
    let names =
        "_filter _sort _limit _cursor _include _deleted _version _purge _confirm _strict _idempotency_key token %FF";
    let (names, mut requests) = (names.split(' ').collect::<Vec<_>>(), Vec::new());
    for route in &sweep.routes {
        let mut paths = Vec::new();
        for segment in route.path.split('/').skip(1) {
            paths.extend(texts.sample(&mut sweep.random, 5).map(|text| route.path.replacen(segment, text, 1)));
        }
        for name in &names {
            paths.push(format!("{}?{name}={}", route.path, texts.choose(&mut sweep.random).unwrap()));
        }
        paths.push(format!("{}?_limit=1&_limit=2&=&&", route.path));
        requests.extend(paths.into_iter().map(|path| Request { path, ..route.clone() }));
    }
    sweep.run(requests).await;
}

#[tokio::test]
async fn a_filter_on_every_type_survives_odd_values() {
    let mut sweep = Sweep::start().await;
    let list = sweep.routes.iter().find(|route| route.path == "/notes").unwrap().clone();
    let mut requests = Vec::new();
    for field in ["t", "i", "n", "b", "at", "j", "up", "id", "created_at", "deleted_at", "version"] {
        for value in odd_values() {
            let shape =
                ["@", r#"{"lt":@}"#, r#"{"gte":@,"lte":@}"#, r#"{"in":[@]}"#].choose(&mut sweep.random).unwrap();
            let terms = format!(r#"{{"{field}":{}}}"#, shape.replace('@', &value));
            // Longer than this, the HTTP library refuses the line before the service sees it.
            if terms.len() < 20_000 {
                requests.push(Request { path: format!("/notes?_filter={}", encoded(terms)), ..list.clone() });
            }
        }
    }
    sweep.run(requests).await;
}

#[tokio::test]
async fn every_route_survives_odd_headers() {
    let mut sweep = Sweep::start().await;
    let long = format!("Bearer sk_live_{}", "k".repeat(5_000));
    let values = [b"".as_slice(), b"\xff\xfe", b"Bearer", b"Bearer \xc3\xa9", b"null", long.as_bytes()];
    let mut requests = Vec::new();
    for route in &sweep.routes {
        for name in ["authorization", "origin", "sch3ma-session", "content-type", "host"] {
            let mut request = route.clone();
            request.headers.insert(name, HeaderValue::from_bytes(values.choose(&mut sweep.random).unwrap()).unwrap());
            requests.push(request);
        }
    }
    sweep.run(requests).await;
}

#[tokio::test]
async fn a_json_value_that_is_accepted_can_be_read_again_however_deep_it_is() {
    let (_rig, project) = start().await;
    project.define("notes", json!({}), json!({"j": public("json")})).await;
    let mut accepted = 0;
    for depth in [20, 40].into_iter().chain(118..130) {
        let value = format!("{}{}", "[".repeat(depth), "]".repeat(depth));
        let (call, body) = (format!("POST /notes?_idempotency_key={depth}"), format!(r#"{{"j": {value}}}"#));
        let status = project.secret.send(&call, &body).await.status;
        assert!(matches!(status, 201 | 400), "{depth}: {status}");
        assert_eq!(project.secret.send(&call, &body).await.status, status, "{depth}");
        accepted += usize::from(status == 201);
        let (name, prefix) = (format!("deep{depth}"), format!("d{}", char::from(b'a' + (depth % 26) as u8)));
        let definition =
            format!(r#"{{"prefix": "{prefix}", "fields": {{"j": {{"type": "json", "default": {value}}}}}}}"#);
        let status = project.secret.send(&format!("PUT /_schemas/{name}"), definition).await.status;
        assert!(matches!(status, 201 | 400), "{depth}: {status}");
        assert_eq!(project.secret.send(&format!("POST /{name}"), "{}").await.status == 201, status == 201, "{depth}");
    }
    assert!(accepted >= 2);
    assert_eq!(project.secret.send("GET /notes", "").await.text.matches("\"j\"").count(), accepted);
    project.secret.get("/_schemas").await;
}

#[tokio::test]
async fn a_query_that_is_not_utf_8_is_refused_so_that_two_keys_never_pass_for_one() {
    let (_rig, project) = start().await;
    project.define("notes", json!({}), json!({})).await;
    for key in ["%FE", "%FF"] {
        let refusal = project.secret.refusal(&format!("POST /notes?_idempotency_key={key}"), "{}").await;
        assert_eq!(refusal, "400 invalid_query");
    }
}
