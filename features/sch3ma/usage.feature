Feature: Usage and the quota

  Background:
    Given a project
    And a public collection "posts"
    And another project of the same account
    And the secret key has called schemas/create on another project with {"prefix": "pos", "rules": {}, "fields": {"title": {"type": "text"}}}

  @id:meters @covers:usage/get:json
  Scenario: The account's total is the sum of its projects
    Given 2 times: a signed-out visitor calls records/create with {"title": "here"}
    And the secret key has called records/create on another project with {"title": "there"}
    When the secret key calls usage/get
    Then the answer is 2xx
    And the result has {"project": {"records": 2}, "account": {"records": 3}}
    When the secret key calls usage/get on another project
    Then the result has {"project": {"records": 1}, "account": {"records": 3}}

  @id:quota @covers:records/create:402:quota_exhausted
  Scenario: A write is refused just when the usage says that the allowance is used up
    Given the account may hold 3 records
    And 2 times: a signed-out visitor calls records/create with {"title": "here"}
    And the secret key has called records/create on another project with {"title": "there"}
    When a signed-out visitor calls records/create with {"title": "too many"}
    Then the answer is 402 quota_exhausted
    When the secret key calls usage/get
    Then the result has {"project": {"records": 2}, "account": {"records": 3}, "allowance": {"records": 3}}
    When the account may hold 4 records
    And a signed-out visitor calls records/create with {"title": "room again"}
    Then the answer is 2xx

  @id:race
  Scenario: After a race for the last places, the usage agrees with what was stored
    Given the account may hold 3 records
    When 8 times at once: a signed-out visitor calls records/create with {"title": "racing"}
    Then at least 1 answer is 2xx and the rest are 402 quota_exhausted
    And "accepted" stands for the number of successes
    And the secret key counts ${accepted} records
    When the secret key calls usage/get
    Then the result's account.records is ${accepted}
