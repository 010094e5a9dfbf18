Feature: Idempotency keys

  Background:
    Given a project
    And a public collection "posts"

  @id:create
  Scenario Outline: A form that is sent twice writes once
    When <caller> calls records/create?_idempotency_key=first with {"title": "soup"}
    Then the answer is 2xx
    And the answer is no replay
    When <caller> calls records/create?_idempotency_key=first with {"title": "soup"}
    Then the answer is a replay
    And the secret key counts 1 record

    Examples:
      | caller               |
      | a signed-out visitor |
      | alice                |
      | the secret key       |

  @id:stored-answer
  Scenario: A replay has the first answer, not the record as it is now
    Given alice has called records/create?_idempotency_key=first with {"title": "soup"}
    And the result is remembered as "soup"
    And bob has called records/update on "soup" with {"title": "changed"}
    When alice calls records/create?_idempotency_key=first with {"title": "soup"}
    Then the answer is a replay
    And alice reads soup as {"title": "changed", "version": 2}

  @id:update
  Scenario: A repeated update does not conflict with itself
    Given alice has created "soup"
    And alice has called records/update?_version=1&_idempotency_key=first with {"title": "changed"}
    When alice calls records/update?_version=1&_idempotency_key=first with {"title": "changed"}
    Then the answer is a replay
    And alice reads soup as {"version": 2}

  @id:delete
  Scenario: A repeated delete does not delete what was restored since
    Given alice has created "soup"
    And alice has called records/delete?_idempotency_key=first
    And the secret key has called records/restore
    When alice calls records/delete?_idempotency_key=first
    Then the answer is a replay
    And alice finds soup

  @id:restore
  Scenario: A repeated restore does not restore what was deleted since
    Given alice has created "soup"
    And alice has called records/delete
    And the secret key has called records/restore?_idempotency_key=first
    And alice has called records/delete
    When the secret key calls records/restore?_idempotency_key=first
    Then the answer is a replay
    And alice finds nothing

  @id:collection
  Scenario: Creating a collection can be repeated too
    Given "definition" stands for {"prefix": "not", "rules": {}, "fields": {"text": {"type": "text"}}}
    And the secret key has called schemas/create?_idempotency_key=first on collection "notes" with ${definition}
    When the secret key calls schemas/create?_idempotency_key=first on collection "notes" with ${definition}
    Then the answer is 201
    And the answer is a replay

  @id:another-setting
  Scenario: A key cannot be used for two changes of the settings
    Given the secret key has called identity/change?_idempotency_key=first with {"anonymous": true}
    When the secret key calls identity/change?_idempotency_key=first with {"anonymous": false}
    Then the answer is 409 idempotency_conflict

  @id:another-request @covers:<route>:409:idempotency_conflict
  Scenario Outline: A key cannot be used for another request
    Given alice has created "pie"
    And alice has created "soup"
    And alice has called <route>?_idempotency_key=first <first>
    And the records are noted
    When alice calls <route>?_idempotency_key=first <second>
    Then the answer is 409 idempotency_conflict
    And the records are as noted

    Examples:
      | what            | route          | first                           | second                         |
      | another body    | records/create | with {"title": "one"}           | with {"title": "two"}          |
      | another change  | records/update | with {"title": "one"}           | with {"title": "two"}          |
      | another record  | records/update | on "soup" with {"title": "one"} | on "pie" with {"title": "one"} |
      | another removal | records/delete | on "soup"                       | on "pie"                       |

  @id:other-keys
  Scenario: The same request writes again under another key, or under none
    Given alice has called records/create?_idempotency_key=first with {"title": "soup"}
    When alice calls records/create?_idempotency_key=second with {"title": "soup"}
    Then the answer is no replay
    When alice calls records/create with {"title": "soup"}
    Then the answer is no replay
    And alice counts 3 records

  @id:window @covers:limit:idempotency_ms
  Scenario: A key is kept until an hour before its window ends, and is free an hour after
    Given the secret key has called records/create?_idempotency_key=first with {"title": "soup"}
    And the clock advances by ${idempotency_ms - hour} ms
    When the secret key calls records/create?_idempotency_key=first with {"title": "soup"}
    Then the answer is a replay
    Given the clock advances by 2 hours
    When the secret key calls records/create?_idempotency_key=first with {"title": "soup"}
    Then the answer is no replay
    And the secret key counts 2 records

  @id:race
  Scenario: Repeats that race write once
    When 8 times at once: alice calls records/create?_idempotency_key=first with {"title": "soup"}
    Then at least 1 answer is 2xx and the rest are 4xx
    And each of the answers equals the answer
    And alice counts 1 record

  @id:race-of-different-requests
  Scenario: Of different requests that race with one key, one is written
    When 8 times at once: alice calls records/create?_idempotency_key=first with {"title": "number ${i}"}
    Then exactly 1 answer is 2xx and the rest are 4xx
    And alice counts 1 record

  @id:another-visitor
  Scenario: A replay does not show one visitor another's private record
    Given a collection "notes" from the recipe "Private notes"
    And alice has called records/create?_idempotency_key=first with {"title": "diary"}
    And the result is remembered as "diary"
    When bob calls records/create?_idempotency_key=first with {"title": "diary"}
    Then bob was never shown "${diary.id}"
    And bob was never shown "${alice.id}"
