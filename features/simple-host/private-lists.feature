Feature: Private collections

  Background:
    Given a site
    And a name "orders" from the recipe "Private Submissions"

  @id:stamps
  Scenario: An entry is stamped by the server, whatever the page sent, and the answer is the receipt
    When alice calls collections/append with {"item": "tea", "_submitted_by": "eve@example.org", "_submitted_at": "long ago"}
    Then the answer is 201
    And the answer's data has {"item": "tea", "_submitted_by": "alice@${site.mail_domain}"}
    And the answer's data._submitted_at is not "long ago"
    Given the answer is remembered as "receipt"
    When the owner calls collections/list
    Then the answer has {"private": true}
    And the answer's items[0].data is ${receipt.data}

  @id:hidden @covers:collections/list:404:not_found
  Scenario: Everyone but the owner gets a 404, before and after its first entry
    When nobody calls collections/list
    Then the answer is 404 not_found
    Given alice has appended "her_order"
    When at once:
      | nobody calls collections/list                           |
      | nobody at the apex calls collections/list               |
      | alice calls collections/list                            |
      | bob calls collections/list?limit=1                      |
      | alice signed in to another site calls collections/list  |
    Then every answer is 404 not_found
    When nobody by handle at the apex calls collections/list
    Then the answer is 4xx
    And the owner signed in finds her_order in collections/list

  @id:old-shared-host
  Scenario: The old shared host does not serve it, even to the key
    Given alice has appended "her_order"
    When the owner at the shared host calls collections/list
    Then the answer is 404
    When the owner at the shared host calls collections/export
    Then the answer is 404
    And the owner finds her_order in collections/list

  @id:by-privacy @covers:collections/privacy:json
  Scenario: The privacy switch makes a list private, with what it already holds
    Given a name "signups" from the recipe "Shared"
    And alice has appended "early"
    When the owner calls collections/privacy with {"private": true}
    Then the answer is 2xx
    When nobody calls collections/list
    Then the answer is 404 not_found
    When the owner calls collections/append with {"text": "by key"}
    Then the answer is 403 private_visitor_only
    Given bob has appended "late"
    Then the owner finds late, early in collections/list
    And the answer's items[0].data._submitted_by is "bob@${site.mail_domain}"
    And bob finds late in data/get?mine=1

  @id:visitors-only @covers:collections/append:403:private_visitor_only
  Scenario: A key adds nothing, and the owner adds as a visitor
    When the owner calls collections/append with {"text": "by key"}
    Then the answer is 403 private_visitor_only
    When the owner by handle calls collections/append with {"text": "by key"}
    Then the answer is 403 private_visitor_only
    When nobody calls collections/append with {"text": "unsigned"}
    Then the answer is 401 visitor_auth_required
    When alice calls collections/append sending "X-SH-CSRF:" with {"text": "forged"}
    Then the answer is 403 csrf_required
    Given the owner signed in has appended "test"
    Then the owner finds test in collections/list

  # A sign-in does not count at another address either.
  @id:own-address-only @covers:collections/append:403:private_needs_own_domain
  Scenario Outline: An entry has to be sent to the site's own address
    When alice at <address> calls collections/append with {"text": "astray"}
    Then the refusal is 403 private_needs_own_domain, unless <other> comes first
    Given alice has appended "first"
    Then the owner finds first in collections/list

    Examples:
      | address         | other                            |
      | the apex        | 401 visitor_auth_required        |
      | the shared host | 401 visitor_auth_required or 404 |

  @id:one-object @covers:<route>:400
  Scenario Outline: An entry and an edit are each one JSON object
    Given alice has appended "first"
    And the site's data is noted
    When at once:
      | <caller> calls <route> with [{"text": "a"}] |
      | <caller> calls <route> with "text"          |
      | <caller> calls <route> with 7               |
      | <caller> calls <route> with null            |
      | <caller> calls <route> with {"text":        |
    Then every answer is 400
    And the site's data is as noted

    Examples:
      | route              | caller    |
      | collections/append | alice     |
      | collections/update | the owner |

  @id:edit @covers:collections/update:json
  Scenario Outline: The owner's edit merges fields, and leaves the stamps and the time of creation
    Given alice has appended "order" with {"item": "tea", "note": "hot"}
    And the clock advances by 1 minute
    When <caller> calls collections/update with {"status": "done", "note": null, "_submitted_by": null, "_submitted_at": "now"}
    Then the answer is 200
    And the answer has ${ {'id': order.id, 'created_at': order.created_at} }
    And the answer's data is ${ {'item': 'tea', 'status': 'done', '_submitted_by': order.data._submitted_by, '_submitted_at': order.data._submitted_at} }
    Given the answer's data is remembered as "edited"
    When the owner calls collections/list
    Then the answer's items[0].data is ${edited}

    Examples:
      | caller              |
      | the owner           |
      | the owner by handle |
      | the owner signed in |

  @id:racing-edits
  Scenario: Edits of different fields that race are all kept
    Given alice has appended "order"
    When 6 times at once: the owner calls collections/update with {"f${i}": true}
    Then every answer is 200
    When the owner calls collections/list
    Then the answer's items[0].data has ${keys('f', 6, true)}

  @id:size-after-the-merge @covers:limit:item_bytes @covers:collections/update:413:item_too_large
  Scenario: The size limit holds for the item after an edit
    Given alice has appended "order"
    When the owner calls collections/update with {"one": ${sized(item_bytes_low - 400)}}
    Then the answer is 200
    When the owner calls collections/update with {"two": ${sized(item_bytes - item_bytes_low + 500)}}
    Then the answer is 413 item_too_large
    When the owner calls collections/update with {"one": null, "two": ${sized(item_bytes_low - 400)}}
    Then the answer is 200

  @id:not-for-visitors @covers:<route>:404:not_found
  Scenario Outline: Even the sender gets a 404 from the owner's routes
    Given alice has appended "order"
    And the site's data is noted
    When alice calls <route> with {"status": "done"}
    Then the answer is 404 not_found
    When bob calls <route> with {"status": "done"}
    Then the answer is 404 not_found
    And the site's data is as noted

    Examples:
      | route              |
      | collections/update |
      | collections/delete |

  @id:id-of-another-list
  Scenario: An item is not reached through the name of another list
    Given alice has appended "order"
    And a name "returns" from the recipe "Private Submissions"
    When the owner calls collections/update with {"status": "done"}
    Then the answer is 4xx
    When the owner calls collections/delete
    Given the calls are about "orders"
    Then the owner finds order in collections/list
    And the answer's items[0].data.status is absent

  @id:export
  Scenario: The stamps are columns of the CSV
    Given alice has appended "order"
    When the owner calls collections/export
    Then the answer is 2xx
    And the CSV's rows have [{"text": "order", "_submitted_by": "alice@${site.mail_domain}"}]
    And the body contains "_submitted_at"
