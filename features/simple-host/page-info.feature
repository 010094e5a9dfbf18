Feature: Page info

  Background:
    Given a site
    And a name "menu" from the recipe "Page info"

  @id:null-until-saved @covers:data/get:json @covers:data/put:json
  Scenario: It is null until the owner saves it, and each save replaces all of it
    Then nobody reads null
    When the owner calls data/put with {"soup": 4, "hours": {"mon": null}}
    Then the answer is 2xx
    When nobody calls data/get
    Then the answer is 2xx
    And the answer has {"name": "menu", "kind": "content", "data": {"soup": 4, "hours": {"mon": null}}}
    And the answer's saved_at is not null
    When the owner signed in calls data/put with {"pie": 5}
    Then the answer is 2xx
    And bob reads {"pie": 5}

  @id:owner-only @covers:data/put:403:owner_only
  Scenario: A visitor does not write it, even one who is listed as a saver
    Given the owner has called data/put with {"soup": 4}
    And the owner has called savers/set with {"mode": "listed", "allow": ["alice@${site.mail_domain}"]}
    When alice calls data/put with {"soup": 0}
    Then the answer is 403 owner_only
    And nobody reads {"soup": 4}

  @id:no-entries @covers:data/add:409:wrong_kind
  Scenario: It takes no entries
    When the owner signed in calls data/add with {"soup": 0}
    Then the answer is 409 wrong_kind
    When alice calls data/add with {"soup": 0}
    Then the answer is 409 wrong_kind or 403 owner_only
    And nobody reads null

  @id:one-object
  Scenario: It is one JSON object
    Given the owner has called data/put with {"soup": 4}
    When the owner calls data/put with [1, 2]
    Then the answer is 4xx
    When the owner calls data/put with {"soup":
    Then the answer is 4xx
    And nobody reads {"soup": 4}

  @id:size @covers:limit:page_bytes @covers:data/put:413:item_too_large
  Scenario: It has a size limit
    When the owner calls data/put with ${sized(page_bytes_low - 200)}
    Then the answer is 2xx
    When the owner calls data/put with ${sized(page_bytes + 1)}
    Then the answer is 413 item_too_large
    And nobody reads ${sized(page_bytes_low - 200)}

  @id:names @covers:limit:page_names
  Scenario: A site has a limited number of Page info names, and other kinds do not count
    Given a name "orders" from the recipe "Private Submissions"
    And ${page_names - 1} times: the owner calls data/declare on name "page${i}" with {"kind": "content"}
    When the owner calls data/declare on name "extra" with {"kind": "content"}
    Then the answer is 4xx
    When the owner calls data/declare on name "menu" with {"kind": "content"}
    Then the answer is 200
    When the owner calls data/declare on name "extra" with {"kind": "board"}
    Then the answer is 200

  @id:history @covers:collections/history:json @covers:collections/revert:json
  Scenario: Each save keeps the one before it
    Given the owner has called data/put with {"soup": 4}
    And the owner has looked at collections/history
    And the owner has called data/put with {"soup": 9}
    Then the owner sees a new change "rise" in collections/history
    When the owner calls collections/revert on "rise"
    Then the answer is 2xx
    And nobody reads {"soup": 4}

  @id:names-are-apart
  Scenario: Two names hold two documents, and neither is the state
    Given the owner has called data/put with {"soup": 4}
    And the owner has called state/put with {"n": 1}
    And a name "hours" from the recipe "Page info"
    And the owner has called data/put with {"open": 9}
    Then nobody reads {"open": 9}
    And the state is {"n": 1}
    Given the calls are about "menu"
    Then nobody reads {"soup": 4}
