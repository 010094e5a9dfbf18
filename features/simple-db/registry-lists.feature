Feature: Listing databases and tables

  @id:no-apps @covers:apps/list:json
  Scenario Outline: Someone whose app has no database gets an empty list
    Given an app "idle"
    When the owner calls apps/list with <body>
    Then the answer is 200
    And the answer has {"ok": true, "apps": [], "next_cursor": null}

    Examples:
      | case         | body |
      | no body      |      |
      | empty object | {}   |

  @id:app-entry @covers:apps/list:json
  Scenario: A database is listed as its creation described it
    Given the owner has called apps/create
    And the answer's app is remembered as "made"
    And a table "notes" with title: text
    When the owner calls apps/list
    Then the answer is 200
    And the answer has {"apps": [${made}], "next_cursor": null}
    And the answer's apps[0].owner_handle is "${owner.handle}"

  @id:apps-newest-first @covers:limit:registry_page_min
  Scenario: The newest database comes first, whenever its app was registered
    Given an app "shop"
    And an app "blog"
    And an app "wiki"
    And a database for the app "blog"
    And 3 ms really pass
    And a database for the app "wiki"
    And 3 ms really pass
    And a database for the app "shop"
    When the owner walks apps/list with {"limit": ${registry_page_min}}
    Then the walk's apps[].app_id is ["${shop.id}", "${wiki.id}", "${blog.id}"]
    And the walk's page_sizes[0] is ${registry_page_min}
    When the owner walks apps/list with {"limit": 2}
    Then the walk's apps[].app_id is ["${shop.id}", "${wiki.id}", "${blog.id}"]
    And the walk's page_sizes is [2, 1]
    When the owner calls apps/list with {"limit": 3}
    Then the answer's apps has the length 3
    And the answer's next_cursor is null

  @id:apps-made-together
  Scenario: Databases made in the same moment are each listed once
    Given an app "a1"
    And an app "a2"
    And an app "a3"
    And an app "a4"
    And an app "a5"
    And an app "a6"
    And 6 times: the owner calls apps/create on the app "a${i}"
    When the owner walks apps/list with {"limit": 1}
    Then the walk's page_sizes is [1, 1, 1, 1, 1, 1]

  @id:app-added-during-a-walk
  Scenario: A database made between two pages brings no repeat
    Given a database
    And 3 ms really pass
    And a database for another app
    And the owner has called apps/list with {"limit": 1}
    And the answer's next_cursor is remembered as "cursor"
    And 3 ms really pass
    And an app "late"
    And a database for the app "late"
    When the owner calls apps/list with {"cursor": "${cursor}"}
    Then the answer's apps[].app_id is ["${app.id}"]
    And the answer's next_cursor is null

  @id:only-own-apps
  Scenario: Each person sees only the databases of the apps that they own
    Given a table "notes" with title: text
    And stranger has created "first"
    And stranger with their own token has called apps/create on a stranger's app
    When the owner calls apps/list
    Then the answer's apps[].app_id is ["${app.id}"]
    When stranger with their own token calls apps/list
    Then the answer has {"apps": [{"app_id": "${strangers_app.id}", "owner_handle": "${stranger.handle}"}]}
    When stranger calls apps/list
    Then the answer has {"apps": [], "next_cursor": null}
    When the owner through a stranger's app calls apps/list
    Then the answer has {"apps": [], "next_cursor": null}

  @id:through-an-app
  Scenario: Through an app the owner sees that app's database alone, with no cursor
    Given an app "older"
    And a database for the app "older"
    And 3 ms really pass
    And a database
    And 3 ms really pass
    And an app "newer"
    And a database for the app "newer"
    When the owner through the app calls apps/list
    Then the answer has {"apps": [{"app_id": "${app.id}"}], "next_cursor": null}
    When the owner through the app calls apps/list with {"limit": 1}
    Then the answer has {"apps": [{"app_id": "${app.id}"}], "next_cursor": null}
    When the owner through another app calls apps/list with {"limit": 1}
    Then the answer has {"apps": [], "next_cursor": null}

  @id:no-tables @covers:tables/list:json
  Scenario Outline: A database with no tables gives an empty list
    Given a table "elsewhere" in another app with title: text
    And a database
    When the owner calls tables/list on the app with <body>
    Then the answer is 200
    And the answer has {"ok": true, "tables": [], "next_cursor": null}

    Examples:
      | case         | body |
      | no body      |      |
      | empty object | {}   |

  @id:tables-oldest-first @covers:tables/list:json @covers:limit:registry_page_min
  Scenario: The oldest table comes first, whatever its name and its later changes
    Given a table "pears" with title: text
    And 3 ms really pass
    And a table "apples" with n: integer, doc: json and {"read_scope": "own", "sorts": ["n"]}
    And 3 ms really pass
    And a table "quinces" with photo: file and {"anon_read": true, "sorts": []}
    When the owner calls tables/list with {"limit": 3}
    Then the answer is 200
    And the answer has {"tables": [${pears}, ${apples}, ${quinces}], "next_cursor": null}
    Given the owner has called columns/add on "pears" with {"name": "ripe", "type": "boolean"}
    And the owner has called access/set on "apples" with {"read_group": null, "write_group": null, "read_scope": "all"}
    When the owner walks tables/list with {"limit": ${registry_page_min}}
    Then the walk's tables[].name is ["pears", "apples", "quinces"]
    And the walk's tables[].created_at_ms is [${pears.created_at_ms}, ${apples.created_at_ms}, ${quinces.created_at_ms}]
    And the walk's page_sizes[0] is ${registry_page_min}
    When the owner through the app walks tables/list with {"limit": 2}
    Then the walk's page_sizes is [2, 1]

  # Tables made in bulk share milliseconds, so these walks also meet ties at the edge of a page.
  @id:table-page-sizes @covers:limit:registry_page_default
  Scenario: A page of tables has a default size and a largest one
    Given a database
    And ${registry_page_max + 1} times: the owner calls tables/create with {"table": "t${i}", "columns": [{"name": "n", "type": "integer"}], "read_group": null, "write_group": null}
    When the owner calls tables/list
    Then the answer's tables has the length ${registry_page_default}
    When the owner walks tables/list with {}
    Then the walk's page_sizes[0] is ${registry_page_default}
    And the walk's tables has the length ${registry_page_max + 1}
    When the owner walks tables/list with {"limit": ${registry_page_max}}
    Then the walk's page_sizes is [${registry_page_max}, 1]
    When the owner walks tables/list with {"limit": 3}
    Then the walk's tables has the length ${registry_page_max + 1}

  @id:bad-limit @covers:apps/list:400:bad_request @covers:tables/list:400:bad_request @covers:limit:registry_page_max
  Scenario Outline: A page size outside the range is refused, and not clamped
    Given a table "notes" with title: text
    When the owner calls apps/list with {"limit": <limit>}
    Then the answer is 400 bad_request
    When the owner calls tables/list with {"limit": <limit>}
    Then the answer is 400 bad_request
    When the owner calls apps/list with {"limit": ${registry_page_max}}
    Then the answer's apps has the length 1
    When the owner calls tables/list with {"limit": ${registry_page_max}}
    Then the answer's tables has the length 1

    Examples:
      | case      | limit                    |
      | too small | ${registry_page_min - 1} |
      | too large | ${registry_page_max + 1} |
      | negative  | -1                       |
      | huge      | 4294967297               |
      | text      | "ten"                    |

  @id:bad-cursor @covers:apps/list:400:bad_request @covers:tables/list:400:bad_request
  Scenario Outline: A malformed cursor is refused, and not read as the first page
    Given a table "notes" with title: text
    When the owner calls apps/list with {"cursor": <cursor>}
    Then the answer is 400 bad_request
    When the owner calls tables/list with {"cursor": <cursor>}
    Then the answer is 400 bad_request

    Examples:
      | case      | cursor         |
      | words     | "not a cursor" |
      | two words | "when:notes"   |
      | a number  | 5              |

  @id:app-page-sizes @covers:limit:registry_page_default
  Scenario: A page of databases has a default size and a largest one
    Given ${registry_page_max + 1} apps with a database each
    When the owner calls apps/list
    Then the answer's apps has the length ${registry_page_default}
    When the owner walks apps/list with {"limit": ${registry_page_max}}
    Then the walk's page_sizes is [${registry_page_max}, 1]

  @id:cursor-through-an-app
  Scenario: A cursor does not widen the list that an app sees
    Given a database for another app
    And 3 ms really pass
    And a database
    And the owner has called apps/list with {"limit": 1}
    And the answer's next_cursor is remembered as "cursor"
    When the owner through the app calls apps/list with {"cursor": "${cursor}"}
    Then the answer is 200 or 400 bad_request
    And the answer does not say "${other_app.id}"
    When alice with their own token calls apps/list with {"cursor": "${cursor}"}
    Then the answer is 400, or else has {"apps": []}

  @id:bad-request-through-an-app
  Scenario Outline: The list of one app still refuses <case>
    Given a database
    When the owner through the app calls apps/list with <body>
    Then the answer is 400 bad_request

    Examples:
      | case          | body                                |
      | a small limit | {"limit": ${registry_page_min - 1}} |
      | a large limit | {"limit": ${registry_page_max + 1}} |
      | broken JSON   | {"limit":                           |

  @id:app-deleted-during-a-walk
  Scenario: A cursor outlives the database that it points at, and a new database comes first
    Given a database for another app
    And 3 ms really pass
    And a database
    And the owner has called apps/list with {"limit": 1}
    And the answer's next_cursor is remembered as "cursor"
    And the owner has called apps/delete on the app
    When the owner calls apps/list with {"cursor": "${cursor}"}
    Then the answer has {"apps": [{"app_id": "${other_app.id}"}], "next_cursor": null}
    Given the owner has called apps/create on the app
    And the owner has called apps/delete on another app
    And 3 ms really pass
    And the owner has called apps/create on another app
    When the owner calls apps/list
    Then the answer's apps[].app_id is ["${other_app.id}", "${app.id}"]
