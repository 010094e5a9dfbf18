Feature: Names of tables and columns, and ids of groups

  Background:
    Given a table "notes" with title: text

  @id:longest-name @covers:limit:name_max
  Scenario: A name may be as long as the limit, and no longer
    When the owner calls columns/add with {"name": "${repeat('a', name_max + 1)}", "type": "text"}
    Then the answer is 400 bad_request
    When the owner calls columns/add with {"name": "${repeat('a', name_max)}", "type": "text"}
    Then the answer is 200
    When the owner calls tables/create with {"table": "${repeat('t', name_max + 1)}", "columns": [{"name": "n", "type": "text"}], "read_group": null, "write_group": null}
    Then the answer is 400 bad_request
    When the owner calls tables/create with {"table": "more", "columns": [{"name": "${repeat('c', name_max + 1)}", "type": "text"}], "read_group": null, "write_group": null}
    Then the answer is 400 bad_request
    When the owner calls tables/create with {"table": "${repeat('t', name_max)}", "columns": [{"name": "${repeat('c', name_max)}", "type": "text"}], "read_group": null, "write_group": null}
    Then the answer is 200
    When alice calls records/create with {"fields": {"${repeat('c', name_max)}": "fits"}}
    Then the answer has {"record": {"${repeat('c', name_max)}": "fits"}}
    And nothing else was written

  @id:good-name @covers:limit:name_pattern
  Scenario Outline: A name that fits the pattern serves for a table and for a column
    Then ${'<name>'} matches "${name_pattern}"
    When the owner calls columns/add with {"name": "<name>", "type": "text"}
    Then the answer is 200
    When the owner calls tables/create with {"table": "<name>", "columns": [{"name": "<name>", "type": "text"}], "read_group": null, "write_group": null}
    Then the answer is 200
    Given alice has created "first" with {"<name>": "kept"}
    Then the record "first" has {"<name>": "kept"}

    Examples:
      | case                    | name   |
      | one letter              | z      |
      | digits and underscores  | a0__9_ |
      | like a route            | list   |
      | like another route      | create |
      | like an operator        | not    |
      | like a reserved name    | id_pk  |
      | like a field's own name | key    |

  @id:bad-name @covers:limit:name_pattern @covers:tables/create:400:bad_request @covers:columns/add:400:bad_request
  Scenario Outline: A name outside the pattern is refused for a table and for a column
    When the owner calls columns/add with {"name": <name>, "type": "text"}
    Then the answer is 400 bad_request
    When the owner calls tables/create with {"table": <name>, "columns": [{"name": "n", "type": "text"}], "read_group": null, "write_group": null}
    Then the answer is 400 bad_request
    When the owner calls tables/create with {"table": "more", "columns": [{"name": "n", "type": "text"}, {"name": <name>, "type": "text"}], "read_group": null, "write_group": null}
    Then the answer is 400 bad_request
    When the owner calls tables/list
    Then the answer has {"tables": [${notes}]}
    And the answer's tables[0].name matches "${name_pattern}"

    Examples:
      | case             | name       |
      | empty            | ""         |
      | capital first    | "Todos"    |
      | capital later    | "toDos"    |
      | digit first      | "1st"      |
      | underscore first | "_todos"   |
      | hyphen           | "to-dos"   |
      | dot              | "to.dos"   |
      | hash             | "to#dos"   |
      | trailing space   | "todos "   |
      | trailing newline | "todos\\n" |
      | accent           | "café"     |
      | a number         | 7          |

  @id:reserved-column @covers:tables/create:400:bad_request @covers:columns/add:400:bad_request
  Scenario Outline: No column takes a name that the service keeps for itself
    When the owner calls columns/add with {"name": "<name>", "type": "text"}
    Then the answer is 400 bad_request
    When the owner calls tables/create with {"table": "more", "columns": [{"name": "n", "type": "text"}, {"name": "<name>", "type": "text"}], "read_group": null, "write_group": null}
    Then the answer is 400 bad_request
    When the owner calls tables/list
    Then the answer has {"tables": [${notes}]}

    Examples:
      | name               |
      | id                 |
      | pk                 |
      | created_sort       |
      | _version           |
      | _submitter_user_id |

  @id:storage-words
  Scenario: Other words that a store might use are ordinary column names
    Given a table "words" with sk: text, ttl: integer, data: json, fields: text, version: integer, name: text, ok: boolean
    And alice has created "first" with {"sk": "a", "ttl": 1, "data": [2], "fields": "b", "version": 9, "name": "c", "ok": false}
    Then the record "first" has {"sk": "a", "ttl": 1, "data": [2], "fields": "b", "version": 9, "name": "c", "ok": false, "_version": 1}
    And alice lists first

  # A test cannot choose a real group's id, so only the refused side of the length limit can be seen.
  @id:bad-group-id @covers:tables/create:400:bad_request @covers:access/set:400:bad_request
  Scenario Outline: None of the four groups takes an id that is malformed or unknown
    When the owner calls access/set with {"read_group": <id>, "write_group": null}
    Then the answer is 400 bad_request
    When the owner calls access/set with {"read_group": null, "write_group": <id>}
    Then the answer is 400 bad_request
    When the owner calls access/set with {"read_group": null, "write_group": null, "mutate_group": <id>}
    Then the answer is 400 bad_request
    When the owner calls access/set with {"read_group": null, "write_group": null, "deny_group": <id>}
    Then the answer is 400 bad_request
    When the owner calls tables/create with {"table": "more", "columns": ${notes.columns}, "read_group": <id>, "write_group": null}
    Then the answer is 400 bad_request
    When the owner calls tables/create with {"table": "more", "columns": ${notes.columns}, "read_group": null, "write_group": <id>}
    Then the answer is 400 bad_request
    When the owner calls tables/create with {"table": "more", "columns": ${notes.columns}, "read_group": null, "write_group": null, "mutate_group": <id>}
    Then the answer is 400 bad_request
    When the owner calls tables/create with {"table": "more", "columns": ${notes.columns}, "read_group": null, "write_group": null, "deny_group": <id>}
    Then the answer is 400 bad_request
    When the owner calls tables/list
    Then the answer has {"tables": [${notes}]}

    Examples:
      | case       | id            |
      | empty      | ""            |
      | blank      | " "           |
      | hyphen     | "my-group"    |
      | accent     | "équipe"      |
      | a boolean  | false         |
      | empty list | []            |
      | unknown    | "NeverMade00" |

    @covers:limit:group_id_max
    Examples:
      | case     | id                                 |
      | too long | "${repeat('g', group_id_max + 1)}" |

  @id:unusable-group @covers:tables/create:400:bad_request @covers:access/set:400:bad_request
  Scenario Outline: Each of the four groups has to be active, and the owner's own
    Given an empty group "good"
    And an empty group "old"
    And the group "old" is archived
    And a group "foreign" owned by alice with the owner
    When the owner calls access/set with {<others>, "<setting>": "${old.id}"}
    Then the answer is 400 bad_request
    When the owner calls access/set with {<others>, "<setting>": "${foreign.id}"}
    Then the answer is 400 bad_request
    When the owner calls tables/create with {"table": "more", "columns": ${notes.columns}, <others>, "<setting>": "${old.id}"}
    Then the answer is 400 bad_request
    When the owner calls tables/create with {"table": "more", "columns": ${notes.columns}, <others>, "<setting>": "${foreign.id}"}
    Then the answer is 400 bad_request
    And nothing else was written
    When the owner calls access/set with {<others>, "<setting>": "${good.id}"}
    Then the answer has {"<setting>": "${good.id}"}
    When the owner calls tables/create with {"table": "more", "columns": ${notes.columns}, <others>, "<setting>": "${good.id}"}
    Then the answer has {"table": {"<setting>": "${good.id}"}}

    Examples:
      | setting      | others                                          |
      | read_group   | "write_group": "${good.id}"                     |
      | write_group  | "read_group": "${good.id}"                      |
      | mutate_group | "read_group": "${good.id}", "write_group": null |
      | deny_group   | "read_group": null, "write_group": "${good.id}" |

  @id:group-archived-since @covers:access/set:400:bad_request
  Scenario: A group that the table has already cannot be sent again once it is archived
    Given an empty group "team"
    And the owner has called access/set with {"read_group": "${team.id}", "write_group": null}
    And the group "team" is archived
    When the owner calls access/set with {"read_group": "${team.id}", "write_group": null}
    Then the answer is 400 bad_request
    When the owner calls access/set with {"read_group": null, "write_group": null}
    Then the answer has {"read_group": null}
