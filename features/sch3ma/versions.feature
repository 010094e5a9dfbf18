Feature: Versions

  Background:
    Given a project
    And a public collection "posts" with the fields {"rank": {"type": "integer"}, "text": {"type": "text"}}
    And alice has created "soup" with {"rank": 0}

  @id:each-write
  Scenario: An update, a delete and a restore each add exactly one
    When alice calls records/update with {"rank": 1}
    Then the result's version is 2
    When alice calls records/delete
    Then the secret key finds soup among the deleted
    And ${found[0].version} is 3
    When the secret key calls records/restore
    Then alice reads soup as {"version": 4, "rank": 1}

  @id:refused-write
  Scenario: A refused write adds nothing
    When alice calls records/update with {"rank": {"not": "a number"}}
    Then the answer is 400 validation_failed
    And alice reads soup as {"version": 1}

  @id:stale @covers:records/update:409:version_conflict
  Scenario: An update is refused once the record has moved on
    When alice calls records/update?_version=1 with {"rank": 1}
    Then the answer is 2xx
    When bob calls records/update?_version=1 with {"rank": 2}
    Then the answer is 409 version_conflict
    And if ${error.record is mapping} is true, then the error's record has {"rank": 1, "version": 2}
    And bob reads soup as {"rank": 1, "version": 2}
    When bob calls records/update?_version=2 with {"rank": 2}
    Then the result has {"rank": 2, "version": 3}

  @id:stale-after-a-restore
  Scenario: A delete and a restore make an earlier version stale
    Given alice has called records/delete
    And the secret key has called records/restore
    When alice calls records/update?_version=1 with {"rank": 1}
    Then the answer is 409 version_conflict

  @id:race
  Scenario: Of updates that race with one version, one wins
    When 8 times at once: alice calls records/update?_version=1 with {"rank": ${i}}
    Then exactly 1 answer is 2xx and the rest are 409 version_conflict
    And bob reads soup as {"rank": ${result.rank}, "version": 2}

  @id:race-without-a-version
  Scenario: Updates that race without a version each count once
    When 6 times at once: alice calls records/update with {"rank": ${i}}
    Then at least 1 answer is 2xx and the rest are 4xx
    And "accepted" stands for the number of successes
    And bob reads soup as {"version": ${1 + accepted}}

  @id:race-on-two-fields
  Scenario: Racing updates of different fields do not undo each other
    When at once:
      | alice calls records/update with {"rank": 7}    |
      | bob calls records/update with {"text": "kept"} |
    Then at least 1 answer is 2xx and the rest are 4xx
    And "accepted" stands for the number of successes
    When bob calls records/get
    Then if the accepted is 2, then the result has {"rank": 7, "text": "kept"}
    And the result's version is ${1 + accepted}
