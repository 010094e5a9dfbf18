Feature: The types, options and sizes of fields

  Background:
    Given a project

  @id:type
  Scenario Outline: A value is read back as it was written
    Given a public collection "things" with the fields {"value": {"type": "<type>"}}
    And alice has created "one" with {"value": <value>}
    When alice calls records/get
    Then the result's value is <value>

    Examples:
      | what               | type    | value                                      |
      | text               | text    | "Grüße, \\"世界\\" 🎉"                     |
      | a fraction         | number  | -12.625                                    |
      | zero               | number  | 0                                          |
      | the widest integer | integer | 9007199254740991                           |
      | a negative integer | integer | -7                                         |
      | false              | boolean | false                                      |
      | an object          | json    | {"list": [1, "two", null], "in": {"a": 1}} |
      | an array           | json    | [{"a": true}, 2.5]                         |

  @id:timestamp
  Scenario: A timestamp keeps its instant
    Given a public collection "things" with the fields {"at": {"type": "timestamp"}}
    And alice has created "one" with {"at": "2024-03-05T10:20:30.000Z"}
    When alice calls records/get
    Then the time ${result.at} is the same as 2024-03-05T10:20:30Z

  @id:refused @covers:records/create:400:validation_failed @covers:records/update:400:validation_failed
  Scenario Outline: A value that breaks its definition is refused, and changes nothing
    Given a public collection "things" with the fields {"value": <field>}
    And alice has created "one" with {"value": <good>}
    And the records are noted
    When alice calls records/create with {"title": "two", "value": <bad>}
    Then the answer is 400 validation_failed
    When alice calls records/update with {"title": "two", "value": <bad>}
    Then the answer is 400 validation_failed
    When the secret key calls records/create with {"value": <bad>}
    Then the answer is 400 validation_failed
    And the records are as noted

    Examples:
      | what                   | field                                       | good                       | bad          |
      | an object for a text   | {"type": "text"}                            | "a"                        | {"a": 1}     |
      | an object for a number | {"type": "number"}                          | 1.5                        | {"a": 1}     |
      | a word for an integer  | {"type": "integer"}                         | 1                          | "many"       |
      | a list for a boolean   | {"type": "boolean"}                         | true                       | [1, 2]       |
      | a word for a timestamp | {"type": "timestamp"}                       | "2024-03-05T10:20:30.000Z" | "not a time" |
      | not among the choices  | {"type": "text", "enum": ["quick", "full"]} | "full"                     | "slow"       |
      | below the minimum      | {"type": "integer", "min": 10, "max": 20}   | 11                         | 9            |
      | above the maximum      | {"type": "number", "min": 10, "max": 20}    | 19                         | 21           |
      | too long               | {"type": "text", "maxLength": 4}            | "four"                     | "fives"      |

  @id:required
  Scenario: A required field has to be sent
    Given a public collection "things" with the fields {"value": {"type": "text", "required": true}}
    When alice calls records/create with {"title": "one"}
    Then the answer is 400 validation_failed
    When alice calls records/create with {"value": "here"}
    Then the answer is 2xx
    And alice counts 1 record

  @id:default
  Scenario: A default fills a field that is left out, and gives way to a value
    Given a public collection "things" with the fields {"open": {"type": "boolean", "default": true}}
    And alice has created "plain"
    And alice has created "closed" with {"open": false}
    Then alice reads plain as {"open": true}
    When alice calls records/update on "closed" with {"title": "renamed"}
    Then alice reads closed as {"open": false}

  @id:code-points
  Scenario Outline: A text's length is counted in code points, and the refusal names the constraint
    Given a public collection "things" with the fields {"value": {"type": "text", "maxLength": 4}}
    When alice calls records/create with {"value": "<fits>"}
    Then the answer is 2xx
    When alice calls records/create with {"value": "<fits>a"}
    Then the answer is 400 validation_failed
    And the error's fields[].constraint contains "maxLength"

    Examples:
      | what             | fits             |
      | two bytes each   | éééé             |
      | two units each   | 🎉🎉🎉🎉         |
      | combining accent | e\\u0301e\\u0301 |

  @id:longest-text @covers:limit:long_text
  Scenario: A text field can be very long
    Given a public collection "things" with the fields {"value": {"type": "text", "maxLength": ${long_text}}}
    And alice has created "one" with {"value": "${repeat('x', long_text)}"}
    When alice calls records/get
    Then the result's value has the length ${long_text}

  @id:json-size @covers:limit:json_bytes
  Scenario: A json field has a size limit
    Given a public collection "things" with the fields {"value": {"type": "json"}}
    When alice calls records/create with {"value": ${sized(json_bytes - 11000)}}
    Then the answer is 2xx
    When alice calls records/create with {"value": ${sized(json_bytes + 9000)}}
    Then the answer is 4xx
    And alice counts 1 record

  @id:record-size @covers:limit:record_bytes @covers:records/create:413:document_too_large
  @covers:records/update:413:document_too_large
  Scenario: A record has a size limit, which an update cannot get around
    Given a public collection "things" with the fields ${keys('part', 4, {'type': 'text', 'maxLength': long_text})}
    And "part" stands for ${repeat('x', record_bytes * 27 // 100)}
    When alice calls records/create with ${keys('part', 3, part)}
    Then the answer is 2xx
    And the result is remembered as "large"
    When alice calls records/update on "large" with {"part4": "${part}"}
    Then the answer is 413 document_too_large
    And the error's code is one of ["document_too_large", "body_too_large"]
    And alice reads large as {"version": 1}
    When alice calls records/create with ${keys('part', 4, part)}
    Then the answer is 413 document_too_large
    And if the body is not empty, then the error's code is one of ["document_too_large", "body_too_large"]
    And alice counts 1 record

  @id:body-size @covers:records/create:413:body_too_large
  Scenario: A request of several times that size is refused too
    Given a public collection "things" with the fields ${keys('part', 10, {'type': 'text', 'maxLength': long_text})}
    When alice calls records/create with ${keys('part', 10, repeat('x', record_bytes // 4))}
    Then the answer is 413 body_too_large
    And if the body is not empty, then the error's code is one of ["document_too_large", "body_too_large"]
    And alice counts 0 records
