//! One service under test: its contract, and how the scenarios' words map onto that contract.

use std::collections::{BTreeMap, HashMap};

use bythebook_spec::{Contract, ErrorRow, Lag, Overlay, Profile, Route, RouteSet, Spec, UnlistedStatuses};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::Stop;
use crate::wire::{Answer, Call, PathParams, json};

/// A spec, and the file that its positions point into.
#[derive(Clone, Debug)]
pub struct Manual {
    pub spec: Spec,
    pub path: String,
    /// The file's text, where it is a README. Failures quote it.
    pub text: Option<String>,
}

pub struct ServiceUnderTest {
    pub contract: Contract,
    pub profile: Profile,
    /// The file that the spec's positions point into.
    pub manual_path: String,
    /// With `\n` for each line break. Empty where the spec came without its README.
    pub manual_text: String,
    /// What stands before every path. Empty where nothing is run.
    pub address: String,
    lines: Vec<String>,
    pub(super) remarks: super::remarks::Remarks,
    /// What the built-in scenarios were worded for. For any other service, its own spec.
    baseline: Spec,
    baseline_overlay: Overlay,
    names: HashMap<String, String>,
    /// The index of each route, by its name and by its signature.
    indexes: HashMap<String, usize>,
}

impl ServiceUnderTest {
    /// `built_in` is the spec and overlay that ship for a service of this name.
    pub fn new(manual: Manual, overlay: Option<Overlay>, built_in: Option<(Spec, Overlay)>) -> Self {
        let (baseline, baseline_overlay) =
            built_in.unwrap_or_else(|| (manual.spec.clone(), overlay.clone().unwrap_or_default()));
        let overlay = overlay.unwrap_or_else(|| baseline_overlay.clone());
        let (mut names, mut indexes) = (HashMap::new(), HashMap::new());
        for (index, route) in manual.spec.routes.iter().enumerate() {
            // A name keeps its route when a README gains another whose path ends alike.
            let known = baseline.route(&route.signature()).map(|known| baseline_overlay.route_name(&baseline, known));
            let name = known.unwrap_or_else(|| overlay.route_name(&manual.spec, route));
            // A name that starts with a slash would be taken for a literal path.
            let name = if name.is_empty() || name.starts_with('/') { route.signature() } else { name };
            indexes.entry(name.clone()).or_insert(index);
            indexes.entry(route.signature()).or_insert(index);
            names.insert(route.signature(), name);
        }
        let text =
            manual.text.unwrap_or_default().trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        // A profile may name a route in any way that finds it, and calls go by one name.
        let usual_name = |name: &str| {
            let route = indexes.get(name).map(|&index| &manual.spec.routes[index]).or_else(|| manual.spec.route(name));
            route.map_or(name, |route| &names[&route.signature()]).to_owned()
        };
        let profile = overlay.profile.clone().or(baseline_overlay.profile.clone()).unwrap_or_default();
        Self {
            profile: profile.with_route_names(usual_name),
            contract: Contract::new(manual.spec, &overlay),
            manual_path: manual.path,
            address: String::new(),
            lines: text.split('\n').map(|line| line.trim().to_owned()).collect(),
            remarks: super::remarks::Remarks::of(&text),
            manual_text: text,
            baseline,
            baseline_overlay,
            names,
            indexes,
        }
    }

    pub fn name(&self) -> &str {
        &self.spec().service
    }

    pub fn spec(&self) -> &Spec {
        self.contract.spec()
    }

    /// A line of the README, counted from 1. Empty where the spec came without its README.
    pub fn line(&self, number: usize) -> &str {
        number.checked_sub(1).and_then(|index| self.lines.get(index)).map_or("", String::as_str)
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().map(String::as_str)
    }

    pub fn route(&self, name: &str) -> Option<&Route> {
        let signature = signature(name);
        let known = self.indexes.get(signature.as_str()).map(|&index| &self.spec().routes[index]);
        known.or_else(|| self.spec().route(&signature))
    }

    /// A route that the README has lost skips the scenario. One that it never had is a typo.
    pub fn require_route(&self, name: &str) -> super::Result<&Route> {
        self.route(name).ok_or_else(|| {
            let is_named = |route: &Route| self.baseline_overlay.route_name(&self.baseline, route) == name;
            if self.baseline.route(&signature(name)).is_some() || self.baseline.routes.iter().any(is_named) {
                Stop::not_in_spec(format!("route `{name}`"))
            } else {
                Stop::script(format!("`{name}` names no single route of {}", self.manual_path))
            }
        })
    }

    pub fn route_name(&self, route: &Route) -> &str {
        &self.names[&route.signature()]
    }

    /// The route that a literal path belongs to. A fixed segment wins over a parameter.
    pub fn route_at(&self, method: &str, path: &str) -> Option<(&Route, PathParams)> {
        let same_method = self.spec().routes.iter().filter(|route| route.method == method);
        let fits = same_method.filter_map(|route| Some((route, match_path(&route.path, path)?)));
        fits.min_by_key(|(_, params)| params.len())
    }

    /// Whether a name in an expression is one of the built-in spec's limit values.
    pub fn had_limit_value(&self, name: &str) -> bool {
        Contract::new(self.baseline.clone(), &self.baseline_overlay).limit_values().contains_key(name)
    }

    /// Whether the built-in spec has a path parameter of this name.
    pub fn had_parameter(&self, name: &str) -> bool {
        self.baseline.routes.iter().flat_map(Route::parameters).any(|known| known == name)
    }

    pub(super) fn baseline_route(&self, route: &Route) -> Option<&Route> {
        self.baseline.route(&route.signature())
    }

    /// Whether the built-in spec has such a row for the route.
    pub(super) fn had_row(&self, route: &Route, status: u16, code: Option<&str>) -> bool {
        let mut rows =
            self.baseline_route(route).into_iter().flat_map(|known| &known.errors).chain(&self.baseline.errors);
        rows.any(|row| row.status == status && code.is_none_or(|code| row.code.as_deref() == Some(code)))
    }

    pub fn lists_every_status(&self) -> bool {
        self.profile.unlisted_statuses == UnlistedStatuses::None
    }

    /// `None` where any success will do.
    pub fn success_status(&self, route: &Route) -> Option<u16> {
        let chosen = self.profile.choices.success_statuses.as_ref();
        let is_a_choice = chosen.is_some_and(|routes| routes.contains(self.route_name(route)));
        route.response.status.or(self.lists_every_status().then_some(200)).filter(|_| !is_a_choice)
    }

    /// The status that an error has to have. `None` where any client error will do.
    pub fn required_status(&self, route: &Route, row: &ErrorRow) -> Option<u16> {
        Some(row.status).filter(|_| !self.is_among(&self.profile.choices.error_statuses, route, row))
    }

    /// The code that an error has to have. `None` where any will do.
    pub fn required_code<'a>(&self, route: &Route, row: &'a ErrorRow) -> Option<&'a str> {
        row.code.as_deref().filter(|_| !self.is_among(&self.profile.choices.error_codes, route, row))
    }

    fn is_among(&self, errors: &BTreeMap<String, RouteSet>, route: &Route, row: &ErrorRow) -> bool {
        let routes = row.code.as_ref().and_then(|code| errors.get(code));
        routes.is_some_and(|routes| routes.contains(self.route_name(route)))
    }

    pub fn is_documented_success(&self, route: &Route, status: u16) -> bool {
        route.response.other_statuses.contains(&status) && !self.lists_every_status()
            || self.success_status(route).map_or((200..300).contains(&status), |stated| stated == status)
    }

    pub fn lag(&self, call: &Call) -> Lag {
        let is_on = |unless: &Option<String>| unless.as_ref().is_none_or(|field| call.sent()[field] != true);
        self.profile.lag.get(&call.route).filter(|lag| is_on(&lag.unless)).map_or(Lag::None, |lag| lag.kind)
    }

    fn code_pointer(&self) -> Option<&str> {
        self.profile.error_code.as_deref().or_else(|| self.spec().error_shape.as_ref()?.code_pointer.as_deref())
    }

    /// An error's code, where it is known where to look.
    pub fn code_of(&self, answer: &Answer) -> Option<String> {
        let code = answer.value().pointer(self.code_pointer()?)?;
        (code.is_string() || code.is_number()).then(|| json::plain(code))
    }

    /// Where the README does not show the code's place, it may be any value of the body, or a word of a text.
    pub fn has_code(&self, answer: &Answer, code: &str) -> bool {
        match (self.code_pointer(), &answer.json) {
            (Some(_), _) => self.code_of(answer).as_deref() == Some(code),
            (None, Some(body)) => json::parts(body)
                .into_iter()
                .any(|part| !matches!(part, Value::Array(_) | Value::Object(_)) && json::plain(part) == code),
            (None, None) => {
                let is_between_words =
                    |character: char| !character.is_alphanumeric() && !code.contains(character) && character != '_';
                answer.text().split(is_between_words).any(|word| word.trim() == code)
            }
        }
    }

    /// The errors that a route may answer: its own rows, then the shared ones.
    pub fn errors<'a>(&'a self, route: &'a Route) -> impl Iterator<Item = &'a ErrorRow> + Clone {
        route.errors.iter().chain(&self.spec().errors)
    }

    /// The rows that a scenario means by a status and perhaps a code.
    ///
    /// The spec rules: where it has given the code another status, or the row another code, the
    /// scenario means the changed row.
    pub fn rows<'a>(&'a self, route: &'a Route, status: u16, code: Option<&str>) -> Vec<&'a ErrorRow> {
        let baseline = self.baseline.route(&route.signature());
        let tables =
            [(&route.errors, baseline.map(|known| &known.errors)), (&self.spec().errors, Some(&self.baseline.errors))];
        let in_table = |(rows, before): (&'a Vec<ErrorRow>, Option<&Vec<ErrorRow>>)| {
            let before = before.map_or(&[][..], Vec::as_slice);
            let is_meant =
                |row: &ErrorRow| row.status == status && code.is_none_or(|code| row.code.as_deref() == Some(code));
            let is_new = |row: &ErrorRow| !before.iter().any(|old| old.status == row.status && old.code == row.code);
            let succeeds = |row: &ErrorRow| {
                is_new(row)
                    && before.iter().any(|old| is_meant(old) && (old.status == row.status || old.code == row.code))
            };
            let exact: Vec<_> = rows.iter().filter(|row| is_meant(row)).collect();
            if exact.is_empty() { rows.iter().filter(|row| succeeds(row)).collect() } else { exact }
        };
        tables.into_iter().map(in_table).find(|rows: &Vec<_>| !rows.is_empty()).unwrap_or_default()
    }
}

/// A step has no room for the space in `GET /path`, and writes a colon.
fn signature(name: &str) -> String {
    if name.contains(' ') { name.into() } else { name.replacen(":/", " /", 1) }
}

/// The values that a literal path gives to a route's parameters.
pub fn match_path(template: &str, path: &str) -> Option<PathParams> {
    let segments = |path: &str| path.trim_matches('/').split('/').map(str::to_owned).collect::<Vec<_>>();
    let (wanted, found) = (segments(template), segments(path.split('?').next()?));
    let mut params = PathParams::new();
    for (wanted, found) in wanted.iter().zip(&found) {
        match wanted.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?))) {
            Some((before, (name, after))) => {
                let value = found.strip_prefix(before)?.strip_suffix(after).filter(|value| !value.is_empty())?;
                params.insert(name.into(), percent_decode_str(value).decode_utf8_lossy().into());
            }
            None if wanted == found => {}
            None => return None,
        }
    }
    (wanted.len() == found.len()).then_some(params)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn spec(status: u16, code: &str) -> Spec {
        let at = json!({"line": 1, "column": 1});
        let route = json!({"method": "POST", "path": "/tables", "request_fields": [], "examples": [],
            "response": {"status": 200, "fields": [], "examples": [], "source": at},
            "errors": [{"status": status, "code": code, "causes": [], "source": at}]});
        let spec = json!({"format_version": 1, "service": "s", "base_url": null, "routes": [route],
            "errors": [], "limits": [], "recipes": []});
        Spec::from_json(&spec.to_string()).unwrap()
    }

    /// The rows that `409 exists` means once the README says otherwise.
    fn meant(status: u16, code: &str) -> Vec<(u16, String)> {
        let manual = Manual { spec: spec(status, code), path: String::new(), text: None };
        let service = ServiceUnderTest::new(manual, None, Some((spec(409, "exists"), Overlay::default())));
        let rows = service.rows(service.route("POST:/tables").unwrap(), 409, Some("exists"));
        rows.iter().map(|row| (row.status, row.code.clone().unwrap())).collect()
    }

    #[test]
    fn a_scenario_follows_a_row_whose_code_or_status_changed() {
        assert_eq!(meant(409, "exists"), [(409, "exists".into())]);
        assert_eq!(meant(409, "taken"), [(409, "taken".into())]);
        assert_eq!(meant(422, "exists"), [(422, "exists".into())]);
    }

    #[test]
    fn a_row_with_nothing_left_of_it_is_not_followed() {
        assert_eq!(meant(422, "taken"), []);
    }

    #[test]
    fn a_path_gives_its_parameters_decoded() {
        let params = match_path("/tags/{tag}/{name}.json", "/tags/c%23/a.json/?page=2").unwrap();
        assert_eq!(Vec::from_iter(params.values()), ["a", "c#"]);
        assert_eq!(match_path("/tags/{tag}", "/tags/a/b"), None);
    }
}
