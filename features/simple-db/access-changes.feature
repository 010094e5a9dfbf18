Feature: When access changes

  # Each call follows one that got the opposite answer, so a remembered decision would show.
  @id:next-request
  Scenario Outline: A new group setting holds on the very next request, for older records too
    Given a group "with_alice" with alice
    And an empty group "without"
    And a table "notes" with title: text, photo: file
    And bob has created "old"
    And the owner has called access/set with <open>
    When alice calls <call>
    Then the answer is 200
    Given the owner has called access/set with <closed>
    When alice calls <call>
    Then the answer is 404 not_found
    Given the owner has called access/set with <open>
    When alice calls <call>
    Then the answer is 200

    Examples:
      | case                 | call                                            | open                                                                                     | closed                                                                      |
      | read group on list   | records/list with {}                            | {"read_group": null, "write_group": null}                                                | {"read_group": "${without.id}", "write_group": null}                        |
      | read group on get    | records/get with {"consistent": true}           | {"read_group": "${with_alice.id}", "write_group": null}                                  | {"read_group": "${without.id}", "write_group": null}                        |
      | write group          | records/create with {}                          | {"read_group": null, "write_group": "${with_alice.id}"}                                  | {"read_group": null, "write_group": "${without.id}"}                        |
      | write group on files | upload/start with {"content_type": "image/png"} | {"read_group": null, "write_group": null}                                                | {"read_group": null, "write_group": "${without.id}"}                        |
      | mutate group         | records/update with {"fields": {"title": "x"}}  | {"read_group": null, "write_group": null, "mutate_group": "${with_alice.id}"}            | {"read_group": null, "write_group": null, "mutate_group": null}             |
      | mutate group on list | records/list with {}                            | {"read_group": "${without.id}", "write_group": null, "mutate_group": "${with_alice.id}"} | {"read_group": "${without.id}", "write_group": null, "mutate_group": null}  |
      | deny group           | records/create with {}                          | {"read_group": null, "write_group": null, "deny_group": null}                            | {"read_group": null, "write_group": null, "deny_group": "${with_alice.id}"} |

  @id:next-request-by-scope
  Scenario Outline: A new scope or anon_read holds on the very next request, for older records too
    Given a table "notes" with title: text
    And bob has created "old"
    And the owner has called access/set with {"read_group": null, "write_group": null, <open>}
    When <caller> calls <call>
    Then the answer is 200
    Given the owner has called access/set with {"read_group": null, "write_group": null, <closed>}
    When <caller> calls <call>
    Then the answer is 404 not_found
    Given the owner has called access/set with {"read_group": null, "write_group": null, <open>}
    When <caller> calls <call>
    Then the answer is 200

    Examples:
      | case              | caller    | call                                           | open                  | closed                  |
      | read scope        | alice     | records/get with {"consistent": true}          | "read_scope": "all"   | "read_scope": "own"     |
      | mutate scope      | bob       | records/update with {"fields": {"title": "x"}} | "mutate_scope": "own" | "mutate_scope": "owner" |
      | anon_read on list | a visitor | records/list with {}                           | "anon_read": true     | "anon_read": false      |
      | anon_read on get  | a visitor | records/get with {"consistent": true}          | "anon_read": true     | "read_scope": "all"     |

  @id:scope-narrows-lists
  Scenario: Narrowing the read scope hides older records from the very next list
    Given a table "notes" with title: text
    And alice has created "hers"
    And bob has created "his"
    Then alice lists hers and his
    Given the owner has called access/set with {"read_group": null, "write_group": null, "read_scope": "own"}
    And alice has called records/list with {}
    And the answer's records is remembered as "first_page"
    Then ${first_page} does not contain {"id": "${his.id}"}
    And alice lists hers
    And alice counts 1
    Given the owner has called access/set with {"read_group": null, "write_group": null, "read_scope": null}
    Then alice lists hers and his

  @id:joining-and-leaving
  Scenario Outline: Joining and leaving a group changes the answer with no call to this service
    Given an empty group "team"
    And an empty group "closed"
    And a table "notes" with title: text and {<settings>}
    And the owner has created "first"
    When <caller> calls <call>
    Then the answer is <outside>
    When <caller> joins the group "team"
    And <caller> calls <call>
    Then the answer is <inside>
    When <caller> leaves the group "team"
    And <caller> calls <call>
    Then the answer is <outside>

    Examples:
      | case               | caller      | settings                                                   | call                                           | outside | inside |
      | reader lists       | alice       | "read_group": "${team.id}"                                 | records/list with {}                           | 404     | 200    |
      | reader gets        | alice       | "read_group": "${team.id}"                                 | records/get with {"consistent": true}          | 404     | 200    |
      | writer             | alice       | "write_group": "${team.id}"                                | records/create with {}                         | 404     | 200    |
      | staff update       | alice       | "mutate_group": "${team.id}"                               | records/update with {"fields": {"title": "x"}} | 404     | 200    |
      | staff read         | alice       | "mutate_group": "${team.id}", "read_group": "${closed.id}" | records/list with {}                           | 404     | 200    |
      | staff see all rows | alice       | "mutate_group": "${team.id}", "read_scope": "own"          | records/get with {"consistent": true}          | 404     | 200    |
      | banned             | alice       | "deny_group": "${team.id}"                                 | records/create with {}                         | 200     | 404    |
      | backend reads      | the backend | "read_group": "${team.id}"                                 | records/list with {}                           | 404     | 200    |
      | backend writes     | the backend | "write_group": "${team.id}"                                | records/create with {}                         | 404     | 200    |

  @id:membership-is-personal
  Scenario: One member's success admits no other person, and opens no other group's table
    Given a group "red" with alice
    And a group "blue" with bob
    And a table "reds" with title: text and {"read_group": "${red.id}", "write_group": "${red.id}"}
    And a table "blues" with title: text and {"read_group": "${blue.id}", "write_group": "${blue.id}"}
    When alice calls records/create on "reds" with {}
    Then the answer is 200
    When bob calls records/create on "reds" with {}
    Then the answer is 404 not_found
    When alice calls records/create on "blues" with {}
    Then the answer is 404 not_found
    When bob calls records/create on "blues" with {}
    Then the answer is 200

  @id:archived-group
  Scenario Outline: An archived group admits nobody but leaves the owner in, and bans nobody
    Given a group "team" with alice
    And a table "notes" with title: text and {"<setting>": "${team.id}"}
    And the owner has created "first"
    When alice calls <call>
    Then the answer is <before>
    When the group "team" is archived
    And alice calls <call>
    Then the answer is <after>
    When bob calls <call>
    Then the answer is <after>
    When the owner calls <call>
    Then the answer is 200

    Examples:
      | setting      | call                                           | before | after |
      | read_group   | records/list with {}                           | 200    | 404   |
      | write_group  | records/create with {}                         | 200    | 404   |
      | mutate_group | records/update with {"fields": {"title": "x"}} | 200    | 404   |
      | deny_group   | records/create with {}                         | 404    | 200   |

  @id:author-leaves
  Scenario Outline: Authors change their records only while they are in the write group
    Given a group "authors" with <author>
    And a table "posts" with title: text and {"write_group": "${authors.id}", "mutate_scope": "own"}
    And <author> has created "post"
    And <author> has called records/update with {"fields": {"title": "edited"}}
    When <author> leaves the group "authors"
    And <author> calls records/update with {"fields": {"title": "too late"}}
    Then the answer is the uniform 404
    When <author> calls records/delete
    Then the answer is the uniform 404
    And the record "post" has {"title": "edited", "_version": 2}
    When <author> joins the group "authors"
    And <author> calls records/delete
    Then the answer is 200

    Examples:
      | author      |
      | alice       |
      | the backend |

  @id:backend-under-null
  Scenario: Once its groups are null, a backend loses even its own records
    Given a group "boxes" with the backend
    And a table "jobs" with title: text and {"read_group": "${boxes.id}", "write_group": "${boxes.id}", "read_scope": "own", "mutate_scope": "own"}
    And the backend has created "job"
    And the backend has called records/get with {"consistent": true}
    And the backend has called records/update with {"fields": {"title": "taken"}}
    And the owner has called access/set with {"read_group": null, "write_group": null}
    When the backend calls records/get with {"consistent": true}
    Then the answer is 404 not_found
    When the backend calls records/update with {"fields": {"title": "too late"}}
    Then the answer is 404 not_found
    When the backend calls records/delete
    Then the answer is 404 not_found
    And the record "job" has {"title": "taken"}

  @id:write-group-emptied
  Scenario: An empty write group freezes the authors' records, but not for staff
    Given an empty group "closed"
    And a group "staff" with carol
    And a table "posts" with title: text and {"mutate_scope": "own", "mutate_group": "${staff.id}"}
    And alice has created "post"
    And the owner has called access/set with {"read_group": null, "write_group": "${closed.id}"}
    When alice calls records/update with {"fields": {"title": "too late"}}
    Then the answer is 404 not_found
    When alice calls records/delete
    Then the answer is 404 not_found
    And alice lists post
    When carol calls records/create with {}
    Then the answer is 404 not_found
    When carol calls records/update with {"fields": {"title": "locked"}}
    Then the answer has {"record": {"title": "locked", "_version": 2}}

  @id:reader-leaves
  Scenario: Someone who leaves the read group loses even the records that they wrote or were sent
    Given a group "readers" with alice
    And a table "mail" with to: text and {"read_group": "${readers.id}", "read_scope": "own", "audience_column": "to"}
    And alice has created "hers"
    And the owner has created "letter" with {"to": "${alice.id}"}
    Then alice lists hers and letter
    When alice leaves the group "readers"
    And alice calls records/get on "hers" with {"consistent": true}
    Then the answer is the uniform 404
    When alice calls records/get on "letter" with {"consistent": true}
    Then the answer is 404 not_found
    When alice calls records/list with {}
    Then the answer is 404 not_found

  @id:cursor-is-no-pass
  Scenario: A cursor from before a change of access reads nothing after it
    Given an empty group "closed"
    And a table "notes" with title: text
    And the owner has created 3 records
    And the lists have caught up
    And alice has called records/list with {"limit": 1}
    And the answer's next_cursor is remembered as "cursor"
    And the owner has called access/set with {"read_group": "${closed.id}", "write_group": null}
    When alice calls records/list with {"limit": 1, "cursor": "${cursor}"}
    Then the answer is 404 not_found

  @id:archived-everywhere
  Scenario Outline: An archived group gives <caller> nothing on any route
    Given a group "team" with <caller>
    And a table "cases" with title: text, photo: file and {"read_group": "${team.id}", "write_group": "${team.id}", "mutate_group": "${team.id}", "mutate_scope": "own"}
    And <caller> has uploaded "picture"
    And <caller> has created "own" with {"photo": {"upload": "${picture.upload_id}"}}
    And the group "team" is archived
    When <caller> calls records/get with {"consistent": true}
    Then the answer is 404
    When <caller> calls records/list with {}
    Then the answer is 404
    When <caller> calls files/download
    Then the answer is 404
    When <caller> calls upload/start with {"content_type": "image/png"}
    Then the answer is 404
    When <caller> calls records/update with {"fields": {"title": "late"}}
    Then the answer is 404
    When <caller> calls records/delete
    Then the answer is 404

    Examples:
      | caller      |
      | alice       |
      | the backend |

  @id:archived-ban
  Scenario Outline: An archived deny group lets <caller> upload, update and delete again
    Given a group "staff" with <caller>
    And a group "banned" with <caller>
    And a table "cases" with title: text, photo: file and {"mutate_group": "${staff.id}", "deny_group": "${banned.id}"}
    And the owner has created "first"
    And the group "banned" is archived
    When <caller> calls upload/start with {"content_type": "image/png"}
    Then the answer is 200
    When <caller> calls records/update with {"fields": {"title": "back"}}
    Then the answer is 200
    When <caller> calls records/delete
    Then the answer is 200

    Examples:
      | caller      |
      | alice       |
      | the backend |

  @id:plain-reads-follow
  Scenario Outline: Plain gets and downloads obey <case> too
    Given an empty group "closed"
    And a table "album" with title: text, photo: file
    And bob has uploaded "picture"
    And bob has created "his" with {"photo": {"upload": "${picture.upload_id}"}}
    When alice calls records/get
    Then the answer is 200
    When alice calls files/download
    Then the answer is 200
    Given the owner has called access/set with {"write_group": null, <change>}
    When alice calls records/get
    Then the answer is 404
    When alice calls records/get with {"file_urls": true}
    Then the answer is 404
    When alice calls files/download
    Then the answer is 404

    Examples:
      | case         | change                                  |
      | a read group | "read_group": "${closed.id}"            |
      | a read scope | "read_group": null, "read_scope": "own" |
