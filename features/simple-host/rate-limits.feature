Feature: Rate limits

  Background:
    Given a site

  @id:state-reads @covers:limit:state_reads @covers:state/get:429:rate_limited
  Scenario: An address reads the state only so often, and others are not held up
    Given the site's rate limits are held
    And ${state_reads} times: nobody from the address "busy" calls state/get
    # The manual gives a rate and no burst, so a burst of twice the rate is allowed.
    When until it is refused, at most ${state_reads+1} times: nobody from the address "busy" calls state/get
    Then the answer is 429 rate_limited
    And ${headers['retry-after']} matches "\\S"
    When nobody from a new address calls state/get
    Then the answer is 2xx
    When the clock advances by ${2 * state_reads_ms} ms
    And nobody from the address "busy" calls state/get
    Then the answer is 2xx

  @id:adds @covers:limit:adds @covers:<route>:429:rate_limited
  Scenario Outline: An address adds only so many items, whoever is signed in there, unless it has the key
    Given a name "notes" from the recipe "Shared"
    And the site's rate limits are held
    And ${adds} times: person${i} from the address "busy" calls <route> with {}
    When alice from the address "busy" calls <route> with {"text": "one_too_many"}
    Then the answer is 429 rate_limited
    And ${headers['retry-after']} matches "\\S"
    When the owner from the address "busy" calls collections/append with {}
    Then the answer is 2xx
    When alice from a new address calls <route> with {}
    Then the answer is 2xx
    When nobody calls collections/list
    Then the body does not contain "one_too_many"
    When the clock advances by ${2 * adds_ms} ms
    And alice from the address "busy" calls <route> with {}
    Then the answer is 2xx

    Examples:
      | route              |
      | collections/append |
      | data/add           |

  @id:key-is-not-counted
  Scenario: The owner's key adds more than the limit
    Given a name "notes" from the recipe "Shared"
    And the site's rate limits are held
    And ${adds + 1} times: the owner from the address "busy" calls collections/append with {}
    When alice from the address "busy" calls collections/append with {}
    Then the answer is 2xx

  # The manual gives a board no number, and does not say whether its three kinds of write share one.
  @id:board-adds @covers:limit:board-writes
  Scenario Outline: Adds to a board are limited for an address and for a person
    Given a name "todo" from the recipe "Shared board"
    And the site's rate limits are held
    When until it is refused, at most 900 times: <caller> calls data/add with {}
    Then the answer is 429 rate_limited
    When bob from a new address calls data/add with {}
    Then the answer is 2xx

    Examples:
      | limit   | caller                             |
      | address | person${i} from the address "busy" |
      | person  | alice from a new address           |

  @id:board-edits @covers:items/update:429:rate_limited @covers:items/delete:429:rate_limited
  Scenario Outline: So are changes and deletes
    Given a name "todo" from the recipe "Shared board"
    And 125 times: carol calls data/add with {}
    And ${answers} is remembered as "made"
    And the site's rate limits are held
    When until it is refused, at most 125 times: <caller> calls items/update on id "${made[i-1].id}" sending "If-Match: \"${made[i-1].version}\"" with {"n": 1}
    Then the answer is 429 rate_limited, unless the limit is higher
    When until it is refused, at most 125 times: <caller> calls items/delete on id "${made[i-1].id}"
    Then the answer is 429 rate_limited, unless the limit is higher

    Examples:
      | limit   | caller                             |
      | address | person${i} from the address "busy" |
      | person  | alice from a new address           |

  @id:many-board-edits @slow
  Scenario Outline: Changes and deletes have a limit, even if it is a high one
    Given a name "todo" from the recipe "Shared board"
    And 900 times: carol calls data/add with {}
    And ${answers} is remembered as "made"
    And the site's rate limits are held
    When until it is refused, at most 900 times: <caller> calls items/update on id "${made[i-1].id}" sending "If-Match: \"${made[i-1].version}\"" with {"n": 1}
    Then the answer is 429 rate_limited
    When until it is refused, at most 900 times: <caller> calls items/delete on id "${made[i-1].id}"
    Then the answer is 429 rate_limited

    Examples:
      | limit   | caller                             |
      | address | person${i} from the address "busy" |
      | person  | alice from a new address           |
