Feature: The owner's traffic balance
  The owner of a set pays for every call but a delete, whoever makes it.

  Background:
    Given a set "prod" holding {"KEY": "a value that takes some room"}

  @id:used-up @covers:<route>:503:out_of_traffic_credits
  Scenario Outline: <route> stops until the owner tops up
    Given the owner's traffic is used up
    When the owner calls <route> <request>
    Then the answer is 503 out_of_traffic_credits
    When the owner calls <route> in Markdown <request>
    Then the answer is 503
    When alice calls <route> <request>
    Then the answer is <alice>
    Given the owner's traffic is topped up
    Then no set has changed otherwise
    When the owner calls <route> <request>
    Then the answer is 200

    Examples:
      | route           | request                 | alice           |
      | create          | with {"name": "more"}   | 200             |
      | list            |                         | 200             |
      | get             |                         | the uniform 404 |
      | set             | with {"KEY": 1}         | the uniform 404 |
      | patch           | with {"unset": ["KEY"]} | the uniform 404 |
      | read_group/get  |                         | the uniform 404 |
      | read_group/set  | with {"group": null}    | the uniform 404 |
      | write_group/get |                         | the uniform 404 |
      | write_group/set | with {"group": null}    | the uniform 404 |

  @id:not-the-members
  Scenario: A member with no balance uses the owner's set, but none of their own
    Given a group "team" with alice
    And the set's read_group is "team"
    And the set's write_group is "team"
    And alice's traffic is used up
    When alice calls get
    Then the answer is 200
    When alice calls set with {"A": 1}
    Then the answer is 200
    When alice calls patch with {"set": {"B": 2}}
    Then the answer is 200
    When alice calls list
    Then the answer is 503 out_of_traffic_credits

  @id:not-the-boxs-owner
  Scenario: A box reads at the cost of the set's owner, not of its app's
    Given a group "servers" with the backend of a stranger's app
    And the set's read_group is "servers"
    And stranger's traffic is used up
    When the backend of a stranger's app calls get
    Then the answer is 200
    Given stranger's traffic is topped up
    And the owner's traffic is used up
    When the backend of a stranger's app calls get
    Then the answer is the uniform 404

  @id:members-and-boxes
  Scenario Outline: <case> finds nothing on any route while the owner has no traffic
    Given a group "team" with <case>
    And the set's read_group is "team"
    And the set's write_group is "team"
    And the owner's traffic is used up
    When <case> calls get
    Then the answer is 404
    When <case> calls set with {}
    Then the answer is 404
    When <case> calls patch with {"unset": ["KEY"]}
    Then the answer is 404
    Given the owner's traffic is topped up
    Then no set has changed otherwise

    Examples:
      | case        |
      | alice       |
      | the backend |
