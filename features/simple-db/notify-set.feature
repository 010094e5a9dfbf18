Feature: Choosing the new-row email
  notify/set keeps one setting for each table. Switching it on needs an app that can send email.

  Background:
    Given a table "inbox" with title: text

  @id:modes @covers:notify/set:json
  Scenario Outline: A table goes from <from> to <to>, and no other table does
    Given the app has an email account
    And a table "other" with title: text
    And the owner has called notify/set on "inbox" with {"new_row_email": "<from>"}
    When <caller> calls notify/set on "inbox" with {"new_row_email": "<to>"}
    Then the answer is 200
    And the answer has {"table": "inbox", "new_row_email": "<to>", "sorts": [{"by": "_created_at_ms", "state": "ready"}]}
    When the owner calls tables/list
    Then the answer's tables contains {"name": "inbox", "new_row_email": "<to>"}
    And the answer's tables contains {"name": "other", "new_row_email": "off"}
    And nothing else was written
    And the mailbox is []

    Examples:
      | case  | from  | to    | caller                    |
      | each  | off   | each  | the owner                 |
      | daily | each  | daily | the owner through the app |
      | off   | daily | off   | the owner                 |
      | same  | each  | each  | the owner                 |

  @id:off-needs-nothing @covers:notify/set:json
  Scenario: A new table is off, and off needs no email account
    Then ${inbox.new_row_email} is "off"
    When the owner calls notify/set with {"new_row_email": "off"}
    Then the answer is 200
    And the answer has {"table": "inbox", "new_row_email": "off"}

  @id:markdown @covers:notify/set:markdown
  Scenario: The Markdown form names the table and explains all three values
    When the owner calls notify/set in Markdown with {"new_row_email": "off"}
    Then the answer is 200
    And the answer says "inbox"
    And the answer says "off"
    And the answer says "each"
    And the answer says "daily"

  @id:survives-other-changes
  Scenario: The setting and the table's other settings do not disturb each other
    Given the app has an email account
    And the owner has called notify/set with {"new_row_email": "daily"}
    When the owner calls columns/add with {"name": "rank", "type": "integer"}
    Then the answer has {"table": {"new_row_email": "daily"}}
    Given the owner has called access/set with {"read_group": null, "write_group": null, "anon_read": true}
    When the owner calls sorts/set with {"sorts": ["rank", "title"]}
    Then the answer has {"table": {"new_row_email": "daily"}}
    When the owner calls notify/set with {"new_row_email": "each"}
    Then the answer has {"sorts": [{"by": "rank", "state": "ready"}, {"by": "title", "state": "ready"}]}
    And nothing else was written

  @id:bad-request @covers:notify/set:400:bad_request
  Scenario Outline: A malformed request changes nothing
    Given the app has an email account
    And the owner has called notify/set with {"new_row_email": "daily"}
    When the owner calls notify/set <request>
    Then the answer is 400 bad_request
    When the owner calls tables/list
    Then the answer has {"tables": [{"new_row_email": "daily"}]}

    Examples:
      | case             | request                                              |
      | no body          |                                                      |
      | not JSON         | with {"new_row_email":                               |
      | no header        | without a content type with {"new_row_email": "off"} |
      | the wrong header | as "text/plain" with {"new_row_email": "off"}        |
      | missing          | with {}                                              |
      | null             | with {"new_row_email": null}                         |
      | a boolean        | with {"new_row_email": false}                        |
      | an array         | with {"new_row_email": ["each"]}                     |
      | an unknown word  | with {"new_row_email": "weekly"}                     |
      | capitals         | with {"new_row_email": "Each"}                       |
      | empty            | with {"new_row_email": ""}                           |

  @id:not-ready @covers:notify/set:400:email_not_ready
  Scenario Outline: An app with <lack> cannot switch to <mode>, and can still switch off
    Given the app has an email account
    And the owner has called notify/set with {"new_row_email": "<before>"}
    And the app has <lack>
    When the owner calls notify/set with {"new_row_email": "<mode>"}
    Then the answer is 400 email_not_ready
    And the answer's reason matches "(?i)<named>"
    And the answer's reason contains "https://simple-email.pilely.app/README.md"
    When the owner calls tables/list
    Then the answer has {"tables": [{"new_row_email": "<before>"}]}
    When the owner calls notify/set with {"new_row_email": "off"}
    Then the answer has {"new_row_email": "off"}

    Examples:
      | case             | lack               | before | mode  | named          |
      | no account each  | no email account   | off    | each  | account        |
      | no account daily | no email account   | each   | daily | account        |
      | no address each  | no sending address | daily  | each  | address\|label |
      | no address daily | no sending address | off    | daily | address\|label |
      | set already      | no email account   | each   | each  | account        |

  @id:which-check
  Scenario: The reason tells the two lacks apart, and another app's account does not help
    Given another app has an email account
    When the owner calls notify/set with {"new_row_email": "each"}
    Then the answer is 400 email_not_ready
    Given the answer's reason is remembered as "no_account"
    And the app has no sending address
    When the owner calls notify/set with {"new_row_email": "each"}
    Then the answer is 400 email_not_ready
    And the answer's reason is not "${no_account}"
    Given the app has an email account
    When the owner calls notify/set with {"new_row_email": "each"}
    Then the answer is 200

  @id:state-stays-secret
  Scenario: Nobody else learns whether the app can send email
    When alice calls notify/set with {"new_row_email": "each"}
    Then the answer is the uniform 404

  @id:check-fails @covers:notify/set:503:email_check_unavailable
  Scenario Outline: While the email check fails, <case> has to wait and off does not
    Given the app has an email account
    And the email fault is on
    When the owner calls notify/set with {"new_row_email": "<case>"}
    Then the answer is 503 email_check_unavailable
    When the owner calls tables/list
    Then the answer has {"tables": [{"new_row_email": "off"}]}
    When the owner calls notify/set with {"new_row_email": "off"}
    Then the answer is 200
    Given the faults are off
    When the owner calls notify/set with {"new_row_email": "<case>"}
    Then the answer is 200

    Examples:
      | case  |
      | each  |
      | daily |

  @id:failed-check-keeps-value
  Scenario: A check that fails leaves a table that was on as it was
    Given the app has an email account
    And the owner has called notify/set with {"new_row_email": "daily"}
    And the email fault is on
    When the owner calls notify/set with {"new_row_email": "each"}
    Then the answer is 503 email_check_unavailable
    When the owner calls tables/list
    Then the answer has {"tables": [{"new_row_email": "daily"}]}

  # The page names all three values, so it can show the new one only by changing with it.
  @id:markdown-new-value
  Scenario: The Markdown form confirms the new value
    Given the app has an email account
    And the owner has called notify/set in Markdown with {"new_row_email": "off"}
    And the body is remembered as "off"
    When the owner calls notify/set in Markdown with {"new_row_email": "daily"}
    Then the answer is 200
    And the body is not "${off}"
