//! One service under check: its contract, and how the scenarios' words map onto that contract.

use std::collections::BTreeMap;
use std::rc::Rc;

use bythebook_spec::{Builtin, Contract, ErrorRow, Route, Spec};

use crate::services::{self, Service};
use crate::{Error, Manual, Options, Target};

pub struct Subject {
    pub service: &'static dyn Service,
    pub contract: Contract,
    /// The file that the spec's positions point into.
    pub manual_path: String,
    /// The base URL. Empty where nothing is run.
    pub address: String,
    /// The spec that the written scenarios were worded for.
    baseline: Spec,
    route_names: BTreeMap<String, String>,
}

impl Subject {
    pub fn select(target: Option<&Target>, options: &Options) -> Result<Vec<Rc<Self>>, Error> {
        let described: Vec<String> = options.manuals.iter().map(|manual| manual.spec.service.clone()).collect();
        let offered: Vec<String> = match target {
            Some(target) => target.services.keys().cloned().collect(),
            None => services::ALL.iter().map(|service| service.name().to_owned()).collect(),
        };
        let mut names = [&options.services, &described, &offered]
            .into_iter()
            .find(|names| !names.is_empty())
            .cloned()
            .unwrap_or_default();
        names.sort();
        names.dedup();
        if let Some(unused) = options.manuals.iter().find(|manual| !names.contains(&manual.spec.service)) {
            return Err(Error(format!(
                "{} describes {}, which is not among the services to check",
                unused.path, unused.spec.service
            )));
        }
        if options.overlay.is_some() && names.len() > 1 {
            return Err(Error("an overlay belongs to one service: name it with --service".into()));
        }
        let subject =
            |name: &String| {
                let mut subject = Self::new(name, options)?;
                let Some(target) = target else { return Ok(Rc::new(subject)) };
                // A stranger's README has no name that the user could know, so a lone address is its address.
                let lone = target
                    .services
                    .values()
                    .next()
                    .filter(|_| target.services.len() == 1 && !subject.service.has_conventions());
                let address = target.services.get(name).or(lone);
                subject.address.clone_from(address.ok_or_else(|| {
                    Error(format!("{name} needs an address, under [services] in the file of --target"))
                })?);
                Ok(Rc::new(subject))
            };
        names.iter().map(subject).collect()
    }

    fn new(name: &str, options: &Options) -> Result<Self, Error> {
        let builtin = Builtin::named(name);
        let mut given = options.manuals.iter().filter(|manual| manual.spec.service == name);
        let manual =
            given.next().cloned().or_else(|| Some(Manual::new(builtin?.spec(), format!("spec/{name}/README.md"))));
        let manual = manual.ok_or_else(|| {
            let known: Vec<_> = services::ALL.iter().map(|service| service.name()).collect();
            Error(format!("`{name}` is none of {}; give its README with --spec", known.join(", ")))
        })?;
        if let Some(second) = given.next() {
            return Err(Error(format!("both {} and {} describe {name}", manual.path, second.path)));
        }
        let baseline = builtin.map_or_else(|| manual.spec.clone(), Builtin::spec);
        let own_overlay = builtin.map(Builtin::overlay).or(options.overlay.clone()).unwrap_or_default();
        let overlay = options.overlay.clone().unwrap_or_else(|| own_overlay.clone());
        let name_of = |route: &Route| {
            let known = baseline.route(&route.signature()).map(|known| own_overlay.route_name(&baseline, known));
            (route.signature(), known.unwrap_or_else(|| overlay.route_name(&manual.spec, route)))
        };
        let route_names = manual.spec.routes.iter().map(name_of).collect();
        let contract = Contract::new(manual.spec, &overlay);
        Ok(Self {
            service: services::named(name),
            contract,
            manual_path: manual.path,
            address: String::new(),
            baseline,
            route_names,
        })
    }

    pub fn name(&self) -> &str {
        &self.spec().service
    }

    pub fn spec(&self) -> &Spec {
        self.contract.spec()
    }

    /// A name keeps its route when a README gains another whose path ends alike.
    pub fn route(&self, name: &str) -> Option<&Route> {
        let known = self.route_names.iter().find(|(_, known)| *known == name);
        // A step has no room for the space in `GET /path`, and writes a colon.
        self.spec().route(&known.map_or_else(|| name.replacen(":/", " /", 1), |(signature, _)| signature.clone()))
    }

    pub fn route_name(&self, route: &Route) -> &str {
        &self.route_names[&route.signature()]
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

#[cfg(test)]
mod tests {
    use super::*;

    fn meant_by_table_exists(edit: impl Fn(&mut ErrorRow)) -> Vec<(u16, String)> {
        let mut spec = Builtin::named("simple-db").unwrap().spec();
        let rows = spec.routes.iter_mut().flat_map(|route| &mut route.errors);
        rows.filter(|row| row.code.as_deref() == Some("table_exists")).for_each(edit);
        let options = Options { manuals: vec![Manual::new(spec, "README.md")], ..Options::default() };
        let subject = Subject::new("simple-db", &options).unwrap();
        let rows = subject.rows(subject.route("tables/create").unwrap(), 409, Some("table_exists"));
        rows.iter().map(|row| (row.status, row.code.clone().unwrap())).collect()
    }

    #[test]
    fn a_scenario_follows_a_row_whose_code_or_status_changed() {
        assert_eq!(meant_by_table_exists(|_| {}), [(409, "table_exists".into())]);
        assert_eq!(meant_by_table_exists(|row| row.code = Some("taken".into())), [(409, "taken".into())]);
        assert_eq!(meant_by_table_exists(|row| row.status = 422), [(422, "table_exists".into())]);
    }

    #[test]
    fn a_row_with_nothing_left_of_it_is_not_followed() {
        assert_eq!(meant_by_table_exists(|row| (row.status, row.code) = (422, Some("taken".into()))), []);
    }
}
