Feature: Rules, owners and refusals that reveal nothing

  Background:
    Given a project

  @id:no-read-rule @covers:records/count:404:not_found @covers:records/count:uniform-404
  Scenario Outline: A collection without a read rule is counted like a misspelt one
    Given a collection "signups" from the recipe "Waitlist"
    When <caller> asks for a count
    Then the answer is 404 not_found
    And the answer equals that for an unknown collection
    And the secret key counts 0 records

    Examples:
      | caller               |
      | a signed-out visitor |
      | an anonymous visitor |
      | alice                |

  @id:unmet-read-rule
  Scenario: A count under a rule that the caller does not meet is no 401
    Given a collection "notes" from the recipe "Private notes"
    When a signed-out visitor asks for a count
    Then the answer is 404, or else has {"count": 0}
    And alice counts 0 records

  @id:unreadable-list @covers:records/list:404:not_found @covers:records/list:uniform-404
  Scenario Outline: A list of an unreadable collection is answered like a misspelt one, whatever it asks for
    Given a collection "signups" from the recipe "Waitlist"
    And the secret key has created "first"
    When alice asks for a <list>
    Then the answer is 404 not_found
    And the answer equals that for an unknown collection

    Examples:
      | what         | list                              |
      | everything   | list                              |
      | a real field | list where {"title": "first"}     |
      | a sort       | list sorted by title, 1 at a time |

  @id:unreadable-query
  Scenario: A wrong filter does not show that an unreadable collection exists
    Given a collection "signups" from the recipe "Waitlist"
    When alice asks for a count where {"missing": 1}
    Then the answer is 4xx
    And the answer equals that for an unknown collection

  @id:closed-collection
  Scenario: A collection with no rules takes no record from a visitor
    Given a collection "secrets"
    When alice calls records/create with {"title": "pie"}
    Then the answer is 4xx
    When a signed-out visitor calls records/create with {"title": "pie"}
    Then the answer is 4xx
    And the secret key counts 0 records

  @id:hidden-record @covers:<route>:404:not_found @covers:<route>:uniform-404
  Scenario Outline: Another visitor's private record is answered like an unknown one
    Given a collection "notes" from the recipe "Private notes"
    And alice has created "diary"
    And the records are noted
    When bob calls <route><rest>
    Then the answer is 404 not_found
    And the answer equals that for an unknown record
    When a signed-out visitor calls <route><rest>
    Then the answer is 4xx
    And the answer equals that for an unknown record
    And the records are as noted
    When alice calls <route><rest>
    Then the answer is 2xx

    Examples:
      | route          | rest                                  |
      | records/get    |                                       |
      | records/update | ?_version=1 with {"title": "changed"} |
      | records/delete |                                       |

  @id:hidden-record-and-a-second-fault
  Scenario Outline: A stale version or a wrong value does not show that a hidden record exists
    Given a collection "notes" from the recipe "Private notes"
    And alice has created "diary"
    When bob calls <call>
    Then the answer is 4xx
    And the answer equals that for an unknown record

    Examples:
      | what            | call                                                |
      | a stale version | records/update?_version=7 with {"title": "changed"} |
      | a wrong value   | records/update with {"title": {"not": "a text"}}    |
      | a purge         | records/delete?_purge=true                          |
      | a restore       | records/restore                                     |

  @id:needs-a-visitor @covers:records/create:401:unauthenticated
  Scenario: An anonymous identity is authenticated, and a signed-out caller is not
    Given a collection "posts" with the rules {"read": "authenticated", "create": "authenticated"}
    And an anonymous visitor has created "soup"
    When a signed-out visitor calls records/create with {"title": "pie"}
    Then the answer is 401 unauthenticated
    When a signed-out visitor asks for a list
    Then the answer is 404, or else has {"data": []}
    And an anonymous visitor finds soup
    And bob finds soup

  @id:missing-write-rules @covers:records/create:403:forbidden
  Scenario: An operation without a rule is the secret key's alone
    Given a collection "posts" with the rules {"read": "public"}
    And the secret key has created "soup"
    And the records are noted
    When alice calls records/create with {"title": "pie"}
    Then the answer is 403 forbidden
    When alice calls records/update with {"title": "pie"}
    Then the answer is 403 forbidden
    When alice calls records/delete
    Then the answer is 403 forbidden
    And the records are as noted

  @id:not-the-owner @covers:<route>:403:forbidden @covers:<route>:401:unauthenticated
  Scenario Outline: Only its owner writes a record that everyone reads
    Given a collection "reviews" from the recipe "Public reviews"
    And alice has created "soup"
    And the records are noted
    When bob calls <route> <rest>
    Then the answer is 403 forbidden
    When a signed-out visitor calls <route> <rest>
    Then the answer is 401 unauthenticated
    And the records are as noted
    When alice calls <route> <rest>
    Then the answer is 2xx

    Examples:
      | route          | rest                      |
      | records/update | with {"title": "changed"} |
      | records/delete | on "soup"                 |

  @id:own-records
  Scenario: Each visitor lists and counts their own records
    Given a collection "notes" from the recipe "Private notes"
    And alice has created "diary"
    And bob has created "plans"
    And an anonymous visitor has created "scores"
    Then alice finds diary
    And bob finds plans
    And an anonymous visitor finds scores
    And carol finds nothing
    And alice counts 1 record
    And bob counts 0 records where {"title": "diary"}
    And bob finds nothing where {"visitor": "${alice.id}"}
    And the secret key finds diary, plans and scores

  @id:owner-is-filled-in
  Scenario Outline: A new record gets its creator as its owner, even in a hidden field
    Given a collection "things" from the recipe "<recipe>"
    And alice has created "soup"
    Then the secret key reads soup as {"visitor": {"id": "${alice.id}"}}

    Examples:
      | recipe        |
      | Private notes |
      | Leaderboard   |

  @id:forged-owner
  Scenario: A visitor cannot create a record in another's name
    Given a collection "notes" from the recipe "Private notes"
    When bob calls records/create with {"title": "forged", "visitor": {"id": "${alice.id}"}}
    Then the answer is 2xx or 4xx
    And alice finds nothing
    And the secret key counts 0 records where {"visitor": "${alice.id}"}

  @id:no-owner
  Scenario: A record with no owner is not a signed-out caller's
    Given a collection "notes" from the recipe "Private notes"
    And the secret key has created "orphan"
    And the records are noted
    When a signed-out visitor asks for a list
    Then the answer is 404, or else has {"data": []}
    When a signed-out visitor asks for a count
    Then the answer is 404, or else has {"count": 0}
    When a signed-out visitor calls records/get
    Then the answer is 404
    When a signed-out visitor calls records/update with {"title": "mine"}
    Then the answer is 4xx
    When a signed-out visitor calls records/delete
    Then the answer is 4xx
    And the records are as noted
