Feature: Rate limits

  Background:
    Given a site

  @id:state-reads @covers:limit:state_reads @covers:state/get:429:rate_limited
  Scenario: An address reads the state only so often, and others are not held up
    Given the site's rate limits are held
    And ${state_reads} times: nobody from the address "busy" calls state/get
    When nobody from the address "busy" calls state/get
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

  @id:board @covers:limit:board-writes @covers:items/update:429:rate_limited @covers:items/delete:429:rate_limited
  Scenario Outline: A board's writes are limited for an address and for a person
    Given a name "todo" from the recipe "Shared board"
    And alice has added "milk"
    And the site's rate limits are held
    When until it is refused, at most 1000 times: <changer> calls items/update sending "If-Match: \"${milk.version + i - 1}\"" with {"n": ${i}}
    Then the answer is 429 rate_limited
    When <deleter> calls items/delete
    Then the answer is 429 rate_limited
    When bob from a new address calls items/delete
    Then the answer is 2xx

    Examples:
      | limit   | changer                            | deleter                       |
      | address | person${i} from the address "busy" | carol from the address "busy" |
      | person  | alice from a new address           | alice from a new address      |
