Feature: The life of a file
  A file lasts from its attach until its record lets go of it. A write that fails takes nothing away.

  Background:
    Given a table "album" with title: text, views: integer, photo: file, scan: file and {"mutate_scope": "own"}
    And alice has uploaded "old" to "photo"
    And alice has uploaded "paper" to "scan"
    And alice has created "first" under the key "cover" with {"title": "kept", "views": 1, "photo": {"upload": "${old.upload_id}"}, "scan": {"upload": "${paper.upload_id}"}}
    When alice calls records/get with {"consistent": true, "file_urls": true}
    Then the answer is 200
    Given the answer's record is remembered as "links"

  @id:replace
  Scenario: A new upload takes the place of the old file, which is deleted
    Given alice has uploaded "new" as "image/webp" of 200 bytes
    When alice calls records/update with {"fields": {"photo": {"upload": "${new.upload_id}"}}}
    Then the answer has {"record": {"photo": {"content_type": "image/webp", "size_bytes": 200}, "scan": ${first.scan}, "_version": 2}}
    And the answer's record.photo.file_id is not "${first.photo.file_id}"
    When alice calls files/download
    Then the answer has {"content_type": "image/webp", "size_bytes": 200}
    And the link ${answer.url} serves "new"
    And the link ${links.photo.url} stops working
    And the link ${answer.url} serves "new"
    And the link ${links.scan.url} serves "paper"

  @id:clear
  Scenario: Null clears one field and deletes its file
    When alice calls records/update with {"fields": {"photo": null}}
    Then the answer has {"record": {"photo": null, "scan": ${first.scan}, "_version": 2}}
    When alice calls files/download
    Then the answer is 404
    And the link ${links.photo.url} stops working
    And the link ${links.scan.url} serves "paper"

  @id:clear-and-replace
  Scenario: One update may clear one file and replace another
    Given alice has uploaded "new" to "scan" of 200 bytes
    When alice calls records/update with {"fields": {"photo": null, "scan": {"upload": "${new.upload_id}"}}, "inc": {"views": 1}, "if_version": 1}
    Then the answer has {"record": {"photo": null, "scan": {"size_bytes": 200}, "views": 2, "_version": 2}}
    And the link ${links.photo.url} stops working
    And the link ${links.scan.url} stops working

  @id:attached-by-an-update
  Scenario Outline: Files that an update attached are deleted by <case>, in a column that was added later too
    Given the table has gained the column "extra" of file
    And alice has uploaded "new" to "photo"
    And alice has uploaded "more" to "extra"
    And alice has uploaded "next" to "photo"
    And alice has called records/update with {"fields": {"photo": {"upload": "${new.upload_id}"}, "extra": {"upload": "${more.upload_id}"}}}
    And alice has called records/get with {"consistent": true, "file_urls": true}
    And the answer's record is remembered as "later"
    Then the link ${later.photo.url} serves "new"
    And the link ${later.extra.url} serves "more"
    When <call>
    Then the answer is 200
    And the link ${later.photo.url} stops working
    And the link ${later.extra.url} stops working

    Examples:
      | case              | call                                                                                                  |
      | the next update   | alice calls records/update with {"fields": {"photo": {"upload": "${next.upload_id}"}, "extra": null}} |
      | a record delete   | alice calls records/delete                                                                            |
      | a database delete | the owner calls apps/delete                                                                           |

  @id:both-tickets-spent
  Scenario: A write that attaches two uploads spends both tickets
    When at once:
      | alice calls records/create with {"fields": {"photo": {"upload": "${old.upload_id}"}}}  |
      | alice calls records/create with {"fields": {"scan": {"upload": "${paper.upload_id}"}}} |
    Then every answer is 400 bad_request

  @id:other-columns
  Scenario: An update of other columns leaves the files alone
    When alice calls records/update with {"fields": {"title": null}, "inc": {"views": 1}}
    Then the answer has {"record": {"photo": ${first.photo}, "scan": ${first.scan}}}
    And the link ${links.photo.url} serves "old"
    And the link ${links.scan.url} serves "paper"

  @id:delete-record
  Scenario Outline: A record's files all go with it, and no others
    Given bob has uploaded "neighbour"
    And bob has created "next" with {"photo": {"upload": "${neighbour.upload_id}"}}
    When bob calls files/download
    Then the answer is 200
    Given the answer's url is remembered as "neighbours_link"
    When <call>
    Then the answer is 200
    When the owner calls files/download on "first"
    Then the answer is 404
    And the link ${links.photo.url} stops working
    And the link ${links.scan.url} stops working
    And the link ${neighbours_link} serves "neighbour"

    Examples:
      | case          | call                                                         |
      | by the owner  | the owner calls records/delete on "first"                    |
      | by its author | alice calls records/delete on "first"                        |
      | at a version  | alice calls records/delete on "first" with {"if_version": 1} |

  @id:key-again
  Scenario: A keyed record that is made again does not inherit the old one's files
    Given alice has called records/delete
    And alice has uploaded "new" of 200 bytes
    And alice has created "again" under the key "cover" with {"photo": {"upload": "${new.upload_id}"}}
    Then ${again.scan} is null
    When alice calls files/download
    Then the answer has {"size_bytes": 200}
    And the link ${links.photo.url} stops working
    And the link ${answer.url} serves "new"

  @id:delete-database
  Scenario: A database's files all go with it, and no others
    Given a table "more" with photo: file
    And the owner has uploaded "extra"
    And the owner has created "in_more" with {"photo": {"upload": "${extra.upload_id}"}}
    When the owner calls files/download
    Then the answer is 200
    Given the answer's url is remembered as "extra_link"
    And a table "album" in another app with photo: file
    And the owner has uploaded "elsewhere"
    And the owner has created "survivor" with {"photo": {"upload": "${elsewhere.upload_id}"}}
    When the owner calls files/download
    Then the answer is 200
    Given the answer's url is remembered as "surviving_link"
    When the owner calls apps/delete on the app
    Then the answer is 200
    And the link ${links.photo.url} stops working
    And the link ${links.scan.url} stops working
    And the link ${extra_link} stops working
    And the link ${surviving_link} serves "elsewhere"

  @id:refused-write
  Scenario Outline: A write that is refused for <case> keeps the old files and the ticket
    Given bob has created "bobs"
    And alice has uploaded "new" of 200 bytes
    When alice calls <call> with {"fields": {"photo": {"upload": "${new.upload_id}"}, <fields>}<options>}
    Then the answer is <refusal>
    And nothing else was written
    And the link ${links.photo.url} serves "old"
    And the link ${links.scan.url} serves "paper"
    When alice calls records/update on "first" with {"fields": {"photo": {"upload": "${new.upload_id}"}}}
    Then the answer is 200
    When alice calls files/download on "first"
    Then the answer has {"size_bytes": 200}
    And the link ${answer.url} serves "new"

    Examples:
      | case                     | call                                | fields                                       | options                                 | refusal              |
      | a taken key              | records/create                      | "scan": null                                 | , "key": "cover"                        | 409 key_exists       |
      | a bad value on create    | records/create                      | "views": "many"                              |                                         | 400 bad_request      |
      | a bad ticket on create   | records/create                      | "scan": {"upload": "NeverIssued00000000000"} |                                         | 400 bad_request      |
      | a stale version          | records/update on "first"           | "scan": null                                 | , "if_version": 2                       | 409 version_conflict |
      | a false condition        | records/update on "first"           | "scan": null                                 | , "if": {"title": "other"}              | 409 condition_failed |
      | a bad value on update    | records/update on "first"           | "scan": null, "views": "many"                |                                         | 400 bad_request      |
      | a bad ticket on update   | records/update on "first"           | "scan": {"upload": "NeverIssued00000000000"} |                                         | 400 bad_request      |
      | an overflow              | records/update on "first"           | "scan": null                                 | , "inc": {"views": 9223372036854775807} | 400 bad_request      |
      | another author's record  | records/update on "bobs"            | "scan": null                                 |                                         | 404                  |
      | a record that is missing | records/update on an unknown record | "scan": null                                 |                                         | 404                  |

  @id:bad-ticket-before-a-conflict
  Scenario: An upload that cannot be attached is answered before a conflict
    Given alice has started the upload "empty"
    When at once:
      | alice calls records/create with {"key": "cover", "fields": {"photo": {"upload": "NeverIssued00000000000"}}}       |
      | alice calls records/create with {"key": "cover", "fields": {"photo": {"upload": "${empty.upload_id}"}}}           |
      | alice calls records/update with {"if_version": 2, "fields": {"photo": {"upload": "NeverIssued00000000000"}}}      |
      | alice calls records/update with {"if": {"title": "other"}, "fields": {"photo": {"upload": "${empty.upload_id}"}}} |
    Then every answer is 400 bad_request

  @id:refusal-keeps-the-deadline
  Scenario: A refused attach neither shortens nor lengthens the life of its tickets
    Given alice has uploaded "early" to "photo"
    And alice has uploaded "late" to "scan"
    And the clock advances by ${upload_link_ms + upload_grace_ms // 2} ms
    When alice calls records/update with {"if_version": 2, "fields": {"photo": {"upload": "${early.upload_id}"}, "scan": {"upload": "${late.upload_id}"}}}
    Then the answer is 409 version_conflict
    Given the clock advances by ${upload_grace_ms // 2 - 2 * minute} ms
    When alice calls records/update with {"fields": {"photo": {"upload": "${early.upload_id}"}}}
    Then the answer is 200
    Given the clock advances by 4 minutes
    When alice calls records/update with {"fields": {"scan": {"upload": "${late.upload_id}"}}}
    Then the answer is 400 bad_request
    When alice calls records/get with {"consistent": true, "file_urls": true}
    Then the link ${answer.record.photo.url} serves "early"

  @id:refused-removal
  Scenario Outline: A removal that is refused deletes no file
    When <call>
    Then the answer is <refusal>
    And the record "first" has {"photo": ${first.photo}, "_version": 1}
    And the link ${links.photo.url} serves "old"
    And the link ${links.scan.url} serves "paper"

    Examples:
      | case                     | call                                                      | refusal              |
      | delete at stale version  | alice calls records/delete with {"if_version": 2}         | 409 version_conflict |
      | delete by a reader       | bob calls records/delete                                  | 404                  |
      | clear by a reader        | bob calls records/update with {"fields": {"photo": null}} | 404                  |
      | database by someone else | alice calls apps/delete                                   | 404                  |

  @id:outlives-clean-up
  Scenario: No later clean-up touches a file that a record still holds
    Given alice has uploaded "late"
    And alice has created "next"
    And alice has called records/update with {"fields": {"photo": {"upload": "${late.upload_id}"}}}
    And alice has called records/get with {"consistent": true, "file_urls": true}
    And the answer's record.photo.url is remembered as "late_link"
    When alice calls records/update on "first" with {"fields": {"photo": null}, "if_version": 2}
    Then the answer is 409 version_conflict
    When alice calls records/delete on "first" with {"if_version": 2}
    Then the answer is 409 version_conflict
    When the clock advances by ${upload_link_ms + upload_grace_ms + day} ms
    Then the link ${links.photo.url} serves "old"
    And the link ${links.scan.url} serves "paper"
    And the link ${late_link} serves "late"
    And nothing else was written

  @id:ban-after-upload
  Scenario: A ticket gives no right to write: the attach is judged when it is made
    Given alice has uploaded "new"
    And a group "banned" with alice
    And the owner has called access/set with {"read_group": null, "write_group": null, "deny_group": "${banned.id}"}
    When alice calls records/create with {"fields": {"photo": {"upload": "${new.upload_id}"}}}
    Then the answer is 404
    When alice calls records/update with {"fields": {"photo": {"upload": "${new.upload_id}"}}}
    Then the answer is 404
    And the link ${links.photo.url} serves "old"
    Given the owner has called access/set with {"read_group": null, "write_group": null, "deny_group": null}
    When alice calls records/update with {"fields": {"photo": {"upload": "${new.upload_id}"}}}
    Then the answer is 200

  @id:put-after-attach
  Scenario: A PUT after the attach changes the bytes, and not the recorded size
    Then the storage host accepts 500 bytes for "old"
    When alice calls files/download
    Then the answer has {"size_bytes": ${first.photo.size_bytes}}
    And the link ${answer.url} serves "old"
    And the record "first" has {"photo": ${first.photo}, "_version": 1}

  @id:changed-by-others
  Scenario Outline: A file goes when <caller> replaces it or deletes its record
    Given a group "staff" with carol and the backend
    And the owner has called access/set with {"read_group": null, "write_group": null, "mutate_group": "${staff.id}"}
    And <caller> has uploaded "new" of 200 bytes
    When <caller> calls records/update with {"fields": {"photo": {"upload": "${new.upload_id}"}}}
    Then the answer has {"record": {"photo": {"size_bytes": 200}, "_submitter_user_id": "${alice.id}"}}
    And the link ${links.photo.url} stops working
    When <caller> calls records/delete
    Then the answer is 200
    And the link ${links.scan.url} stops working

    Examples:
      | caller      |
      | carol       |
      | the backend |

  @id:outlives-table-changes
  Scenario: Files stay through changes to their table
    Given the owner has called columns/add with {"name": "extra", "type": "file"}
    And the owner has called access/set with {"read_group": null, "write_group": null, "read_scope": "own"}
    And the owner has called sorts/set with {"sorts": []}
    Then the record "first" has {"photo": ${first.photo}, "scan": ${first.scan}}
    When alice calls files/download on column "scan"
    Then the answer is 200
    And the link ${answer.url} serves "paper"

  # By then the clean-up of the upload has run, and cannot stand in for the deletion.
  @id:old-file
  Scenario Outline: A file that was attached a day ago is deleted by <case>
    Given the clock advances by 1 day
    When alice calls files/download
    Then the answer is 200
    Given the answer's url is remembered as "link"
    Then the link ${link} serves "old"
    When the owner calls <call>
    Then the answer is 200
    And the link ${link} stops working

    Examples:
      | case              | call                                            |
      | clearing it       | records/update with {"fields": {"photo": null}} |
      | a record delete   | records/delete                                  |
      | a database delete | apps/delete                                     |
