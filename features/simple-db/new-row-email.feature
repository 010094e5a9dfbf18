Feature: The new-row email
  The owner hears of rows that others add: soon after with each, or once a day with daily.
  Where the manual says about a minute, these scenarios allow 90 seconds.

  Background:
    Given a table "inbox" with title: text and {"mutate_scope": "own"}
    And the app has an email account

  Rule: each sends soon, and then keeps ten minutes between emails

    Background:
      Given the owner has called notify/set with {"new_row_email": "each"}

    @id:first-row
    Scenario: The first row is reported soon, and once
      Given alice has created "first"
      When the clock advances by 90 seconds
      Then the mailbox has [{"app_id": "${app.id}", "table": "inbox", "count": 1}]
      And the first email says "inbox"
      And the mailbox's [0].text matches "https?://"
      When the clock advances by 2 days
      Then the mailbox has the length 1

    @id:batches
    Scenario: Later rows wait out the ten minutes, and one email reports them all
      Given alice has created "first"
      And the clock advances by 90 seconds
      And alice has created 16 records
      And the clock advances by 7 minutes
      And bob has created "last"
      Then the mailbox's [].count is [1]
      When the clock advances by 270 seconds
      Then the mailbox's [].count is [1, 17]
      And ${mailbox[1].sent_at_ms - mailbox[0].sent_at_ms} is at least ${10 * minute - second}
      And ${mailbox[1].sent_at_ms - mailbox[0].sent_at_ms} is at most ${10 * minute + 90 * second}
      And the second email says "17"
      Given alice has created "straggler"
      When the clock advances by 5 minutes
      Then the mailbox's [].count is [1, 17]
      When the clock advances by 7 minutes
      Then the mailbox's [].count is [1, 17, 1]
      And ${mailbox[2].sent_at_ms - mailbox[1].sent_at_ms} is at least ${10 * minute - second}

    @id:after-a-pause
    Scenario: After ten quiet minutes a row is reported soon again
      Given alice has created "first"
      And the clock advances by 12 minutes
      And alice has created "next"
      When the clock advances by 90 seconds
      Then the mailbox's [].count is [1, 1]

    # The first email may leave before all the rows are in.
    @id:burst
    Scenario: Rows that arrive at once are each reported once, in at most two emails
      When 12 times at once: alice calls records/create with {}
      Then every answer is 200
      When the clock advances by 90 seconds
      Then the mailbox has the length 1
      When the clock advances by 30 minutes
      Then the sum of the mailbox's [].count is 12
      And the number of items in the mailbox is at most 2

    @id:while-sending
    Scenario: Rows that arrive while an email is being sent are each reported once
      Given alice has created "first"
      When 8 times at once, while the clock advances by 2 minutes: alice calls records/create with {}
      Then every answer is 200
      When the clock advances by 30 minutes
      Then the sum of the mailbox's [].count is 9

    @id:per-table
    Scenario: Each table has its own count and its own ten minutes
      Given alice has created "first"
      And the clock advances by 90 seconds
      And a table "quiet" with title: text
      And alice has created "unreported"
      And a table "orders" with title: text
      And the owner has called notify/set with {"new_row_email": "each"}
      And alice has created "order"
      And the clock advances by 90 seconds
      And a table "inbox" in another app with title: text
      And another app has an email account
      And the owner has called notify/set with {"new_row_email": "each"}
      And alice through another app has created "elsewhere"
      When the clock advances by 90 seconds
      Then the mailbox's [].table is ["inbox", "orders", "inbox"]
      And the mailbox's [].app_id is ["${app.id}", "${app.id}", "${other_app.id}"]
      And the mailbox's [].count is [1, 1, 1]

    @id:gap-survives-setting
    Scenario: Setting the value again does not shorten the ten minutes
      Given alice has created "first"
      And the clock advances by 90 seconds
      And the owner has called notify/set with {"new_row_email": "each"}
      And alice has created "next"
      When the clock advances by 7 minutes
      Then the mailbox's [].count is [1]
      When the clock advances by 5 minutes
      Then the mailbox's [].count is [1, 1]

    @id:namesake-starts-off
    Scenario: A table that is made again does not inherit its namesake's email
      Given the owner has called apps/delete
      And a table "inbox" with title: text
      And alice has created "first"
      When the clock advances by 2 days
      Then the mailbox is []
      When the owner calls tables/list
      Then the answer has {"tables": [{"new_row_email": "off"}]}

    @id:create-is-unaffected
    Scenario: A create succeeds even when no email can be sent
      Given the app has no email account
      When alice calls records/create with {}
      Then the answer is 200

    @id:deleted-while-waiting
    Scenario: Rows that wait are dropped with their database, even if it is made again
      Given alice has created "first"
      And the clock advances by 90 seconds
      And alice has created 2 records
      And the owner has called apps/delete
      And a table "inbox" with title: text
      And the owner has called notify/set with {"new_row_email": "each"}
      When the clock advances by 2 days
      Then the mailbox's [].count is [1]

  Rule: daily sends one digest for each UTC day that had rows

    Background:
      Given the clock advances to 00:10 UTC of the next day
      And the owner has called notify/set with {"new_row_email": "daily"}

    @id:digest
    Scenario: A day's rows are reported in the first hour of the next
      Given alice has created 2 records
      And the clock advances by ${23 * hour + 45 * minute} ms
      And bob has created "late"
      Then the mailbox is []
      Given ${now // day + 1} is remembered as "tomorrow"
      When the clock advances to 01:00 UTC of the next day
      Then the mailbox has [{"app_id": "${app.id}", "table": "inbox", "count": 3}]
      And the mailbox's [0].sent_at_ms is at least ${tomorrow * day}
      And the first email says "inbox"
      When the clock advances by 3 days
      Then the mailbox has the length 1

    @id:midnight
    Scenario: A row just after midnight belongs to the new day
      Given alice has created 2 records
      And the clock advances to 00:00 UTC of the next day
      And the clock advances by 1 second
      And alice has created "early"
      When the clock advances by 1 hour
      Then the mailbox's [].count is [2]
      When the clock advances by 22 hours
      Then the mailbox's [].count is [2]
      When the clock advances to 01:00 UTC of the next day
      Then the mailbox's [].count is [2, 1]

    @id:quiet-day
    Scenario: A day with only the owner's rows sends nothing, and later days still do
      Given the owner has created "own"
      When the clock advances to 02:00 UTC of the next day
      Then the mailbox is []
      Given alice has created "first"
      When the clock advances to 01:00 UTC of the next day
      Then the mailbox's [].count is [1]

    @id:digest-per-table
    Scenario: Each table has its own digest, in which a row with a file counts like any other
      Given alice has created 2 records
      And a table "scans" with paper: file
      And the owner has called notify/set with {"new_row_email": "daily"}
      And alice has uploaded "form"
      And alice has created "filed" with {"paper": {"upload": "${form.upload_id}"}}
      When the clock advances to 01:00 UTC of the next day
      Then the mailbox has the length 2
      And the mailbox contains {"table": "inbox", "count": 2}
      And the mailbox contains {"table": "scans", "count": 1}

    @id:deleted-before-digest
    Scenario: A deleted database sends no digest, and another still does
      Given alice has created 2 records
      And a table "inbox" in another app with title: text
      And another app has an email account
      And the owner has called notify/set with {"new_row_email": "daily"}
      And alice through another app has created "elsewhere"
      And the owner has called apps/delete on the app
      When the clock advances by 2 days
      Then the mailbox has [{"app_id": "${other_app.id}", "count": 1}]

  Rule: Every create that succeeds for someone other than the owner counts, and nothing else does

    Background:
      Given the clock advances to 12:00 UTC of the next day

    @id:who-counts
    Scenario Outline: With <mode>, the owner's rows, refused creates, updates and deletes leave the count alone
      Given the owner has called notify/set with {"new_row_email": "<mode>"}
      And the owner has created 2 records
      And the owner through the app has created 4 records
      And alice has created "first" under the key "only"
      When alice calls records/create with {"key": "only"}
      Then the answer is 409 key_exists
      When alice calls records/create with {"fields": {"title": 7}}
      Then the answer is 400 bad_request
      When alice with their own token calls records/create with {}
      Then the answer is 404
      Given alice has called records/update with {"fields": {"title": "edited"}}
      And alice has called records/delete
      When the clock advances by 1 day
      Then the mailbox's [].count is [1]

      Examples:
        | mode  |
        | each  |
        | daily |

    @id:backend-counts
    Scenario Outline: With <mode>, the rows of the app's backend count
      Given a group "servers" with the backend
      And the owner has called access/set with {"read_group": null, "write_group": "${servers.id}"}
      And the owner has called notify/set with {"new_row_email": "<mode>"}
      And the backend has created "first"
      When the clock advances by 1 day
      Then the mailbox's [].count is [1]

      Examples:
        | mode  |
        | each  |
        | daily |

    @id:no-room
    Scenario: A create that is refused for storage does not count
      Given the owner has called notify/set with {"new_row_email": "daily"}
      And alice has created "first"
      Then the usage is more than 0
      Given the owner's storage is full
      When alice calls records/create with {}
      Then the answer is 402 storage_exceeded or 404
      Given the owner's allowance is lifted
      When the clock advances by 1 day
      Then the mailbox's [].count is [1]

    @id:off
    Scenario Outline: Rows that arrive while the table is off are never reported by <mode>
      Given alice has created "before"
      And the owner has called notify/set with {"new_row_email": "<mode>"}
      And alice has created "during"
      And the clock advances by 1 day
      And the owner has called notify/set with {"new_row_email": "off"}
      And alice has created "after"
      When the clock advances by 2 days
      Then the mailbox's [].count is [1]

      Examples:
        | mode  |
        | each  |
        | daily |

    @id:staff-and-banned
    Scenario: A row by staff counts, and a banned caller's attempt does not
      Given a group "staff" with carol
      And a group "banned" with bob
      And the owner has called access/set with {"read_group": null, "write_group": null, "mutate_group": "${staff.id}", "deny_group": "${banned.id}"}
      And the owner has called notify/set with {"new_row_email": "daily"}
      And carol has created 2 records
      When bob calls records/create with {}
      Then the answer is 404
      When the clock advances by 1 day
      Then the mailbox's [].count is [2]

    @id:change-of-mode
    Scenario: A row is reported in the way that is set when it arrives
      Given the owner has called notify/set with {"new_row_email": "each"}
      And alice has created "first"
      And the clock advances by 1 day
      And the owner has called notify/set with {"new_row_email": "daily"}
      And alice has created 2 records
      When the clock advances by 1 hour
      Then the mailbox's [].count is [1]
      When the clock advances to 02:00 UTC of the next day
      Then the mailbox's [].count is [1, 2]
      Given the owner has called notify/set with {"new_row_email": "each"}
      And alice has created "last"
      When the clock advances by 90 seconds
      Then the mailbox's [].count is [1, 2, 1]
      When the clock advances by 2 days
      Then the mailbox's [].count is [1, 2, 1]

    @id:count-survives-changes
    Scenario: Counted rows outlast changes to their table, and a key that is used again counts again
      Given the owner has called notify/set with {"new_row_email": "daily"}
      And alice has created "first" under the key "only"
      And the owner has called records/delete
      And the owner has called columns/add with {"name": "rank", "type": "integer"}
      And the owner has called access/set with {"read_group": null, "write_group": null, "read_scope": "own"}
      And the owner has called sorts/set with {"sorts": []}
      And alice has created "again" under the key "only"
      When the clock advances by 1 day
      Then the mailbox's [].count is [2]
