Feature: Increments
  `inc` adds to number columns as part of an update.

  Rule: An increment adds to what the column reads

    Background:
      Given a table "stats" with n: integer, r: real, t: text, b: boolean, j: json
      And alice has created "row" with {"n": 10, "r": 1.5, "t": "5", "b": true, "j": 5}

    @id:adds @covers:records/update:json
    Scenario: It adds, subtracts and goes below zero, on both kinds of number
      When the owner calls records/update with {"inc": {"n": 5, "r": 0.25}}
      Then the answer is 200
      And the answer's record has {"n": 15, "r": 1.75, "t": "5", "_version": 2, "_created_at_ms": ${row._created_at_ms}}
      And the answer's record._updated_at_ms is more than ${row._updated_at_ms}
      When the owner calls records/update with {"inc": {"n": -20, "r": -2}, "fields": {"t": "less"}}
      Then the answer's record has {"n": -5, "r": -0.25, "t": "less", "_version": 3}
      And alice lists row with {"eq": {"n": -5, "r": -0.25}}

    @id:zero
    Scenario: Adding zero is an update like any other
      When the owner calls records/update with {"inc": {"n": 0, "r": 0}}
      Then the answer is 200
      And the answer's record has {"n": 10, "r": 1.5, "_version": 2}

    @id:from-null
    Scenario: A column that reads null counts from zero, whether it was cleared or never set
      Given the owner has called records/update with {"fields": {"n": null, "r": null}}
      When the owner calls records/update with {"inc": {"n": -3, "r": 0.5}}
      Then the answer has {"record": {"n": -3, "r": 0.5}}
      Given alice has created "blank"
      When the owner calls records/update with {"inc": {"n": 0, "r": 2}}
      Then the answer has {"record": {"n": 0, "r": 2}}

    @id:exact
    Scenario: A sum of integers is exact beyond what a double holds
      When the owner calls records/update with {"inc": {"n": 9007199254740983}}
      Then the answer's record.n is 9007199254740993
      When the owner calls records/update with {"inc": {"n": 2}}
      Then the answer's record.n is 9007199254740995
      When the owner calls records/update with {"inc": {"n": -9007199254740993}}
      Then the answer's record.n is 2

    # A service may add in binary or in decimal.
    @id:inexact-reals
    Scenario: A sum of reals is not rounded further
      Given the owner has called records/update with {"fields": {"r": 0.1}}
      When the owner calls records/update with {"inc": {"r": 0.2}}
      Then the answer's record.r is one of [0.3, 0.30000000000000004]
      Given alice has created "tiny" with {"r": 1.5e-15}
      When the owner calls records/update with {"inc": {"r": 1.5e-15}}
      Then the answer's record.r is 3e-15

    @id:integer-range @covers:records/update:400:bad_request
    Scenario Outline: An integer can reach the <case> of its range, and a step past it changes nothing
      Given the owner has called records/update with {"fields": {"n": <start>}}
      When the owner calls records/update with {"inc": {"n": <step>}}
      Then the answer has {"record": {"n": <end>, "_version": 3}}
      When the owner calls records/update with {"inc": {"r": 1, "n": <step>}, "fields": {"t": "over"}}
      Then the answer is 400 bad_request
      When the owner calls records/update with {"inc": {"n": <start>}}
      Then the answer is 400 bad_request
      And the record "row" has {"n": <end>, "r": 1.5, "t": "5", "_version": 3}
      When the owner calls records/update with {"inc": {"n": <back>}}
      Then the answer has {"record": {"n": <start>, "_version": 4}}

      Examples:
        | case   | start                | step | end                  | back |
        | top    | 9223372036854775806  | 1    | 9223372036854775807  | -1   |
        | bottom | -9223372036854775807 | -1   | -9223372036854775808 | 1    |

    # The range of a real is not given, so the first step may already be too far.
    @id:real-range @covers:records/update:400:bad_request
    Scenario Outline: A real cannot be carried past the <case> of its range
      Given the owner has called records/update with {"fields": {"r": 0}}
      When the owner calls records/update with {"inc": {"r": <step>}}
      Then the answer is 400, or else has {"record": {"r": <step>}}
      When the owner calls records/update with {"inc": {"r": <step>, "n": 1}}
      Then the answer is 400 bad_request
      And nothing else was written

      Examples:
        | case   | step   |
        | top    | 1e308  |
        | bottom | -1e308 |

    @id:refused @covers:records/update:400:bad_request
    Scenario Outline: A malformed increment is refused, and the rest of the update with it
      When the owner calls records/update with <body>
      Then the answer is 400 bad_request
      And the record "row" has ${row}

      Examples:
        | case                | body                                                 |
        | not an object       | {"inc": 1, "fields": {"t": "x"}}                     |
        | unknown column      | {"inc": {"n": 1, "views": 1}}                        |
        | text column         | {"inc": {"n": 1, "t": 1}}                            |
        | boolean column      | {"inc": {"n": 1, "b": 1}}                            |
        | json column         | {"inc": {"n": 1, "j": 1}}                            |
        | zero on text        | {"inc": {"n": 1, "t": 0}}                            |
        | fraction on integer | {"inc": {"r": 1, "n": 0.5}}                          |
        | text amount         | {"inc": {"n": "1"}}                                  |
        | text amount on real | {"inc": {"r": "1.5"}}                                |
        | boolean amount      | {"inc": {"n": true}}                                 |
        | null amount         | {"inc": {"r": 1, "n": null}}                         |
        | amount out of range | {"inc": {"n": 9223372036854775808}}                  |
        | also in fields      | {"inc": {"n": 1}, "fields": {"n": 5}}                |
        | also cleared        | {"inc": {"n": 0}, "fields": {"n": null}}             |
        | version             | {"inc": {"_version": 1}, "fields": {"t": "x"}}       |
        | timestamp           | {"inc": {"_created_at_ms": 1}, "fields": {"t": "x"}} |

  Rule: One update names a limited number of columns in `inc` and in `if`

    @id:most-keys @covers:limit:inc_keys @covers:records/update:400:bad_request
    Scenario: An increment may name as many columns as the limit, and no more
      Given a table "wide" with c1..c${inc_keys + 1}: integer
      And alice has created "row"
      When the owner calls records/update with {"inc": ${keys('c', inc_keys, 2)}}
      Then the answer is 200
      And the answer's record has ${keys('c', inc_keys, 2)}
      When the owner calls records/update with {"inc": ${keys('c', inc_keys + 1, 2)}}
      Then the answer is 400 bad_request
      And nothing else was written

    @id:fullest-update
    Scenario: The limits of inc and if are separate, and fields has none on its number of columns
      Given a table "wide" with c1..c${inc_keys}: integer, d1..d${if_keys + 1}: text
      And alice has created "row" with ${keys('d', if_keys + 1, 'old')}
      When the owner calls records/update with {"inc": ${keys('c', inc_keys, 1)}, "if": ${keys('d', if_keys, 'old')}, "fields": ${keys('d', if_keys + 1, 'new')}, "if_version": 1}
      Then the answer is 200
      And the answer's record has ${keys('c', inc_keys, 1)}
      And the answer's record has ${keys('d', if_keys + 1, 'new')}

  Rule: The range of an integer binds the sum, not the amount

    @id:widest-amounts
    Scenario: The smallest and the largest integer are amounts like any other
      Given a table "stats" with n: integer
      And alice has created "row"
      When the owner calls records/update with {"inc": {"n": -9223372036854775808}}
      Then the answer's record.n is -9223372036854775808
      When the owner calls records/update with {"inc": {"n": 9223372036854775807}}
      Then the answer's record.n is -1

    @id:real-beyond-integers
    Scenario: The range of an integer does not bind a real
      Given a table "stats" with r: real
      And alice has created "row" with {"r": 8e18}
      When the owner calls records/update with {"inc": {"r": 8e18}}
      Then the answer has {"record": {"r": 1.6e19}}
      When the owner calls records/update with {"inc": {"r": -1e20}}
      Then the answer has {"record": {"r": -8.4e19}}
