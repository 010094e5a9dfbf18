Feature: Awkward values and names in records
  Where the manual sets no bound, a service may refuse with a 400 or answer faithfully. It may not fail, or change a value.

  Rule: Values at the edge of JSON

    Background:
      Given a table "cells" with t: text, n: integer, r: real, j: json and {"sorts": ["r", "t", "_created_at_ms"]}
      And alice has created "plain" with {"t": "a", "n": 1, "r": 1}

    @id:refused-or-faithful
    Scenario Outline: An extreme value is refused, or it is kept, sorted and compared as it was sent
      When alice calls records/create with {"fields": {"<column>": <value>}}
      Then the answer is 400, or else has {"record": {"<column>": <value>}}
      When the owner calls records/update on "plain" with {"fields": {"n": 2}, "if": {"<column>": <value>}}
      Then the answer is 400 bad_request or 409 condition_failed
      When alice calls records/list with {"where": {"<column>": {"eq": <value>}}}
      Then the answer is 200 or 400 bad_request
      And alice lists every record with {"limit": 1}
      And alice lists every record with {"sort": {"by": "t", "dir": "asc"}, "limit": 1}
      When the owner calls records/update on "plain" with {"fields": {"<column>": <value>}}
      Then the answer is 400, or else has {"record": {"<column>": <value>}}

      Examples:
        | case                 | column | value                                   |
        | huge real            | r      | 1e308                                   |
        | huge negative real   | r      | -1e308                                  |
        | tiny real            | r      | 5e-324                                  |
        | huge number in json  | j      | [1e308, 5e-324]                         |
        | long integer in json | j      | {"n": 9007199254740993}                 |
        | deep json            | j      | ${repeat('[', 64)}${repeat(']', 64)}    |
        | NUL in text          | t      | "a\\u0000"                              |
        | only NULs            | t      | "${repeat('\\u0000', text_sort_bytes)}" |
        | control characters   | t      | "\\u0001\\u001f\\u007f\\u2028\\ufeff"   |
        | last code point      | t      | "\\udbff\\udfff"                        |

    @id:out-of-any-range
    Scenario Outline: A number that no column can hold is refused
      When the owner calls records/<route> with <body>
      Then the answer is 400 bad_request
      And nothing else was written

      Examples:
        | case             | route  | body                                   |
        | infinite real    | create | {"fields": {"r": 1e999}}               |
        | NaN              | create | {"fields": {"r": NaN}}                 |
        | Infinity         | update | {"inc": {"r": Infinity}}               |
        | infinite inc     | update | {"inc": {"r": -1e999}}                 |
        | integer exponent | create | {"fields": {"n": 1e30}}                |
        | integer digits   | update | {"fields": {"n": ${repeat('9', 400)}}} |
        | limit            | list   | {"limit": 18446744073709551617}        |
        | limit of 33 bits | list   | {"limit": 4294967297}                  |

    @id:huge-version
    Scenario: A version too large to exist matches nothing
      When the owner calls records/update with {"fields": {"n": 2}, "if_version": 18446744073709551617}
      Then the answer is 400 bad_request or 409 version_conflict
      When the owner calls records/delete with {"if_version": 9223372036854775808}
      Then the answer is 400 bad_request or 409 version_conflict
      And the record "plain" has ${plain}

    @id:far-apart-sum
    Scenario: A sum with more digits than a number holds is refused, or rounded
      Given the owner has called records/update with {"fields": {"r": 1e22}}
      When the owner calls records/update with {"inc": {"r": 1e-22}}
      Then the answer is 400, or else has {"record": {"r": 1e22}}

    @id:deep-json
    Scenario Outline: Deep nesting is refused, or stored without spoiling the table
      When alice calls records/create with {"fields": {"j": ${repeat('[', <depth>)}${repeat(']', <depth>)}}}
      Then the answer is 200 or 400 bad_request
      When alice calls records/list with {}
      Then the answer is 200
      And the record "plain" has ${plain}

      Examples:
        | case         | depth |
        | near a limit | 125   |
        | thousands    | 5000  |

    @id:endless-nesting
    Scenario Outline: Nesting that is far too deep is refused
      When the owner calls records/<case> with <before>${repeat('[', 50000)}${repeat(']', 50000)}<after>
      Then the answer is 400 bad_request
      And the record "plain" has ${plain}

      Examples:
        | case   | before                        | after |
        | create | {"fields": {"j":              | }}    |
        | update | {"inc": {"n": 1}, "if": {"j": | }}    |
        | list   | {"where": {"and":             | }}    |
        | get    | {"consistent":                | }     |
        | delete | {"if_version":                | }     |

    @id:invalid-utf-8
    Scenario Outline: A byte that is not UTF-8 is refused, or stored as the mark for an unreadable character
      When the owner calls records/<case> with the bytes {"fields": {"t": "a%ffb"}}
      Then the answer is 400, or else has {"record": {"t": "a\ufffdb"}}
      And nothing else was written

      Examples:
        | case   |
        | create |
        | update |

    @id:lone-surrogate
    Scenario: Half a surrogate pair is refused, or stored without spoiling the table
      When alice calls records/create with {"fields": {"t": "\ud800"}}
      Then the answer is 200 or 400 bad_request
      When alice calls records/list with {"sort": {"by": "t", "dir": "asc"}}
      Then the answer is 200

    @id:repeated-column
    Scenario: A column that is sent twice cannot slip a wrong type past the check
      When alice calls records/create with {"fields": {"n": 5, "n": "five"}}
      Then the answer is 400, or else has {"record": {"n": 5}}
      When alice calls records/create with {"fields": {"n": "five", "n": 5}}
      Then the answer is 400, or else has {"record": {"n": 5}}
      And nothing else was written

    @id:inherited-names
    Scenario: Names that every object has in some languages are unknown columns too
      When at once:
        | alice calls records/create with {"fields": {"constructor": "x"}}      |
        | alice calls records/create with {"fields": {"__proto__": {"t": "x"}}} |
        | alice calls records/create with {"fields": {"pk": "x"}}               |
        | alice calls records/create with {"fields": {"": "x"}}                 |
        | the owner calls records/update with {"fields": {"j.a": 1}}            |
        | alice calls records/list with {"where": {"toString": "x"}}            |
        | alice calls records/list with {"where": {"n": {"constructor": 1}}}    |
        | alice calls records/list with {"eq": {"created_sort": "x"}}           |
      Then every answer is 400 bad_request
      And nothing else was written

  Rule: Any name that is not reserved is a column like any other

    @id:column-names
    Scenario Outline: Columns named like <case> can be written, compared, counted up and sorted
      Given a table "cells" with <a>: integer, <b>: text, <c>: integer, <d>: text and {"sorts": ["<a>", "<b>", "_created_at_ms"]}
      And alice has created "one" under the key "k" with {"<a>": 1, "<b>": "y", "<c>": 7, "<d>": "x"}
      And alice has created "two" with {"<a>": 2, "<b>": "x"}
      When the owner calls records/update on "one" with {"inc": {"<a>": 4}, "fields": {"<d>": "z"}, "if": {"<c>": 7}, "if_version": 1}
      Then the answer is 200
      And the answer's record has {"<a>": 5, "<b>": "y", "<c>": 7, "<d>": "z", "_version": 2, "_key": "k", "_submitter_user_id": "${alice.id}", "_created_at_ms": ${one._created_at_ms}}
      And the record "two" has {"<c>": null, "<d>": null}
      And alice lists one and two in this order with {"limit": 1}
      And alice lists two and one in this order with {"sort": {"by": "<b>", "dir": "asc"}}
      And alice lists one with {"where": {"<a>": {"gt": 2}, "<c>": 7}, "eq": {"<d>": "z"}}
      And alice lists two with {"where": {"<d>": {"is_null": true}}, "order": "oldest"}

      Examples:
        | case               | a             | b                 | c          | d           |
        | DynamoDB keywords  | count         | name              | size       | status      |
        | SQL keywords       | order         | select            | group      | table       |
        | storage attributes | sk            | gsi1pk            | ttl        | data        |
        | index attributes   | s0            | s1                | sort1      | sk1         |
        | stamped fields     | created_at_ms | submitter_user_id | version    | key         |
        | parts of a request | limit         | fields            | if_version | cursor      |
        | operators          | gt            | eq                | in         | is_null     |
        | object members     | length        | prototype         | items      | constructor |

    @id:combinator-names
    Scenario: Columns named and, or and not are filtered with eq, and where still reads those words as its own
      Given a table "cells" with not: integer, or: integer, and: integer
      And alice has created "one" with {"and": 1, "or": 1, "not": 1}
      And alice has created "two" with {"and": 2, "or": 2, "not": 2}
      Then alice lists one with {"eq": {"and": 1, "or": 1, "not": 1}}
      And alice lists two with {"where": {"not": {"_created_at_ms": ${one._created_at_ms}}}}
      When at once:
        | alice calls records/list with {"where": {"and": 1}}         |
        | alice calls records/list with {"where": {"or": {"eq": 1}}}  |
        | alice calls records/list with {"where": {"not": {"eq": 1}}} |
      Then every answer is 400 bad_request
      When the owner calls records/update on "one" with {"inc": {"or": 1}, "if": {"and": 1, "not": 1}}
      Then the answer has {"record": {"or": 2}}
