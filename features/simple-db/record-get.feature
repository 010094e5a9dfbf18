Feature: Getting a record

  Background:
    Given a table "notes" with title: text, stars: integer
    And alice has created "note" with {"title": "Milk"}

  @id:default-read @covers:records/get:json
  Scenario Outline: A get needs no body, and every way of asking gives the same record
    When bob calls records/get <request>
    Then the answer is 200
    And the answer's record is ${note}

    Examples:
      | case                   | request                                        |
      | no body                |                                                |
      | empty body             | with an empty body                             |
      | empty body and no type | without a content type with an empty body      |
      | empty object           | with {}                                        |
      | both options off       | with {"consistent": false, "file_urls": false} |
      | both options on        | with {"consistent": true, "file_urls": true}   |

  @id:consistent @covers:records/get:json
  Scenario: A consistent get shows each write at once, even after plain gets
    When bob calls records/get
    Then the answer is 200
    Given the owner has called records/update with {"fields": {"title": "Eggs"}}
    When bob calls records/get with {"consistent": true}
    Then the answer is 200
    And the answer's record has {"title": "Eggs", "stars": null, "_version": 2}
    Given the owner has called records/update with {"inc": {"stars": 2}}
    When bob calls records/get with {"consistent": true}
    Then the answer's record has {"title": "Eggs", "stars": 2, "_version": 3}
    Given the owner has called records/delete
    When bob calls records/get with {"consistent": true}
    Then the answer is 404 not_found

  @id:plain-get-catches-up
  Scenario: A plain get soon shows an update, and soon shows a delete
    When bob calls records/get
    Then the answer is 200
    Given the owner has called records/update with {"fields": {"title": "Eggs"}}
    When bob calls records/get
    Then the answer has {"record": {"title": "Eggs", "_version": 2}}
    Given the owner has called records/delete
    When bob calls records/get
    Then the answer is 404 not_found

  @id:id-of-another-table
  Scenario: An id finds its record in its own table only
    Given a table "notes_old" with title: text, stars: integer
    When the owner calls records/get on "note" and "notes_old" with {"consistent": true}
    Then the answer is 404 not_found
    When the owner calls records/update on "note" and "notes_old" with {"fields": {"title": "Eggs"}}
    Then the answer is 404 not_found
    When the owner calls records/delete on "note" and "notes_old"
    Then the answer is 404 not_found
    And the owner lists nothing from "notes_old"
    And nothing else was written

  @id:refused @covers:records/get:400:bad_request
  Scenario Outline: A malformed get is refused
    When bob calls records/get <request>
    Then the answer is 400 bad_request

    Examples:
      | case                 | request                                          |
      | no content type      | without a content type with {"consistent": true} |
      | another content type | as "text/plain" with {}                          |
      | broken JSON          | with {"consistent": true                         |
      | misspelled option    | with {"consistant": true}                        |
      | option of delete     | with {"consistent": true, "if_version": 1}       |
      | consistent as text   | with {"consistent": "true"}                      |
      | consistent as number | with {"consistent": 1}                           |
      | file_urls as text    | with {"file_urls": "true"}                       |
      | file_urls as number  | with {"file_urls": 0}                            |
