Feature: What each key may do

  Background:
    Given a project
    And a public collection "posts"

  @id:set-up-needs-the-secret-key @covers:<route>:403:forbidden @covers:<route>:401:invalid_key
  Scenario Outline: Only the project's own secret key sets the project up
    When a signed-out visitor calls <route> <rest>
    Then the answer is 403 forbidden
    When alice calls <route> <rest>
    Then the answer is 403 forbidden
    When another project's secret key calls <route> <rest>
    Then the answer is 401 invalid_key
    When an unknown key calls <route> <rest>
    Then the answer is 401 invalid_key
    When nobody calls <route> <rest>
    Then the answer is 401 invalid_key
    And a signed-out visitor counts 0 records
    When the secret key calls <route> <rest>
    Then the answer is 2xx

    Examples:
      | route           | rest                                                                                            |
      | schemas/create  | on collection "notes" with {"prefix": "not", "rules": {}, "fields": {"text": {"type": "text"}}} |
      | schemas/delete  | on "posts"                                                                                      |
      | schemas/change  | with {"rules": {"read": null}}                                                                  |
      | origins/set     | with {"origins": ["https://elsewhere.example"]}                                                 |
      | identity/change | with {"anonymous": true}                                                                        |
      | sender/set      | with {"domain": "mail.app.example"}                                                             |
      | export/create   | with {}                                                                                         |

  @id:restore-needs-the-secret-key @covers:schemas/restore:403:forbidden @covers:schemas/restore:401:invalid_key
  Scenario: Only the project's own secret key restores a collection
    Given the secret key has called schemas/delete
    When alice calls schemas/restore
    Then the answer is 403 forbidden
    When another project's secret key calls schemas/restore
    Then the answer is 401 invalid_key
    When the secret key asks for a count
    Then the answer is 4xx
    When the secret key calls schemas/restore
    Then the answer is 2xx

  @id:set-up-is-private @covers:<route>:404:not_found
  Scenario Outline: Only the project's own secret key reads how it is set up
    When the secret key calls <route>
    Then the answer is 2xx
    When a signed-out visitor calls <route>
    Then the answer is 404 not_found
    When alice calls <route>
    Then the answer is 404 not_found
    When another project's secret key calls <route>
    Then the answer is 404 not_found
    When nobody calls <route>
    Then the answer is 404 not_found

    Examples:
      | route        |
      | schemas/list |
      | schemas/get  |
      | origins/get  |
      | identity/get |
      | usage/get    |

  @id:no-probe
  Scenario: Asking for a definition does not tell a visitor whether the collection exists
    Given a collection "secrets"
    When alice calls schemas/get
    Then the answer is 4xx
    And the answer equals that for an unknown collection

  @id:wrong-key @covers:records/create:401:invalid_key @covers:records/update:401:invalid_key
  @covers:records/delete:401:invalid_key @covers:records/restore:401:invalid_key
  Scenario Outline: Without a key of the project, even a public collection gives nothing and takes nothing
    Given alice has created "gone"
    And alice has called records/delete
    And alice has created "soup"
    And the records are noted
    When <caller> asks for a list
    Then the answer is 4xx, or else has {"data": []}
    When <caller> calls records/get
    Then the answer is 4xx
    When <caller> calls records/create with {"title": "pie"}
    Then the answer is 401 invalid_key
    When <caller> calls records/update with {"title": "pie"}
    Then the answer is 401 invalid_key
    When <caller> calls records/delete
    Then the answer is 401 invalid_key
    When <caller> calls records/restore on "gone"
    Then the answer is 401 invalid_key
    And the records are as noted

    Examples:
      | caller                       |
      | another project's secret key |
      | an unknown key               |
      | nobody                       |

  @id:count-with-a-wrong-key
  Scenario Outline: A read with a wrong key is not refused as unauthenticated
    Given a collection "secrets"
    When <caller> asks for a count
    Then the answer is 4xx
    And the answer equals that for an unknown collection
    And the secret key counts 0 records

    Examples:
      | caller                       |
      | another project's secret key |
      | an unknown key               |
      | nobody                       |

  @id:projects-are-apart
  Scenario: Two projects of one account share no collection
    Given another project of the same account
    When the secret key calls records/count on another project
    Then the answer is 404
    When the secret key calls schemas/create on another project with {"prefix": "pos", "rules": {}, "fields": {"text": {"type": "text"}}}
    Then the answer is 201
    And a signed-out visitor counts 0 records

  @id:records-are-apart
  Scenario: A record is not found through another project's collection of the same name
    Given alice has created "soup"
    And another project of the same account
    And the secret key has called schemas/create on another project with {"prefix": "pos", "rules": {}, "fields": {"title": {"type": "text"}}}
    When the secret key calls records/get on another project
    Then the answer is 404
    When the secret key calls records/list on another project
    Then the answer has {"data": []}

  @id:foreign-session
  Scenario: A session of another project makes nobody a visitor here
    Given a collection "notes" from the recipe "Private notes"
    When a visitor of another project calls records/create with {"title": "pie"}
    Then the answer is 4xx
    When alice calls records/create with {"title": "soup"}
    Then the secret key counts 1 record

  @id:revoked-secret-key
  Scenario: A revoked secret key stops working at once, and the others go on
    Given a collection "secrets"
    Then a second secret key counts 0 records
    When a second secret key is revoked
    And a second secret key asks for a count
    Then the answer is 4xx
    When a second secret key calls identity/change with {"anonymous": true}
    Then the answer is 401 invalid_key
    And the secret key counts 0 records

  @id:revoked-publishable-key
  Scenario: So does a revoked publishable key
    Given a signed-out visitor has created "soup"
    When the publishable key is revoked
    And a signed-out visitor calls records/create with {"title": "pie"}
    Then the answer is 401 invalid_key
    And the secret key finds soup
