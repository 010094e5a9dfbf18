Feature: Creating, deleting and restoring a collection

  Background:
    Given a project

  @id:create @covers:schemas/create:json @covers:records/count:json
  Scenario: One call creates a collection, which starts empty
    When the secret key, without confirming, calls schemas/create on collection "reviews" with
      """
      {"prefix": "rev", "rules": {"read": "public"}, "fields": {"text": {"type": "text", "visible": "public"}}}
      """
    Then the answer is 201
    When a signed-out visitor calls records/count on collection "reviews"
    Then the answer is 2xx
    And the answer has {"count": 0}

  @id:every-type-and-option
  Scenario: A definition may use every type and option that the clients use
    Given a collection "posts"
    When the secret key calls schemas/create on collection "results" with
      """
      {"prefix": "res",
       "rules": {"read": "owner:visitor", "create": "authenticated", "update": "owner:visitor", "delete": "owner:visitor"},
       "fields": {
         "visitor": {"type": "reference", "to": "users", "on_delete": "cascade", "visible": "none"},
         "post": {"type": "reference", "to": "posts", "on_delete": "cascade", "touch": true},
         "kind": {"type": "text", "required": true, "enum": ["quick", "full"], "visible": "public"},
         "note": {"type": "text", "maxLength": 80, "visible": "owner:visitor"},
         "score": {"type": "number", "min": 0, "max": 100, "visible": "authenticated"},
         "tries": {"type": "integer"},
         "done": {"type": "boolean", "default": false},
         "at": {"type": "timestamp"},
         "details": {"type": "json"}}}
      """
    Then the answer is 201

  @id:name-in-use @covers:schemas/create:409:collection_exists
  Scenario: A second PUT is refused, and leaves the collection as it was
    Given a public collection "posts"
    When the secret key calls schemas/create with {"prefix": "pos", "rules": {}, "fields": {"other": {"type": "text"}}}
    Then the answer is 409 collection_exists
    And a signed-out visitor counts 0 records

  @id:same-definition-again
  Scenario: Even the same definition is refused a second time
    Given "definition" stands for {"prefix": "pos", "rules": {"read": "public"}, "fields": {"text": {"type": "text"}}}
    And the secret key has called schemas/create on collection "posts" with ${definition}
    When the secret key calls schemas/create on collection "posts" with ${definition}
    Then the answer is 409 collection_exists

  @id:unknown-target @covers:schemas/create:400:invalid_definition
  Scenario: A reference has to name a collection that exists already
    Given "definition" stands for {"prefix": "com", "rules": {}, "fields": {"post": {"type": "reference", "to": "posts", "on_delete": "cascade"}}}
    When the secret key calls schemas/create on collection "comments" with ${definition}
    Then the answer is 400 invalid_definition
    When the secret key calls records/count on collection "comments"
    Then the answer is 404
    Given a collection "posts"
    When the secret key calls schemas/create on collection "comments" with ${definition}
    Then the answer is 201

  @id:reserved-name
  Scenario: No collection can be created under the name of the grants
    When the secret key calls schemas/create on collection "_grants" with {"prefix": "gra", "rules": {}, "fields": {"text": {"type": "text"}}}
    Then the answer is 4xx

  @id:delete @covers:schemas/delete:json
  Scenario: Deleting takes two calls, and the first commits nothing
    Given a public collection "posts"
    When the secret key, without confirming, calls schemas/delete
    Then the answer is 200
    And a signed-out visitor counts 0 records
    When the change is confirmed
    Then the answer is 200
    When a signed-out visitor asks for a count
    Then the answer is 4xx

  @id:delete-with-a-made-up-token
  Scenario: A made-up token deletes nothing
    Given a public collection "posts"
    When the secret key calls schemas/delete?_confirm=made-up
    Then the answer is 409 invalid_confirmation, or else has {"report": {}}
    And a signed-out visitor counts 0 records

  @id:delete-unknown @covers:schemas/delete:404:not_found
  Scenario: An unknown collection cannot be deleted
    When the secret key calls schemas/delete on an unknown collection
    Then the answer is 404 not_found

  @id:restore-in-time @covers:schemas/restore:json @covers:limit:deleted_collection_ms
  Scenario: A deleted collection can be restored a day before its time is over
    Given a public collection "posts"
    And the secret key has called schemas/delete
    And the clock advances by ${deleted_collection_ms - day} ms
    When the secret key calls schemas/restore
    Then the answer is 2xx
    And a signed-out visitor counts 0 records

  @id:restore-too-late @covers:schemas/restore:404:not_found @covers:limit:deleted_collection_ms
  Scenario: A day after its time, it cannot
    Given a public collection "posts"
    And the secret key has called schemas/delete
    And the clock advances by ${deleted_collection_ms + day} ms
    When the secret key calls schemas/restore
    Then the answer is 404 not_found
    When a signed-out visitor asks for a count
    Then the answer is 4xx

  @id:records-come-back
  Scenario: A deleted collection's records are out of reach until it is restored
    Given a public collection "posts"
    And alice has created "soup"
    And the secret key has called schemas/delete
    When alice asks for a list
    Then the answer is 4xx, or else has {"data": []}
    When alice calls records/get
    Then the answer is 4xx
    Given the clock advances by ${deleted_collection_ms - day} ms
    When the secret key calls schemas/restore
    Then alice finds soup
    And alice reads soup as {"title": "soup"}

  @id:others-stay
  Scenario: Deleting one collection leaves the others
    Given a public collection "notes"
    And a public collection "posts"
    When the secret key calls schemas/delete
    Then a signed-out visitor counts 0 records in "notes"

  @id:read-definitions @covers:schemas/list:json @covers:schemas/get:json @covers:schemas/get:404:not_found
  Scenario: The secret key reads the definitions
    Given a collection "notes"
    And a collection "posts" with the fields {"rank": {"type": "integer"}}
    When the secret key calls schemas/list
    Then the answer is 2xx
    And the answer says "notes"
    And the answer says "posts"
    When the secret key calls schemas/get
    Then the answer is 2xx
    And some part of the answer has {"prefix": "pos", "fields": {"rank": {"type": "integer"}}}
    When the secret key calls schemas/get on an unknown collection
    Then the answer is 404 not_found
