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
        let name = host_name(host);
        if name == self.domain.clone().unwrap_or_else(|| self.first_host()) {
            Address::Own
        } else if name.ends_with(&format!(".{APEX}")) {
            Address::Elsewhere
        } else {
            Address::Apex
        }
    }

    /// Whether the page that sent a request to `host` is one of the site's.
    pub fn has_page(&self, page: &str, host: &str) -> bool {
        page_host(page, host).is_some_and(|name| name == self.first_host() || self.domain.as_ref() == Some(&name))
    }
}

pub fn is_same_origin(page: &str, host: &str) -> bool {
    page_host(page, host).is_some_and(|name| name == host_name(host))
}

pub fn is_apex_page(page: &str, host: &str) -> bool {
    page_host(page, host).is_some_and(|name| name == APEX)
}

/// `host` is the value of a `Host` header.
fn host_name(host: &str) -> String {
    Url::parse(&format!("http://{host}")).ok().and_then(|url| url.host_str().map(String::from)).unwrap_or_default()
}

/// The host name of a web page on the same port as `host`. Another port is another origin.
fn page_host(page: &str, host: &str) -> Option<String> {
    let page = Url::parse(page).ok().filter(|page| matches!(page.scheme(), "http" | "https"))?;
    let port = Url::parse(&format!("{}://{host}", page.scheme())).ok().and_then(|url| url.port());
    page.host_str().filter(|_| page.port() == port).map(String::from)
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
