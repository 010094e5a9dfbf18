Feature: Creating a record
  Columns go in under `fields`, and come back flat beside the fields that the service stamps.

  Background:
    Given a table "notes" with title: text, body: text, stars: integer, score: real, done: boolean, extra: json

  @id:flat-record @covers:records/create:json
  Scenario: The answer is the flat record, stamped with its submitter, its time and version 1
    When alice calls records/create with {"fields": {"title": "Milk", "stars": 3, "score": 1.5, "done": false, "extra": [1]}}
    Then the answer is 200
    And the answer's record has {"title": "Milk", "body": null, "stars": 3, "score": 1.5, "done": false, "extra": [1]}
    And the answer's record has {"_submitter_user_id": "${alice.id}", "_submitter_handle": "${alice.handle}", "_version": 1, "_key": null}
    And the answer's record.fields is absent
    And the answer's record.pk is absent
    And the answer's record.created_sort is absent
    And the answer's record._created_at_ms is more than ${now - 5 * minute}
    And the answer's record._created_at_ms is less than ${now + 5 * minute}
    And the answer's record._updated_at_ms is at least ${answer.record._created_at_ms}
    And nothing else was written

  @id:nothing-set @covers:records/create:json
  Scenario Outline: A record that sets nothing is null in every column
    When alice calls records/create with <body>
    Then the answer is 200
    And the answer's record has {"title": null, "body": null, "stars": null, "score": null, "done": null, "extra": null}
    And alice lists 1 record

    Examples:
      | case         | body                                                                                   |
      | no fields    | {}                                                                                     |
      | empty fields | {"fields": {}}                                                                         |
      | all null     | {"fields": {"title": null, "stars": null, "score": null, "done": null, "extra": null}} |

  @id:always-inserts
  Scenario: Without a key, the same fields make a new record each time
    Given alice has created "one" with {"title": "Same"}
    And alice has created "two" with {"title": "Same"}
    Then ${two.id} is not "${one.id}"
    And alice lists one and two

  @id:refused @covers:records/create:400:bad_request
  Scenario Outline: A malformed create is refused, and stores nothing
    When alice calls records/create <request>
    Then the answer is 400 bad_request
    And nothing else was written

    Examples: The body
      | case                 | request                                             |
      | no body              |                                                     |
      | empty body           | with an empty body                                  |
      | broken JSON          | with {"fields": {"title": "Milk"}                   |
      | text after the JSON  | with {"fields": {"title": "Milk"}} and more         |
      | not an object        | with "Milk"                                         |
      | no content type      | without a content type with {"fields": {}}          |
      | another content type | as "text/plain" with {"fields": {}}                 |
      | column at the top    | with {"title": "Milk"}                              |
      | misspelled option    | with {"fields": {"title": "Milk"}, "Key": "k"}      |
      | option of update     | with {"fields": {"title": "Milk"}, "if_version": 1} |
      | fields not an object | with {"fields": ["Milk"]}                           |
      | unknown column       | with {"fields": {"title": "Milk", "colour": "red"}} |
      | unknown column null  | with {"fields": {"colour": null}}                   |
      | column in upper case | with {"fields": {"Title": "Milk"}}                  |

    Examples: The stamped fields are no columns
      | case             | request                                              |
      | id               | with {"fields": {"id": "${uuid()}"}}                 |
      | submitter id     | with {"fields": {"_submitter_user_id": "${bob.id}"}} |
      | submitter handle | with {"fields": {"_submitter_handle": "bob"}}        |
      | created at       | with {"fields": {"_created_at_ms": 1}}               |
      | updated at       | with {"fields": {"_updated_at_ms": 1}}               |
      | version          | with {"fields": {"_version": 1}}                     |
      | key              | with {"fields": {"_key": "k"}}                       |

  # {"body":""} takes 11 bytes. A kilobyte may be 1,000 bytes or 1,024.
  @id:largest-fields @covers:limit:fields_bytes @covers:records/create:400:bad_request
  Scenario: The fields may fill the size limit, which the key takes no part of
    When alice calls records/create with {"fields":{"body":"${repeat('x', fields_bytes_low - 11)}"},"key":"${repeat('k', key_max)}"}
    Then the answer is 200
    And the answer's record.body has the length ${fields_bytes_low - 11}
    When alice calls records/create with {"fields":{"body":"${repeat('x', fields_bytes + 1 - 11)}"}}
    Then the answer is 400 bad_request
    And nothing else was written

  @id:size-of-all-fields @covers:limit:fields_bytes
  Scenario: The size limit is on all the fields together, whatever their type, and binds the owner too
    When the owner calls records/create with {"fields": {"title": "${repeat('x', fields_bytes // 2)}", "body": "${repeat('x', fields_bytes // 2)}"}}
    Then the answer is 400 bad_request
    When the owner calls records/create with {"fields": {"extra": ${copies(1, fields_bytes // 2)}}}
    Then the answer is 400 bad_request
    And nothing else was written

  @id:id-is-a-uuid
  Scenario: The id is a UUID, with a key and without
    Given alice has created "plain"
    And alice has created "keyed" under the key "k"
    Then ${plain.id} matches "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
    And ${keyed.id} matches "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
