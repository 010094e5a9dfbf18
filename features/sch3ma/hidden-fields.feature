Feature: A hidden field leaks by no path

  Background:
    Given a project
    And a collection "reviews" with the rules {"read": "public", "create": "authenticated", "update": "public", "delete": "owner:visitor"} and the fields
      """
      {"visitor": {"type": "reference", "to": "users", "on_delete": "cascade", "visible": "owner:visitor"},
       "email": {"type": "text", "visible": "owner:visitor"},
       "note": {"type": "text", "visible": "none"},
       "city": {"type": "text", "visible": "authenticated"}}
      """
    And alice has created "soup" with {"email": "ann-private", "city": "for-visitors"}
    And the secret key has called records/update with {"note": "for-no-one"}
    And carol has created "pie" with {"email": "zoe-private"}

  @id:read
  Scenario Outline: Each caller gets the fields that they may see, and the others are left out
    When <caller> calls records/get on "soup"
    Then the answer is 2xx
    And the result has <shown>
    And none of the keys of the result is one of <hidden>
    And <caller> finds soup where {"title": "soup"}
    And ${found[0]} has <shown>
    And none of the keys of ${found[0]} is one of <hidden>

    Examples:
      | caller               | shown                                            | hidden                               |
      | alice                | {"email": "ann-private", "city": "for-visitors"} | ["note"]                             |
      | bob                  | {"city": "for-visitors"}                         | ["note", "email", "visitor"]         |
      | an anonymous visitor | {"city": "for-visitors"}                         | ["note", "email", "visitor"]         |
      | a signed-out visitor | {"title": "soup"}                                | ["note", "email", "visitor", "city"] |

  @id:secret-key
  Scenario: The secret key sees every field
    Then the secret key reads soup as {"email": "ann-private", "note": "for-no-one", "city": "for-visitors"}

  @id:record-by-record
  Scenario: In one list, an owner sees the field on their own records alone
    Then alice finds pie and soup sorted by title
    And ${found[0].email} is absent
    And ${found[1].email} is "ann-private"

  @id:empty-or-not
  Scenario: A hidden field with no value is left out like one with a value
    When bob calls records/get on "pie"
    Then the answer is 2xx
    And the result's note is absent

  @id:filter
  Scenario Outline: A right guess in a filter is answered like a wrong one
    When <caller> asks for a list where <right> sorted by title
    And the outcome is remembered as "right_guess"
    And <caller> asks for a list where <wrong> sorted by title
    Then the outcome equals the right_guess
    And the secret key counts 1 record where <right>
    And the secret key counts 0 records where <wrong>

    Examples:
      | what              | caller               | right                      | wrong                     |
      | another's field   | bob                  | {"email": "ann-private"}   | {"email": "bea-private"}  |
      | beside one's own  | carol                | {"email": "ann-private"}   | {"email": "bea-private"}  |
      | a range           | bob                  | {"email": {"lt": "b"}}     | {"email": {"lt": "a"}}    |
      | nobody's field    | alice                | {"note": "for-no-one"}     | {"note": "for-someone"}   |
      | a visitors' field | a signed-out visitor | {"city": "for-visitors"}   | {"city": "for-others"}    |
      | the owner         | bob                  | {"visitor": "${alice.id}"} | {"visitor": "${dave.id}"} |

  @id:count
  Scenario Outline: A right guess in a count is answered like a wrong one
    When <caller> asks for a count where <right>
    And the outcome is remembered as "right_guess"
    And <caller> asks for a count where <wrong>
    Then the outcome equals the right_guess
    And the secret key counts 1 record where <right>

    Examples:
      | what            | caller | right                      | wrong                     |
      | another's field | bob    | {"email": "ann-private"}   | {"email": "bea-private"}  |
      | nobody's field  | alice  | {"note": "for-no-one"}     | {"note": "for-someone"}   |
      | the owner       | bob    | {"visitor": "${alice.id}"} | {"visitor": "${dave.id}"} |

  @id:own-filter
  Scenario: An owner filters on a field that only owners see
    Then alice finds soup where {"visitor": "${alice.id}"}
    And alice counts 1 record where {"visitor": "${alice.id}"}

  @id:sort
  Scenario Outline: The order of a list does not follow a hidden field
    When <caller> asks for a list sorted by email
    And the outcome is remembered as "before"
    And the secret key calls records/update on "soup" with {"email": "zzz-private"}
    And the secret key calls records/update on "pie" with {"email": "aaa-private"}
    And <caller> asks for a list sorted by email
    Then the outcome equals the before
    And the secret key finds pie and soup sorted by email

    Examples:
      | caller               |
      | bob                  |
      | a signed-out visitor |

  @id:cursor
  Scenario: A cursor carries no hidden value
    When bob asks for a list sorted by email, 1 at a time
    And bob asks for a list sorted by -email, 1 at a time
    Then bob finds soup and pie sorted by -title, 1 at a time
    And bob was never shown "ann-private"
    And bob was never shown "zoe-private"
    And bob was never shown "${alice.id}"

  @id:include
  Scenario: An included record keeps its fields hidden
    Given a public collection "comments" with the fields {"review": {"type": "reference", "to": "reviews", "on_delete": "cascade"}}
    And bob has created "tasty" with {"review": {"id": "${soup.id}"}}
    When bob calls records/get?_include=review
    Then the result's review.title is "soup"
    And the result's review.email is absent
    And bob finds tasty including review
    And bob was never shown "ann-private"
    And bob was never shown "for-no-one"
    When alice calls records/get?_include=review
    Then the result's review.email is "ann-private"

  @id:include-a-hidden-reference
  Scenario: Including a hidden reference does not show it
    When bob asks for a list including visitor
    And bob calls records/get?_include=visitor on "soup"
    Then bob was never shown "${alice.id}"
    And bob was never shown "${alice.email}"

  @id:update-answer
  Scenario: The answer to an update leaves the hidden fields out
    When bob calls records/update on "soup" with {"title": "changed"}
    Then the answer is 2xx
    And bob was never shown "ann-private"
    And bob was never shown "for-no-one"
    And bob was never shown "${alice.id}"

  @id:delete-answer
  Scenario: So does the answer to a delete
    When alice calls records/delete on "soup"
    Then the answer is 2xx
    And alice was never shown "for-no-one"

  @id:own-create
  Scenario: A field that nobody sees is left out of its writer's answer too
    Given a collection "scores" from the recipe "Leaderboard"
    When bob calls records/create with {"title": "fast"}
    Then the answer is 2xx
    And the result's visitor is absent

  @id:conflict
  Scenario: A conflict of versions shows no hidden field
    When bob calls records/update?_version=1 on "soup" with {"title": "late"}
    Then the answer is 409 version_conflict
    And bob was never shown "ann-private"
    And bob was never shown "for-no-one"
    And bob was never shown "${alice.id}"

  @id:replay
  Scenario Outline: Repeating another caller's write does not replay what they were shown
    When <first> calls records/update?_idempotency_key=shared on "soup" with {"title": "changed"}
    Then the result's email is "ann-private"
    When <second> calls records/update?_idempotency_key=shared on "soup" with {"title": "changed"}
    Then <second> was never shown "ann-private"

    Examples:
      | first          | second               |
      | alice          | bob                  |
      | the secret key | a signed-out visitor |
