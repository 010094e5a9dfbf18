Feature: Before row-level access is available

  Background:
    Given row-level access is not available yet
    And a table "notes" with title: text, to: text

  @id:scope @covers:tables/create:400:bad_request @covers:access/set:400:bad_request
  Scenario Outline: A scope of "own" is refused until the switch, and accepted after it
    When the owner calls access/set with {"read_group": null, "write_group": null, "<setting>": "own"}
    Then the answer is 400 bad_request
    And the answer says "row-level access is not available yet"
    When the owner calls tables/create with {"table": "more", "columns": ${notes.columns}, "read_group": null, "write_group": null, "<setting>": "own"}
    Then the answer is 400 bad_request
    And the answer says "row-level access is not available yet"
    And nothing else was written
    When row-level access is available
    And the owner calls access/set with {"read_group": null, "write_group": null, "<setting>": "own"}
    Then the answer has {"<setting>": "own"}
    When the owner calls tables/create with {"table": "more", "columns": ${notes.columns}, "read_group": null, "write_group": null, "<setting>": "own"}
    Then the answer has {"table": {"<setting>": "own"}}

    Examples:
      | setting      |
      | read_scope   |
      | mutate_scope |

  @id:group @covers:tables/create:400:bad_request @covers:access/set:400:bad_request
  Scenario Outline: A row-level group is refused until the switch, and accepted after it
    Given an empty group "team"
    When the owner calls access/set with {"read_group": null, "write_group": null, "<setting>": "${team.id}"}
    Then the answer is 400 bad_request
    And the answer says "row-level access is not available yet"
    When the owner calls tables/create with {"table": "more", "columns": ${notes.columns}, "read_group": null, "write_group": null, "<setting>": "${team.id}"}
    Then the answer is 400 bad_request
    And the answer says "row-level access is not available yet"
    And nothing else was written
    When row-level access is available
    And the owner calls access/set with {"read_group": null, "write_group": null, "<setting>": "${team.id}"}
    Then the answer has {"<setting>": "${team.id}"}

    Examples:
      | setting      |
      | mutate_group |
      | deny_group   |

  @id:audience @covers:tables/create:400:bad_request
  Scenario: An audience column is refused until the switch, and accepted after it
    When the owner calls tables/create with {"table": "more", "columns": ${notes.columns}, "read_group": null, "write_group": null, "audience_column": "to"}
    Then the answer is 400 bad_request
    And the answer says "row-level access is not available yet"
    When row-level access is available
    And the owner calls tables/create with {"table": "more", "columns": ${notes.columns}, "read_group": null, "write_group": null, "audience_column": "to"}
    Then the answer has {"table": {"audience_column": "to"}}

  @id:defaults
  Scenario: The five settings are shown at their defaults, and accepted at them
    When the owner calls tables/list
    Then the answer has {"tables": [{"read_scope": "all", "audience_column": null, "mutate_scope": "owner", "mutate_group": null, "deny_group": null}]}
    When the owner calls access/set with ${answer.tables[0]}
    Then the answer has {"read_scope": "all", "audience_column": null, "mutate_scope": "owner", "mutate_group": null, "deny_group": null}
    When the owner calls tables/create with {"table": "more", "columns": ${notes.columns}, "read_group": null, "write_group": null, "read_scope": "all", "audience_column": null, "mutate_scope": "owner", "mutate_group": null, "deny_group": null}
    Then the answer is 200

  @id:table-level-access
  Scenario: The read group, the write group and anon_read do not wait for the switch
    Given an empty group "nobody_else"
    When the owner calls access/set with {"read_group": null, "write_group": "${nobody_else.id}", "anon_read": true}
    Then the answer has {"write_group": "${nobody_else.id}", "anon_read": true}
    When alice calls records/create with {}
    Then the answer is 404 not_found

  @id:submitter-filter @covers:records/list:400:bad_request
  Scenario: The submitter is no filter until the switch
    Given alice has created "hers" with {"title": "a"}
    And bob has created "his" with {"title": "b"}
    When the owner calls records/list with {"eq": {"_submitter_user_id": "${alice.id}"}}
    Then the answer is 400 bad_request
    When alice calls records/list with {"eq": {"_submitter_user_id": "${alice.id}"}}
    Then the answer is 400 bad_request
    And alice lists his with {"eq": {"title": "b"}}
    When row-level access is available
    Then the owner lists hers with {"eq": {"_submitter_user_id": "${alice.id}"}}

  @id:enforced-afterwards
  Scenario: After the switch the settings hold for a table and records from before it
    Given alice has created "hers"
    And bob has created "his"
    And row-level access is available
    And the owner has called access/set with {"read_group": null, "write_group": null, "read_scope": "own", "mutate_scope": "own"}
    Then alice lists hers
    When alice calls records/delete on "his"
    Then the answer is 404 not_found
    When alice calls records/delete on "hers"
    Then the answer is 200
