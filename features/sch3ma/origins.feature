Feature: The sites that may call from a browser

  @id:first-list @covers:origins/set:json
  Scenario: A page may call once its origin is listed
    Given a project with no origins
    And a public collection "posts"
    When a signed-out visitor asks for a count
    Then the page may not read the answer
    When the secret key calls origins/set with {"origins": ["${site}"]}
    Then the answer is 200 or 201
    When a signed-out visitor asks for a count
    Then the page may read the answer

  @id:replace
  Scenario: Replacing the list takes two calls, and drops the origins that it leaves out
    Given a project
    And a public collection "posts"
    When the secret key, without confirming, calls origins/set with {"origins": ["https://new.example"]}
    Then the answer is 200
    When a signed-out visitor asks for a count
    Then the page may read the answer
    When a signed-out visitor calls records/count sending "Origin: https://new.example"
    Then the page may not read the answer
    When the change is confirmed
    Then the answer is 200
    When a signed-out visitor asks for a count
    Then the page may not read the answer
    When a signed-out visitor calls records/count sending "Origin: https://new.example"
    Then the page may read the answer

  @id:made-up-token
  Scenario: A made-up token replaces nothing
    Given a project
    And a public collection "posts"
    When the secret key calls origins/set?_confirm=made-up with {"origins": ["https://new.example"]}
    Then the answer is 409 invalid_confirmation, or else has {"report": {}}
    When a signed-out visitor asks for a count
    Then the page may read the answer

  @id:lookalike
  Scenario Outline: An origin that only looks like a listed one is not listed
    Given a project
    And a public collection "posts"
    When a signed-out visitor asks for a count
    Then the page may read the answer
    When a signed-out visitor calls records/count sending "Origin: <origin>"
    Then the page may not read the answer

    Examples:
      | what           | origin                            |
      | a longer host  | https://app.example.other.example |
      | a longer label | https://otherapp.example          |
      | another scheme | http://app.example                |

  @id:several
  Scenario: Every origin of the list may call
    Given a project
    And a public collection "posts"
    When the secret key calls origins/set with {"origins": ["${site}", "https://second.example"]}
    And a signed-out visitor asks for a count
    Then the page may read the answer
    When a signed-out visitor calls records/count sending "Origin: https://second.example"
    Then the page may read the answer

  @id:preflight
  Scenario: A browser is allowed to send a listed page's update
    Given a project
    And a public collection "posts"
    And alice has created "soup"
    When nobody calls records/update by OPTIONS sending "Origin: ${site}" sending "Access-Control-Request-Method: PATCH"
    Then the page may read the answer

  @id:sign-in
  Scenario: Visitors sign in only from a listed site
    Given a project
    And the secret key has called identity/change with {"anonymous": true}
    When a signed-out visitor calls auth/anonymous with {}
    Then the page may read the answer
    When a signed-out visitor calls auth/anonymous sending "Origin: https://elsewhere.example" with {}
    Then the page may not read the answer

  @id:read @covers:origins/get:json
  Scenario: The secret key reads the list
    Given a project
    When the secret key calls origins/get
    Then the answer is 2xx
    And the result's origins is ["${site}"]
