# A job for .gitlab-ci.yml. Set BYTHEBOOK_GIT to the URL of bythebook's repository, and
# CONTROL_TOKEN as a masked variable.
conformance:
  image: rust:1.95
  script:
    - cargo install --locked --no-default-features --git "$BYTHEBOOK_GIT" bythebook
    - bythebook check --target target.toml --junit report.xml --html report.html
  artifacts:
    when: always
    paths: [report.html]
    reports:
      junit: report.xml
