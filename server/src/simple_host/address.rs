//! A site's host names, and which of them a request came to and from.

use reqwest::Url;

use super::site::Site;

/// Browsers and curl take every name under `localhost` for loopback.
pub const APEX: &str = "simple-host.localhost";
/// The label of the old shared host, which no account may have as its handle.
pub const SHARED_LABEL: &str = "sites";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Address {
    /// Where the site lives now.
    Own,
    /// Also any host that is no site's, such as the server's IP address.
    Apex,
    /// An address that the site has left, or another site's.
    Elsewhere,
}

impl Site {
    /// Its address until a domain is bound.
    pub fn first_host(&self) -> String {
        if self.is_of_new_account { self.account_host() } else { format!("{}.{}", self.name, self.account_host()) }
    }

    pub fn account_host(&self) -> String {
        format!("{}.{APEX}", self.handle)
    }

    /// `host` is the value of a `Host` header.
    pub fn address(&self, host: &str) -> Address {
        let url = Url::parse(&format!("http://{host}")).ok();
        let name = url.as_ref().and_then(Url::host_str).unwrap_or_default();
        if name == self.domain.clone().unwrap_or_else(|| self.first_host()) {
            Address::Own
        } else if name.ends_with(&format!(".{APEX}")) {
            Address::Elsewhere
        } else {
            Address::Apex
        }
    }

    /// Whether the page that sent a request to `host` is one of the site's. Another port is another origin.
    pub fn has_page(&self, page: &str, host: &str) -> bool {
        let Ok(page) = Url::parse(page) else { return false };
        let port = Url::parse(&format!("{}://{host}", page.scheme())).ok().and_then(|url| url.port());
        let is_ours = |name: &str| name == self.first_host() || self.domain.as_deref() == Some(name);
        matches!(page.scheme(), "http" | "https") && page.port() == port && page.host_str().is_some_and(is_ours)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn site() -> Site {
        Site { name: "shop".into(), handle: "ann".into(), ..Site::default() }
    }

    #[test]
    fn a_host_is_told_by_its_name_in_any_case_and_on_any_port() {
        assert_eq!(site().address("SHOP.ann.simple-host.localhost:8704"), Address::Own);
        assert_eq!(site().address("blog.ann.simple-host.localhost"), Address::Elsewhere);
        assert_eq!(site().address("127.0.0.1:8704"), Address::Apex);
    }

    #[test]
    fn only_the_whole_host_and_port_make_a_page_the_sites() {
        let is_ours = |page: &str| site().has_page(page, "shop.ann.simple-host.localhost:8704");
        assert!(is_ours("http://shop.ann.simple-host.localhost:8704/a?b"));
        for page in [
            "null",
            "http://shop.ann.simple-host.localhost:3000",
            "http://shop.ann.simple-host.localhost.example:8704",
            "http://shop.ann.simple-host.localhost:8704@example.org:8704",
            "ftp://shop.ann.simple-host.localhost:8704",
        ] {
            assert!(!is_ours(page), "{page}");
        }
    }
}
