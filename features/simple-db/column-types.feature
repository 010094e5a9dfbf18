Feature: Column types
  A value has to be of its column's type. Nothing is converted, and what goes in comes out.

  Background:
    Given a table "cells" with t: text, n: integer, r: real, b: boolean, j: json

  @id:round-trip
  Scenario Outline: A value comes back unchanged from create, update, get and list
    When alice calls records/create with {"fields": {"<column>": <value>}}
    Then the answer is 200
    And the answer's record.<column> is <value>
    Given alice has created "blank"
    When the owner calls records/update with {"fields": {"<column>": <value>}}
    Then the answer's record.<column> is <value>
    When alice calls records/get with {"consistent": true}
    Then the answer's record.<column> is <value>
    And alice lists 2 records
    And alice lists 2 records with {"eq": {"<column>": <value>}}

    Examples:
      | case                  | column | value                                                      |
      | empty text            | t      | ""                                                         |
      | text with white space | t      | "  two\\r\\nlines\\t "                                     |
      | text beyond ASCII     | t      | "é e\\u0301 Я 漢 😀"                                       |
      | text with escapes     | t      | "\\"quoted\\" \\\\ 'x' <i>&amp;</i> %20"                   |
      | text like a number    | t      | "007"                                                      |
      | text like null        | t      | "null"                                                     |
      | zero                  | n      | 0                                                          |
      | beyond a double       | n      | 9007199254740993                                           |
      | largest integer       | n      | 9223372036854775807                                        |
      | smallest integer      | n      | -9223372036854775808                                       |
      | whole real            | r      | 2                                                          |
      | many digits           | r      | -3.14159265358979                                          |
      | small real            | r      | 1.5e-12                                                    |
      | large real            | r      | 1e20                                                       |
      | false                 | b      | false                                                      |
      | json object           | j      | {"a": {"b": [1, 2.5, null, true]}, "c": null, "d": {}}     |
      | json with odd keys    | j      | {"": 1, "S": "x", "_version": 2, "a.b": 3, "upload": "no"} |
      | json array            | j      | [3, 1, 1, "a", [], ""]                                     |
      | json empty array      | j      | []                                                         |
      | json text like JSON   | j      | "{\\"a\\": 1}"                                             |
      | json number           | j      | 0                                                          |
      | json boolean          | j      | false                                                      |

  @id:wrong-type @covers:records/create:400:bad_request @covers:records/update:400:bad_request @covers:records/list:400:bad_request
  Scenario Outline: A value of another type is refused wherever a column's value is sent
    Given alice has created "cell"
    When alice calls records/create with {"fields": {"j": 1, "<column>": <value>}}
    Then the answer is 400 bad_request
    When the owner calls records/update with {"fields": {"j": 1, "<column>": <value>}}
    Then the answer is 400 bad_request
    When the owner calls records/update with {"fields": {"j": 1}, "if": {"<column>": <value>}}
    Then the answer is 400 bad_request
    When alice calls records/list with {"eq": {"<column>": <value>}}
    Then the answer is 400 bad_request
    When alice calls records/list with {"where": {"<column>": {"eq": <value>}}}
    Then the answer is 400 bad_request
    And nothing else was written

    Examples:
      | case                  | column | value                |
      | number as text        | t      | 5                    |
      | boolean as text       | t      | true                 |
      | array as text         | t      | ["a"]                |
      | object as text        | t      | {"a": 1}             |
      | text as integer       | n      | "5"                  |
      | fraction as integer   | n      | 1.5                  |
      | boolean as integer    | n      | true                 |
      | integer too large     | n      | 9223372036854775808  |
      | integer too negative  | n      | -9999999999999999999 |
      | text as real          | r      | "1.5"                |
      | boolean as real       | r      | false                |
      | text as boolean       | b      | "true"               |
      | number as boolean     | b      | 1                    |
      | empty text as integer | n      | ""                   |
      | zero as boolean       | b      | 0                    |
      | false as text         | t      | false                |

  @id:exact-integers
  Scenario: Integers that a double cannot tell apart are different values
    Given alice has created "even" with {"n": 9007199254740992}
    And alice has created "odd" with {"n": 9007199254740993}
    Then alice lists even with {"eq": {"n": 9007199254740992}}
    And alice lists odd with {"where": {"n": 9007199254740993}}
    And alice lists odd with {"where": {"n": {"gt": 9007199254740992}}}
    And alice lists even with {"where": {"n": {"ne": 9007199254740993}}}
    And alice lists odd with {"where": {"n": {"in": [1, 9007199254740993]}}}
    When alice calls records/list with {"where": {"n": {"between": [9007199254740993, 9007199254740992]}}}
    Then the answer is 400 bad_request
    When the owner calls records/update on "odd" with {"fields": {"b": true}, "if": {"n": 9007199254740992}}
    Then the answer is 409 condition_failed
    When the owner calls records/update on "odd" with {"fields": {"b": true}, "if": {"n": 9007199254740993}}
    Then the answer has {"record": {"n": 9007199254740993, "b": true}}

  @id:json-numbers
  Scenario: Numbers in a json column that have the same digits are different values
    Given these records:
      | name     | j    |
      | small    | 0.15 |
      | fraction | 1.5  |
      | whole    | 15   |
      | large    | 150  |
      | negative | -1.5 |
    Then alice lists small with {"eq": {"j": 0.15}}
    And alice lists fraction with {"eq": {"j": 1.5}}
    And alice lists whole with {"where": {"j": 15}}
    And alice lists large with {"where": {"j": {"eq": 150}}}
    When the owner calls records/update on "fraction" with {"fields": {"b": true}, "if": {"j": 150}}
    Then the answer is 409 condition_failed

  # The manual does not say whether a whole number may be spelled like a fraction.
  @id:whole-number-spellings
  Scenario: A whole number with a point or an exponent is refused, or stored as that number
    When alice calls records/create with {"fields": {"n": 2.0}}
    Then the answer is 400, or else has {"record": {"n": 2}}
    When alice calls records/create with {"fields": {"n": 1e3}}
    Then the answer is 400, or else has {"record": {"n": 1000}}
    And nothing else was written
