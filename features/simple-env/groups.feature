Feature: Sharing a set through its groups
  The owner names one group that may read and one that may write. Null means nobody else.

  Background:
    Given a set "prod" holding {"KEY": "value"}
    And a group "team" with alice

  @id:attach @covers:<setting>/set:json @covers:<setting>/get:json
  Scenario Outline: The <setting> is set and cleared by itself, on one set
    Given an empty group "others"
    And the set's <other> is "others"
    And a set "staging"
    And the calls are about "prod"
    When the owner calls <setting>/get
    Then the answer is 200
    And the answer has {"<setting>": null}
    When the owner calls <setting>/set with {"group": "${team.id}"}
    Then the answer is 200
    And the answer has {"id": "${prod.id}", "<setting>": "${team.id}"}
    When the owner calls <setting>/get
    Then the answer has {"<setting>": "${team.id}"}
    When the owner calls <other>/get
    Then the answer has {"<other>": "${others.id}"}
    And no set has changed otherwise
    When the owner calls <setting>/set with {"group": null}
    Then the answer has {"id": "${prod.id}", "<setting>": null}
    When the owner calls <setting>/get
    Then the answer has {"<setting>": null}
    And no set has changed otherwise

    Examples:
      | setting     | other       |
      | read_group  | write_group |
      | write_group | read_group  |

  @id:markdown @covers:<setting>/set:markdown @covers:<setting>/get:markdown
  Scenario Outline: The Markdown forms of the <setting> name the set and the group
    When the owner calls <setting>/set in Markdown with {"group": "${team.id}"}
    Then the answer is 200
    And the answer says "Env set ${prod.id}"
    When the owner calls <setting>/get in Markdown
    Then the answer is 200
    And the body contains "OK"
    And the body contains "${team.id}"

    Examples:
      | setting     |
      | read_group  |
      | write_group |

  @id:bad-request @covers:read_group/set:400:bad_request @covers:write_group/set:400:bad_request
  Scenario Outline: A request with <case> changes no access
    Given a group "hers" owned by alice with the owner
    And an empty group "retired"
    And the group "retired" is archived
    And the set's read_group is "team"
    And the set's write_group is "team"
    When the owner calls read_group/set <request>
    Then the answer is 400 bad_request
    When the owner calls write_group/set <request>
    Then the answer is 400 bad_request
    When the owner calls list
    Then the answer has {"items": [{"read_group": "${team.id}", "write_group": "${team.id}"}]}

    Examples:
      | case                      | request                                        |
      | no body                   |                                                |
      | broken JSON               | with {"group":                                 |
      | a bare null               | with null                                      |
      | no key                    | with {}                                        |
      | a misspelled key          | with {"groups": null}                          |
      | the setting's name as key | with {"read_group": null, "write_group": null} |
      | an empty string           | with {"group": ""}                             |
      | a number                  | with {"group": 7}                              |
      | false                     | with {"group": false}                          |
      | an array                  | with {"group": ["${team.id}"]}                 |
      | no group id               | with {"group": "not a group!"}                 |
      | an unknown group          | with {"group": "${altered(team.id, 50)}"}      |
      | someone else's group      | with {"group": "${hers.id}"}                   |
      | an archived group         | with {"group": "${retired.id}"}                |

  @id:next-call
  Scenario Outline: A change of the <setting> holds from the very next call
    Given a group "others" with bob
    When alice calls <call>
    Then the answer is 404
    Given the set's <setting> is "team"
    When alice calls <call>
    Then the answer is 200
    Given the set's <setting> is "others"
    When alice calls <call>
    Then the answer is 404
    When bob calls <call>
    Then the answer is 200
    Given the set's <setting> is null
    When bob calls <call>
    Then the answer is 404
    When the owner calls <call>
    Then the answer is 200

    Examples:
      | case  | setting     | call                         |
      | get   | read_group  | get                          |
      | set   | write_group | set with {"A": 1}            |
      | patch | write_group | patch with {"set": {"A": 1}} |

  @id:membership
  Scenario Outline: Access follows the membership of <case>, with no call to the set
    Given the set's read_group is "team"
    And the set's write_group is "team"
    When <case> calls get
    Then the answer is 404
    When <case> joins the group "team"
    And <case> calls get
    Then the answer is 200
    When <case> calls patch with {"set": {"A": 1}}
    Then the answer is 200
    When <case> leaves the group "team"
    And <case> calls get
    Then the answer is 404
    When <case> calls set with {}
    Then the answer is 404
    And the set holds {"KEY": "value", "A": 1}

    Examples:
      | case        |
      | bob         |
      | the backend |

  @id:archived-later
  Scenario: A group that is archived while in use shuts out its members, and not the owner
    Given the set's read_group is "team"
    And alice has called get
    When the group "team" is archived
    And alice calls get
    Then the answer is 404
    And the set holds {"KEY": "value"}
    When the owner calls read_group/set with {"group": "${team.id}"}
    Then the answer is 400 bad_request
    When the owner calls read_group/set with {"group": null}
    Then the answer is 200

  @id:members-write
  Scenario: A member's write lands in the owner's set, and leaves its owner and groups alone
    Given a group "readers" with bob
    And the set's read_group is "readers"
    And the set's write_group is "team"
    When alice calls set with {"A": 1, "B": 2}
    Then the answer has {"id": "${prod.id}", "key_count": 2}
    When alice calls patch with {"unset": ["A"]}
    Then the answer has {"id": "${prod.id}", "key_count": 1}
    When bob calls get
    Then ${answer} is {"B": 2}
    When alice calls list
    Then the answer has {"items": []}
    And no set has changed otherwise

  @id:one-set-only
  Scenario: A group opens only the sets that name it
    Given the set's read_group is "team"
    And a set "private" holding {"KEY": "other"}
    When alice calls get on "prod"
    Then ${answer} is {"KEY": "value"}
    When alice calls get on "private"
    Then the answer is the uniform 404

  @id:box-is-only-its-app
  Scenario: A box gains nothing from its owner's membership, nor from another app's
    Given a group "servers" with the owner and the backend of another app
    And the set's read_group is "servers"
    And the set's write_group is "servers"
    When the backend calls get
    Then the answer is 404
    When the backend calls patch with {"set": {"A": 1}}
    Then the answer is 404
    When the backend of another app calls get
    Then the answer is 200

  @id:no-self-service
  Scenario Outline: Nobody attaches a group of their own as the <setting> of another's set
    Given a group "hers" owned by alice with alice
    When alice calls <setting>/set with {"group": "${hers.id}"}
    Then the answer is 404 not_found
    And the answer equals that for an unknown set
    And no set has changed otherwise

    Examples:
      | setting     |
      | read_group  |
      | write_group |

  # The manual does not say whether the body or the caller is checked first.
  @id:bad-body-from-outsider
  Scenario Outline: An outsider's malformed <route> does not reveal the set
    When bob calls <route> with <body>
    Then the answer is 400 bad_request or 404
    And the answer equals that for an unknown set

    Examples:
      | route           | body                                 |
      | set             | []                                   |
      | patch           | {}                                   |
      | read_group/set  | {}                                   |
      | write_group/set | {"group": "${altered(team.id, 50)}"} |

  @id:writers-learn-nothing
  Scenario Outline: <case> may write without reading, under the owner's body rules
    Given a group "writers" with <case>
    And the set's write_group is "writers"
    And the owner has called set with {"HIDDENKEY": "hiddenvalue", "N": 1.50}
    When <case> calls patch with {"set": {"A": 2.50}}
    Then the answer has {"key_count": 3}
    And the answer does not say "hidden"
    When <case> calls patch in Markdown with {"unset": ["ABSENT"]}
    Then the answer is 200
    And the answer does not say "hidden"
    When <case> calls patch with {}
    Then the answer is 400 bad_request
    When <case> calls set with []
    Then the answer is 400 bad_request
    When the owner calls get
    Then the body contains "1.50"
    And the body contains "2.50"

    Examples:
      | case        |
      | bob         |
      | the backend |

  @id:emptied-set-keeps-groups
  Scenario Outline: A set that <route> has emptied is still shared
    Given the set's read_group is "team"
    And the set's write_group is "team"
    And the owner has called <route> with <body>
    When alice calls get
    Then the answer is 200
    And ${answer} is {}
    When alice calls set with {"A": 1}
    Then the answer is 200

    Examples:
      | route | body               |
      | set   | {}                 |
      | patch | {"unset": ["KEY"]} |

  @id:archived-for-a-box
  Scenario: An archived group admits no box
    Given a group "servers" with the backend
    And the set's read_group is "servers"
    And the set's write_group is "servers"
    And the backend has called get
    And the group "servers" is archived
    When the backend calls get
    Then the answer is 404
    When the backend calls set with {}
    Then the answer is 404
    When the backend calls patch with {"unset": ["KEY"]}
    Then the answer is 404

  @id:box-cut-off-from-writing
  Scenario: Clearing the write group stops a box's next write, and leaves its reads
    Given a group "servers" with the backend
    And the set's read_group is "servers"
    And the set's write_group is "servers"
    And the backend has called set with {"A": 1}
    And the set's write_group is null
    When the backend calls set with {}
    Then the answer is 404
    When the backend calls patch with {"unset": ["A"]}
    Then the answer is 404
    When the backend calls get
    Then ${answer} is {"A": 1}

  @id:group-of-two-sets
  Scenario: Deleting one set leaves its group working for another
    Given the set's read_group is "team"
    And a set "staging" holding {"A": 1}
    And the set's read_group is "team"
    And the owner has called delete on "staging"
    When alice calls get on "prod"
    Then ${answer} is {"KEY": "value"}
