Feature: Deleting a record

  Background:
    Given a table "notes" with title: text
    And alice has created "note" with {"title": "Milk"}

  @id:unconditional @covers:records/delete:json
  Scenario Outline: A delete needs no body, and then takes the record at any version
    Given the owner has called records/update with {"fields": {"title": "Eggs"}}
    When the owner calls records/delete <request>
    Then the answer is 200
    And the answer has {"ok": true, "deleted": "${note.id}"}
    And the record "note" is gone

    Examples:
      | case                   | request                                   |
      | no body                |                                           |
      | empty body             | with an empty body                        |
      | empty body and no type | without a content type with an empty body |
      | empty object           | with {}                                   |

  @id:permanent @covers:records/delete:404:not_found
  Scenario: A deleted record is gone from every route, and an update does not bring it back
    Given alice has created "kept" with {"title": "Milk"}
    And the owner has called records/delete on "note"
    When the owner calls records/delete on "note"
    Then the answer is the uniform 404
    When the owner calls records/update on "note" with {"fields": {"title": "Eggs"}}
    Then the answer is the uniform 404
    And the record "note" is gone
    And alice lists kept
    And alice lists kept with {"eq": {"title": "Milk"}, "order": "oldest"}
    And alice counts 1

  @id:at-a-version @covers:records/delete:json @covers:records/delete:409:version_conflict
  Scenario: With if_version, only the current version is deleted
    Given 2 times: the owner calls records/update with {"fields": {"title": "Eggs"}}
    When the owner calls records/delete with {"if_version": 2}
    Then the answer is 409 version_conflict
    And the answer has {"current_version": 3}
    When the owner calls records/delete with {"if_version": 4}
    Then the answer is 409 version_conflict
    And the answer has {"current_version": 3}
    And the record "note" has {"title": "Eggs", "_version": 3}
    When the owner calls records/delete with {"if_version": 3}
    Then the answer is 200
    And the answer has {"deleted": "${note.id}"}
    And the record "note" is gone

  @id:refused @covers:records/delete:400:bad_request
  Scenario Outline: A malformed delete is refused, and never becomes an unconditional one
    When the owner calls records/delete <request>
    Then the answer is 400 bad_request
    And the record "note" has ${note}

    Examples:
      | case                 | request                                       |
      | no content type      | without a content type with {"if_version": 1} |
      | another content type | as "text/plain" with {}                       |
      | broken JSON          | with {"if_version": 1                         |
      | misspelled option    | with {"ifVersion": 1}                         |
      | option of update     | with {"if": {"title": "Milk"}}                |
      | version zero         | with {"if_version": 0}                        |
      | negative version     | with {"if_version": -1}                       |
      | fractional version   | with {"if_version": 1.5}                      |
      | version as text      | with {"if_version": "1"}                      |
      | version as boolean   | with {"if_version": true}                     |
