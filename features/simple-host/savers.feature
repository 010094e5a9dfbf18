Feature: Who may save

  Background:
    Given a site
    And a name "notes" from the recipe "Shared"

  @id:listed @covers:savers/set:json
  Scenario Outline: In the listed mode, only listed addresses and whole domains save
    When the owner calls savers/set with {"mode": "listed", "allow": ["@${site.mail_domain}", "carol@other-${site.mail_domain}"], "block": []}
    Then the answer is 2xx
    When <caller> calls collections/append with {"text": "hello"}
    Then the answer is <answer>
    When <caller> calls state/put with {"text": "hello"}
    Then the answer is <answer>

    Examples:
      | caller                  | answer                  |
      | alice                   | 2xx                     |
      | carol of another domain | 2xx                     |
      | bob of another domain   | 403 not_allowed_to_save |
      | alice of a subdomain    | 403 not_allowed_to_save |
      | the owner signed in     | 2xx                     |
      | the owner               | 2xx                     |

  @id:blocked
  Scenario Outline: A block holds in either mode, and covers every +tag
    Given the owner has called savers/set with {"mode": "<mode>", "allow": ["@${site.mail_domain}"], "block": ["alice@${site.mail_domain}"]}
    When alice calls collections/append with {"text": "hello"}
    Then the answer is 403 not_allowed_to_save
    When alice+2 calls collections/append with {"text": "hello"}
    Then the answer is 403 not_allowed_to_save
    Given bob has appended "first"
    Then alice finds first in collections/list

    Examples:
      | mode   |
      | anyone |
      | listed |

  @id:blocked-domain
  Scenario: A blocked domain leaves out its subdomains
    Given the owner has called savers/set with {"mode": "anyone", "block": ["@${site.mail_domain}"]}
    When alice calls collections/append with {"text": "hello"}
    Then the answer is 403 not_allowed_to_save
    When alice of a subdomain calls collections/append with {"text": "hello"}
    Then the answer is 2xx

  @id:the-owner-always-may
  Scenario: The owner saves even after blocking their own address
    When the owner calls savers/set with {"mode": "anyone", "block": ["${site.owner_email}"]}
    And the owner signed in calls collections/append with {"text": "hello"}
    Then the answer is 2xx

  @id:replaces-both-lists
  Scenario: Setting the savers replaces both lists
    Given the owner has called savers/set with {"mode": "listed", "allow": ["alice@${site.mail_domain}"], "block": ["bob@${site.mail_domain}"]}
    And the owner has called savers/set with {"mode": "listed", "allow": ["bob@${site.mail_domain}"], "block": []}
    When alice calls collections/append with {"text": "hello"}
    Then the answer is 403 not_allowed_to_save
    When bob calls collections/append with {"text": "hello"}
    Then the answer is 2xx

  @id:back-to-anyone
  Scenario: Back in the mode for anyone, the listed addresses keep nobody out
    Given the owner has called savers/set with {"mode": "listed", "allow": ["alice@${site.mail_domain}"], "block": []}
    And the owner has called savers/set with {"mode": "anyone", "block": []}
    When bob calls collections/append with {"text": "hello"}
    Then the answer is 2xx

  @id:one-site
  Scenario: The setting is for one site, and not for the owner's others
    Given the owner has called savers/set with {"mode": "listed", "allow": ["@example.org"], "block": []}
    And a site
    When alice calls collections/append with {"text": "hello"}
    Then the answer is 2xx

  @id:block-adds @covers:savers/block:json
  Scenario: Blocking one person keeps the mode and the earlier blocks
    Given the owner has called savers/set with {"mode": "listed", "allow": ["@${site.mail_domain}"], "block": ["alice@${site.mail_domain}"]}
    When the owner calls savers/block with {"email": "bob@${site.mail_domain}"}
    Then the answer is 2xx
    When at once:
      | alice calls collections/append with {}                   |
      | bob calls collections/append with {}                     |
      | carol of another domain calls collections/append with {} |
    Then every answer is 403 not_allowed_to_save
    When carol calls collections/append with {}
    Then the answer is 2xx

  @id:block-by-entry
  Scenario: Blocking by an entry blocks its sender's address without its tag
    Given bob has appended "fine"
    And alice+spam has appended "spam"
    When the owner calls savers/block with ${ {'collection': 'notes', 'id': spam.id} }
    Then the answer is 2xx
    When at once:
      | alice calls collections/append with {}       |
      | alice+spam calls collections/append with {}  |
      | alice+other calls collections/append with {} |
    Then every answer is 403 not_allowed_to_save
    When bob calls collections/append with {}
    Then the answer is 2xx

  @id:blocked-may-withdraw
  Scenario: A blocked visitor cannot change their entry, and can still withdraw it
    Given a name "rsvps" from the recipe "Private Submissions"
    And alice has added "first"
    And the owner has called savers/block with {"email": "alice@${site.mail_domain}"}
    When alice calls items/update with {"text": "changed"}
    Then the answer is 403 not_allowed_to_save
    When alice calls items/delete
    Then the answer is 2xx
    And the owner finds nothing in collections/list
