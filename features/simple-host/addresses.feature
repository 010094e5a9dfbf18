Feature: Addresses, origins and sessions

  @id:scripts
  Scenario Outline: A script with no Origin reads public data at any address
    Given a site
    And a name "notes" from the recipe "Shared"
    And the owner has appended "first"
    And the owner has called state/put with {"n": 1}
    Then nobody at <address> finds first in collections/list
    When nobody at <address> calls state/get
    Then the answer has {"n": 1}

    Examples:
      | address            |
      | the site's address |
      | the apex           |

  @id:own-referer
  Scenario: A page of the site may send a Referer in place of an Origin
    Given a site
    When alice calls state/put sending "Origin:" sending "Referer: ${site.origin}/form.html?x=1" with {"n": 1}
    Then the answer is 2xx

  @id:sibling-site
  Scenario: Another site of the same owner is a foreign page, and has data of its own
    Given a site
    And the owner has called state/put with {"text": "of_the_first"}
    And a name "notes" from the recipe "Shared"
    And alice has appended "of_the_first"
    And ${site.origin} is remembered as "sibling"
    And a site
    When alice calls state/put sending "Origin: ${sibling}" with {"n": 1}
    Then the answer is 403 origin_not_allowed
    When nobody calls state/get
    Then the body does not contain "of_the_first"
    And nobody finds nothing in collections/list

  @id:key-from-a-foreign-page
  Scenario: A key does not excuse a foreign page
    Given a site
    And the owner has called state/put with {"n": 1}
    When the owner calls state/put sending "Origin: https://elsewhere.example" with {"n": 2}
    Then the answer is 403 origin_not_allowed
    And the state is {"n": 1}

  @id:session-of-another-site
  Scenario: A sign-in covers one site
    Given a site
    And the owner has called state/put with {"n": 1}
    When alice signed in to another site calls state/put with {"n": 2}
    Then the answer is 401 visitor_auth_required
    And the state is {"n": 1}

  @id:error-bodies
  Scenario: The refusals of a write have the bodies that the manual gives
    Given a site
    When nobody calls state/put with {"n": 1}
    Then the answer has {"error": "sign-in required to write", "code": "visitor_auth_required", "sign_in": "/v1/auth/oauth/providers", "retry": true}
    When stranger with their own key calls state/put with {"n": 1}
    Then the answer has {"error": "site not found"}

  @id:wrong-handle
  Scenario: Another account's key gets nowhere through the twin path
    Given a site
    And the owner has called state/put with {"n": 1}
    When stranger with their own key by handle calls state/put with {"n": 2}
    Then the answer is 404
    When the owner calls /v1/u/${stranger.handle}/sites/${site.name}/state by PUT with {"n": 3}
    Then the answer is 404
    And the state is {"n": 1}

  @id:domain
  Scenario: With a domain, writes move there and to the apex, and reads stay open everywhere
    Given a site
    And a name "notes" from the recipe "Shared"
    And the site has a domain
    When alice calls collections/append with {"text": "left behind"}
    Then the answer is 401 use_custom_domain
    And the answer has {"domain": "${domain}"}
    Given alice at the domain has appended "by_visitor"
    And the owner at the domain has appended "by_key"
    And the owner has appended "by_apex"
    Then nobody finds by_apex, by_key, by_visitor in collections/list
    And nobody at the domain finds by_apex, by_key, by_visitor in collections/list

  @id:private-list-on-a-domain
  Scenario: A private list follows the site to its domain
    Given a site
    And a name "orders" from the recipe "Private Submissions"
    And the site has a domain
    When alice calls collections/append with {"text": "left behind"}
    Then the answer is 401 use_custom_domain
    Given alice at the domain has appended "order"
    Then the owner signed in at the domain finds order in collections/list

  @id:kinds-on-a-domain
  Scenario Outline: The previous address takes no write of any kind
    Given a site
    And a name "things" from the recipe "<recipe>"
    And the site has a domain
    When <caller> calls <route> with {"text": "left_behind"}
    Then the answer is 4xx
    When <caller> at the domain calls data/get
    Then the body does not contain "left_behind"
    When <caller> at the domain calls <route> with {"text": "moved"}
    Then the answer is 2xx

    Examples:
      | recipe             | caller              | route    |
      | Public Submissions | alice               | data/add |
      | Shared board       | alice               | data/add |
      | Personal           | alice               | data/put |
      | Page info          | the owner signed in | data/put |

  @id:personal-on-own-address
  Scenario: A Personal record is written only on the site's own address
    Given a site
    And a name "habits" from the recipe "Personal"
    And alice has called data/put with {"n": 1}
    When alice at the shared host calls data/put with {"n": 2}
    Then the answer is 4xx
    And alice reads {"n": 1}

  @id:new-account
  Scenario: A new account's site takes private entries at its fallback address
    Given a site of a new account
    And a name "orders" from the recipe "Private Submissions"
    When alice calls collections/append with {"text": "order"}
    Then the answer is 201
