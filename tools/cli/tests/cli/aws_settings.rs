//! What `serve --aws` takes from its environment. Every address here is on loopback.

use bythebook_test_support::dynamodb::engine;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::TcpListener;
use tokio::process::Command;

use crate::command::{Scratch, command};
use crate::served::start;

fn serve_on_aws(home: &Scratch, endpoint: &str) -> Command {
    let mut serve = command(&["serve", "--aws", "--port", "0"]);
    serve.env_clear().env("HOME", home.path("")).env("AWS_EC2_METADATA_DISABLED", "true");
    serve.env("AWS_ENDPOINT_URL", endpoint).env("AWS_REGION", "eu-west-1");
    serve
}

#[tokio::test]
async fn calls_go_through_the_https_proxy() {
    let (home, proxy) = (Scratch::new(), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let mut serve = serve_on_aws(&home, "https://127.0.0.1:1");
    serve.envs([("AWS_ACCESS_KEY_ID", "id"), ("AWS_SECRET_ACCESS_KEY", "secret")]);
    let mut server = serve.env("HTTPS_PROXY", format!("http://{}", proxy.local_addr().unwrap())).spawn().unwrap();
    let (stream, _) = tokio::select! {
        accepted = proxy.accept() => accepted.unwrap(),
        status = server.wait() => panic!("it ended without the proxy: {status:?}"),
    };
    assert_eq!(BufReader::new(stream).lines().next_line().await.unwrap().unwrap(), "CONNECT 127.0.0.1:1 HTTP/1.1");
}

#[tokio::test]
async fn a_profile_of_aws_login_gives_the_credentials() {
    const SESSION: &str = "arn:aws:iam::123456789012:user/tester";
    const SHA_256_OF_SESSION: &str = "e7f273a526dc3fecde60d8aa8b95a74455e64010cd8eef142513b9e2334d1bb1";
    let (home, endpoint) = (Scratch::new(), engine().await);
    home.write(".aws/config", format!("[default]\nlogin_session = {SESSION}\n"));
    let token = json!({
        "accessKeyId": "id", "secretAccessKey": "secret", "sessionToken": "token", "accountId": "123456789012",
        "expiresAt": "2999-01-01T00:00:00Z",
    });
    let cached = json!({"accessToken": token, "tokenType": "aws_sigv4", "refreshToken": "r", "idToken": "i", "clientId": "c", "dpopKey": "k"});
    home.write(&format!(".aws/login/cache/{SHA_256_OF_SESSION}.json"), cached.to_string());
    let rig = start(|target| {
        let mut serve = serve_on_aws(&home, &endpoint);
        serve.args(["--write-target", target]);
        serve
    })
    .await;
    let table = rig.db("n: integer", json!({})).await.table();
    table.create(json!({"n": 1})).await;
    assert_eq!(table.walk(json!({})).await[0]["n"], 1);
}
