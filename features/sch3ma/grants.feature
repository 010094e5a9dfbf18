Feature: Grants

  Background:
    Given a project
    And a collection "posts" from the recipe "Moderated posts"
    And alice has created "soup"

  @id:mint @covers:grants/mint:json @covers:grants/list:json
  Scenario: A grant admits its holder from the next request on
    When bob calls records/delete
    Then the answer is 403 forbidden
    When the secret key calls grants/mint with {"identity": "${bob.id}", "grant": "moderator"}
    Then the answer is 2xx
    When the secret key calls grants/list
    Then the answer is 2xx
    And the answer says "${bob.id}"
    When bob calls records/delete
    Then the answer is 2xx
    And alice finds nothing

  @id:undeclared @covers:grants/mint:400:bad_request
  Scenario: A name has to be declared before it is given
    When the secret key calls grants/mint with {"identity": "${bob.id}", "grant": "editor"}
    Then the answer is 400 bad_request
    When the grants {"editor": {}} are declared
    And the secret key calls grants/mint with {"identity": "${bob.id}", "grant": "editor"}
    Then the answer is 2xx

  @id:delegation
  Scenario: A holder of the grant in mintable_by gives the other grant with no secret key
    Given carol holds the grant "admin"
    When carol calls grants/mint with {"identity": "${bob.id}", "grant": "moderator"}
    Then the answer is 2xx
    When bob calls records/delete
    Then the answer is 2xx

  @id:may-not-mint @covers:grants/mint:<status>:<code>
  Scenario Outline: Nobody else gives it
    Given carol holds the grant "moderator"
    When <caller> calls grants/mint with {"identity": "${bob.id}", "grant": "moderator"}
    Then the answer is <status> <code>
    When bob calls records/delete
    Then the answer is 4xx
    And alice finds soup

    Examples:
      | what                 | caller                       | status | code            |
      | a plain visitor      | dave                         | 403    | forbidden       |
      | for oneself          | bob                          | 403    | forbidden       |
      | one who holds it     | carol                        | 403    | forbidden       |
      | a signed-out visitor | a signed-out visitor         | 401    | unauthenticated |
      | a foreign key        | another project's secret key | 401    | invalid_key     |

  @id:not-mintable
  Scenario: A grant with no mintable_by is not for its holders to give
    Given carol holds the grant "admin"
    When carol calls grants/mint with {"identity": "${bob.id}", "grant": "admin"}
    Then the answer is 403 forbidden
    When bob calls grants/mint with {"identity": "${dave.id}", "grant": "moderator"}
    Then the answer is 403 forbidden

  @id:revoke @covers:grants/revoke:json @covers:grants/revoke:403:forbidden @covers:grants/revoke:401:invalid_key
  Scenario: A grant holds until somebody who may give it takes it away
    Given alice has created "pie"
    And bob holds the grant "moderator"
    When dave calls grants/revoke on bob's grant
    Then the answer is 403 forbidden
    When another project's secret key calls grants/revoke on bob's grant
    Then the answer is 401 invalid_key
    When bob calls records/delete on "pie"
    Then the answer is 2xx
    When the secret key calls grants/revoke on bob's grant
    Then the answer is 2xx
    When bob calls records/delete on "soup"
    Then the answer is 403 forbidden
    And alice finds soup

  @id:undeclare
  Scenario: A name that is no longer declared admits nobody, from the next request on
    Given alice has created "pie"
    And bob holds the grant "moderator"
    And bob has called records/delete on "pie"
    When the grants {"moderator": null} are declared
    And bob calls records/delete on "soup"
    Then the answer is 403 forbidden
    And alice finds soup

  @id:read-rule
  Scenario: A grant can open a collection for reading
    Given a collection "reports" with the rules {"read": "grant:moderator", "create": "public"}
    And the secret key has created "spam"
    And bob holds the grant "moderator"
    Then bob finds spam
    When alice asks for a list
    Then the answer is 404, or else has {"data": []}
