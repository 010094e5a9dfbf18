Feature: Who counts as the owner, a member or a visitor

  @id:owner-routes
  Scenario Outline: Only the owner manages a database, from either of their surfaces, and no group changes that
    Given a group "all" with alice and the backend
    And a table "notes" with title: text and {"read_group": "${all.id}", "write_group": "${all.id}", "mutate_group": "${all.id}"}
    When alice calls <route> with <body>
    Then the answer is 404
    When the backend calls <route> with <body>
    Then the answer is 404
    When the owner calls tables/list
    Then the answer has {"tables": [${notes}]}
    When the owner through the app calls <route> with <body>
    Then the answer is 200

    Examples:
      | route         | body                                                                                    |
      | apps/delete   |                                                                                         |
      | tables/create | {"table": "more", "columns": ${notes.columns}, "read_group": null, "write_group": null} |
      | tables/list   |                                                                                         |
      | columns/add   | {"name": "extra", "type": "text"}                                                       |
      | access/set    | {"read_group": null, "write_group": null}                                               |
      | notify/set    | {"new_row_email": "off"}                                                                |
      | sorts/set     | {"sorts": []}                                                                           |

  @id:empty-group-is-not-public
  Scenario Outline: An empty group leaves a table to the owner, and its maker's standing passes to nobody
    Given an empty group "only_me"
    And a table "diary" with title: text and {"read_group": "${only_me.id}", "write_group": "${only_me.id}"}
    And the owner through the app has created "entry"
    When <caller> calls records/list with {}
    Then the answer is the uniform 404
    When <caller> calls records/get with {"consistent": true}
    Then the answer is 404 not_found
    When <caller> calls records/create with {}
    Then the answer is 404 not_found
    And the owner lists entry

    Examples:
      | caller                        |
      | stranger                      |
      | the backend                   |
      | the owner through another app |

  @id:empty-row-level-groups
  Scenario: An empty mutate group or deny group changes nothing
    Given an empty group "none_yet"
    And a table "notes" with title: text and {"mutate_group": "${none_yet.id}", "deny_group": "${none_yet.id}"}
    When alice calls records/create with {}
    Then the answer is 200
    Given the answer's record is remembered as "hers"
    When alice calls records/delete on "hers"
    Then the answer is 404 not_found
    And bob lists hers

  @id:backend-is-not-the-owner
  Scenario: A backend is neither admitted nor banned by its owner's membership
    Given a group "humans" with the owner
    And a group "boxes" with the backend
    And a table "private" with title: text and {"read_group": "${humans.id}", "write_group": "${humans.id}", "mutate_group": "${humans.id}"}
    And a table "jobs" with title: text and {"write_group": "${boxes.id}", "deny_group": "${humans.id}"}
    When the backend calls records/list on "private" with {}
    Then the answer is 404 not_found
    When the backend calls records/create on "private" with {}
    Then the answer is 404 not_found
    When the backend calls records/create on "jobs" with {}
    Then the answer has {"record": {"_submitter_user_id": "${app.id}", "_submitter_handle": ""}}

  @id:app-member-is-not-its-users
  Scenario: An app's membership neither admits nor bans the people who use the app
    Given a group "boxes" with the backend
    And a table "jobs" with title: text and {"read_group": "${boxes.id}", "write_group": "${boxes.id}"}
    And the backend has created "job"
    When alice calls records/list with {}
    Then the answer is 404 not_found
    When alice calls records/create with {}
    Then the answer is 404 not_found
    Given a table "posts" with title: text and {"deny_group": "${boxes.id}"}
    When alice calls records/create with {}
    Then the answer is 200

  @id:app-member-is-not-its-visitors
  Scenario: An app's membership lets no visitor of the app in
    Given a group "boxes" with the backend
    And a table "jobs" with title: text and {"read_group": "${boxes.id}", "write_group": "${boxes.id}", "mutate_group": "${boxes.id}"}
    And the backend has created "job"
    When a visitor calls records/list with {}
    Then the answer is 404 not_found
    When a visitor calls records/create with {}
    Then the answer is 404 not_found
    When a visitor calls records/delete
    Then the answer is 404 not_found

  @id:another-app-as-member
  Scenario: Another app's membership does not admit this app's backend
    Given a group "boxes" with the backend of another app
    And a table "jobs" with title: text and {"read_group": "${boxes.id}"}
    When the backend calls records/list with {}
    Then the answer is 404 not_found
    When the backend joins the group "boxes"
    And the backend calls records/list with {}
    Then the answer is 200

  @id:boxes-share-their-rows
  Scenario: Every box of an app is the same author, and none is the owner
    Given a group "boxes" with the backend
    And a table "jobs" with title: text and {"write_group": "${boxes.id}", "mutate_scope": "own"}
    And the owner through the app has created "owners"
    And the backend has created "job"
    When a second box calls records/update on "job" with {"fields": {"title": "taken"}}
    Then the answer is 200
    When a second box calls records/update on "owners" with {"fields": {"title": "taken"}}
    Then the answer is 404 not_found

  @id:agent-of-a-user
  Scenario: A person's agent gets none of that person's access
    Given a table "notes" with title: text and {"mutate_scope": "own", "anon_read": true}
    And alice has created "hers"
    When alice's agent calls records/list with {}
    Then the answer is the uniform 404
    When alice's agent calls records/create with {}
    Then the answer is 404 not_found
    When alice's agent calls records/delete
    Then the answer is 404 not_found
    And nothing else was written

  @id:ban-is-per-table
  Scenario: A ban holds only on the table that names the group
    Given a group "banned" with alice
    And a table "appeals" with title: text
    And a table "posts" with title: text and {"deny_group": "${banned.id}"}
    When alice calls records/create on "posts" with {}
    Then the answer is 404 not_found
    When alice calls records/create on "appeals" with {}
    Then the answer is 200

  @id:what-visitors-see
  Scenario: A visitor sees all of a record but its submitter's id
    Given a table "feed" with title: text, to: text and {"anon_read": true, "audience_column": "to"}
    And alice has created "post" under the key "k" with {"title": "hello"}
    And the owner has called records/update with {"fields": {"to": "${bob.id}"}}
    When a visitor calls records/get with {"consistent": true}
    Then the answer has {"record": {"title": "hello", "to": "${bob.id}", "_submitter_handle": "${alice.handle}", "_version": 2, "_key": "k"}}
    And the answer does not say "${alice.id}"
    When a visitor calls records/get
    Then the answer is 200
    And the answer's record._submitter_user_id is absent
    And a visitor lists post with {"eq": {"to": "${bob.id}"}}
    And the walk's records[0]._submitter_user_id is absent
    And the walk's records[0] has {"_submitter_handle": "${alice.handle}", "_key": "k"}
    And carol lists post
    And the walk's records[0]._submitter_user_id is "${alice.id}"

  @id:anon-read-is-narrow
  Scenario: anon_read opens one table's records for reading, and nothing else
    Given a table "notes" with title: text
    And alice has created "note"
    And a table "feed" with title: text and {"anon_read": true, "mutate_scope": "own"}
    And alice has created "post"
    Then a visitor lists post
    When a visitor calls records/list on "notes" with {}
    Then the answer is 404 not_found
    When a visitor calls records/get on "note" and "feed" with {"consistent": true}
    Then the answer is 404 not_found
    When a visitor calls tables/list
    Then the answer is 404 not_found
    When a visitor calls records/create with {}
    Then the answer is the uniform 404
    When a visitor calls records/delete
    Then the answer is 404 not_found
    And nothing else was written

  @id:anon-read-on-a-closed-app
  Scenario Outline: An app that has no visitors may still set anon_read
    Given the app is <mode>
    And a table "feed" with title: text and {"anon_read": true}
    And alice has created "post"
    When the owner calls access/set with {"read_group": null, "write_group": null, "anon_read": true}
    Then the answer has {"anon_read": true}
    And bob lists post
    When a visitor of another app calls records/list with {}
    Then the answer is 404 not_found

    Examples:
      | mode      |
      | protected |
      | private   |

  @id:one-group-in-every-role
  Scenario: Deny wins when the same group also admits
    Given a group "team" with alice
    And a table "cases" with title: text and {"read_group": "${team.id}", "write_group": "${team.id}", "mutate_group": "${team.id}", "deny_group": "${team.id}"}
    And the owner has created "first"
    When alice calls records/get with {"consistent": true}
    Then the answer is 200
    When alice calls records/create with {}
    Then the answer is 404 not_found
    When alice calls records/update with {"fields": {"title": "edited"}}
    Then the answer is 404 not_found
    When alice calls records/delete
    Then the answer is 404 not_found

  @id:ban-covers-every-write
  Scenario: A ban also stops keyed creates, increments and conditional writes
    Given a table "scores" with points: integer and {"mutate_scope": "own"}
    And alice has created "hers" with {"points": 1}
    And a group "banned" with alice
    And the owner has called access/set with {"read_group": null, "write_group": null, "deny_group": "${banned.id}"}
    When alice calls records/create with {"key": "fresh"}
    Then the answer is 404 not_found
    When alice calls records/update with {"inc": {"points": 1}}
    Then the answer is 404 not_found
    When alice calls records/update with {"fields": {"points": 2}, "if": {"points": 1}, "if_version": 1}
    Then the answer is 404 not_found
    When alice calls records/delete with {"if_version": 1}
    Then the answer is 404 not_found
    And nothing else was written

  @id:large-group
  Scenario: Every member of a group passes, not only the first few
    Given a group "crowd" with 12 people
    And a table "notes" with title: text and {"write_group": "${crowd.id}"}
    When 12 times at once: person${i} calls records/create with {}
    Then every answer is 200
