Feature: What counts toward the owner's storage
  The manual defines neither a record's stored size nor its weight, so these scenarios compare one usage with another.

  Background:
    Given a table "notes" with title: text, rank: integer, photo: file and {"mutate_scope": "own"}
    And the usage is remembered as "empty"

  @id:records
  Scenario Outline: A record by <case> counts toward the owner's storage until it is deleted
    Given <case> has created "first" with {"title": "${repeat('x', 2000)}"}
    Then the usage is more than ${empty}
    Given the usage is remembered as "one"
    And <case> has created "next" with {"title": "${repeat('x', 2000)}"}
    Then the usage is more than ${one}
    Given <case> has called records/delete on "next"
    Then the usage is ${one}
    Given <case> has called records/delete on "first"
    Then the usage is ${empty}

    Examples:
      | case      |
      | the owner |
      | alice     |

  @id:updates
  Scenario: The usage follows a record as it grows and shrinks
    Given alice has created "first" with {"title": "short"}
    Then the usage is more than ${empty}
    Given the usage is remembered as "small"
    And alice has called records/update with {"fields": {"title": "${repeat('x', 8000)}"}}
    Then the usage is more than ${small + (small - empty)}
    Given the usage is remembered as "large"
    And alice has called records/update with {"fields": {"title": "short"}}
    Then the usage is less than ${(small + large) // 2}
    Given alice has called records/delete
    Then the usage is ${empty}

  @id:keys
  Scenario: A key counts toward its record's size
    Given alice has created "short" under the key "k"
    Then the usage is more than ${empty}
    Given ${stored_bytes - empty} is remembered as "cost"
    And alice has created "long" under the key "${repeat('k', key_max)}"
    Then the usage is more than ${empty + 2 * cost + cost // 20}

  # The manual does not say how bytes are weighed, so only the direction is checked.
  @id:each-sort
  Scenario Outline: The <case> sort makes a record cost more
    Given a table "fewer" with title: text, rank: integer and {"sorts": <fewer>}
    And a table "more" with title: text, rank: integer and {"sorts": <more>}
    And the usage is remembered as "start"
    And alice has created "cheap" in "fewer" with {"title": "${repeat('x', 12000)}", "rank": 1}
    Then the usage is more than ${start}
    Given ${stored_bytes - start} is remembered as "cost"
    And alice has created "dear" in "more" with {"title": "${repeat('x', 12000)}", "rank": 1}
    Then the usage is more than ${start + 2 * cost}
    Given the owner has called records/delete on "dear"
    Then the usage is ${start + cost}

    Examples:
      | case   | fewer                      | more                                         |
      | first  | []                         | ["_created_at_ms"]                           |
      | second | ["_created_at_ms"]         | ["_created_at_ms", "rank"]                   |
      | third  | ["_created_at_ms", "rank"] | ["_created_at_ms", "rank", "_updated_at_ms"] |

  # Whatever a byte weighs, it weighs the same in each copy. A quarter of a copy is allowed for the sorts' own keys.
  @id:whole-copies
  Scenario Outline: With <case>, a record costs <copies> times what it does with none
    Given a table "plain" with title: text, rank: integer, done: boolean and {"sorts": []}
    And a table "sorted" with title: text, rank: integer, done: boolean and {"sorts": <sorts>}
    And the usage is remembered as "start"
    And alice has created "cheap" in "plain" with {"title": "${repeat('x', 12000)}", "rank": 1, "done": true}
    Then the usage is more than ${start}
    Given ${stored_bytes - start} is remembered as "copy"
    And alice has created "dear" in "sorted" with {"title": "${repeat('x', 12000)}", "rank": 1, "done": true}
    Then the usage is more than ${start + copy + <copies> * copy - copy // 4}
    And the usage is less than ${start + copy + <copies> * copy + copy // 4}

    Examples:
      | case        | sorts                              | copies |
      | one sort    | ["_created_at_ms"]                 | 2      |
      | three sorts | ["rank", "done", "_updated_at_ms"] | 4      |

  @id:sorts-set
  Scenario: Adding and removing sorts changes what the stored records cost
    Given alice has created "first" with {"title": "${repeat('x', 8000)}", "rank": 1}
    Then the usage is more than ${empty}
    Given ${stored_bytes - empty} is remembered as "cost"
    And the owner has called sorts/set with {"sorts": ["_created_at_ms", "rank"]}
    And the clock advances by 1 hour
    And the sorts have become ready
    Then the usage is more than ${empty + cost + cost // 10}
    Given the owner has called sorts/set with {"sorts": []}
    And the clock advances by 1 hour
    Then the usage is less than ${empty + cost - cost // 10}
    Given alice has called records/delete
    Then the usage is ${empty}

  @id:refused-writes
  Scenario: A refused write adds nothing
    Given alice has created "first" under the key "only"
    When alice calls records/create with {"key": "only", "fields": {"title": "${repeat('x', 2000)}"}}
    Then the answer is 409 key_exists
    When alice calls records/update with {"fields": {"title": "${repeat('x', 2000)}"}, "if_version": 2}
    Then the answer is 409 version_conflict
    When alice calls records/update with {"fields": {"title": "${repeat('x', 2000)}"}, "if": {"rank": 1}}
    Then the answer is 409 condition_failed
    When alice calls records/delete with {"if_version": 2}
    Then the answer is 409 version_conflict
    And the usage is more than ${empty}
    Given alice has called records/delete
    Then the usage is ${empty}

  @id:races
  Scenario: Writes that race leave the books right
    Given alice has created "first"
    When 8 times at once: alice calls records/update with {"fields": {"title": "${repeat('x', 500 * i)}"}}
    Then every answer is 200
    When 4 times at once: alice calls records/delete
    Then at least 1 answer is 200 and the rest are 404
    And the usage is ${empty}

  @id:files
  Scenario Outline: A file counts from its attach until <case>
    Given alice has created "first"
    Then the usage is more than ${empty}
    Given the usage is remembered as "bare"
    And alice has uploaded "large" of 500000 bytes
    And alice has uploaded "small" of 10 bytes
    Then the usage is ${bare}
    Given alice has called records/update with {"fields": {"photo": {"upload": "${large.upload_id}"}}}
    Then the usage is more than ${bare + 3 * (bare - empty)}
    Given the usage is remembered as "attached"
    And alice has called records/get with {"consistent": true, "file_urls": true}
    And the answer's record.photo.url is remembered as "link"
    And <removal>
    Then the link ${link} stops working
    And the usage is less than ${bare + (attached - bare) // 4}

    Examples:
      | case                    | removal                                                                                      |
      | it is cleared           | alice has called records/update with {"fields": {"photo": null}}                             |
      | it is replaced          | alice has called records/update with {"fields": {"photo": {"upload": "${small.upload_id}"}}} |
      | its record is deleted   | alice has called records/delete                                                              |
      | its database is deleted | the owner has called apps/delete                                                             |

  @id:files-on-create
  Scenario: A larger file counts for more, and both are given back exactly
    Given alice has uploaded "small" of 100000 bytes
    And alice has uploaded "large" of 400000 bytes
    And alice has created "first" with {"photo": {"upload": "${small.upload_id}"}}
    Then the usage is more than ${empty}
    Given ${stored_bytes - empty} is remembered as "cost"
    And alice has created "next" with {"photo": {"upload": "${large.upload_id}"}}
    Then the usage is more than ${empty + 3 * cost}
    Given alice has called records/delete on "next"
    And alice has called records/delete on "first"
    Then the usage is ${empty}

  @id:file-counts-once
  Scenario: Sorts copy a record, and not its file
    Given a table "plain" with rank: integer, photo: file and {"sorts": []}
    And alice has uploaded "one" of 1000000 bytes
    And alice has created "cheap" with {"photo": {"upload": "${one.upload_id}"}}
    Then the usage is more than ${empty}
    Given ${stored_bytes - empty} is remembered as "cost"
    And a table "sorted" with rank: integer, photo: file and {"sorts": ["rank", "_created_at_ms"]}
    And alice has uploaded "two" of 1000000 bytes
    And alice has created "dear" with {"photo": {"upload": "${two.upload_id}"}}
    Then the usage is more than ${empty + cost + cost // 2}
    And the usage is less than ${empty + 3 * cost}

  @id:never-attached
  Scenario: An upload that is never attached neither adds to the usage nor, when it goes, takes from it
    Given alice has created "first" with {"title": "${repeat('x', 2000)}"}
    Then the usage is more than ${empty}
    Given the usage is remembered as "one"
    And alice has uploaded "forgotten" of 100000 bytes
    When the clock advances by ${upload_link_ms + minute} ms
    Then the usage is ${one}
    When the clock advances by ${upload_grace_ms + day} ms
    Then the usage is ${one}

  @id:put-after-attach
  Scenario Outline: After a late PUT of a <case> file, the usage is corrected once the link has expired
    Given alice has uploaded "picture" of 200000 bytes
    And alice has created "first" with {"photo": {"upload": "${picture.upload_id}"}}
    Then the usage is more than ${empty}
    Given ${stored_bytes - empty} is remembered as "cost"
    And the storage host accepts <size> bytes for "picture"
    When the clock advances by ${upload_link_ms + upload_grace_ms + hour} ms
    Then the usage is <comparison>
    And the record "first" has {"photo": {"size_bytes": 200000}, "_version": 1}
    Given alice has called records/delete
    And the clock advances by 1 hour
    Then the usage is ${empty}

    Examples:
      | case    | size   | comparison                     |
      | larger  | 800000 | more than ${empty + 2 * cost}  |
      | smaller | 10     | less than ${empty + cost // 2} |

  @id:databases
  Scenario: All of an owner's databases count together, and a deleted one gives back all that it held
    Given alice has created "first" with {"title": "${repeat('x', 2000)}"}
    Then the usage is more than ${empty}
    Given the usage is remembered as "one"
    And a table "notes" in another app with title: text, rank: integer and {"sorts": ["rank", "title"]}
    And the owner has created 3 records with {"title": "${repeat('x', 2000)}"}
    And a table "more" in another app with title: text
    And the owner has created 3 records
    Then the usage is more than ${one}
    Given the owner has called apps/delete on another app
    Then the usage is ${one}

  @id:nested-json
  Scenario: A nested json value counts by all that it holds
    Given a table "mixed" with title: text, doc: json
    And the usage is remembered as "start"
    And alice has created "plain" with {"title": "${repeat('x', 4000)}"}
    Then the usage is more than ${start}
    Given ${stored_bytes - start} is remembered as "cost"
    And alice has created "deep" with {"doc": {"a": ["${repeat('x', 12000)}", 1]}}
    Then the usage is more than ${start + cost + cost}
