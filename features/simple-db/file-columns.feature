Feature: File columns among the other columns
  A file can be tested for being there. It cannot be compared, added to, sorted by or given as a default.

  Background:
    Given a table "album" with title: text, photo: file
    And alice has uploaded "picture"
    And alice has created "filled" with {"title": "kept", "photo": {"upload": "${picture.upload_id}"}}
    And alice has created "bare"

  @id:is-null
  Scenario: is_null tells records with a file from those without
    Given alice has created "explicit" with {"photo": null}
    Then alice lists filled with {"where": {"photo": {"is_null": false}}}
    And alice lists bare and explicit with {"where": {"photo": {"is_null": true}}}
    And alice counts 1 with {"where": {"not": {"photo": {"is_null": true}}}}
    Given the owner has called records/update on "filled" with {"fields": {"photo": null}}
    Then alice lists every record with {"where": {"photo": {"is_null": true}}}

  @id:no-filter @covers:records/list:400:bad_request
  Scenario Outline: A list cannot compare a file
    When alice calls records/list with <request>
    Then the answer is 400 bad_request

    Examples:
      | case               | request                                                         |
      | eq with the field  | {"eq": {"photo": ${filled.photo}}}                              |
      | eq with its id     | {"eq": {"photo": "${filled.photo.file_id}"}}                    |
      | eq with a ticket   | {"eq": {"photo": {"upload": "${picture.upload_id}"}}}           |
      | where a bare value | {"where": {"photo": "${filled.photo.file_id}"}}                 |
      | where eq           | {"where": {"photo": {"eq": ${filled.photo}}}}                   |
      | where ne           | {"where": {"photo": {"ne": "x"}}}                               |
      | where contains     | {"where": {"photo": {"contains": "png"}}}                       |
      | where inside an or | {"where": {"or": [{"title": "kept"}, {"photo": {"gte": "a"}}]}} |
      | as the sort        | {"sort": {"by": "photo", "dir": "asc"}}                         |

  @id:no-condition @covers:records/update:400:bad_request
  Scenario Outline: An update can neither test a file nor add to one
    When the owner calls records/update on "<record>" with {"fields": {"title": "changed"}, <option>}
    Then the answer is 400 bad_request
    And the record "<record>" has {"_version": 1}

    Examples:
      | case             | record | option                                              |
      | if null          | bare   | "if": {"photo": null}                               |
      | if null but held | filled | "if": {"photo": null}                               |
      | if the field     | filled | "if": {"photo": ${filled.photo}}                    |
      | if a ticket      | filled | "if": {"photo": {"upload": "${picture.upload_id}"}} |
      | inc on null      | bare   | "inc": {"photo": 1}                                 |
      | inc on a file    | filled | "inc": {"photo": 0}                                 |

  @id:no-sort-or-default @covers:<route>:400:bad_request
  Scenario Outline: A file column is no sort and has no default
    When the owner calls <route> with <request>
    Then the answer is 400 bad_request
    And nothing else was written

    Examples:
      | case                | route         | request                                                                                                                      |
      | sort of a new table | tables/create | {"table": "more", "columns": [{"name": "scan", "type": "file"}], "read_group": null, "write_group": null, "sorts": ["scan"]} |
      | sort set later      | sorts/set     | {"sorts": ["_created_at_ms", "photo"]}                                                                                       |
      | default ticket      | columns/add   | {"name": "scan", "type": "file", "default": {"upload": "${picture.upload_id}"}}                                              |
      | default field       | columns/add   | {"name": "scan", "type": "file", "default": ${filled.photo}}                                                                 |
      | default text        | columns/add   | {"name": "scan", "type": "file", "default": ""}                                                                              |

  @id:added-later
  Scenario Outline: A file column that is added later starts null and takes uploads
    When the owner calls columns/add with {"name": "scan", "type": "file"<default>}
    Then the answer has {"table": {"columns": [{"name": "title"}, {"name": "photo", "type": "file"}, {"name": "scan", "type": "file"}]}}
    And the record "filled" has {"scan": null}
    When the owner calls files/download on "filled" and column "scan"
    Then the answer is 404
    Given the owner has uploaded "paper" to "scan"
    And the owner has called records/update on "filled" with {"fields": {"scan": {"upload": "${paper.upload_id}"}}}
    When alice calls files/download on "filled" and column "scan"
    Then the answer is 200
    And the link ${answer.url} serves "paper"

    Examples:
      | case           | default           |
      | no default     |                   |
      | a null default | , "default": null |
