//! The services that ship with bythebook.

use crate::{Contract, Overlay, Spec};

/// The files of one folder of `spec/`.
#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    name: &'static str,
    readme: &'static str,
    spec: &'static str,
    overlay: &'static str,
}

macro_rules! folder {
    ($name:literal) => {
        Builtin {
            name: $name,
            readme: include_str!(concat!("../", $name, "/README.md")),
            spec: include_str!(concat!("../", $name, "/spec.json")),
            overlay: include_str!(concat!("../", $name, "/overlay.json")),
        }
    };
}

impl Builtin {
    pub const ALL: &[Self] = &[folder!("simple-db"), folder!("simple-env"), folder!("simple-host"), folder!("sch3ma")];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|builtin| builtin.name == name)
    }

    pub fn name(self) -> &'static str {
        self.name
    }

    pub fn readme(self) -> &'static str {
        self.readme
    }

    pub fn spec(self) -> Spec {
        Spec::from_json(self.spec).expect("a test checks every committed spec.json")
    }

    pub fn overlay(self) -> Overlay {
        Overlay::from_json(self.overlay).expect("a test checks every committed overlay.json")
    }

    pub fn contract(self) -> Contract {
        Contract::new(self.spec(), &self.overlay())
    }
}
