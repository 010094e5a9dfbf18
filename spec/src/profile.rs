//! The conventions of a service, which its README shows but does not state in a form that a machine can take.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;

/// Every key is optional. Routes go by their names.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Profile {
    /// The JSON Pointer to an error's code. By default it is taken from the README's example of an error.
    pub error_code: Option<String>,
    /// The forms of a success, each of which is an obligation. With none, a route has the one obligation `served`.
    pub forms: Vec<Form>,
    /// The heading of an error in Markdown, with `{status}` for its status.
    pub markdown_error_heading: Option<String>,
    /// The statuses that may come as JSON to a caller who asked for Markdown.
    pub json_errors: Vec<u16>,
    pub unlisted_statuses: UnlistedStatuses,
    /// Whether answers are held against the overlay's schemas alone, and not against the README's samples.
    pub only_overlay_schemas: bool,
    /// What paths name, outermost first.
    pub resources: Vec<Resource>,
    /// The path parameter that takes the `id` of a remembered thing.
    pub id_parameter: Option<String>,
    /// The routes whose 404 has to equal that for a thing which does not exist.
    pub uniform_404: Option<RouteSet>,
    /// Whether those have to be equal byte for byte. Otherwise ids, times and request ids may differ.
    pub exact_404: bool,
    /// The routes that may redirect. From any other, a redirect means a wrong address, and ends the run.
    /// By default every redirect is judged as an answer.
    pub redirects: Option<RouteSet>,
    /// Whether a call that gets no answer ends the run, rather than failing its scenario.
    pub no_answer_ends_run: bool,
    /// Makes each shared error an obligation of the routes that it applies to, by code. A code that is not named here
    /// applies to the routes whose tables list it, or to all if none does.
    pub shared_errors: Option<BTreeMap<String, RouteSet>>,
    /// The statuses and codes that the README states, and another implementation need not give.
    pub choices: Choices,
    /// By route. For other routes, it is inferred from their parameters and answers.
    pub paging: BTreeMap<String, Paging>,
    /// By route.
    pub lag: BTreeMap<String, RouteLag>,
    pub unobservable: Vec<Unobservable>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Json,
    Markdown,
}

/// Which statuses a route may answer although the README does not list them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum UnlistedStatuses {
    /// None, and a success with no stated status is 200.
    None,
    /// Any but a server error.
    Refusals,
    #[default]
    Any,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Resource {
    /// As in `an unknown table`.
    pub noun: String,
    pub parameter: String,
    /// A well-formed id that nothing has. `{uuid}` stands for a new UUID, `#` for a digit, and `?` for a lower-case
    /// letter or a digit.
    pub unknown: String,
}

/// All routes, unless it says otherwise.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RouteSet {
    only: Option<Vec<String>>,
    except: Vec<String>,
}

/// What a README gives only as one implementation's choice. Each error goes by its code, with the routes on which this
/// is so.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Choices {
    /// The routes on which any success will do.
    pub success_statuses: Option<RouteSet>,
    /// The errors for which any 4xx status will do.
    pub error_statuses: BTreeMap<String, RouteSet>,
    /// The errors for which any code will do.
    pub error_codes: BTreeMap<String, RouteSet>,
}

/// How a list comes in pages. Keys of the answer may be nested, as in `meta.next`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Paging {
    /// The key of a page's array.
    pub items: Option<String>,
    /// The key that tells items apart.
    pub id: Option<String>,
    /// The key that leads to the next page. It holds a cursor, a link, or an object of request fields.
    pub next: Option<String>,
    /// The key that is false on the last page, whatever `next` holds there.
    pub more: Option<String>,
    /// The request field that takes the cursor.
    pub cursor: Option<String>,
    /// The request field that takes a page's number.
    pub page: Option<String>,
    /// The request field that takes the number of items to skip.
    pub offset: Option<String>,
    /// The request field that takes the size of a page.
    pub size: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RouteLag {
    pub kind: Lag,
    /// A field of the body that switches the lag off when it is true.
    pub unless: Option<String>,
}

/// How a call stands to the delay that a README allows between a write and a read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Lag {
    None,
    /// A write that reads may trail.
    Causes,
    /// What the answer holds may be out of date.
    Content,
    /// Even its status may be.
    Status,
}

/// A part of a limit that no client can check.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Unobservable {
    pub limit: String,
    pub name: String,
    pub reason: String,
}

impl Profile {
    /// The name of each route that the profile mentions.
    pub fn route_names(&self) -> impl Iterator<Item = &String> {
        let shared = self.shared_errors.iter().flat_map(BTreeMap::values);
        let Choices { success_statuses, error_statuses, error_codes } = &self.choices;
        let chosen = success_statuses.iter().chain(error_statuses.values()).chain(error_codes.values());
        let sets = self.uniform_404.iter().chain(&self.redirects).chain(shared).chain(chosen);
        let in_sets = sets.flat_map(|set| set.only.iter().flatten().chain(&set.except));
        in_sets.chain(self.paging.keys()).chain(self.lag.keys())
    }

    /// The same profile with each of [`Self::route_names`] replaced.
    pub fn with_route_names(mut self, rename: impl Fn(&str) -> String) -> Self {
        let shared = self.shared_errors.iter_mut().flat_map(BTreeMap::values_mut);
        let Choices { success_statuses, error_statuses, error_codes } = &mut self.choices;
        let chosen = success_statuses.iter_mut().chain(error_statuses.values_mut()).chain(error_codes.values_mut());
        for set in self.uniform_404.iter_mut().chain(&mut self.redirects).chain(shared).chain(chosen) {
            set.only.iter_mut().flatten().chain(&mut set.except).for_each(|name| *name = rename(name));
        }
        self.paging = self.paging.into_iter().map(|(name, paging)| (rename(&name), paging)).collect();
        self.lag = self.lag.into_iter().map(|(name, lag)| (rename(&name), lag)).collect();
        self
    }
}

impl RouteSet {
    pub fn contains(&self, route: &str) -> bool {
        let is_in = |names: &Vec<String>| names.iter().any(|name| name == route);
        self.only.as_ref().is_none_or(is_in) && !is_in(&self.except)
    }
}

impl fmt::Display for Form {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Json => "json",
            Self::Markdown => "markdown",
        })
    }
}
