Feature: Values come back as they were sent
  White space, escapes and the order of keys are left to the service. The spelling of a number is not.

  Background:
    Given a set "prod"

  @id:numbers-by-set
  Scenario Outline: <case> keeps its spelling through set, and through a patch of another key
    Given the owner has called set with {"N": <number>, "GONE": true}
    When the owner calls get
    Then the body contains "<number>"
    Given the owner has called patch with {"set": {"OTHER": true}, "unset": ["GONE"]}
    When the owner calls get
    Then the body contains "<number>"

    Examples:
      | case                    | number                                     |
      | A trailing zero         | 1.50                                       |
      | A whole real            | 100.0                                      |
      | An exponent             | 1e3                                        |
      | A signed exponent       | 2.5E+10                                    |
      | Minus zero              | -0.00                                      |
      | A small fraction        | 0.00000001                                 |
      | An integer past doubles | 9007199254740993                           |
      | An integer past 64 bits | 123456789012345678901234567890123456789012 |
      | A long fraction         | 0.12345678901234567890123456789            |

  @id:numbers-by-patch
  Scenario Outline: <case> keeps its spelling when a patch writes it
    Given the owner has called patch with {"set": {"N": <number>}}
    When the owner calls get
    Then the body contains "<number>"

    Examples:
      | case                    | number                                     |
      | A trailing zero         | 1.50                                       |
      | A whole real            | 100.0                                      |
      | An exponent             | 1e3                                        |
      | An integer past doubles | 9007199254740993                           |
      | An integer past 64 bits | 123456789012345678901234567890123456789012 |

  @id:nested-numbers
  Scenario: Numbers keep their spelling at any depth
    Given the owner has called set with {"A": {"prices": [1.50, {"b": 2.500}]}}
    And the owner has called patch with {"set": {"B": [[3.250], {"c": 4.00}]}}
    When the owner calls get
    Then the body contains "1.50"
    And the body contains "2.500"
    And the body contains "3.250"
    And the body contains "4.00"

  @id:respelled
  Scenario: Writing an equal number in another spelling is a change
    Given the owner has called set with {"N": 1.5}
    And the owner has called patch with {"set": {"N": 1.50}}
    When the owner calls get
    Then the body contains "1.50"
    Given the owner has called set with {"N": 1.500}
    When the owner calls get
    Then the body contains "1.500"

  @id:any-value
  Scenario Outline: <case> survive set and patch
    When the owner calls set with {"BY_SET": <value>}
    Then the answer has {"key_count": 1}
    And the set holds {"BY_SET": <value>}
    When the owner calls patch with {"set": {"BY_PATCH": <value>}}
    Then the answer has {"key_count": 2}
    And the set holds {"BY_SET": <value>, "BY_PATCH": <value>}

    Examples:
      | case                   | value                                     |
      | Nulls                  | null                                      |
      | Booleans               | false                                     |
      | Zeros                  | 0                                         |
      | Empty strings          | ""                                        |
      | Empty objects          | {}                                        |
      | Empty arrays           | []                                        |
      | Strings of digits      | "0080"                                    |
      | Padded strings         | "  two  words "                           |
      | Strings of JSON syntax | "\\"}, {\\"a\\": [1,\\\\"                 |
      | Control characters     | "line\\u000aline\\r\\t\\u0000end"         |
      | Letters of any script  | "é e\\u0301 日本 😀 \\ud83d\\ude00"          |
      | Mixed arrays           | [3, "1", null, [2, 2], {"": {"a": null}}] |
      | Deep arrays            | ${repeat('[', 60)}1${repeat(']', 60)}     |

  @id:any-key
  Scenario Outline: A key may be <case>
    When the owner calls set with {"<key>": 1, "OTHER": 1}
    Then the answer has {"key_count": 2}
    And the set holds {"<key>": 1, "OTHER": 1}
    When the owner calls patch with {"unset": ["<key>"]}
    Then the answer has {"key_count": 1}
    When the owner calls patch with {"set": {"<key>": {"a": 2}}}
    Then the answer has {"key_count": 2}
    And the set holds {"<key>": {"a": 2}, "OTHER": 1}

    Examples:
      | case               | key                 |
      | empty              |                     |
      | padded             | \\u0020OTHER\\u0020 |
      | a path             | OTHER.a/b[0]        |
      | quoted             | a\\"=\\\\b          |
      | not ASCII          | ключ😀               |
      | a prototype        | __proto__           |
      | an object's method | constructor         |

  @id:escaped-keys
  Scenario: A key is the same key however it is escaped
    Given the owner has called set with {"\u0041": 1, "B": 2}
    When the owner calls patch with {"set": {"A": 3}, "unset": ["\u0042"]}
    Then the answer has {"key_count": 1}
    And the set holds {"A": 3}

  @id:white-space
  Scenario: A body may be laid out freely
    When the owner calls set with the bytes %0a%20{%0d%0a%09"A" : [ 1 , 2 ] ,%0a "B" : "x"%0a}%0a
    Then the answer has {"key_count": 2}
    When the owner calls patch with the bytes %20{ "unset" : [ "B" ] ,%0a "set" : { "C" : 3 } }%0a
    Then the answer has {"key_count": 2}
    And the set holds {"A": [1, 2], "C": 3}
