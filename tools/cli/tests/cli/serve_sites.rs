//! `serve --site`: what it makes and prints, and which files it serves.

use bythebook_test_support::{Rig, SiteCaller};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::command::{Scratch, command, run, shell};
use crate::served::{Served, serve, start, until};

/// A line of what `serve` has printed about a site.
pub fn announced(rig: &Rig<Served>, site: &str, label: &str) -> String {
    let log = rig.server.scratch.read("log");
    let mut lines = log.split_once(&format!("Site {site},")).unwrap().1.lines();
    lines.find_map(|line| line.trim().strip_prefix(label)).unwrap().trim().into()
}

/// The whole answer. An HTTP client would tidy the path up.
async fn get(rig: &Rig<Served>, site: &str, path: &str) -> String {
    let mut stream = TcpStream::connect(rig.url("simple-host").trim_start_matches("http://")).await.unwrap();
    let host = announced(rig, site, "address").replace("http://", "");
    let request = format!("GET {path} HTTP/1.1\r\nhost: {host}\r\nconnection: close\r\n\r\n");
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut answer = Vec::new();
    stream.read_to_end(&mut answer).await.unwrap();
    String::from_utf8_lossy(&answer).into()
}

async fn status(rig: &Rig<Served>, path: &str) -> String {
    get(rig, "shop", path).await[9..12].into()
}

#[tokio::test]
async fn each_site_serves_its_own_folder_as_it_is_now() {
    let folder = Scratch::new();
    for file in ["shop/index.html", "shop/für dich/index.html", "shop/app.js", "blog/index.html", "blog/auth.js"] {
        folder.write(file, file);
    }
    let [shop, blog] = ["shop", "blog"].map(|name| format!("{name}={}", folder.path(name)));
    let rig = serve(&["--site", &shop, "--site", &blog]).await;
    for (site, path, expected) in [
        ("shop", "/", "shop/index.html"),
        ("shop", "/", "content-type: text/html; charset=utf-8"),
        ("shop", "/app.js?v=2", "content-type: text/javascript"),
        ("shop", "/f%C3%BCr%20dich/", "shop/für dich/index.html"),
        ("shop", "/f%C3%BCr%20dich?a=1", "location: /f%C3%BCr%20dich/?a=1"),
        ("shop", "/auth.js", "requireSignIn"),
        ("shop", "/missing.html", "404 Not Found"),
        ("blog", "/", "blog/index.html"),
        ("blog", "/auth.js", "blog/auth.js"),
        ("blog", "/app.js", "404 Not Found"),
    ] {
        let answer = get(&rig, site, path).await;
        assert!(answer.contains(expected), "{site} {path}: {answer}");
    }
    std::fs::remove_dir_all(folder.path("shop")).unwrap();
    folder.write("shop/index.html", "built again");
    assert!(get(&rig, "shop", "/").await.ends_with("built again"));
}

#[tokio::test]
async fn nothing_outside_the_folder_and_no_hidden_file_is_served() {
    let folder = Scratch::new();
    for file in ["secret", "shop-old/secret", "shop/.env", "shop/.git/config", "shop/sub/.hidden", "shop/sub/page"] {
        folder.write(file, "text");
    }
    let links =
        "ln -s ../secret out; ln -s .. up; ln -s ../shop-old old; ln -s .env env; ln -s sub/page in; mkfifo pipe";
    shell(&format!("cd '{}'; {links}", folder.path("shop"))).await.expect(0, &[]);
    let rig = serve(&["--site", &format!("shop={}", folder.path("shop"))]).await;
    assert_eq!([status(&rig, "/sub/page").await, status(&rig, "/in").await], ["200", "200"]);
    let absolute = format!("/{0} /{1}", folder.path("secret"), folder.path("secret").replace('/', "%2F"));
    let paths = "/../secret /%2e%2e/secret /sub/..%2f..%2fsecret /..%5csecret /%252e%252e/secret /sub/page%00 /%ff \
        /out /up/secret /old/secret /env /.env /%2eenv /.git/config /.git /sub/.hidden /sub/ //sub /pipe";
    for path in paths.split(' ').chain(absolute.split(' ')) {
        assert_eq!(status(&rig, path).await, "404", "{path}");
    }
}

#[tokio::test]
async fn the_servers_own_files_are_not_served_from_within_the_folder() {
    for data in ["data", "."] {
        let folder = Scratch::new();
        for file in ["index.html", "data/notes", &format!("{data}/files/upload")] {
            folder.write(file, "text");
        }
        let rig = start(|target| {
            // The target file is written through this link, into the site.
            std::os::unix::fs::symlink(folder.path("target.toml"), target).unwrap();
            let mut serve = command(&["serve", "--port", "0", "--site", "shop=.", "--key-file", "secret"]);
            serve.args(["--data", data, "--write-target", target]).current_dir(folder.path(""));
            serve
        })
        .await;
        assert_eq!(status(&rig, "/").await, "200");
        assert_eq!(status(&rig, "/data/notes").await, if data == "." { "200" } else { "404" });
        for file in ["secret", "target.toml", &format!("{data}/store.sqlite"), &format!("{data}/files/upload")] {
            assert!(std::fs::exists(folder.path(file)).unwrap(), "{file}");
            assert_eq!(status(&rig, &format!("/{}", file.trim_start_matches("./"))).await, "404", "{file}");
        }
    }
}

#[tokio::test]
async fn after_a_restart_a_site_has_its_address_its_data_and_its_key() {
    let folder = Scratch::new();
    folder.write("shop/index.html", "text");
    let args = ["--data", &folder.path("data"), "--site", &format!("shop={}", folder.path("shop"))];
    let owner = |rig: &Rig<Served>| SiteCaller {
        url: format!("{}/v1/sites/shop", rig.url("simple-host")),
        headers: vec![("x-api-key", announced(rig, "shop", "key"))],
    };
    let mut first = serve(&args).await;
    owner(&first).ok("PUT /state", json!({"n": 1})).await;
    first.server.process.kill().await.unwrap();

    let second = serve(&args).await;
    assert!(announced(&second, "shop", "address").starts_with("http://shop.local.simple-host.localhost:"));
    assert_eq!(status(&second, "/").await, "200");
    let add_one = json!({"ops": [{"op": "inc", "path": "n"}]});
    owner(&first).moved_to(&second.url("simple-host")).ok("PATCH /state", &add_one).await;
    assert_eq!(owner(&second).ok("PATCH /state", &add_one).await, json!({"n": 3}));
}

#[tokio::test]
async fn the_code_for_an_api_key_is_printed_too() {
    let rig = serve(&[]).await;
    let apex = SiteCaller { url: rig.url("simple-host"), headers: Vec::new() };
    apex.ok("POST /v1/auth", json!({"email": "ann@example.org"})).await;
    let mailbox = rig.control("mailbox", json!({"email": "ann@example.org"})).await;
    let line =
        format!("code of ann@example.org for an API key: {}\n", mailbox["messages"][0]["code"].as_str().unwrap());
    until("the code is printed", async || rig.server.scratch.read("log").contains(&line)).await;
}

#[tokio::test]
async fn a_wrong_site_is_named_and_nothing_starts() {
    for (sites, message) in [
        ("--site docs", "as in shop=./public"),
        ("--site My.Shop=docs", "lower-case letters"),
        ("--site shop=README.md", "README.md is none"),
        ("--site shop=docs --site shop=spec", "given twice"),
    ] {
        run(&Vec::from_iter(["serve", "--port", "0"].into_iter().chain(sites.split(' ')))).await.expect(2, &[message]);
    }
}
