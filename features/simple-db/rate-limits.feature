Feature: Rate limits
  The service has none of its own. An owner may put a limiter on an app, which holds back others who call through it.

  Background:
    Given a table "notes" with title: text, photo: file and {"mutate_scope": "own"}
    And alice has uploaded "picture"
    And alice has created "first" with {"title": "the first note of them all", "photo": {"upload": "${picture.upload_id}"}}

  @id:limited @covers:<route>:429:rate_limited
  Scenario Outline: <route> is held back over the limit, but never for the owner
    Given the app is limited to 1 request in 1 hour
    And alice has called records/list with {}
    When alice calls <route> <request>
    Then the answer is 429 rate_limited
    And ${headers['retry-after']} matches "^(\\d{1,4}|\\w{3}, .+ GMT)$"
    And nothing else was written
    When the owner through the app calls <route> <request>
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

  @id:new-database @covers:apps/create:429:rate_limited
  Scenario: apps/create is held back too, before anyone asks who may call it
    Given the app is limited to 1 request in 1 hour
    And alice has called records/list with {}
    When alice calls apps/create
    Then the answer is 429 rate_limited
    And ${headers['retry-after']} matches "^(\\d{1,4}|\\w{3}, .+ GMT)$"
    When the owner through the app calls apps/create
    Then the answer is 409 db_already_exists

  @id:boundary
  Scenario: As many calls pass as the policy says, and the owner's use up none of them
    Given the app is limited to 3 requests in 1 hour
    And 4 times: the owner through the app calls records/create with {}
    And 4 times: the owner calls records/create with {}
    When 3 times at once: alice calls records/create with {}
    Then every answer is 200
    When alice calls records/create with {}
    Then the answer is 429 rate_limited
    When alice calls records/create in Markdown with {}
    Then the answer is 429
    And ${headers['retry-after']} matches "."
    And nothing else was written

  @id:visitors
  Scenario: Signed-out visitors are held back as well
    Given the owner has called access/set with {"read_group": null, "write_group": null, "anon_read": true}
    And the app is limited to 1 request in 1 hour
    And a visitor has called records/list with {}
    When a visitor calls records/list with {}
    Then the answer is 429 rate_limited

  @id:only-through-the-app
  Scenario: Calls that do not come through the app are neither counted nor held back
    Given a table "elsewhere" in another app with title: text
    And the app is limited to 1 request in 1 hour
    When alice with their own token calls records/list on "notes" with {}
    Then the answer is 404
    When alice through another app calls records/list on "notes" with {}
    Then the answer is 404
    When alice through another app calls records/list on "elsewhere" with {}
    Then the answer is 200
    When alice calls records/list on "notes" with {}
    Then the answer is 200
    When alice calls records/list on "notes" with {}
    Then the answer is 429 rate_limited
    When alice through another app calls records/list on "elsewhere" with {}
    Then the answer is 200
    When alice with their own token calls records/list on "notes" with {}
    Then the answer is 404

  @id:next-window
  Scenario: The next window lets calls through again
    Given the app is limited to 1 request in 1 second
    And alice has called records/list with {}
    When 2100 ms really pass
    And alice calls records/list with {}
    Then the answer is 200

  @id:none-by-default
  Scenario Outline: Without a policy, a burst by <case> is served in full
    Given the owner has called access/set with {"read_group": null, "write_group": null, "anon_read": true}
    When 70 times at once: <case> calls records/get with {"consistent": true}
    Then every answer is 200

    Examples:
      | case      |
      | alice     |
      | a visitor |

  @id:owners-own-token
  Scenario: A spent limit does not hold back the owner's own token
    Given the app is limited to 1 request in 1 hour
    And alice has called records/list with {}
    When alice calls records/list with {}
    Then the answer is 429 rate_limited
    When the owner calls records/list with {}
    Then the answer is 200

  @id:contended-calls-count-once
  Scenario: Calls that race for one key, or with changes of their table, count once each
    Given the app is limited to 60 requests in 1 hour
    When at once:
      | 30 | alice calls records/create with {"key": "k${i // 6}"}              |
      | 4  | the owner calls columns/add with {"name": "c${i}", "type": "text"} |
      | 30 | alice calls records/create with {}                                 |
    # Five keys, thirty plain creates and a column: the other columns may lose their race.
    Then at least 36 answers are 200 and the rest are 409 key_exists or 500 internal
