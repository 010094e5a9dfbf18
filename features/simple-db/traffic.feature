Feature: The owner's traffic balance
  The owner of a database pays for every call to it. With nothing left, the owner is told so and everyone else finds nothing.

  Background:
    Given a table "notes" with title: text, photo: file and {"mutate_scope": "own"}
    And alice has uploaded "picture"
    And alice has created "first" with {"title": "the first note of them all", "photo": {"upload": "${picture.upload_id}"}}

  @id:used-up @covers:<route>:503:out_of_traffic_credits @covers:limit:traffic
  Scenario Outline: <route> stops until the owner tops up
    Given the owner's traffic is used up
    When the owner calls <route> <request>
    Then the answer is 503 out_of_traffic_credits
    When the owner through the app calls <route> <request>
    Then the answer is 503 out_of_traffic_credits
    When alice calls <route> <request>
    Then the answer is the uniform 404
    Given the owner's traffic is topped up
    Then nothing else was written
    When the owner calls <route> <request>
    Then the answer is 200

    Examples:
      | route          | request                                                                                                     |
      | apps/delete    |                                                                                                             |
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

  @id:new-database @covers:apps/create:503:out_of_traffic_credits
  Scenario: No database is made until the owner tops up
    Given the owner's traffic is used up
    When the owner calls apps/create on another app
    Then the answer is 503 out_of_traffic_credits
    When the owner through another app calls apps/create on another app
    Then the answer is 503 out_of_traffic_credits
    When alice through another app calls apps/create on another app
    Then the answer is the uniform 404
    Given the owner's traffic is topped up
    When the owner calls apps/create on another app
    Then the answer is 200

  @id:own-list @covers:apps/list:503:out_of_traffic_credits
  Scenario: A list of apps is paid for by the person who asks
    Given the owner's traffic is used up
    When the owner calls apps/list
    Then the answer is 503 out_of_traffic_credits
    When the owner through the app calls apps/list in Markdown
    Then the answer is 503
    When alice with their own token calls apps/list
    Then the answer is 200
    Given the owner's traffic is topped up
    And alice's traffic is used up
    When alice with their own token calls apps/list
    Then the answer is 503 out_of_traffic_credits
    When the owner calls apps/list
    Then the answer is 200

  @id:others
  Scenario Outline: Nothing is there for <case>
    Given a group "servers" with the backend
    And the owner has called access/set with {"read_group": null, "write_group": null, "anon_read": true, "mutate_group": "${servers.id}"}
    And the owner's traffic is used up
    When <case> calls records/list with {}
    Then the answer is the uniform 404
    When <case> calls records/list with {"count": true}
    Then the answer is 404
    When <case> calls records/get
    Then the answer is 404
    When <case> calls files/download
    Then the answer is 404
    Given the owner's traffic is topped up
    When <case> calls records/list with {}
    Then the answer is 200

    Examples:
      | case        |
      | a visitor   |
      | the backend |

  @id:not-the-callers
  Scenario: The caller's own balance plays no part in someone else's database
    Given alice's traffic is used up
    When alice calls records/create with {}
    Then the answer is 200
    When alice calls records/list with {}
    Then the answer is 200
    When alice calls files/download on "first"
    Then the answer is 200
    When alice calls upload/start with {"content_type": "image/png"}
    Then the answer is 200
    When alice calls records/update on "first" with {"fields": {"title": "new"}}
    Then the answer is 200
    When alice calls records/delete on "first"
    Then the answer is 200

  @id:before-conflicts
  Scenario: An empty balance is told before any conflict
    Given the owner has created "keyed" under the key "only"
    And the owner's traffic is used up
    When the owner calls records/create with {"key": "only"}
    Then the answer is 503 out_of_traffic_credits
    When the owner calls records/update with {"fields": {"title": "new"}, "if_version": 2}
    Then the answer is 503 out_of_traffic_credits
    When the owner calls records/delete with {"if_version": 2}
    Then the answer is 503 out_of_traffic_credits
    When the owner calls apps/create
    Then the answer is 503 out_of_traffic_credits
    When the owner calls tables/create with {"table": "notes", "columns": ${notes.columns}, "read_group": null, "write_group": null}
    Then the answer is 503 out_of_traffic_credits
    When the owner calls columns/add with {"name": "title", "type": "text"}
    Then the answer is 503 out_of_traffic_credits
    When alice calls records/update on "first" with {"fields": {"title": "new"}, "if_version": 2}
    Then the answer is 404

  @id:backend-writes
  Scenario: The backend's writes find nothing either
    Given a group "servers" with the backend
    And the owner has called access/set with {"read_group": null, "write_group": "${servers.id}", "mutate_group": "${servers.id}"}
    And the owner's traffic is used up
    When the backend calls records/create with {}
    Then the answer is 404
    When the backend calls records/update with {"fields": {"title": "new"}}
    Then the answer is 404
    When the backend calls records/delete
    Then the answer is 404
    When the backend calls upload/start with {"content_type": "image/png"}
    Then the answer is 404
