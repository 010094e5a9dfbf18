Feature: Filtering a list
  `where` and `eq` keep the records that a condition holds on. A null is neither above nor below any value.
  The manual does not say whether `ne` matches a null, so nulls are kept away from it here.

  @id:integers @covers:records/list:json
  Scenario: Integers compare as numbers
    Given a table "cells" with n: integer
    And these records:
      | name    | n    |
      | minus10 | -10  |
      | minus2  | -2   |
      | zero    | 0    |
      | two     | 2    |
      | ten     | 10   |
      | nulled  | null |
      | unset   |      |
    Then alice lists two with {"where": {"n": 2}}
    And alice lists zero with {"where": {"n": {"eq": 0}}}
    And alice lists zero with {"eq": {"n": 0}}
    And alice lists minus10, minus2, zero and ten with {"where": {"n": {"ne": 2, "is_null": false}}}
    And alice lists minus10, minus2 and zero with {"where": {"n": {"lt": 2}}}
    And alice lists minus10 and minus2 with {"where": {"n": {"lte": -2}}}
    And alice lists ten with {"where": {"n": {"gt": 2}}}
    And alice lists minus2, zero, two and ten with {"where": {"n": {"gte": -2}}}
    And alice lists two and ten with {"where": {"n": {"between": [2, 10]}}}
    And alice lists minus10, minus2 and zero with {"where": {"n": {"between": [-10, 1]}}}
    And alice lists two with {"where": {"n": {"between": [2, 2]}}}
    And alice lists zero and ten with {"where": {"n": {"in": [10, 0, 10, 7]}}}
    And alice lists nulled and unset with {"where": {"n": {"is_null": true}}}
    And alice lists minus10, minus2, zero, two and ten with {"where": {"n": {"is_null": false}}}
    And alice lists minus2 and zero with {"where": {"n": {"gte": -2, "lt": 2}}}
    And alice lists nothing with {"where": {"n": {"gt": 2, "lt": 2}}}

  @id:reals
  Scenario: Reals compare as numbers, however they are spelled
    Given a table "cells" with r: real
    And these records:
      | name     | r     |
      | negative | -1.5  |
      | tenth    | 0.1   |
      | two      | 2     |
      | more     | 2.25  |
      | ten      | 1.0e1 |
      | unset    |       |
    Then alice lists tenth with {"where": {"r": 0.1}}
    And alice lists two with {"where": {"r": {"eq": 2.0}}}
    And alice lists ten with {"eq": {"r": 10}}
    And alice lists nothing with {"eq": {"r": 2.000000001}}
    And alice lists negative, tenth, more and ten with {"where": {"r": {"ne": 2.0, "is_null": false}}}
    And alice lists negative, tenth and two with {"where": {"r": {"lt": 2.25}}}
    And alice lists negative and tenth with {"where": {"r": {"lte": 0.1}}}
    And alice lists more and ten with {"where": {"r": {"gt": 2}}}
    And alice lists more and ten with {"where": {"r": {"gte": 2.25}}}
    And alice lists negative, tenth and two with {"where": {"r": {"between": [-1.5, 2]}}}
    And alice lists two and ten with {"where": {"r": {"in": [2.0, 10, 0]}}}
    And alice lists unset with {"where": {"r": {"is_null": true}}}

  @id:text
  Scenario: Text compares byte by byte, so letter case counts
    Given a table "cells" with t: text
    And these records:
      | name   | t       |
      | empty  | ""      |
      | upper  | "Pear"  |
      | app    | "app"   |
      | apple  | "apple" |
      | pear   | "pear"  |
      | accent | "école" |
      | unset  |         |
    Then alice lists pear with {"where": {"t": "pear"}}
    And alice lists app with {"eq": {"t": "app"}}
    And alice lists empty with {"where": {"t": {"eq": ""}}}
    And alice lists nothing with {"eq": {"t": "app "}}
    And alice lists empty, upper, app, apple and accent with {"where": {"t": {"ne": "pear", "is_null": false}}}
    And alice lists empty and upper with {"where": {"t": {"lt": "app"}}}
    And alice lists empty, upper and app with {"where": {"t": {"lte": "app"}}}
    And alice lists apple, pear and accent with {"where": {"t": {"gt": "app"}}}
    And alice lists pear and accent with {"where": {"t": {"gte": "pear"}}}
    And alice lists upper and app with {"where": {"t": {"between": ["Pear", "app"]}}}
    And alice lists empty and pear with {"where": {"t": {"in": ["pear", "", "APP", "appl"]}}}
    And alice lists app and apple with {"where": {"t": {"begins_with": "app"}}}
    And alice lists pear with {"where": {"t": {"begins_with": "p"}}}
    And alice lists app, apple and pear with {"where": {"t": {"contains": "p"}}}
    And alice lists apple and accent with {"where": {"t": {"contains": "le"}}}
    And alice lists accent with {"where": {"t": {"contains": "éc"}}}
    And alice lists 6 records with {"where": {"t": {"begins_with": ""}}}
    And alice lists 6 records with {"where": {"t": {"contains": ""}}}
    And alice lists unset with {"where": {"t": {"is_null": true}}}

  @id:text-is-literal
  Scenario: An operand is plain text, not a pattern, and it is ordered as UTF-8
    Given a table "cells" with t: text
    And these records:
      | name  | t        |
      | signs | "a%_.*b" |
      | plain | "axxb"   |
      | wide  | "～"     |
      | emoji | "😀"     |
    Then alice lists signs with {"where": {"t": {"contains": "%"}}}
    And alice lists signs with {"where": {"t": {"contains": "_"}}}
    And alice lists signs with {"where": {"t": {"contains": ".*"}}}
    And alice lists nothing with {"where": {"t": {"begins_with": "a."}}}
    And alice lists nothing with {"where": {"t": {"begins_with": "a_"}}}
    And alice lists nothing with {"where": {"t": "x' OR '1'='1"}}
    And alice lists emoji with {"where": {"t": {"gt": "～"}}}
    And alice lists wide and emoji with {"where": {"t": {"between": ["～", "😀"]}}}

  @id:booleans
  Scenario: False is a value, and null is not false
    Given a table "cells" with b: boolean
    And these records:
      | name  | b     |
      | yes   | true  |
      | no    | false |
      | unset |       |
    Then alice lists no with {"where": {"b": false}}
    And alice lists no with {"eq": {"b": false}}
    And alice lists yes with {"where": {"b": {"eq": true}}}
    And alice lists no with {"where": {"b": {"ne": true, "is_null": false}}}
    And alice lists yes and no with {"where": {"b": {"in": [true, false]}}}
    And alice lists no with {"where": {"b": {"in": [false]}}}
    And alice lists unset with {"where": {"b": {"is_null": true}}}

  @id:json
  Scenario: A json value equals only the whole of the same value
    Given a table "cells" with j: json
    And these records:
      | name   | j                  |
      | object | {"a": 1, "b": [2]} |
      | tricky | {"gt": 0}          |
      | blank  | {}                 |
      | array  | [1, 2]             |
      | number | 1                  |
      | digit  | "1"                |
      | truth  | true               |
      | nulled | null               |
    Then alice lists object with {"where": {"j": {"eq": {"a": 1, "b": [2]}}}}
    And alice lists nothing with {"where": {"j": {"eq": {"a": 1}}}}
    And alice lists tricky with {"eq": {"j": {"gt": 0}}}
    And alice lists blank with {"eq": {"j": {}}}
    And alice lists array with {"where": {"j": {"eq": [1, 2]}}}
    And alice lists nothing with {"eq": {"j": [2, 1]}}
    And alice lists number with {"where": {"j": 1}}
    And alice lists digit with {"where": {"j": "1"}}
    And alice lists truth with {"eq": {"j": true}}
    And alice lists nulled with {"where": {"j": {"is_null": true}}}
    And alice lists 7 records with {"where": {"j": {"is_null": false}}}

  @id:timestamps
  Scenario: Both timestamps can be filtered like integers
    Given a table "cells" with t: text
    And alice has created "early"
    And alice has created "middle"
    And alice has created "late"
    And the owner has called records/update on "early" with {"fields": {"t": "Edited"}}
    Then alice lists middle with {"where": {"_created_at_ms": ${middle._created_at_ms}}}
    And alice lists early and late with {"where": {"_created_at_ms": {"ne": ${middle._created_at_ms}}}}
    And alice lists early and late with {"where": {"_created_at_ms": {"in": [${early._created_at_ms}, ${late._created_at_ms}]}}}
    And alice lists early with {"where": {"_updated_at_ms": {"gt": ${late._updated_at_ms}}}}
    And alice lists middle and late with {"where": {"_updated_at_ms": {"between": [0, ${late._updated_at_ms}]}}}
    And alice lists nothing with {"where": {"_updated_at_ms": {"is_null": true}}}

  @id:combinators
  Scenario: Conditions combine with and, or and not, and everything side by side has to hold
    Given a table "cards" with suit: text, rank: integer
    And these records:
      | name | suit     | rank |
      | h1   | "hearts" | 1    |
      | h2   | "hearts" | 2    |
      | s1   | "spades" | 1    |
      | s2   | "spades" | 2    |
      | c3   | "clubs"  | 3    |
    Then alice lists h2 with {"where": {"suit": "hearts", "rank": 2}}
    And alice lists h2 with {"where": {"and": [{"suit": "hearts"}, {"rank": 2}]}}
    And alice lists h2 and s2 with {"where": {"and": [{"rank": {"gt": 1}}, {"rank": {"lt": 3}}]}}
    And alice lists h1, h2, s1 and c3 with {"where": {"or": [{"suit": "hearts"}, {"rank": 1}, {"rank": 3}]}}
    And alice lists h1 and s2 with {"where": {"or": [{"suit": "hearts", "rank": 1}, {"suit": "spades", "rank": 2}]}}
    And alice lists c3 with {"where": {"or": [{"and": [{"rank": 3}]}]}}
    And alice lists s1, s2 and c3 with {"where": {"not": {"suit": "hearts"}}}
    And alice lists h2, s1, s2 and c3 with {"where": {"not": {"suit": "hearts", "rank": 1}}}
    And alice lists h1, s1 and c3 with {"where": {"not": {"rank": {"gt": 1, "lt": 3}}}}
    And alice lists s2 and c3 with {"where": {"not": {"or": [{"suit": "hearts"}, {"rank": 1}]}}}
    And alice lists h1 and h2 with {"where": {"not": {"not": {"suit": "hearts"}}}}
    And alice lists h1 with {"where": {"rank": 1, "or": [{"suit": "clubs"}, {"suit": "hearts"}]}}
    And alice lists s2 with {"where": {"and": [{"rank": {"gt": 1}}], "or": [{"suit": "spades"}, {"suit": "hearts"}], "not": {"suit": "hearts"}}}
    And alice lists h1 and c3 with {"where": {"or": [{"rank": 3}, {"and": [{"rank": 1}, {"not": {"suit": {"in": ["spades"]}}}]}]}}

  @id:where-with-eq
  Scenario: A record has to pass where and every entry of eq, and an empty one asks for nothing
    Given a table "cards" with suit: text, rank: integer
    And these records:
      | name | suit     | rank |
      | h1   | "hearts" | 1    |
      | h2   | "hearts" | 2    |
      | s1   | "spades" | 1    |
    Then alice lists h1 with {"eq": {"suit": "hearts", "rank": 1}}
    And alice lists h2 with {"eq": {"suit": "hearts"}, "where": {"rank": {"gt": 1}}}
    And alice lists s1 with {"eq": {"suit": "spades"}, "where": {"or": [{"rank": 1}, {"rank": 2}]}}
    And alice lists nothing with {"eq": {"rank": 1}, "where": {"rank": 2}}
    And alice lists every record with {"where": {}}
    And alice lists every record with {"eq": {}}
    And alice lists s1 with {"where": {}, "eq": {"suit": "spades"}}

  @id:not-and-null
  Scenario: Not keeps exactly what its condition drops, nulls included
    Given a table "cells" with n: integer
    And these records:
      | name   | n    |
      | low    | 1    |
      | high   | 9    |
      | nulled | null |
      | unset  |      |
    Then alice lists high, nulled and unset with {"where": {"not": {"n": {"lt": 5}}}}
    And alice lists low and high with {"where": {"not": {"n": {"is_null": true}}}}
    And alice lists low, nulled and unset with {"where": {"or": [{"n": {"is_null": true}}, {"n": {"lt": 5}}]}}

  @id:follows-updates
  Scenario: A filter sees a record as its last update left it
    Given a table "tasks" with state: text
    And alice has created "task" with {"state": "open"}
    Then alice lists task with {"eq": {"state": "open"}}
    Given the owner has called records/update with {"fields": {"state": "done"}}
    Then alice lists nothing with {"eq": {"state": "open"}}
    And alice lists task with {"eq": {"state": "done"}}
    Given the owner has called records/update with {"fields": {"state": null}}
    Then alice lists task with {"where": {"state": {"is_null": true}}}

  @id:nested-json
  Scenario: Inside a json value too, a number is no boolean, and an empty value is no null
    Given a table "cells" with j: json
    And these records:
      | name   | j             |
      | ones   | {"a": [1]}    |
      | truths | {"a": [true]} |
      | zero   | 0             |
      | no     | false         |
      | blank  | ""            |
      | empty  | []            |
    Then alice lists ones with {"eq": {"j": {"a": [1]}}}
    And alice lists truths with {"where": {"j": {"eq": {"a": [true]}}}}
    And alice lists no with {"where": {"j": false}}
    And alice lists nothing with {"where": {"j": {"is_null": true}}}
