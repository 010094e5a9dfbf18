//! The answers that AWS documents for S3, from a stand-in for a bucket.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{Method, StatusCode};
use bythebook_server::{Config, S3, Server};
use bythebook_test_support::{Rig, listen};
use serde_json::json;

/// `status` decides on each call by its method.
async fn with_bucket(status: impl Fn(Method) -> u16 + Clone + Send + Sync + 'static) -> Config {
    let answer = async move |method| {
        (StatusCode::from_u16(status(method)).unwrap(), [("x-amz-bucket-region", "eu-west-1")], "bytes")
    };
    let (mut config, mut s3) = (Config::default(), S3::default());
    (s3.endpoint, s3.bucket, s3.region) =
        (listen(Router::new().fallback(answer)).await, "files".into(), "us-east-1".into());
    config.s3 = Some(s3);
    config
}

#[tokio::test]
async fn a_bucket_in_another_region_stops_the_start_and_is_named() {
    for status in [301, 400] {
        let refusal = Server::start(with_bucket(move |_| status).await).await.err().unwrap();
        assert!(format!("{refusal:#}").contains("AWS_REGION=eu-west-1"), "{refusal:#}");
    }
}

#[tokio::test]
async fn a_500_or_503_is_tried_again_and_only_a_2xx_ends_a_delete() {
    let (heads, deletes) = (Arc::new(AtomicUsize::new(0)), Arc::new(Mutex::new(vec![204, 503, 307, 301])));
    let left = Arc::clone(&deletes);
    let config = with_bucket(move |method| match method {
        Method::HEAD => [500, 503, 200][heads.fetch_add(1, Relaxed) % 3],
        Method::DELETE => left.lock().unwrap().pop().unwrap(),
        _ => 200,
    });
    let rig = Rig::with(config.await).await;
    let db = rig.db("f: file", json!({})).await;
    let record = db.table().create(json!({"f": {"upload": db.table().upload("bytes").await["upload_id"]}})).await;
    db.table().ok(&format!("{record}/delete"), json!({})).await;
    for _ in 0..2 {
        rig.advance(&db.user, 10_000).await;
    }
    assert!(deletes.lock().unwrap().is_empty());
}
