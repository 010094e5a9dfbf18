Feature: Column defaults
  A column that was never written has its default wherever its value is read. A null that was written stays null.

  @id:read
  Scenario Outline: Old records and records that omit the column read the default, and an explicit null does not
    Given a table "tasks" with title: text
    And alice has created "old"
    And the table has gained the column "c" of <type> with the default <default>
    And alice has created "omitted" with {"title": "New"}
    And alice has created "nulled" with {"c": null}
    And alice has created "other" with {"c": <other>}
    Then ${[omitted.c, nulled.c, other.c]} is [<default>, null, <other>]
    And the record "old" has {"c": <default>, "_version": 1}
    And alice lists old, omitted, nulled and other in this order with {"order": "oldest"}
    And the walk's records[].c is [<default>, <default>, null, <other>]
    And alice lists old and omitted with {"eq": {"c": <default>}}
    And alice lists old and omitted with {"where": {"c": {"eq": <default>}}}
    And alice lists other with {"eq": {"c": <other>}}
    And alice lists nulled with {"where": {"c": {"is_null": true}}}
    And alice lists old, omitted and other with {"where": {"c": {"is_null": false}}}
    When the owner calls records/update on "nulled" with {"fields": {"title": "Hit"}, "if": {"c": <default>}}
    Then the answer is 409 condition_failed
    When the owner calls records/update on "old" with {"fields": {"title": "Hit"}, "if": {"c": null}}
    Then the answer is 409 condition_failed
    When the owner calls records/update on "old" with {"fields": {"title": "Hit"}, "if": {"c": <other>}}
    Then the answer is 409 condition_failed
    When the owner calls records/update on "old" with {"fields": {"title": "Hit"}, "if": {"c": <default>}}
    Then the answer has {"record": {"title": "Hit", "c": <default>}}
    When the owner calls records/update on "nulled" with {"fields": {"title": "Hit"}, "if": {"c": null}}
    Then the answer has {"record": {"title": "Hit", "c": null}}

    Examples:
      | case       | type    | default       | other |
      | text       | text    | "open"        | ""    |
      | empty text | text    | ""            | "x"   |
      | integer    | integer | 7             | 0     |
      | zero       | integer | 0             | 7     |
      | real       | real    | 0.5           | 0     |
      | true       | boolean | true          | false |
      | false      | boolean | false         | true  |
      | json       | json    | {"tags": [1]} | []    |
      | json false | json    | false         | 0     |

  @id:no-default
  Scenario: A column added without a default reads null on old records
    Given a table "tasks" with title: text
    And alice has created "old"
    And the table has gained the column "n" of integer
    Then the record "old" has {"n": null}
    And alice lists old with {"where": {"n": {"is_null": true}}}
    And alice lists nothing with {"where": {"n": {"is_null": false}}}
    And alice lists nothing with {"where": {"n": {"lte": 0}}}
    When the owner calls records/update with {"inc": {"n": 2}, "if": {"n": null}}
    Then the answer has {"record": {"n": 2}}

  @id:cleared
  Scenario: Clearing a column makes it null, not its default
    Given a table "tasks" with title: text
    And alice has created "old"
    And the table has gained the column "n" of integer with the default 7
    And alice has created "written" with {"n": 1}
    When the owner calls records/update on "old" with {"fields": {"n": null}}
    Then the answer has {"record": {"n": null}}
    When the owner calls records/update on "written" with {"fields": {"n": null}}
    Then the answer has {"record": {"n": null}}
    And the record "old" has {"n": null}
    And alice lists old and written with {"where": {"n": {"is_null": true}}}
    And alice lists nothing with {"eq": {"n": 7}}
    When the owner calls records/update on "old" with {"fields": {"title": "Edited"}, "if": {"n": null}}
    Then the answer has {"record": {"n": null}}
    When the owner calls records/update on "written" with {"inc": {"n": 1}}
    Then the answer has {"record": {"n": 1}}

  @id:operators
  Scenario: Every operator compares an unwritten column as its default
    Given a table "tasks" with title: text
    And alice has created "old"
    And the table has gained the column "n" of integer with the default 7
    And the table has gained the column "t" of text with the default "open"
    And alice has created "low" with {"n": 1, "t": "done"}
    Then alice lists low with {"where": {"n": {"ne": 7}}}
    And alice lists old with {"where": {"n": {"ne": 1}}}
    And alice lists low with {"where": {"n": {"lt": 7}}}
    And alice lists old and low with {"where": {"n": {"lte": 7}}}
    And alice lists old with {"where": {"n": {"gt": 6}}}
    And alice lists nothing with {"where": {"n": {"gte": 8}}}
    And alice lists old with {"where": {"n": {"between": [7, 9]}}}
    And alice lists low with {"where": {"n": {"between": [0, 6]}}}
    And alice lists old with {"where": {"n": {"in": [0, 7]}}}
    And alice lists low with {"where": {"n": {"in": [0, 1]}}}
    And alice lists old with {"where": {"t": {"begins_with": "op"}}}
    And alice lists old with {"where": {"t": {"contains": "pe"}}}
    And alice lists low with {"where": {"t": {"contains": "on"}}}
    And alice lists low with {"where": {"not": {"n": 7}}}
    And alice lists old with {"where": {"or": [{"n": 7}, {"t": "x"}]}}
    And alice counts 1 with {"where": {"n": 7, "t": "open"}}

  @id:operators-on-other-types
  Scenario: An unwritten real or boolean compares as its default too, and so does text in a range
    Given a table "tasks" with title: text
    And alice has created "old"
    And the table has gained the column "r" of real with the default 2
    And the table has gained the column "b" of boolean with the default false
    And the table has gained the column "t" of text with the default "Open"
    And alice has created "set" with {"r": 10.5, "b": true, "t": "done"}
    Then alice lists old with {"where": {"r": 2.0}}
    And alice lists old with {"where": {"r": {"lt": 10.5}}}
    And alice lists set with {"where": {"r": {"gt": 2}}}
    And alice lists old with {"where": {"r": {"between": [1.5, 2]}}}
    And alice lists old with {"where": {"b": {"in": [false]}}}
    And alice lists set with {"where": {"b": {"ne": false}}}
    And alice lists old with {"where": {"t": {"lt": "a"}}}
    And alice lists nothing with {"where": {"t": {"begins_with": "op"}}}
    And alice lists nothing with {"where": {"t": {"contains": "op"}}}

  @id:not-part-of-the-request
  Scenario: A keyed create takes the default, which is no part of the size of its fields
    Given a table "tasks" with title: text
    And the table has gained the column "t" of text with the default "${repeat('d', 500)}"
    When alice calls records/create with {"key": "k", "fields": {"title": "${repeat('x', fields_bytes_low - 20)}"}}
    Then the answer has {"record": {"t": "${repeat('d', 500)}"}}

  @id:inc
  Scenario: An increment starts from the default where nothing was written, and from zero where null was
    Given a table "tasks" with title: text
    And alice has created "old"
    And the table has gained the column "n" of integer with the default 7
    And the table has gained the column "r" of real with the default 0.5
    And alice has created "omitted"
    And alice has created "nulled" with {"n": null, "r": null}
    When the owner calls records/update on "old" with {"inc": {"n": 1, "r": 0.25}}
    Then the answer has {"record": {"n": 8, "r": 0.75}}
    When the owner calls records/update on "old" with {"inc": {"n": 1}}
    Then the answer has {"record": {"n": 9, "r": 0.75}}
    When the owner calls records/update on "omitted" with {"inc": {"n": 1, "r": 0.25}}
    Then the answer has {"record": {"n": 8, "r": 0.75}}
    When the owner calls records/update on "nulled" with {"inc": {"n": 1, "r": 0.25}}
    Then the answer has {"record": {"n": 1, "r": 0.25}}

  @id:inc-range
  Scenario: An increment cannot carry a default out of range
    Given a table "tasks" with title: text
    And alice has created "old"
    And the table has gained the column "n" of integer with the default 9223372036854775807
    When the owner calls records/update with {"inc": {"n": 1}}
    Then the answer is 400 bad_request
    When the owner calls records/update with {"inc": {"n": -1}}
    Then the answer has {"record": {"n": 9223372036854775806, "_version": 2}}

  @id:sort-of-new-records
  Scenario: A new record that omits a sorted column sorts at the default
    Given a table "tasks" with title: text
    And the table has gained the column "n" of integer with the default 7
    And the owner has called sorts/set with {"sorts": ["n"]}
    And these records:
      | name    | n    |
      | high    | 9    |
      | omitted |      |
      | nulled  | null |
      | low     | 1    |
    Then alice lists nulled, low, omitted and high in this order with {"sort": {"by": "n", "dir": "asc"}, "limit": 1}
    And alice lists omitted with {"where": {"n": {"between": [2, 8]}}}
    Given the owner has called records/update on "high" with {"fields": {"n": null}}
    Then alice lists omitted and low in this order with {"where": {"n": {"gte": 0}}}
    And alice lists every record

  @id:sort-of-old-records
  Scenario: A record from before the column sorts at the default, also once it is updated
    Given a table "tasks" with title: text
    And alice has created "old"
    And the table has gained the column "n" of integer with the default 7
    And these records:
      | name   | n    |
      | high   | 9    |
      | nulled | null |
      | low    | 1    |
    And the owner has called sorts/set with {"sorts": ["n", "_created_at_ms"]}
    And the sorts have become ready
    Then alice lists nulled, low, old and high in this order with {"sort": {"by": "n", "dir": "asc"}, "limit": 1}
    And alice lists old with {"where": {"n": 7}}
    Given the owner has called records/update on "old" with {"fields": {"title": "Edited"}}
    Then alice lists high, old, low and nulled in this order
    Given the owner has called records/update on "old" with {"inc": {"n": 3}}
    Then alice lists old, high, low and nulled in this order

  @id:operators-on-null
  Scenario: No comparison takes a written null for the default
    Given a table "tasks" with title: text
    And alice has created "old"
    And the table has gained the column "n" of integer with the default 7
    And the table has gained the column "t" of text with the default "open"
    And alice has created "nulled" with {"n": null, "t": null}
    Then alice lists old with {"where": {"n": {"gte": 7}}}
    And alice lists old with {"where": {"n": {"lt": 8}}}
    And alice lists old with {"where": {"n": {"between": [0, 9]}}}
    And alice lists old with {"where": {"n": {"in": [0, 7]}}}
    And alice lists old with {"where": {"t": {"begins_with": "op"}}}
    And alice lists old with {"where": {"t": {"contains": "pe"}}}
    And alice counts 1 with {"eq": {"t": "open"}}

  @id:sort-of-other-types
  Scenario Outline: A default of the type <case> has its place in a sort, and in a range of it
    Given a table "tasks" with title: text
    And alice has created "old"
    And the table has gained the column "c" of <case> with the default <default>
    And alice has created "low" with {"c": <low>}
    And alice has created "nulled" with {"c": null}
    And the owner has called sorts/set with {"sorts": ["c"]}
    And the sorts have become ready
    Then alice lists old, low and nulled in this order with {"limit": 1}
    Given alice has created "omitted"
    Then alice lists old and omitted with {"where": {"c": <default>}, "limit": 1}
    And alice lists every record

    Examples:
      | case    | default | low   |
      | text    | "open"  | ""    |
      | real    | -0.5    | -2    |
      | boolean | true    | false |

  @id:every-reader
  Scenario: Visitors, the Markdown form and own-rows lists show the default too
    Given a table "tasks" with title: text and {"anon_read": true}
    And alice has created "old"
    And bob has created "his"
    And the table has gained the column "n" of integer with the default 7
    When a visitor calls records/get on "old"
    Then the answer has {"record": {"n": 7}}
    When alice calls records/get on "old" in Markdown
    Then the answer has {"n": 7}
    And a visitor lists old and his with {"eq": {"n": 7}}
    Given the owner has called access/set with {"read_group": null, "write_group": null, "anon_read": false, "read_scope": "own"}
    Then alice lists old with {"where": {"n": 7}}
    And the walk's records[].n is [7]
    And alice counts 1 with {"eq": {"n": 7}}
