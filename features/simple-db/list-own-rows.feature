Feature: Listing one's own rows
  Under `read_scope: "own"`, sorts, filters, pages and counts all work within what the caller submitted or was sent.

  Rule: Every option narrows the caller's rows, and none widens them

    Background:
      Given a table "mail" with n: integer, to_user: text and {"read_scope": "own", "audience_column": "to_user", "sorts": ["_created_at_ms", "n"]}
      And these records:
        | name     | by    | n | to_user       |
        | written  | alice | 5 |               |
        | bobs     | bob   | 4 |               |
        | received |       | 1 | "${alice.id}" |
        | for_bob  |       | 2 | "${bob.id}"   |
        | both     | alice | 3 | "${alice.id}" |
        | private  |       | 6 |               |
        | blank    | alice |   |               |

    @id:order
    Scenario: Submitted and received rows come merged in the order asked for, each once
      Then alice lists blank, both, received and written in this order
      And alice lists written, received, both and blank in this order with {"order": "oldest", "limit": 1}
      And alice lists blank, received, both and written in this order with {"sort": {"by": "n", "dir": "asc"}, "limit": 2}
      And alice lists written, both, received and blank in this order with {"sort": {"by": "n", "dir": "desc"}, "limit": 1}
      And carol lists nothing with {"sort": {"by": "n", "dir": "asc"}, "limit": 2}

    @id:filters
    Scenario: No filter reaches a hidden row
      Then alice lists both and written with {"where": {"n": {"gte": 2}}}
      And alice lists both and written with {"where": {"n": {"gte": 2}}, "sort": {"by": "n", "dir": "asc"}, "limit": 1}
      And alice lists nothing with {"eq": {"n": 4}}
      And alice lists nothing with {"where": {"n": 4}, "sort": {"by": "n", "dir": "desc"}}
      And alice lists written with {"where": {"or": [{"n": 4}, {"n": 5}, {"n": 6}]}}
      And alice lists received, both and written with {"where": {"not": {"n": {"is_null": true}}}}
      And alice lists written and blank with {"where": {"to_user": {"is_null": true}}}

    @id:filters-on-people
    Scenario: A filter on the submitter or the audience stays within the caller's rows
      Then alice lists written, both and blank with {"eq": {"_submitter_user_id": "${alice.id}"}}
      And alice lists received with {"eq": {"_submitter_user_id": "${owner.id}"}}
      And alice lists nothing with {"eq": {"_submitter_user_id": "${bob.id}"}}
      And alice lists nothing with {"where": {"_submitter_user_id": "${bob.id}"}}
      And alice lists received with {"where": {"_submitter_user_id": {"ne": "${alice.id}"}}}
      And alice lists received and both with {"eq": {"to_user": "${alice.id}"}}
      And alice lists nothing with {"eq": {"to_user": "${bob.id}"}}
      And the owner lists for_bob with {"eq": {"to_user": "${bob.id}"}}
      And the owner lists bobs with {"eq": {"_submitter_user_id": "${bob.id}"}}

    @id:count
    Scenario: A count covers the caller's rows, each once
      Then alice counts 4
      And bob counts 2
      And carol counts 0
      And the owner counts 7
      And the owner through the app counts 7
      And alice counts 2 with {"where": {"n": {"gte": 2}}, "sort": {"by": "n", "dir": "asc"}}
      And alice counts 1 with {"where": {"or": [{"n": 4}, {"n": 5}]}}
      And alice counts 0 with {"eq": {"_submitter_user_id": "${bob.id}"}}

  Rule: The page limit applies after hidden rows are left out

    @id:behind-many-others
    Scenario: One row behind many of someone else's is found before the walk ends
      Given a table "orders" with item: text and {"read_scope": "own"}
      And alice has created "hers"
      And bob has created 150 records
      Then alice lists hers with {"limit": 5}
      And alice lists hers with {"limit": 5, "order": "oldest"}
      And alice counts 1

  Rule: The rule holds for every reader it binds, in every kind of table

    @id:no-sorts
    Scenario: A table with no sorts shows each caller their own rows only
      Given a table "mail" with to_user: text and {"read_scope": "own", "audience_column": "to_user", "sorts": []}
      And alice has created "written"
      And bob has created "bobs"
      And the owner has created "received" with {"to_user": "${alice.id}"}
      Then alice lists written and received with {"limit": 1}
      And alice counts 2

    @id:backend-and-staff
    Scenario: A backend counts and filters within the app's rows, and staff within all of them
      Given a group "members" with alice and the backend
      And a group "staff" with bob
      And a table "jobs" with n: integer and {"read_scope": "own", "read_group": "${members.id}", "write_group": "${members.id}", "mutate_group": "${staff.id}", "sorts": ["n"]}
      And the backend has created "boxed" with {"n": 1}
      And the owner has created "mine" with {"n": 2}
      And alice has created "hers" with {"n": 3}
      Then a second box lists boxed with {"where": {"n": {"gte": 0}}, "limit": 1}
      And the backend counts 1
      And bob counts 3
      And bob lists hers and mine in this order with {"where": {"n": {"gte": 2}}, "limit": 1}
      And bob lists hers with {"eq": {"_submitter_user_id": "${alice.id}"}}
