Feature: An owner who is over the storage allowance
  The owner may list and delete, and for some days download. Everyone else finds nothing. No data is lost.

  Background:
    Given a table "notes" with title: text, photo: file and {"mutate_scope": "own"}
    And alice has uploaded "picture"
    And alice has created "first" with {"title": "the first note of them all", "photo": {"upload": "${picture.upload_id}"}}
    Then the usage is more than 0

  @id:refused @covers:<route>:402:storage_over_quota @covers:limit:over_allowance_ms
  Scenario Outline: <route> is refused, during the days of grace and after them
    Given the owner's storage is over the allowance
    When the owner calls <route> <request>
    Then the answer is 402 storage_over_quota
    When the owner through the app calls <route> <request>
    Then the answer is 402 storage_over_quota
    When alice calls <route> <request>
    Then the answer is 404
    When the clock advances by ${over_allowance_ms + hour} ms
    And the owner calls <route> <request>
    Then the answer is 402 storage_over_quota
    Given the owner's allowance is lifted
    Then nothing else was written
    When the owner calls <route> <request>
    Then the answer is 200

    Examples:
      | route          | request                                                                                                     |
      | tables/create  | with {"table": "more", "columns": [{"name": "n", "type": "text"}], "read_group": null, "write_group": null} |
      | columns/add    | with {"name": "extra", "type": "text"}                                                                      |
      | access/set     | with {"read_group": null, "write_group": null, "anon_read": true}                                           |
      | notify/set     | with {"new_row_email": "off"}                                                                               |
      | sorts/set      | with {"sorts": []}                                                                                          |
      | records/create | with {"fields": {"title": "new"}}                                                                           |
      | records/update | with {"fields": {"title": "new"}}                                                                           |
      | upload/start   | with {"content_type": "image/png"}                                                                          |

  @id:new-database @covers:apps/create:402:storage_over_quota
  Scenario: No new database is made
    Given the owner's storage is over the allowance
    When the owner calls apps/create on another app
    Then the answer is 402 storage_over_quota
    When alice through another app calls apps/create on another app
    Then the answer is the uniform 404
    Given the owner's allowance is lifted
    When the owner calls apps/create on another app
    Then the answer is 200

  @id:downloads @covers:<route>:402:storage_over_quota @covers:limit:over_allowance_ms
  Scenario Outline: Links from <route> last as long as the days of grace, and only for the owner
    Given the owner's storage is over the allowance
    When the owner calls <route> <request>
    Then the answer is 200
    When alice calls <route> <request>
    Then the answer is 404
    When the clock advances by ${over_allowance_ms - hour} ms
    And the owner through the app calls <route> <request>
    Then the answer is 200
    When the clock advances by 2 hours
    And the owner calls <route> <request>
    Then the answer is 402 storage_over_quota
    When alice calls <route> <request>
    Then the answer is the uniform 404
    Given the owner's allowance is lifted
    When alice calls <route> <request>
    Then the answer is 200

    Examples:
      | route          | request                  |
      | files/download |                          |
      | records/get    | with {"file_urls": true} |
      | records/list   | with {"file_urls": true} |

  @id:lists-and-deletes @covers:limit:over_allowance_ms
  Scenario Outline: The owner lists and deletes <case>
    Given alice has created "next"
    And the owner's allowance is 1 byte
    And the clock advances by <time> ms
    When the owner calls apps/list
    Then the answer has {"apps": [{"app_id": "${app.id}"}]}
    When the owner calls tables/list
    Then the answer has {"tables": [{"name": "notes"}]}
    And the owner lists first and next
    And the owner through the app lists first and next with {"file_urls": false}
    And the owner counts 2
    And the record "first" has ${first}
    When the owner calls records/get on "first" with {"file_urls": false}
    Then the answer is 200
    When alice calls records/delete on "next"
    Then the answer is 404
    When the owner through the app calls records/delete on "next" with {"if_version": 1}
    Then the answer is 200
    When the owner calls apps/delete
    Then the answer is 200

    Examples:
      | case                 | time                      |
      | in the days of grace | ${over_allowance_ms // 2} |
      | long after them      | ${5 * over_allowance_ms}  |

  # A part of a day may be rounded either way. Words on what is no longer allowed are not ruled out.
  @id:reason
  Scenario: The reason counts the days down, and tells which calls remain open
    Given ${over_allowance_ms // day} is remembered as "days"
    And the owner's storage is over the allowance
    And the clock advances by 1 hour
    When the owner calls records/create with {}
    Then the answer is 402 storage_over_quota
    And the answer's reason matches "(^|\\D)(${days - 1}|${days})(\\D|$)"
    And the answer says "list"
    And the answer says "download"
    And the answer says "delete"
    When the clock advances by ${days - 3} days
    And the owner calls records/create with {}
    Then the answer's reason matches "(^|\\D)(2|3)(\\D|$)"
    When the owner calls records/create in Markdown with {}
    Then the answer is 402
    And the answer says "download"
    When the clock advances by 3 days
    And the owner calls records/create with {}
    Then the answer is 402 storage_over_quota
    And the answer says "list"
    And the answer says "delete"
    And the answer does not say "list, download"
    And the answer does not say "download and delete"

  @id:from-the-start
  Scenario: The days run from the moment of going over, whether or not anyone calls
    Given the clock advances by ${2 * over_allowance_ms} ms
    And the owner's storage is over the allowance
    And the clock advances by ${over_allowance_ms + hour} ms
    When the owner calls files/download
    Then the answer is 402 storage_over_quota

  @id:others
  Scenario Outline: Nothing is there for <case>
    Given a group "servers" with the backend
    And the owner has called access/set with {"read_group": null, "write_group": null, "anon_read": true, "mutate_group": "${servers.id}"}
    And the owner's storage is over the allowance
    When <case> calls records/list with {}
    Then the answer is the uniform 404
    When <case> calls records/get
    Then the answer is 404
    When <case> calls files/download
    Then the answer is 404
    Given the owner's allowance is lifted
    When <case> calls records/list with {}
    Then the answer is 200

    Examples:
      | case        |
      | a visitor   |
      | the backend |

  @id:before-conflicts
  Scenario: Being over the allowance is told before any conflict
    Given the owner's storage is over the allowance
    When the owner calls records/update with {"fields": {"title": "new"}, "if_version": 2}
    Then the answer is 402 storage_over_quota
    When the owner calls columns/add with {"name": "title", "type": "text"}
    Then the answer is 402 storage_over_quota
    When the owner calls tables/create with {"table": "notes", "columns": ${notes.columns}, "read_group": null, "write_group": null}
    Then the answer is 402 storage_over_quota
    When the owner calls apps/create
    Then the answer is 402 storage_over_quota

  @id:recovery
  Scenario Outline: All is as before once <case>
    Given the usage is remembered as "one"
    And alice has created "ballast" with {"title": "${repeat('x', 8000)}"}
    Then the usage is more than ${one}
    Given the usage is remembered as "both"
    And the owner's storage is over the allowance
    And the clock advances by <time> ms
    When alice calls records/get on "first" with {"consistent": true}
    Then the answer is 404
    Given <remedy>
    Then the usage is ${<usage>}
    When alice calls records/get on "first" with {"consistent": true}
    Then the answer has {"record": ${first}}
    When the owner calls files/download on "first"
    Then the answer is 200
    When alice calls records/update on "first" with {"fields": {"title": "new"}}
    Then the answer is 200

    Examples:
      | case                        | time                       | remedy                                           | usage |
      | enough is deleted           | ${hour}                    | the owner has called records/delete on "ballast" | one   |
      | enough is deleted late      | ${over_allowance_ms + day} | the owner has called records/delete on "ballast" | one   |
      | the allowance just suffices | ${over_allowance_ms + day} | the owner's allowance is ${both} bytes           | both  |

  @id:files-are-kept
  Scenario: No file is deleted, however long the owner stays over
    When alice calls files/download
    Then the answer is 200
    Given the owner's storage is over the allowance
    When the clock advances by ${5 * over_allowance_ms} ms
    Then the link ${answer.url} serves "picture"

  @id:every-database
  Scenario: The state belongs to the account, so it reaches a database that holds nothing
    Given a table "spare" in another app with title: text
    And the owner's storage is over the allowance
    When alice through another app calls records/list with {}
    Then the answer is 404
    When the owner calls columns/add with {"name": "extra", "type": "text"}
    Then the answer is 402 storage_over_quota

  @id:by-a-late-put
  Scenario: A late PUT that is larger than the room left takes the owner over
    Given the owner's allowance is ${2 * stored_bytes} bytes
    And the storage host accepts 1000000 bytes for "picture"
    And the clock advances by ${upload_link_ms + upload_grace_ms + hour} ms
    When the owner calls records/update with {"fields": {"title": "new"}}
    Then the answer is 402 storage_over_quota

  # When the sort's copies start to count is left to the service, so the usage is read first.
  @id:by-a-new-sort
  Scenario: An update that gives a record its copy for a new sort may take the owner over, and then does so at once
    Given the usage is remembered as "full"
    And the owner's storage is full
    And the owner has called sorts/set with {"sorts": ["_created_at_ms", "title"]}
    When the owner calls records/update with {"fields": {"title": "short"}}
    Then the answer is 200 or 402 storage_exceeded or 402 storage_over_quota
    Given the usage is remembered as "after"
    When alice calls records/list with {}
    Then if ${after} is more than ${full}, then the answer's ok is false

  @id:backend-writes
  Scenario: The backend is refused its writes as anyone else is
    Given a group "servers" with the backend
    And the owner has called access/set with {"read_group": null, "write_group": "${servers.id}", "mutate_group": "${servers.id}"}
    And the owner's storage is over the allowance
    When the backend calls records/create with {}
    Then the answer is 404
    When the backend calls records/update with {"fields": {"title": "new"}}
    Then the answer is 404
    When the backend calls records/delete
    Then the answer is 404

  @id:only-the-owners-databases
  Scenario: An owner who is over the allowance still uses other people's apps
    Given stranger with their own token has called apps/create on a stranger's app
    And stranger with their own token has called tables/create on a stranger's app with {"table": "guests", "columns": [{"name": "title", "type": "text"}], "read_group": null, "write_group": null}
    And the owner's storage is over the allowance
    When the owner through a stranger's app calls records/create on a stranger's app and table "guests" with {}
    Then the answer is 200

  @id:second-spell
  Scenario Outline: Going over again after <case> brings new days of grace
    Given the usage is remembered as "one"
    And a table "spare" in another app with title: text
    And the owner has created "ballast" with {"title": "${repeat('x', 8000)}"}
    Then the usage is more than ${one}
    Given the owner's storage is over the allowance
    And the clock advances by ${over_allowance_ms + day} ms
    When the owner calls files/download on "first"
    Then the answer is 402 storage_over_quota
    Given <remedy>
    And the clock advances by 1 day
    When alice calls files/download on "first"
    Then the answer is 200
    Given the owner's allowance is 1 byte
    And the clock advances by ${over_allowance_ms - hour} ms
    When the owner calls files/download on "first"
    Then the answer is 200
    When the clock advances by 2 hours
    And the owner calls files/download on "first"
    Then the answer is 402 storage_over_quota

    Examples:
      | case               | remedy                                           |
      | a raised allowance | the owner's allowance is lifted                  |
      | a deleted record   | the owner has called records/delete on "ballast" |
      | a deleted database | the owner has called apps/delete on another app  |

  @id:delete-too-little
  Scenario: A delete that does not free enough neither ends the days of grace nor starts them again
    Given alice has created "next"
    And the owner's allowance is 1 byte
    And the clock advances by ${over_allowance_ms - day} ms
    And the owner has called records/delete on "next"
    When alice calls records/list with {}
    Then the answer is 404
    When the owner calls records/create with {}
    Then the answer is 402 storage_over_quota
    When the clock advances by 2 days
    And the owner calls files/download on "first"
    Then the answer is 402 storage_over_quota
