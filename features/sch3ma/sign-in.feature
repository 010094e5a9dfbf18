Feature: Anonymous visitors, and signing in by email

  Background:
    Given a project
    And the secret key has called identity/change with
      """
      {"anonymous": true, "on_email_conflict": "signin", "landing_url": "${site}/welcome", "callback_url": "${site}/signin"}
      """
    And a collection "notes" from the recipe "Private notes"

  @id:anonymous @covers:auth/anonymous:json @covers:session/get:json
  Scenario: A browser gets an identity with no email
    When a signed-out visitor calls auth/anonymous with {}
    Then the answer is 2xx
    And the result is remembered as "browser"
    When the session "browser" calls session/get
    Then the answer is 2xx
    And the result has {"identity": "${browser.identity}", "is_anonymous": true}
    And ${result.email is string} is false

  @id:anonymous-visitors-are-apart
  Scenario: Each anonymous identity has its own records
    Given a signed-out visitor has called auth/anonymous with {}
    And the result is remembered as "laptop"
    And a signed-out visitor has called auth/anonymous with {}
    And the result is remembered as "phone"
    And the session "laptop" has created "diary"
    Then the session "laptop" finds diary
    And the session "phone" finds nothing

  @id:anonymous-is-off @covers:auth/anonymous:403:forbidden
  Scenario: A project can do without anonymous identities
    Given the secret key has called identity/change with {"anonymous": false}
    When a signed-out visitor calls auth/anonymous with {}
    Then the answer is 403 forbidden

  @id:wrong-key @covers:<route>:401:invalid_key
  Scenario Outline: Signing in needs a key of the project
    Given a signed-out visitor has followed a link to ${new_address}
    When an unknown key calls <route> sending "Origin: ${site}" with <body>
    Then the answer is 401 invalid_key
    When a signed-out visitor calls <route> with <body>
    Then the answer is 2xx

    Examples:
      | route          | body                      |
      | auth/anonymous | {}                        |
      | auth/link      | {"email": "${bob.email}"} |
      | session/create | {"code": "${code}"}       |

  @id:link @covers:auth/link:json @covers:auth/verify:json @covers:session/create:json
  Scenario: A link leads by the callback page to the landing page, whose code gives a session
    When a signed-out visitor calls auth/link with {"email": "${alice.email}"}
    Then the answer is 2xx
    And a link has reached ${alice.email}
    And ${mail.link} contains "${site}/signin#sch3ma_link="
    When the link is followed
    Then the answer leads to "${site}/welcome" with a code
    When a signed-out visitor calls session/create with {"code": "${code}"}
    Then the answer is 2xx
    And the result has {"identity": "${alice.id}", "email": "${alice.email}", "is_anonymous": false}

  @id:link-works-once @covers:auth/verify:400:invalid_link
  Scenario: A link works once
    Given a signed-out visitor has followed a link to ${alice.email}
    And a signed-out visitor has called session/create with {"code": "${code}"}
    When the link is followed
    Then the answer is 400 invalid_link

  @id:made-up @covers:session/create:400:invalid_link
  Scenario: A token or a code that was never issued signs nobody in
    Given a signed-out visitor has followed a link to ${alice.email}
    When a signed-out visitor calls session/create with {"code": "${altered(code, 60)}"}
    Then the answer is 400 invalid_link
    Given a signed-out visitor has asked for a link to ${bob.email}
    When nobody calls auth/verify?token=${altered(mail.token,60)}
    Then the answer is 400 invalid_link

  @id:link-of-another-project
  Scenario: A link signs nobody in to another project
    Given another project of the same account
    And a signed-out visitor has asked for a link to ${alice.email}
    When nobody calls auth/verify?token=${mail.token} on another project
    Then the answer is 400 invalid_link

  @id:link-in-time @covers:limit:<limit>
  Scenario Outline: A link works until shortly before its time is over
    Given an anonymous visitor has asked for a link to <address>
    And the link is for <kind>
    And the clock advances by ${<limit> - 5 * minute} ms
    When the link is followed
    Then the answer leads to "${site}/welcome" with a code

    Examples:
      | kind       | address        | limit              |
      | sign-in    | ${alice.email} | sign_in_link_ms    |
      | activation | ${new_address} | activation_link_ms |

  @id:link-too-late @covers:limit:<limit>
  Scenario Outline: Shortly after its time, it does not
    Given an anonymous visitor has asked for a link to <address>
    And the link is for <kind>
    And the clock advances by ${<limit> + 5 * minute} ms
    When the link is followed
    Then the answer is 400 invalid_link

    Examples:
      | kind       | address        | limit              |
      | sign-in    | ${alice.email} | sign_in_link_ms    |
      | activation | ${new_address} | activation_link_ms |

  @id:activation
  Scenario: An anonymous visitor who confirms an address finds their records on any device
    Given an anonymous visitor has created "diary"
    And an anonymous visitor has followed a link to ${new_address}
    When a signed-out visitor calls session/create with {"code": "${code}"}
    Then the result has {"identity": "${anonymous.id}", "email": "${new_address}", "is_anonymous": false}
    Given a signed-out visitor has followed a link to ${new_address}
    And a signed-out visitor has called session/create with {"code": "${code}"}
    And the result is remembered as "phone"
    Then the session "phone" finds diary

  @id:merge @covers:auth/merge:json
  Scenario: Signing in to a known address leaves an orphan, whose records a merge moves over
    Given alice has created "diary"
    And an anonymous visitor has created "draft"
    And an anonymous visitor has followed a link to ${alice.email}
    When an anonymous visitor calls session/create with {"code": "${code}"}
    Then the result has {"identity": "${alice.id}", "orphan": {"identity": "${anonymous.id}", "mergeable": true}}
    And the result is remembered as "laptop"
    And the session "laptop" finds diary
    When the session "laptop" calls auth/merge with {"identity": "${anonymous.id}"}
    Then the answer is 2xx
    And alice finds diary and draft

  @id:merge-a-stranger @covers:auth/merge:403:forbidden @covers:auth/merge:401:unauthenticated
  Scenario: Nobody merges an identity that is not their orphan
    Given alice has created "diary"
    And an anonymous visitor has created "draft"
    And the records are noted
    When bob calls auth/merge with {"identity": "${anonymous.id}"}
    Then the answer is 403 forbidden
    When bob calls auth/merge with {"identity": "${alice.id}"}
    Then the answer is 403 forbidden
    When a signed-out visitor calls auth/merge with {"identity": "${anonymous.id}"}
    Then the answer is 401 unauthenticated
    And the records are as noted

  @id:sign-out @covers:session/delete:json
  Scenario: Signing out leaves a visitor's records for their next session
    Given alice has created "diary"
    When alice calls session/delete
    Then the answer is 2xx
    Given a signed-out visitor has followed a link to ${alice.email}
    And a signed-out visitor has called session/create with {"code": "${code}"}
    And the result is remembered as "later"
    Then the session "later" finds diary

  @id:erase @covers:auth/erase:json @covers:auth/erase:401:unauthenticated
  Scenario: Erasing an identity removes what it owns, in every collection
    Given alice has created "diary"
    And bob has created "plans"
    And a collection "reviews" from the recipe "Public reviews"
    And alice has created "soup"
    When a signed-out visitor calls auth/erase with {"mode": "delete"}
    Then the answer is 401 unauthenticated
    When alice calls auth/erase with {"mode": "delete"}
    Then the answer is 2xx
    And the secret key finds plans in "notes"
    And bob finds nothing in "reviews"

  @id:erase-frees-the-address
  Scenario: The address of an erased identity no longer leads to it
    Given alice has called auth/erase with {"mode": "delete"}
    And a signed-out visitor has followed a link to ${alice.email}
    When a signed-out visitor calls session/create with {"code": "${code}"}
    Then the result's identity is not "${alice.id}"
