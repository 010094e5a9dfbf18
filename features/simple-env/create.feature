Feature: Making a set
  A new set is empty, belongs to the person who made it and is shared with nobody.

  @id:new-set @covers:create:json
  Scenario: A new set has an id, a name, no groups and no keys
    Given ${now} is remembered as "before"
    When the owner calls create with {"name": "prod"}
    Then the answer is 200
    And the answer has {"name": "prod", "read_group": null, "write_group": null}
    And the answer's created_at is at least ${before - minute}
    And the answer's created_at is at most ${now + minute}
    Given ${answer} is remembered as "prod"
    Then the set holds {}
    When the owner calls list
    Then the answer has {"items": [{"id": "${prod.id}", "name": "prod", "key_count": 0, "created_at": ${prod.created_at}}]}

  @id:markdown @covers:create:markdown
  Scenario: The Markdown form is a card with the new id
    When the owner calls create in Markdown with {"name": "prod"}
    Then the answer is 200
    Given the body is remembered as "card"
    When the owner calls list
    Then the answer's items has the length 1
    Given the answer's items[0] is remembered as "prod"
    Then ${card} matches "Env set\\W+${prod.id}"
    Given the owner has called delete on "prod"

  @id:name
  Scenario Outline: The name is optional, and is trimmed
    When the owner calls create <request>
    Then the answer is 200
    And the answer has {"name": <name>}
    When the owner calls list
    Then the answer has {"items": [{"name": <name>, "key_count": 0}]}

    Examples:
      | case                   | request                                   | name       |
      | no body                |                                           | null       |
      | an empty body          | with an empty body                        | null       |
      | no header and no bytes | without a content type with an empty body | null       |
      | an empty object        | with {}                                   | null       |
      | null                   | with {"name": null}                       | null       |
      | empty                  | with {"name": ""}                         | null       |
      | blank                  | with {"name": "   "}                      | null       |
      | tabs and line breaks   | with {"name": "\\t\\u000a "}              | null       |
      | padded                 | with {"name": "  My  Prod "}              | "My  Prod" |
      | not ASCII              | with {"name": "café ☕"}                   | "café ☕"   |

  @id:names-are-labels
  Scenario: Two sets may share a name, and stay two sets
    Given a set "prod" holding {"FIRST": 1}
    When the owner calls create with {"name": "prod"}
    Then the answer is 200
    And the answer's id is not "${prod.id}"
    And no set has changed otherwise

  @id:bad-request @covers:create:400:bad_request
  Scenario Outline: A body that is neither empty nor an object makes no set
    When the owner calls create with <body>
    Then the answer is 400 bad_request
    And no set has changed otherwise

    Examples:
      | case      | body     |
      | not JSON  | {"name": |
      | an array  | ["prod"] |
      | a string  | "prod"   |
      | a number  | 7        |
      | a boolean | true     |
      | null      | null     |

  # The manual calls the name a string, but its list of refusals leaves this one out.
  @id:name-of-another-type
  Scenario: A name that is no string breaks nothing
    When the owner calls create with {"name": {"label": "prod"}}
    Then the answer is 200 or 400 bad_request
    And no set has changed otherwise
