Feature: When something that the service depends on fails
  The call fails in the documented way, lets nobody through and writes nothing. A retry succeeds once the fault is over.

  Background:
    Given a table "notes" with title: text, photo: file and {"mutate_scope": "own"}
    And alice has uploaded "picture"
    And alice has created "first" with {"title": "the first note of them all", "photo": {"upload": "${picture.upload_id}"}}

  @id:store @covers:<route>:500:internal
  Scenario Outline: <route> fails while the store does
    Given the storage fault is on
    When the owner calls <route> <request>
    Then the answer is 500 internal
    Given the faults are off
    Then nothing else was written
    When the owner calls <route> <request>
    Then the answer is 200

    Examples:
      | route          | request                                                                                                     |
      | apps/list      |                                                                                                             |
      | apps/create    | on another app                                                                                              |
      | tables/create  | with {"table": "more", "columns": [{"name": "n", "type": "text"}], "read_group": null, "write_group": null} |
      | tables/list    |                                                                                                             |
      | columns/add    | with {"name": "extra", "type": "text"}                                                                      |
      | access/set     | with {"read_group": null, "write_group": null, "anon_read": true}                                           |
      | notify/set     | with {"new_row_email": "off"}                                                                               |
      | sorts/set      | with {"sorts": []}                                                                                          |
      | records/create | with {"fields": {"title": "new"}}                                                                           |
      | records/list   | with {}                                                                                                     |
      | records/get    | with {"consistent": true}                                                                                   |
      | records/update | with {"fields": {"title": "new"}}                                                                           |
      | records/delete |                                                                                                             |
      | upload/start   | with {"content_type": "image/png"}                                                                          |
      | files/download |                                                                                                             |

  # A delete that failed may have got halfway, so only its retry is checked.
  @id:store-on-delete @covers:apps/delete:500:internal
  Scenario: A database whose deletion failed is deleted by a retry, files and all
    When alice calls files/download
    Then the answer is 200
    Given the answer's url is remembered as "link"
    And the storage fault is on
    When the owner calls apps/delete
    Then the answer is 500 internal
    Given the faults are off
    When the owner calls apps/delete
    Then the answer is 200
    And the link ${link} stops working
    When the owner calls tables/list
    Then the answer is 404
    Given a table "notes" with title: text, photo: file
    Then the record "first" is gone
    And the owner lists nothing

  @id:store-on-create
  Scenario: A database whose creation failed is made whole by a retry, and only once
    Given the storage fault is on
    When the owner calls apps/create on another app
    Then the answer is 500 internal
    Given the faults are off
    When the owner calls apps/create on another app
    Then the answer is 200
    When the owner calls apps/create on another app
    Then the answer is 409 db_already_exists
    When the owner calls apps/list
    Then the answer's apps[].app_id is ["${app.id}", "${other_app.id}"] in any order
    Given a table "more" in another app with title: text
    And the owner has created "next"
    Then the owner lists next

  @id:store-and-usage
  Scenario: Failed writes take no key and no storage, and a retried deletion gives all of it back
    Then the usage is more than 0
    Given the usage is remembered as "before"
    And the storage fault is on
    When alice calls records/create with {"key": "once", "fields": {"title": "${repeat('x', 2000)}"}}
    Then the answer is 500 internal
    When alice calls records/update with {"fields": {"title": "${repeat('x', 4000)}"}}
    Then the answer is 500 internal
    Given the faults are off
    Then the usage is ${before}
    When alice calls records/create with {"key": "once"}
    Then the answer is 200
    Given the storage fault is on
    When the owner calls apps/delete
    Then the answer is 500 internal
    Given the faults are off
    And the owner has called apps/delete
    And the clock advances by 1 hour
    Then the usage is 0

  @id:store-and-files
  Scenario: A write that fails deletes no file and spends no ticket
    Given alice has uploaded "new"
    When alice calls files/download
    Then the answer is 200
    Given the answer's url is remembered as "link"
    And the storage fault is on
    When alice calls records/update with {"fields": {"photo": {"upload": "${new.upload_id}"}}}
    Then the answer is 500 internal
    When alice calls records/create in Markdown with {"fields": {"photo": {"upload": "${new.upload_id}"}}}
    Then the answer is 500
    When alice calls records/delete
    Then the answer is 500 internal
    Given the faults are off
    Then the link ${link} serves "picture"
    When alice calls records/update with {"fields": {"photo": {"upload": "${new.upload_id}"}}}
    Then the answer has {"record": {"_version": 2}}

  # The group is attached last, so that no answer about it can have been cached.
  @id:deny-group @covers:<route>:500:internal
  Scenario Outline: <route> is not let through while the deny group cannot be checked
    Given a group "banned" with bob
    And the owner has called access/set with {"read_group": null, "write_group": null, "deny_group": "${banned.id}"}
    And the groups fault is on
    When alice calls <route> <request>
    Then the answer is 500 internal
    When bob calls <route> <request>
    Then the answer is 404 or 500 internal
    Given the faults are off
    Then nothing else was written
    When alice calls <route> <request>
    Then the answer is 200

    Examples:
      | route          | request                            |
      | records/create | with {"fields": {"title": "new"}}  |
      | records/update | with {"fields": {"title": "new"}}  |
      | records/delete |                                    |
      | upload/start   | with {"content_type": "image/png"} |

  @id:no-look-up-needed
  Scenario: Readers, the owner and tables without groups do not depend on the look-up
    Given a group "banned" with bob
    And the owner has called access/set with {"read_group": null, "write_group": null, "deny_group": "${banned.id}"}
    And a table "open" with title: text
    And the groups fault is on
    When bob calls records/get on "first" with {"consistent": true}
    Then the answer is 200
    When bob calls records/list on "notes" with {}
    Then the answer is 200
    When the owner through the app calls records/create on "notes" with {}
    Then the answer is 200
    When the owner calls records/update on "first" with {"fields": {"title": "new"}}
    Then the answer is 200
    When the owner calls upload/start on "notes" with {"content_type": "image/png"}
    Then the answer is 200
    When the owner calls records/delete on "first"
    Then the answer is 200
    When bob calls records/create on "open" with {}
    Then the answer is 200

  # The manual names the answer only for the deny group.
  @id:other-groups
  Scenario Outline: A failed look-up of the <case> admits no outsider
    Given a group "few" with carol
    And the owner has called access/set with {<settings>}
    And the groups fault is on
    When bob calls <call>
    Then the answer is 404 or 500 internal
    Given the faults are off
    When carol calls <call>
    Then the answer is 200

    Examples:
      | case         | settings                                                             | call                   |
      | read group   | "read_group": "${few.id}", "write_group": null                       | records/list with {}   |
      | write group  | "read_group": null, "write_group": "${few.id}"                       | records/create with {} |
      | mutate group | "read_group": null, "write_group": null, "mutate_group": "${few.id}" | records/delete         |

  @id:quota @covers:<route>:503:quota_unavailable
  Scenario Outline: <case> waits while the allowance cannot be checked
    Given the owner has uploaded "new" of 5000 bytes
    And the quota fault is on
    When the owner calls <route> with <request>
    Then the answer is 503 quota_unavailable
    Given the faults are off
    Then nothing else was written
    When the owner calls <route> with <request>
    Then the answer is 200

    Examples:
      | case                | route          | request                                                              |
      | A create            | records/create | {}                                                                   |
      | A growing update    | records/update | {"fields": {"title": "${repeat('x', 500)}"}}                         |
      | An upload           | upload/start   | {"content_type": "image/png"}                                        |
      | An attach by create | records/create | {"fields": {"photo": {"upload": "${new.upload_id}"}}}                |
      | An attach by update | records/update | {"fields": {"title": null, "photo": {"upload": "${new.upload_id}"}}} |

  @id:quota-for-others
  Scenario: Other writers are told to retry as well, and before any conflict
    Given alice has created "keyed" under the key "only"
    And the quota fault is on
    When alice calls records/create with {}
    Then the answer is 503 quota_unavailable
    When alice calls records/create with {"key": "only"}
    Then the answer is 503 quota_unavailable
    When alice calls records/update with {"fields": {"title": "${repeat('x', 500)}"}, "if_version": 2}
    Then the answer is 503 quota_unavailable

  @id:quota-not-needed
  Scenario: What adds nothing does not wait for the allowance check
    Given the quota fault is on
    When alice calls records/list with {}
    Then the answer is 200
    When alice calls files/download
    Then the answer is 200
    When alice calls records/update with {"fields": {"title": "short"}}
    Then the answer is 200
    When alice calls records/delete
    Then the answer is 200

  @id:quota-and-refused-callers
  Scenario: A caller who is refused anyway is not let in by a storage check that failed
    Given the quota fault is on
    When bob calls records/update with {"fields": {"title": "${repeat('x', 500)}"}}
    Then the answer is 404 not_found or 503 quota_unavailable
    When bob with their own token calls records/create with {}
    Then the answer is 404 not_found or 503 quota_unavailable
    When bob with their own token calls upload/start with {"content_type": "image/png"}
    Then the answer is 404 not_found or 503 quota_unavailable

  # The manual hides the owner's storage refusal of a file, and does not say whether a failed check is one.
  @id:quota-for-others-files
  Scenario: Nobody's file gets past a storage check that failed
    Given alice has uploaded "new" of 5000 bytes
    And the quota fault is on
    When alice calls upload/start with {"content_type": "image/png"}
    Then the answer is 503 quota_unavailable or 404
    When alice calls records/update with {"fields": {"title": null, "photo": {"upload": "${new.upload_id}"}}}
    Then the answer is 503 quota_unavailable or 404

  @id:deny-group-for-staff
  Scenario: Staff do not get past a ban that cannot be checked
    Given a group "staff" with carol
    And a group "banned" with carol
    And the owner has called access/set with {"read_group": null, "write_group": null, "mutate_group": "${staff.id}"}
    And carol has called records/update with {"fields": {"title": "seen"}}
    And the owner has called access/set with {"read_group": null, "write_group": null, "deny_group": "${banned.id}"}
    And the groups fault is on
    When carol calls records/delete
    Then the answer is 404 or 500 internal

  @id:unchecked-group
  Scenario: Someone else's group is not attached while it cannot be checked
    Given an empty group "foreign" owned by bob
    And the groups fault is on
    When the owner calls access/set with {"read_group": "${foreign.id}", "write_group": null}
    Then the answer is 400 or 500 internal
    When the owner calls tables/create with {"table": "more", "columns": ${notes.columns}, "read_group": null, "write_group": "${foreign.id}"}
    Then the answer is 400 or 500 internal
