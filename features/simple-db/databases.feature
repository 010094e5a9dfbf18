Feature: Creating and deleting an app's database

  @id:create @covers:apps/create:json
  Scenario Outline: The owner gives an app a database, which starts with no tables
    Given ${now} is remembered as "before"
    When <caller> calls apps/create with <body>
    Then the answer is 200
    And the answer has {"ok": true, "app": {"app_id": "${app.id}", "owner_handle": "${owner.handle}"}}
    And the answer's app.created_time_stamp is at least ${before - minute}
    And the answer's app.created_time_stamp is at most ${now + minute}
    When the owner calls tables/list
    Then the answer has {"tables": [], "next_cursor": null}

    Examples:
      | case            | caller                    | body |
      | own token       | the owner                 |      |
      | through the app | the owner through the app |      |
      | empty object    | the owner                 | {}   |

  @id:any-access-mode
  Scenario Outline: An app need not be public to have a database
    Given the app is <mode>
    And a table "notes" with title: text
    And alice has created "first"
    Then bob lists first

    Examples:
      | mode      |
      | protected |
      | private   |

  @id:create-twice @covers:apps/create:409:db_already_exists
  Scenario: A second create is a conflict, and leaves the database as it was
    Given the owner has called apps/create
    And the answer's app is remembered as "made"
    And a table "notes" with title: text
    And alice has created "first" with {"title": "kept"}
    When the owner calls apps/create
    Then the answer is 409 db_already_exists
    When the owner through the app calls apps/create
    Then the answer is 409 db_already_exists
    And nothing else was written
    When the owner calls apps/list
    Then the answer has {"apps": [${made}]}

  @id:conflict-is-private @covers:apps/create:404:app_not_found
  Scenario Outline: Only the owner learns that the database exists already
    Given a database
    When <caller> calls apps/create
    Then the answer is the uniform 404
    When the owner calls apps/create
    Then the answer is 409 db_already_exists

    Examples:
      | caller                        |
      | alice                         |
      | alice with their own token    |
      | the owner through another app |
      | the backend                   |
      | a visitor                     |

  @id:create-unregistered @covers:apps/create:404:app_not_found
  Scenario: An app that has left the registry gets no database
    Given the app is unregistered
    When the owner calls apps/create
    Then the answer is the uniform 404
    When the owner calls apps/create on another app
    Then the answer is 200

  @id:delete @covers:apps/delete:json
  Scenario Outline: The owner deletes a database, and a second delete finds none
    Given a table "notes" with title: text
    When <caller> calls apps/delete with <body>
    Then the answer is 200
    And the answer has {"ok": true, "app_id": "${app.id}"}
    When the owner calls apps/list
    Then the answer has {"apps": []}
    When <caller> calls apps/delete with <body>
    Then the answer is 404 app_not_found

    Examples:
      | case             | caller                    | body                      |
      | no body          | the owner                 |                           |
      | empty object     | the owner                 | {}                        |
      | still registered | the owner                 | {"pile_row_exists": true} |
      | through the app  | the owner through the app |                           |

  @id:delete-takes-everything
  Scenario: Nothing of a deleted database answers, even to a caller who has just used it
    Given a table "notes" with title: text
    And alice has created "first"
    And alice has called records/get with {"consistent": true}
    And the owner has called apps/delete
    When alice calls records/get with {"consistent": true}
    Then the answer is the uniform 404
    When alice calls records/create with {}
    Then the answer is 404 not_found
    When the owner calls records/list with {}
    Then the answer is 404 not_found
    When the owner calls records/update with {"fields": {"title": "back"}}
    Then the answer is 404 not_found
    When the owner calls tables/list
    Then the answer is 404 not_found
    When the owner calls tables/create with {"table": "more", "columns": [{"name": "n", "type": "text"}], "read_group": null, "write_group": null}
    Then the answer is 404 not_found

  @id:start-over
  Scenario: A database that is made again holds no old table, record or key
    Given a table "drafts" with title: text
    And a table "notes" with title: text
    And alice has created "plain" with {"title": "old"}
    And alice has created "hers" under the key "k" with {"title": "old"}
    And the owner has created "owners" under the key "k" with {"title": "old"}
    And the lists have caught up
    And the owner has called apps/delete
    When the owner calls apps/create
    Then the answer is 200
    When the owner calls tables/list
    Then the answer has {"tables": [], "next_cursor": null}
    Given a table "notes" with title: text
    Then the record "plain" is gone
    And the record "hers" is gone
    When alice calls records/create with {"key": "k"}
    Then the answer is 200
    And the answer has {"record": {"title": null, "_key": "k", "_version": 1}}
    When the owner calls records/create with {"key": "k"}
    Then the answer is 200
    And the owner lists 2 records
    And the owner counts 2

  @id:start-over-with-new-rules
  Scenario: A table that is made again has none of its namesake's columns and settings
    Given a table "notes" with title: text and {"mutate_scope": "own", "sorts": ["title"]}
    And the table has gained the column "n" of integer with the default 7
    And alice has created "old"
    And the owner has called apps/delete
    And a table "notes" with n: text and {"read_scope": "own"}
    And alice has created "new"
    Then the record "new" has {"n": null}
    When alice calls records/create with {"fields": {"title": "no such column"}}
    Then the answer is 400 bad_request
    When alice calls records/delete on "new"
    Then the answer is 404 not_found
    When bob calls records/get on "new" with {"consistent": true}
    Then the answer is 404 not_found
    And alice lists new

  @id:delete-spares-others
  Scenario: Deleting one database leaves the owner's other one whole
    Given a table "notes" in another app with title: text
    And the owner has created "kept" under the key "k" with {"title": "kept"}
    And a table "notes" with title: text
    And the owner has created "lost" under the key "k"
    When the owner calls apps/delete on the app
    Then the answer is 200
    And nothing else was written
    When the owner calls records/create on another app with {"key": "k"}
    Then the answer is 409 key_exists
    When the owner calls apps/list
    Then the answer's apps[].app_id is ["${other_app.id}"]

  @id:delete-frees-storage
  Scenario: Deleting a database gives back the storage of all its tables
    Given a table "notes" with title: text and {"sorts": ["title", "_created_at_ms"]}
    And alice has created "first" with {"title": "one"}
    And a table "drafts" with title: text
    And the owner has created "second" with {"title": "two"}
    Then the usage is more than 0
    When the owner calls apps/delete
    Then the answer is 200
    And the usage is 0

  @id:delete-unregistered @covers:apps/delete:json @covers:apps/delete:404:app_not_found
  Scenario: Once the app is unregistered, the database's creator deletes it by saying so
    Given a table "notes" with title: text
    And the app is unregistered
    When the owner calls apps/delete
    Then the answer is 404 app_not_found
    When the owner calls apps/delete with {}
    Then the answer is 404 app_not_found
    When the owner calls apps/delete with {"pile_row_exists": true}
    Then the answer is the uniform 404
    When alice with their own token calls apps/delete with {"pile_row_exists": false}
    Then the answer is the uniform 404
    When the owner through another app calls apps/delete with {"pile_row_exists": false}
    Then the answer is the uniform 404
    When the owner calls apps/delete with {"pile_row_exists": false}
    Then the answer is 200
    And the answer has {"app_id": "${app.id}"}
    When the owner calls apps/delete with {"pile_row_exists": false}
    Then the answer is 404 app_not_found

  @id:delete-by-others @covers:apps/delete:uniform-404
  Scenario Outline: No body gets another caller anything but the uniform 404 from a delete
    Given a table "notes" with title: text
    When <caller> calls apps/delete with {"pile_row_exists": false}
    Then the answer is the uniform 404
    When <caller> calls apps/delete with {"pile_row_exists":
    Then the answer is the uniform 404
    When <caller> calls apps/delete without a content type with {}
    Then the answer is the uniform 404
    And nothing else was written

    Examples:
      | caller                        |
      | alice                         |
      | alice with their own token    |
      | the owner through another app |
      | the backend                   |
      | a visitor                     |
      | the owner's agent             |

  @id:delete-unknown-app
  Scenario: The owner's malformed delete of an app that is not theirs is a 404 too
    Given a database
    When the owner calls apps/delete on a stranger's app with {"pile_row_exists":
    Then the answer is the uniform 404
    When the owner calls apps/delete on app_id "not-a-uuid" with {"pile_row_exists":
    Then the answer is 404 app_not_found
    When the owner calls apps/delete with {"pile_row_exists":
    Then the answer is 400 bad_request

  # Both bodies are an empty object, padded with spaces.
  @id:delete-with-a-large-body @covers:apps/delete:404:app_not_found
  Scenario: A delete's body may be 2 MiB, and one byte more is a 404 even for the owner
    Given a table "notes" with title: text
    And alice has created "first"
    When the owner calls apps/delete with {${repeat(' ', 2 * 1024 * 1024 - 1)}}
    Then the answer is 404 app_not_found
    And nothing else was written
    When the owner calls apps/delete with {${repeat(' ', 2 * 1024 * 1024 - 2)}}
    Then the answer is 200

  @id:refused-create-makes-nothing
  Scenario Outline: A create by <caller> leaves the app without a database
    When <caller> calls apps/create
    Then the answer is 404
    When the owner calls apps/list
    Then the answer has {"apps": []}
    When the owner calls apps/create
    Then the answer is 200

    Examples:
      | caller                        |
      | alice                         |
      | the owner through another app |
      | the backend                   |

  @id:bad-delete-through-the-app
  Scenario: The owner is told of a bad body through the app too, and loses nothing
    Given a table "notes" with title: text
    When the owner through the app calls apps/delete with {"pile_row_exists":
    Then the answer is 400 bad_request
    When the owner through the app calls apps/delete without a content type with {}
    Then the answer is 400 bad_request
    And nothing else was written

  @id:unregistered-frees-storage
  Scenario: The delete of an unregistered app's database gives back its records and files too
    Given a table "notes" with title: text, photo: file
    And alice has uploaded "picture"
    And alice has created "first" with {"photo": {"upload": "${picture.upload_id}"}}
    And alice has called records/get with {"consistent": true, "file_urls": true}
    And the answer's record.photo.url is remembered as "link"
    And the app is unregistered
    When the owner calls apps/delete with {"pile_row_exists": false}
    Then the answer is 200
    And the link ${link} stops working
    And the usage is 0
