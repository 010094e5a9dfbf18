Feature: Apps and tables are kept apart

  @id:same-name-in-two-apps
  Scenario: Tables of one name in two apps share no column, record or key
    Given a table "notes" in another app with rank: integer
    And alice through another app has created "there" under the key "k" with {"rank": 1}
    And a table "notes" with title: text
    And alice has created "here" under the key "k" with {"title": "a"}
    Then alice lists here
    When alice calls records/create with {"fields": {"rank": 2}}
    Then the answer is 400 bad_request
    When the owner calls records/delete on "here"
    Then the answer is 200
    Given the calls are about "there"
    Then alice through another app lists there
    And nothing else was written

  @id:settings-stay-in-their-app
  Scenario: Changing a table leaves its namesake in another app alone
    Given a table "notes" in another app with title: text
    And bob through another app has created "there"
    And a table "notes" with title: text
    And bob has created "here"
    And the owner has called access/set with {"read_group": null, "write_group": null, "read_scope": "own"}
    And the table has gained the column "rank" of integer
    When alice calls records/get on "here" with {"consistent": true}
    Then the answer is 404 not_found
    When alice through another app calls records/get on "there" with {"consistent": true}
    Then the answer is 200
    And the answer's record.rank is absent
    And nothing else was written

  @id:record-of-another-app
  Scenario: A record's id finds nothing in another app, even for the owner of both
    Given a table "notes" in another app with title: text
    And a table "notes" with title: text
    And the owner has created "first" with {"title": "kept"}
    When the owner calls records/get on "first" and another app with {"consistent": true}
    Then the answer is 404 not_found
    When the owner calls records/update on "first" and another app with {"fields": {"title": "changed"}}
    Then the answer is 404 not_found
    When the owner calls records/delete on "first" and another app
    Then the answer is 404 not_found
    And nothing else was written

  @id:record-of-another-table
  Scenario: An open table is no way to a record of a closed one
    Given a table "open" with title: text and {"mutate_scope": "own"}
    And a table "closed" with title: text and {"read_scope": "own"}
    And alice has created "hers" with {"title": "kept"}
    When bob calls records/get on "hers" and "open" with {"consistent": true}
    Then the answer is 404 not_found
    When alice calls records/update on "hers" and "open" with {"fields": {"title": "changed"}}
    Then the answer is 404 not_found
    When alice calls records/delete on "hers" and "open"
    Then the answer is 404 not_found
    And nothing else was written

  @id:names-that-begin-alike
  Scenario: A table whose name begins another's holds only its own records
    Given a table "note" with title: text
    And alice has created "short"
    And a table "note_2" with title: text
    And alice has created "long"
    Then alice lists long from "note_2"
    And alice lists short from "note"
    And alice counts 1 from "note"

  @id:two-owners
  Scenario: Owning one app gives no standing in another
    Given stranger with their own token has called apps/create on a stranger's app
    And stranger with their own token has called tables/create on a stranger's app with {"table": "notes", "columns": [{"name": "title", "type": "text"}], "read_group": null, "write_group": null}
    And stranger through a stranger's app has created "theirs"
    And a table "notes" with title: text and {"read_scope": "own"}
    And the owner has created "ours"
    When stranger through a stranger's app calls records/list with {}
    Then the answer is the uniform 404
    When stranger with their own token calls apps/delete
    Then the answer is 404 app_not_found
    And stranger lists nothing
    When the owner calls records/get on "theirs" with {"consistent": true}
    Then the answer is 404 not_found
    When the owner through a stranger's app calls records/get on "theirs" with {"consistent": true}
    Then the answer is 200
    When the owner through a stranger's app calls records/delete on "theirs"
    Then the answer is 404 not_found
    When the owner through a stranger's app calls tables/list on a stranger's app
    Then the answer is 404 not_found
    And nothing else was written
