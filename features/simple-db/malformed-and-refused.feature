Feature: A bad body from a caller who would be refused anyway

  Background:
    Given an empty group "closed"
    And a table "notes" with title: text, to: text, photo: file and {"read_group": "${closed.id}", "write_group": "${closed.id}", "read_scope": "own", "audience_column": "to"}
    And the owner has created "first" with {"title": "kept"}

  @id:shape-comes-first @covers:<route>:400:bad_request
  Scenario Outline: On one record, a malformed body is a 400 before access or existence is looked at
    When alice calls <route> with <body>
    Then the answer is 400 bad_request
    And the answer equals that for an unknown table
    When the owner calls <route> on an unknown record with <body>
    Then the answer is 400 bad_request

    Examples:
      | case                  | route          | body                                        |
      | unparseable get       | records/get    | {"consistent":                              |
      | unknown get option    | records/get    | {"consistant": true}                        |
      | unparseable update    | records/update | {"fields":                                  |
      | unknown update option | records/update | {"fields": {"title": "x"}, "ifVersion": 1}  |
      | bad update version    | records/update | {"fields": {"title": "x"}, "if_version": 0} |
      | unparseable delete    | records/delete | {"if_version":                              |
      | unknown delete option | records/delete | {"ifVersion": 1}                            |
      | bad delete version    | records/delete | {"if_version": "1"}                         |

  # The manual puts a malformed body first, and also gives these callers a 404 for everything.
  @id:unparseable
  Scenario Outline: On other routes, the answer to an unparseable body reveals nothing
    When <caller> calls <route> with {"cut":
    Then the answer is 400 bad_request or 404 not_found
    And the answer equals that for an unknown <thing>

    Examples:
      | route          | caller                     | thing |
      | tables/create  | alice with their own token | app   |
      | tables/list    | alice with their own token | app   |
      | columns/add    | alice                      | table |
      | access/set     | alice                      | table |
      | notify/set     | alice                      | table |
      | sorts/set      | alice                      | table |
      | records/create | alice                      | table |
      | records/list   | alice                      | table |
      | upload/start   | alice                      | table |
      | files/download | alice                      | table |

  # Only someone who knows the table could tell that these bodies are wrong.
  @id:wrong-for-this-table
  Scenario Outline: A body that is wrong only for this table does not reveal the table
    When alice calls <route> with <body>
    Then the answer is 400 bad_request or 404 not_found
    And the answer equals that for an unknown table
    When the owner through another app calls <route> with <body>
    Then the answer is 400 bad_request or 404 not_found
    And the answer equals that for an unknown table
    When the owner calls <route> with <body>
    Then the answer is 400 bad_request

    Examples:
      | case                     | route          | body                                                                  |
      | unknown column           | records/create | {"fields": {"rank": 1}}                                               |
      | wrong type               | records/create | {"fields": {"title": 1}}                                              |
      | bad address              | records/create | {"fields": {"to": "someone"}}                                         |
      | unknown column to update | records/update | {"fields": {"rank": 1}}                                               |
      | increment of text        | records/update | {"inc": {"title": 1}}                                                 |
      | unknown filter           | records/list   | {"eq": {"rank": 1}}                                                   |
      | unknown where            | records/list   | {"where": {"rank": 1}}                                                |
      | undeclared sort          | records/list   | {"sort": {"by": "title", "dir": "asc"}}                               |
      | unknown new sort         | sorts/set      | {"sorts": ["rank"]}                                                   |
      | another audience         | access/set     | {"read_group": null, "write_group": null, "audience_column": "title"} |
      | visitors and own rows    | access/set     | {"read_group": null, "write_group": null, "anon_read": true}          |

  @id:banned-creator
  Scenario: A banned caller's create is refused whatever its fields hold
    Given a group "banned" with alice
    And the owner has called access/set with {"read_group": null, "write_group": null, "deny_group": "${banned.id}"}
    When alice calls records/create with {"fields": {"rank": 1}}
    Then the answer is 404 not_found
    When alice calls records/create with {"fields": {"to": "${bob.id}"}}
    Then the answer is 404 not_found
    # The manual says both that a malformed body comes first, and that no body helps a banned caller.
    When alice calls records/create with {"fields":
    Then the answer is 400 bad_request or 404 not_found
    And nothing else was written
