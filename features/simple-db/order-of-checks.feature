Feature: Which refusal wins on a record
  A conflict is the last thing to be checked, so it reaches only a well-formed call from someone who may write.

  @id:bad-request-before-conflict
  Scenario Outline: A call that is both malformed and in conflict is a bad request
    Given a table "tasks" with t: text, n: integer
    And the owner has created "task" under the key "k" with {"t": "Open"}
    When the owner calls records/<route> with <body>
    Then the answer is 400 bad_request
    And the record "task" has ${task}

    Examples:
      | case                          | route  | body                                                               |
      | taken key and unknown column  | create | {"key": "k", "fields": {"colour": "red"}}                          |
      | taken key and wrong type      | create | {"key": "k", "fields": {"n": "x"}}                                 |
      | taken key and large fields    | create | {"key": "k", "fields": {"t": "${repeat('x', fields_bytes)}"}}      |
      | old version and wrong type    | update | {"if_version": 9, "fields": {"n": "x"}}                            |
      | old version and no change     | update | {"if_version": 9}                                                  |
      | old version and bad if        | update | {"if_version": 9, "fields": {"n": 1}, "if": {"colour": "red"}}     |
      | old version and large fields  | update | {"if_version": 9, "fields": {"t": "${repeat('x', fields_bytes)}"}} |
      | failed if and bad inc         | update | {"if": {"t": "Shut"}, "inc": {"t": 1}}                             |
      | failed if and bad second if   | update | {"if": {"t": "Shut", "zone": 1}, "inc": {"n": 1}}                  |
      | old version and unknown field | delete | {"if_version": 9, "force": true}                                   |

  @id:not-found-before-conflict
  Scenario Outline: Someone who may not change a record gets the uniform 404, whatever their conditions
    Given a table "tasks" with t: text, n: integer and <settings>
    And alice has created "task" with {"t": "Open", "n": 9223372036854775807}
    When <caller> calls records/update with {"fields": {"t": "Mine"}, "if_version": 9}
    Then the answer is the uniform 404
    When <caller> calls records/update with {"fields": {"t": "Mine"}, "if": {"t": "Shut"}}
    Then the answer is 404 not_found
    And the answer equals that for an unknown record
    When <caller> calls records/update with {"fields": {"t": "Mine"}, "if_version": 1, "if": {"t": "Open"}}
    Then the answer is 404 not_found
    When <caller> calls records/update with {"inc": {"n": 1}}
    Then the answer is 404 not_found
    When <caller> calls records/delete with {"if_version": 9}
    Then the answer is the uniform 404
    When <caller> calls records/delete with {"if_version": 1}
    Then the answer is 404 not_found
    When <writer> calls records/update with {"fields": {"t": "Mine"}, "if_version": 9}
    Then the answer is 409 version_conflict
    And the record "task" has ${task}

    Examples:
      | case                | settings                                     | caller                        | writer    |
      | author              | {}                                           | alice                         | the owner |
      | not the author      | {"mutate_scope": "own"}                      | bob                           | alice     |
      | hidden record       | {"mutate_scope": "own", "read_scope": "own"} | bob                           | alice     |
      | through another app | {}                                           | the owner through another app | the owner |

  @id:missing-record
  Scenario: A missing record is never a conflict, and a condition on null does not create it
    Given a table "tasks" with t: text, n: integer
    And alice has created "task"
    And the owner has called records/delete
    When the owner calls records/update with {"fields": {"t": "Back"}, "if_version": 1}
    Then the answer is the uniform 404
    When the owner calls records/update with {"fields": {"t": "Back"}, "if": {"t": "Open"}}
    Then the answer is 404 not_found
    When the owner calls records/update with {"fields": {"t": "Back"}, "if": {"t": null}}
    Then the answer is 404 not_found
    When the owner calls records/update on an unknown record with {"inc": {"n": 1}}
    Then the answer is 404 not_found
    When the owner calls records/delete with {"if_version": 2}
    Then the answer is the uniform 404
    And nothing else was written

  @id:author-shut-out
  Scenario Outline: An author who may no longer write gets no conflict on their own record or key
    Given a group "banned" with alice
    And an empty group "nobody_at_all"
    And a table "tasks" with t: text and {"mutate_scope": "own"}
    And alice has created "task" under the key "k"
    When alice calls records/create with {"key": "k"}
    Then the answer is 409 key_exists
    When alice calls records/delete with {"if_version": 9}
    Then the answer is 409 version_conflict
    Given the owner has called access/set with {"read_group": null, <change>}
    When alice calls records/create with {"key": "k"}
    Then the answer is the uniform 404
    When alice calls records/update with {"fields": {"t": "x"}, "if_version": 9}
    Then the answer is 404 not_found
    When alice calls records/update with {"fields": {"t": "x"}, "if": {"t": "y"}}
    Then the answer is 404 not_found
    When alice calls records/delete with {"if_version": 9}
    Then the answer is 404 not_found

    Examples:
      | case               | change                                            |
      | denied             | "write_group": null, "deny_group": "${banned.id}" |
      | out of write group | "write_group": "${nobody_at_all.id}"              |

  @id:staff-get-conflicts
  Scenario: A member of the mutate group gets the conflicts that the owner would
    Given a group "staff" with bob
    And a table "tasks" with t: text and {"mutate_group": "${staff.id}", "mutate_scope": "own"}
    And alice has created "task"
    When bob calls records/update with {"fields": {"t": "x"}, "if_version": 9}
    Then the answer is 409 version_conflict
    When bob calls records/update with {"fields": {"t": "x"}, "if": {"t": "y"}}
    Then the answer is 409 condition_failed
    When bob calls records/delete with {"if_version": 9}
    Then the answer is 409 version_conflict
    And the record "task" has ${task}
