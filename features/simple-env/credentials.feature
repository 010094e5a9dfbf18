Feature: Calls without a usable credential

  Background:
    Given a set "prod" holding {"KEY": "a value that takes some room"}

  @id:malformed @covers:<route>:401:bad_forwarded_identity
  Scenario Outline: <route> refuses a malformed identity, always in JSON
    When a malformed identity calls <route> <request>
    Then the answer is 401 bad_forwarded_identity
    When a malformed identity calls <route> in Markdown <request>
    Then the answer is 401 bad_forwarded_identity
    And the body matches "^\\s*\\{"
    And no set has changed otherwise

    Examples:
      | route           | request                 |
      | create          | with {"name": "more"}   |
      | list            |                         |
      | get             |                         |
      | set             | with {"KEY": 1}         |
      | patch           | with {"unset": ["KEY"]} |
      | delete          |                         |
      | read_group/get  |                         |
      | read_group/set  | with {"group": null}    |
      | write_group/get |                         |
      | write_group/set | with {"group": null}    |

  # The manual gives the uniform 404 to everyone it does not serve, and 401 to a call whose identity is missing.
  @id:missing
  Scenario Outline: <route> serves neither a caller with no token nor one with an unknown token
    When nobody calls <route> <request>
    Then the answer is 401 or 404
    When an unknown token calls <route> <request>
    Then the answer is 401 or 404
    And no set has changed otherwise

    Examples:
      | route           | request                 |
      | create          | with {"name": "more"}   |
      | list            |                         |
      | get             |                         |
      | set             | with {"KEY": 1}         |
      | patch           | with {"unset": ["KEY"]} |
      | delete          |                         |
      | read_group/get  |                         |
      | read_group/set  | with {"group": null}    |
      | write_group/get |                         |
      | write_group/set | with {"group": null}    |
