Feature: Writing and reading a record

  Background:
    Given a project
    And a public collection "posts" with the fields {"text": {"type": "text"}, "rank": {"type": "integer"}}

  @id:create @covers:records/create:json @covers:records/get:json
  Scenario: A new record has its fields and the five system columns
    When alice calls records/create with {"title": "soup", "rank": 2}
    Then the answer is 2xx
    And the result has {"title": "soup", "rank": 2, "version": 1, "deleted_at": null}
    And the result's id matches "^pos_[0-9A-Za-z]{26}$"
    And the result is remembered as "soup"
    When bob calls records/get on "soup"
    Then the answer is 2xx
    And the result has {"id": "${soup.id}", "title": "soup", "rank": 2, "version": 1, "deleted_at": null}
    And the time ${result.created_at} is the same as ${soup.created_at}

  @id:omitted-field
  Scenario: A field that was left out holds nothing
    Given alice has created "soup"
    When alice calls records/get
    Then the answer is 2xx
    And ${result.rank is none or result.rank is undefined} is true

  @id:update @covers:records/update:json
  Scenario: An update changes the fields that it sends, and no others
    Given alice has created "soup" with {"text": "hot", "rank": 1}
    And alice has created "pie" with {"rank": 1}
    When alice calls records/update on "soup" with {"rank": 2}
    Then the answer is 2xx
    And the result has {"id": "${soup.id}", "title": "soup", "text": "hot", "rank": 2}
    And bob reads soup as {"title": "soup", "text": "hot", "rank": 2}
    And bob reads pie as {"rank": 1, "version": 1}

  @id:times
  Scenario: An update moves the time of the last change, and not that of creation
    Given alice has created "soup"
    And the clock advances by 1 minute
    When alice calls records/update with {"rank": 2}
    Then the time ${result.updated_at} is after ${soup.updated_at}
    And the time ${result.created_at} is the same as ${soup.created_at}

  @id:system-column
  Scenario Outline: A caller cannot set a system column
    Given alice has created "soup"
    When alice calls records/update with {"<column>": <value>}
    Then the answer is 2xx or 4xx
    When alice calls records/create with {"<column>": <value>}
    Then the answer is 2xx or 4xx
    When the secret key asks for a list
    Then the answer's data[].id contains "${soup.id}"
    And the answer's data[].<column> does not contain <value>
    And the answer does not say "2001-02-0"

    Examples:
      | column     | value                            |
      | id         | "pos_01ARZ3NDEKTSV4RRFFQ69G5FAV" |
      | version    | 40                               |
      | created_at | "2001-02-03T04:05:06.000Z"       |
      | updated_at | "2001-02-03T04:05:06.000Z"       |
      | deleted_at | "2001-02-03T04:05:06.000Z"       |

  @id:unknown-field
  Scenario: A field that was never declared is refused or dropped
    When alice calls records/create with {"title": "soup", "colour": "undeclared"}
    Then the answer is 2xx or 4xx
    When the secret key asks for a list
    Then the answer is 2xx
    And the answer does not say "undeclared"

  @id:not-json
  Scenario: A body that is not JSON writes nothing
    When alice calls records/create with {"title": "soup
    Then the answer is 400 bad_request
    And the secret key counts 0 records

  @id:unknown-record
  Scenario: An unknown record is not found
    When alice calls records/get on an unknown record
    Then the answer is 404 not_found
    And the error's code is "not_found"
    When alice calls records/update on an unknown record with {"title": "soup"}
    Then the answer is 404 not_found
    When alice calls records/delete on an unknown record
    Then the answer is 404 not_found
    And the secret key counts 0 records

  @id:unknown-collection @covers:records/create:404:not_found
  Scenario: A write does not create a collection
    When the secret key calls records/create on an unknown collection with {"title": "soup"}
    Then the answer is 404 not_found

  @id:wrong-collection
  Scenario: A private record is not reached through a public collection
    Given a collection "notes" from the recipe "Private notes"
    And alice has created "diary"
    When bob calls records/get on collection "posts"
    Then the answer is 4xx
    When bob calls records/delete on collection "posts"
    Then the answer is 4xx
    And alice finds diary

  @id:many-at-once
  Scenario: Records that are created at once are all kept, each under its own id
    When 8 times at once: alice calls records/create with {"rank": ${i}}
    Then every answer is 2xx
    When alice walks records/list
    Then the walk's data[].rank is [1, 2, 3, 4, 5, 6, 7, 8] in any order
