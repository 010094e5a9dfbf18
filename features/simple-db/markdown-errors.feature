Feature: The Markdown form of errors

  @id:error-page
  Scenario Outline: An error has one status in both forms, and its page gives the reason
    Given a table "notes" with title: text
    When <caller> calls <route> with <body>
    Then the answer is <status>
    Given the answer's reason is remembered as "reason"
    When <caller> calls <route> in Markdown with <body>
    Then the answer is <status>
    And the answer says "# Request failed"
    And the answer says "${reason}"

    Examples:
      | case            | caller    | route          | body                            | status |
      | page size       | the owner | apps/list      | {"limit": -1}                   | 400    |
      | reserved column | the owner | columns/add    | {"name": "pk", "type": "text"}  | 400    |
      | not the owner   | alice     | tables/list    |                                 | 404    |
      | unknown column  | alice     | records/create | {"fields": {"colour": "red"}}   | 400    |
      | bad filter      | alice     | records/list   | {"where": {"title": {"gt": 1}}} | 400    |

  @id:error-status
  Scenario Outline: A conflict or an unparseable body keeps its status in Markdown
    Given a table "notes" with title: text
    When the owner calls <route> in Markdown with <body>
    Then the answer is <status>
    And the answer says "# Request failed"

    Examples:
      | case               | route         | body                                                                                     | status |
      | database exists    | apps/create   |                                                                                          | 409    |
      | table exists       | tables/create | {"table": "notes", "columns": ${notes.columns}, "read_group": null, "write_group": null} | 409    |
      | column exists      | columns/add   | {"name": "title", "type": "text"}                                                        | 409    |
      | unparseable delete | apps/delete   | {"cut":                                                                                  | 400    |
      | unparseable table  | tables/create | {"cut":                                                                                  | 400    |
      | unparseable list   | tables/list   | {"cut":                                                                                  | 400    |
      | unparseable access | access/set    | {"cut":                                                                                  | 400    |
