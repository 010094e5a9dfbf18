Feature: Changing a table's access settings

  @id:answer @covers:access/set:json
  Scenario: The answer names the table and gives every setting as it now stands
    Given an empty group "readers"
    And an empty group "writers"
    And an empty group "staff"
    And an empty group "banned"
    And a table "other" with title: text
    And a table "cases" with title: text, to: text and {"audience_column": "to", "sorts": ["title", "_created_at_ms"]}
    And alice has created "first" with {"title": "kept"}
    When the owner calls access/set with {"read_group": "${readers.id}", "write_group": "${writers.id}", "mutate_group": "${staff.id}", "deny_group": "${banned.id}", "read_scope": "own", "mutate_scope": "own"}
    Then the answer is 200
    And the answer has
      """
      {"table": "cases", "read_group": "${readers.id}", "write_group": "${writers.id}", "anon_read": false,
       "read_scope": "own", "audience_column": "to", "mutate_scope": "own", "mutate_group": "${staff.id}",
       "deny_group": "${banned.id}", "sorts": [{"by": "title", "state": "ready"}, {"by": "_created_at_ms", "state": "ready"}]}
      """
    And nothing else was written

  @id:groups-are-replaced
  Scenario: Each call replaces the read group and the write group
    Given an empty group "team"
    And a table "notes" with title: text and {"read_group": "${team.id}"}
    When the owner calls access/set with {"read_group": null, "write_group": "${team.id}"}
    Then the answer has {"read_group": null, "write_group": "${team.id}"}
    When the owner calls access/set with {"read_group": "${team.id}", "write_group": null}
    Then the answer has {"read_group": "${team.id}", "write_group": null}
    And nothing else was written

  @id:anon-read-is-replaced
  Scenario: Leaving anon_read out turns it off
    Given a table "feed" with title: text and {"anon_read": true}
    When the owner calls access/set with {"read_group": null, "write_group": null}
    Then the answer has {"anon_read": false}
    And nothing else was written
    When the owner calls access/set with {"read_group": null, "write_group": null, "anon_read": true}
    Then the answer has {"anon_read": true}
    And nothing else was written

  @id:only-what-is-named
  Scenario Outline: A row-level setting changes only when it is named, and null resets it
    Given an empty group "staff"
    And an empty group "banned"
    And a table "cases" with to: text and {"read_scope": "own", "audience_column": "to", "mutate_scope": "own", "mutate_group": "${staff.id}", "deny_group": "${banned.id}"}
    When the owner calls access/set with {"read_group": null, "write_group": null<change>}
    Then the answer has {"read_scope": "<read>", "audience_column": "to", "mutate_scope": "<mutate>", "mutate_group": <staff>, "deny_group": <banned>}
    And nothing else was written

    Examples:
      | case                 | change                           | read | mutate | staff          | banned         |
      | nothing named        |                                  | own  | own    | "${staff.id}"  | "${banned.id}" |
      | read scope null      | , "read_scope": null             | all  | own    | "${staff.id}"  | "${banned.id}" |
      | read scope all       | , "read_scope": "all"            | all  | own    | "${staff.id}"  | "${banned.id}" |
      | mutate scope null    | , "mutate_scope": null           | own  | owner  | "${staff.id}"  | "${banned.id}" |
      | mutate scope owner   | , "mutate_scope": "owner"        | own  | owner  | "${staff.id}"  | "${banned.id}" |
      | mutate group null    | , "mutate_group": null           | own  | own    | null           | "${banned.id}" |
      | mutate group changed | , "mutate_group": "${banned.id}" | own  | own    | "${banned.id}" | "${banned.id}" |
      | deny group null      | , "deny_group": null             | own  | own    | "${staff.id}"  | null           |
      | same audience        | , "audience_column": "to"        | own  | own    | "${staff.id}"  | "${banned.id}" |

  @id:kept-settings-still-hold
  Scenario: The settings that a call leaves alone are still enforced
    Given a group "banned" with bob
    And a table "notes" with title: text and {"read_scope": "own", "mutate_scope": "own", "deny_group": "${banned.id}"}
    And alice has created "hers"
    And the owner has called access/set with {"read_group": null, "write_group": null}
    When bob calls records/create with {}
    Then the answer is 404 not_found
    When carol calls records/get on "hers" with {"consistent": true}
    Then the answer is 404 not_found
    When alice calls records/update on "hers" with {"fields": {"title": "edited"}}
    Then the answer is 200

  @id:round-trip
  Scenario Outline: A table's entry in the list can be sent back as it is
    Given a table "notes" with title: text, to: text and <settings>
    And the owner has called tables/list
    When the owner calls access/set with ${answer.tables[0]}
    Then the answer is 200
    When the owner calls tables/list
    Then the answer has {"tables": [${notes}]}

    Examples:
      | case      | settings                                                              |
      | defaults  | {}                                                                    |
      | public    | {"anon_read": true}                                                   |
      | row-level | {"read_scope": "own", "mutate_scope": "own", "audience_column": "to"} |

  @id:bad-request @covers:access/set:400:bad_request
  Scenario Outline: A call that breaks one rule changes no setting
    Given a table "notes" with title: text
    When the owner calls access/set with <body>
    Then the answer is 400 bad_request
    When the owner calls tables/list
    Then the answer has {"tables": [${notes}]}

    Examples:
      | case                  | body                                                                                    |
      | no read group         | {"write_group": null, "anon_read": true}                                                |
      | no write group        | {"read_group": null, "anon_read": true}                                                 |
      | neither group         | {"read_scope": "own"}                                                                   |
      | unknown read scope    | {"read_group": null, "write_group": null, "mutate_scope": "own", "read_scope": "owner"} |
      | empty read scope      | {"read_group": null, "write_group": null, "read_scope": ""}                             |
      | unknown mutate scope  | {"read_group": null, "write_group": null, "read_scope": "own", "mutate_scope": "all"}   |
      | upper-case scope      | {"read_group": null, "write_group": null, "mutate_scope": "Own"}                        |
      | anon_read as text     | {"read_group": null, "write_group": null, "anon_read": "true"}                          |
      | visitors and own rows | {"read_group": null, "write_group": null, "anon_read": true, "read_scope": "own"}       |

  @id:visitors-and-a-read-group @covers:access/set:400:bad_request
  Scenario: A read group and anon_read exclude each other, but one call may swap them
    Given an empty group "team"
    And a table "feed" with title: text and {"anon_read": true}
    When the owner calls access/set with {"read_group": "${team.id}", "write_group": null, "anon_read": true}
    Then the answer is 400 bad_request
    And nothing else was written
    When the owner calls access/set with {"read_group": "${team.id}", "write_group": null}
    Then the answer has {"read_group": "${team.id}", "anon_read": false}
    When the owner calls access/set with {"read_group": null, "write_group": "${team.id}", "anon_read": true}
    Then the answer has {"read_group": null, "anon_read": true}

  @id:judged-on-the-result @covers:access/set:400:bad_request
  Scenario Outline: anon_read is judged against the read scope that the call leaves
    Given a table "notes" with title: text and {"read_scope": "own"}
    When the owner calls access/set with {"read_group": null, "write_group": null, "anon_read": true}
    Then the answer is 400 bad_request
    And nothing else was written
    When the owner calls access/set with {"read_group": null, "write_group": null, "anon_read": true, "read_scope": <scope>}
    Then the answer has {"anon_read": true, "read_scope": "all"}
    When the owner calls access/set with {"read_group": null, "write_group": null, "read_scope": "own"}
    Then the answer has {"anon_read": false, "read_scope": "own"}

    Examples:
      | scope |
      | "all" |
      | null  |

  @id:audience-is-fixed @covers:access/set:400:bad_request
  Scenario Outline: The audience column never changes
    Given a table "notes" with to: text, cc: text and {"audience_column": <current>}
    When the owner calls access/set with {"read_group": null, "write_group": null, "read_scope": "own", "audience_column": <other>}
    Then the answer is 400 bad_request
    And nothing else was written
    When the owner calls access/set with {"read_group": null, "write_group": null, "read_scope": "own", "audience_column": <current>}
    Then the answer has {"read_scope": "own", "audience_column": <current>}

    Examples:
      | case    | current | other |
      | added   | null    | "to"  |
      | moved   | "to"    | "cc"  |
      | removed | "to"    | null  |

  @id:other-routes-keep-access
  Scenario Outline: <route> leaves every access setting in force
    Given a group "people" with alice, bob and carol
    And a group "staff" with dave
    And a group "banned" with bob
    And a table "cases" with title: text, to: text and {"read_group": "${people.id}", "write_group": "${people.id}", "read_scope": "own", "audience_column": "to", "mutate_scope": "own", "mutate_group": "${staff.id}", "deny_group": "${banned.id}"}
    And alice has created "hers"
    When the owner calls <route> with <body>
    Then the answer is 200
    When the owner calls tables/list
    Then the answer has {"tables": [{"read_group": "${people.id}", "write_group": "${people.id}", "read_scope": "own", "audience_column": "to", "mutate_scope": "own", "mutate_group": "${staff.id}", "deny_group": "${banned.id}"}]}
    When bob calls records/create with {}
    Then the answer is 404
    When carol calls records/get on "hers" with {"consistent": true}
    Then the answer is 404

    Examples:
      | route       | body                              |
      | columns/add | {"name": "extra", "type": "text"} |
      | notify/set  | {"new_row_email": "off"}          |
      | sorts/set   | {"sorts": []}                     |

  @id:other-routes-keep-anon-read
  Scenario: Only access/set closes a table to visitors
    Given a table "feed" with title: text and {"anon_read": true}
    And the owner has called columns/add with {"name": "extra", "type": "text"}
    And the owner has called notify/set with {"new_row_email": "off"}
    And the owner has called sorts/set with {"sorts": ["title"]}
    When the owner calls tables/list
    Then the answer has {"tables": [{"anon_read": true}]}
    When a visitor calls records/list with {}
    Then the answer is 200
