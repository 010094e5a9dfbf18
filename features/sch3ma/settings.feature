Feature: Identity settings and the sender of mail

  Background:
    Given a project

  @id:every-key @covers:identity/change:json
  Scenario: The settings take every key that the clients send
    When the secret key calls identity/change with
      """
      {"anonymous": true, "on_email_conflict": "signin",
       "landing_url": "${site}/welcome", "callback_url": "${site}/signin",
       "sender": {"name": "Shop", "reply_to": "help@app.example"},
       "template": {"product": "Shop", "subject": "Sign in", "activation_subject": "Welcome", "body": "Here is your link.",
                    "activation_body": "Confirm your address.", "button": "Go on", "color": "#336699",
                    "logo_url": "${site}/logo.png"}}
      """
    Then the answer is 2xx

  @id:landing-page-elsewhere @covers:identity/change:400:bad_request
  Scenario: The landing page has to be on a listed origin
    When the secret key calls identity/change with {"landing_url": "https://elsewhere.example/welcome"}
    Then the answer is 400 bad_request
    When the secret key calls identity/change with {"landing_url": "${site}/welcome"}
    Then the answer is 2xx

  @id:absent-keys-stay @covers:identity/get:json
  Scenario: A change leaves the keys that it does not name
    Given the secret key has called identity/change with {"landing_url": "${site}/welcome", "anonymous": true}
    And the secret key has called identity/change with {"on_email_conflict": "signin"}
    When the secret key calls identity/get
    Then the answer is 2xx
    And the result has {"landing_url": "${site}/welcome", "anonymous": true, "on_email_conflict": "signin"}

  @id:null-resets
  Scenario: Null returns a key to what a new project has
    Given the secret key has called identity/get
    And the result is remembered as "defaults"
    And the secret key has called identity/change with {"anonymous": ${not defaults.anonymous}, "on_email_conflict": "signin", "landing_url": "${site}/welcome"}
    When the secret key calls identity/change with {"anonymous": null, "on_email_conflict": null, "landing_url": null}
    Then the answer is 2xx
    When the secret key calls identity/get
    Then ${[result.anonymous, result.on_email_conflict, result.landing_url]} is ${[defaults.anonymous, defaults.on_email_conflict, defaults.landing_url]}

  @id:refusal-changes-nothing
  Scenario: A refused change sets none of its keys
    Given the secret key has called identity/change with {"anonymous": false, "landing_url": "${site}/welcome"}
    When the secret key calls identity/change with {"anonymous": true, "landing_url": "https://elsewhere.example/"}
    Then the answer is 400 bad_request
    When the secret key calls identity/get
    Then the result has {"anonymous": false, "landing_url": "${site}/welcome"}

  @id:sender @covers:sender/set:json
  Scenario: Naming a sending domain gives the DNS records to publish, and can be repeated
    When the secret key calls sender/set with {"domain": "mail.app.example"}
    Then the answer is 200
    And the answer's data.domain is "mail.app.example"
    And the answer's data.status matches ".+"
    And the answer's data.address matches "@"
    And each of the answer's data.records has the key "type"
    And each of the answer's data.records has the key "name"
    And each of the answer's data.records has the key "value"
    When the secret key calls sender/set with {"domain": "mail.app.example"}
    Then the answer is 200
    And the answer's data.domain is "mail.app.example"
