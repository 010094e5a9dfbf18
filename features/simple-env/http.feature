Feature: Methods, paths and forms
  Every route takes POST alone, and answers in Markdown unless it is asked for JSON.

  Rule: Anything but a POST to a route is an empty 404

    Background:
      Given a set "prod" holding {"KEY": "value"}

    @id:other-methods
    Scenario Outline: <route> answers no other method
      When the owner calls <route> by GET
      Then the answer is an empty 404
      When the owner calls <route> by HEAD
      Then the answer is an empty 404
      When the owner calls <route> by PUT <request>
      Then the answer is an empty 404
      When the owner calls <route> by PATCH <request>
      Then the answer is an empty 404
      When the owner calls <route> by DELETE in Markdown
      Then the answer is an empty 404
      And no set has changed otherwise

      Examples:
        | route           | request                 |
        | create          | with {"name": "more"}   |
        | list            |                         |
        | get             |                         |
        | set             | with {"KEY": 1}         |
        | patch           | with {"unset": ["KEY"]} |
        | delete          |                         |
        | read_group/get  |                         |
        | read_group/set  | with {"group": null}    |
        | write_group/get |                         |
        | write_group/set | with {"group": null}    |

    @id:unknown-paths
    Scenario Outline: A path that names <case> is an empty 404
      When the owner calls <path> with {}
      Then the answer is an empty 404
      When the owner calls <path> by GET in Markdown
      Then the answer is an empty 404

      Examples:
        | case                     | path                                 |
        | nothing                  | /no-such-route                       |
        | a set alone              | /${prod.id}                          |
        | an unknown action        | /${prod.id}/rename                   |
        | more after an action     | /${prod.id}/get/KEY                  |
        | an unknown setting       | /${prod.id}/~/access/admin_group/get |
        | a setting alone          | /${prod.id}/~/access/read_group      |
        | access without the tilde | /${prod.id}/access/read_group/get    |

  Rule: JSON comes only on request

    Background:
      Given a set "prod" holding {"KEY": "value"}

    @id:markdown-by-default
    Scenario Outline: A caller who accepts <case> gets Markdown
      When the owner calls get accepting "<type>"
      Then the answer is 200
      And the answer says "Env set ${prod.id}"

      Examples:
        | case     | type          |
        | anything | */*           |
        | Markdown | text/markdown |

    @id:error-page
    Scenario Outline: The Markdown form of <case> has the same status and reason
      When the owner calls <call> <request>
      Then the answer is <status>
      Given the answer's reason is remembered as "reason"
      When the owner calls <call> in Markdown <request>
      Then the answer is <status>
      And the answer says "${reason}"

      Examples:
        | case           | call                     | request | status |
        | a bad body     | set                      | with [] | 400    |
        | an unknown set | get on env_id "aaaaaaaa" |         | 404    |

    # Unlike simple-db's, this manual never demands the header.
    @id:content-type
    Scenario: A charset does no harm, and a body without a type is refused or stored whole
      When the owner calls set as "application/json; charset=utf-8" with {"A": "é"}
      Then the answer is 200
      When the owner calls set without a content type with {"B": 2}
      Then the answer is 200 or 400 bad_request
      And no set has changed otherwise

  Rule: Three GETs need no credential

    @id:readme @covers:GET:/README.md
    Scenario: The manual is the same for every caller and every Accept
      When nobody calls /README.md by GET in Markdown
      Then the answer is 200
      And the body matches "\\S"
      Given the body is remembered as "manual"
      When nobody calls /README.md by GET
      Then the body is "${manual}"
      When the owner calls /README.md by GET accepting "text/html"
      Then the answer is 200
      And the body is "${manual}"

    @id:root @covers:GET:/
    Scenario: The root leads to the manual
      When nobody calls / by GET in Markdown
      Then the answer is 302
      And ${headers['location']} matches "^(https?://[^/]+)?/README\\.md$"

    @id:healthz @covers:GET:/healthz
    Scenario: The health check is a plain ok
      When nobody calls /healthz by GET in Markdown
      Then the answer is 200
      And the body matches "^ok\\s*$"
      When nobody calls /healthz by GET
      Then the body matches "^ok\\s*$"
