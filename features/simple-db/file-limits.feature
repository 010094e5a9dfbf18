Feature: How large a file may be, and how long its links last
  The quick scenarios use the control API's stand-in for the size limit. The slow ones use the real size and real time.

  Background:
    Given a table "album" with title: text, photo: file, scan: file and {"mutate_scope": "own"}

  @id:boundary @covers:<route>:413:file_too_large @covers:limit:file_bytes
  Scenario Outline: A file may be as large as the limit on <case>, and no larger
    Given a file may hold at most 1000 bytes
    And <caller> has created "first"
    And <caller> has uploaded "large" of 1001 bytes
    And <caller> has uploaded "fitting" of 1000 bytes
    When <caller> calls <route> with {"fields": {"title": "new", "photo": {"upload": "${large.upload_id}"}}}
    Then the answer is 413 file_too_large
    And nothing else was written
    When <caller> calls <route> with {"fields": {"title": "new", "photo": {"upload": "${fitting.upload_id}"}}}
    Then the answer has {"record": {"photo": {"size_bytes": 1000}}}

    Examples:
      | case               | caller    | route          |
      | a person's create  | alice     | records/create |
      | a person's update  | alice     | records/update |
      | the owner's create | the owner | records/create |
      | the owner's update | the owner | records/update |

  @id:try-again
  Scenario Outline: An upload that was too large for <case> can be sent again, smaller
    Given a file may hold at most 1000 bytes
    And alice has uploaded "old"
    And alice has created "first" with {"photo": {"upload": "${old.upload_id}"}}
    And alice has uploaded "new" of 5000 bytes
    When alice calls <route> with {"fields": {"photo": {"upload": "${new.upload_id}"}}}
    Then the answer is 413 file_too_large
    When alice calls <route> in Markdown with {"fields": {"photo": {"upload": "${new.upload_id}"}}}
    Then the answer is 413
    When alice calls files/download
    Then the answer is 200
    And the link ${answer.url} serves "old"
    And the storage host accepts 900 bytes for "new"
    When alice calls <route> with {"fields": {"photo": {"upload": "${new.upload_id}"}}}
    Then the answer has {"record": {"photo": {"size_bytes": 900}}}

    Examples:
      | case      | route          |
      | a create  | records/create |
      | an update | records/update |

  @id:per-field
  Scenario: The limit holds for each field, and not for a record's files together
    Given a file may hold at most 1000 bytes
    And alice has uploaded "picture" to "photo" of 1000 bytes
    And alice has uploaded "large" to "scan" of 1001 bytes
    And alice has uploaded "paper" to "scan" of 1000 bytes
    When alice calls records/create with {"fields": {"photo": {"upload": "${picture.upload_id}"}, "scan": {"upload": "${large.upload_id}"}}}
    Then the answer is 413 file_too_large
    When alice calls records/create with {"fields": {"photo": {"upload": "${picture.upload_id}"}, "scan": {"upload": "${paper.upload_id}"}}}
    Then the answer is 200

  @id:someone-elses
  Scenario: A large upload says nothing to a caller who may not attach it
    Given a file may hold at most 1000 bytes
    And alice has uploaded "large" of 1001 bytes
    When bob calls records/create with {"fields": {"photo": {"upload": "${large.upload_id}"}}}
    Then the answer is 400 bad_request

  @id:real-size @slow @covers:limit:file_bytes
  Scenario: A real file of the limit's size is attached
    Given the owner has uploaded "film" as "video/mp4" of ${file_bytes} bytes
    When the owner calls records/create with {"fields": {"photo": {"upload": "${film.upload_id}"}}}
    Then the answer is 200
    And the answer has {"record": {"photo": {"size_bytes": ${file_bytes}}}}

  @id:real-size-and-a-byte @slow @covers:limit:file_bytes
  Scenario: A real file of one byte more is refused
    Given the owner has uploaded "film" as "video/mp4" of ${file_bytes + 1} bytes
    When the owner calls records/create with {"fields": {"photo": {"upload": "${film.upload_id}"}}}
    Then the answer is 413 file_too_large
    And nothing else was written

  @id:upload-link-expires @slow @covers:limit:upload_link_ms
  Scenario: An upload link really stops working when its time is up
    Given alice has started the upload "early"
    And alice has started the upload "late"
    When ${upload_link_ms - 30 * second} ms really pass
    Then the storage host accepts 64 bytes for "early"
    When 1 minute really passes
    Then the storage host refuses 64 bytes for "late"
    When alice calls records/create with {"fields": {"photo": {"upload": "${early.upload_id}"}}}
    Then the answer is 200

  @id:download-link-expires @slow @covers:limit:download_link_max_ms
  Scenario: A download link really lasts its shortest time, and no more than its longest
    Given alice has uploaded "picture"
    And alice has created "first" with {"photo": {"upload": "${picture.upload_id}"}}
    When alice calls files/download
    Then the answer is 200
    Given the answer's url is remembered as "direct"
    And alice has called records/get with {"consistent": true, "file_urls": true}
    And the answer's record.photo.url is remembered as "inline"
    When ${download_link_min_ms - 30 * second} ms really pass
    Then the link ${direct} serves "picture"
    And the link ${inline} serves "picture"
    When ${download_link_max_ms - download_link_min_ms + 50 * second} ms really pass
    Then the link ${direct} refuses a GET
    And the link ${inline} refuses a GET
    When alice calls files/download
    Then the answer is 200
    And the link ${answer.url} serves "picture"
