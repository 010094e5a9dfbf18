Feature: Changing a collection

  Background:
    Given a project
    And a public collection "posts" with the fields
      """
      {"text": {"type": "text", "maxLength": 20}, "state": {"type": "text", "enum": ["draft", "live"]}}
      """
    And alice has created "long" with {"text": "fifteen letters", "state": "draft"}
    And alice has created "short" with {"text": "tiny", "state": "live"}
    And "tighter" stands for {"fields": {"text": {"type": "text", "maxLength": 5, "visible": "public"}}}

  @id:add-a-field @covers:schemas/change:json
  Scenario: Even a new field takes two calls, and the first commits nothing
    When the secret key, without confirming, calls schemas/change with {"fields": {"rank": {"type": "integer", "visible": "public"}}}
    Then the answer is 200
    And the result's report.confirm_token matches ".+"
    When the secret key calls schemas/get
    Then the answer does not say "rank"
    When the change is confirmed
    Then the answer is 200
    Given alice has created "ranked" with {"rank": 3}
    Then alice reads ranked as {"rank": 3}
    And alice reads long as {"text": "fifteen letters"}

  @id:change-a-rule
  Scenario: A new rule holds from the second call on
    When the secret key, without confirming, calls schemas/change with {"rules": {"create": "authenticated"}}
    And a signed-out visitor calls records/create with {"title": "before"}
    Then the answer is 2xx
    When the secret key calls schemas/change with {"rules": {"create": "authenticated"}}
    And a signed-out visitor calls records/create with {"title": "after"}
    Then the answer is 401 unauthenticated
    And a signed-out visitor counts 3 records

  @id:hide-a-field
  Scenario: A field that becomes hidden is hidden on old records too
    When the secret key calls schemas/change with {"fields": {"text": {"type": "text", "maxLength": 20, "visible": "none"}}}
    And bob calls records/get on "long"
    Then the answer is 2xx
    And the result's text is absent

  @id:made-up-token
  Scenario: A made-up token commits nothing
    When the secret key calls schemas/change?_confirm=made-up with ${tighter}
    Then the answer is 409 invalid_confirmation, or else has {"report": {}}
    When alice calls records/create with {"text": "fifteen letters"}
    Then the answer is 2xx

  @id:tightening
  Scenario: A tighter definition counts the records that fail it, keeps them, and binds later writes
    When the secret key, without confirming, calls schemas/change with ${tighter}
    Then the result's report.grandfathered is 1
    When the change is confirmed
    Then the answer is 200
    And alice finds long and short
    And alice reads long as {"text": "fifteen letters"}
    When alice calls records/create with {"text": "fifteen letters"}
    Then the answer is 400 validation_failed

  @id:newly-required
  Scenario: Records without a newly required value are counted too
    Given alice has created "blank"
    When the secret key, without confirming, calls schemas/change with {"fields": {"text": {"type": "text", "maxLength": 20, "required": true, "visible": "public"}}}
    Then the result's report.grandfathered is 1

  @id:strict @covers:schemas/change:409:would_grandfather
  Scenario: A strict change is refused when a stored record would fail it
    When the secret key calls schemas/change?_strict=true with ${tighter}
    Then the answer is 409 would_grandfather
    When alice calls records/create with {"text": "fifteen letters"}
    Then the answer is 2xx

  @id:wider-enum
  Scenario: A longer list of choices fails no record
    When the secret key, without confirming, calls schemas/change with {"fields": {"state": {"type": "text", "enum": ["draft", "live", "gone"], "visible": "public"}}}
    Then the answer is 200
    And ${result.report.grandfathered or 0} is 0
    When the change is confirmed
    And alice calls records/create with {"state": "gone"}
    Then the answer is 2xx

  @id:drop-a-field @covers:limit:dropped_field_ms
  Scenario: A dropped field is gone from answers, for all the time that its values are kept
    When the secret key calls schemas/change with {"fields": {"text": null}}
    And the secret key calls records/get on "long"
    Then the answer is 2xx
    And the result's text is absent
    And the result's state is "draft"
    Given the clock advances by ${dropped_field_ms - day} ms
    Then bob finds long and short
    And bob was never shown "fifteen letters"

  @id:unknown @covers:schemas/change:404:not_found
  Scenario: An unknown collection cannot be changed
    When the secret key calls schemas/change on an unknown collection with ${tighter}
    Then the answer is 404 not_found
