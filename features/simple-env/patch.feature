Feature: Patching a set
  A patch writes and removes the keys that it names, and leaves every other key as it is.

  Background:
    Given a set "prod" holding {"KEY": "test", "FLAGS": {"alpha": true}, "OLD": 1}

  @id:changes @covers:patch:json
  Scenario Outline: A patch can <case>
    When the owner calls patch with <patch>
    Then the answer is 200
    And the answer has {"id": "${prod.id}", "key_count": <count>}
    Given ${answer} is remembered as "written"
    Then the set holds <values>
    When the owner calls list
    Then the answer has {"items": [{"name": "prod", "key_count": <count>, "stored_bytes": ${written.stored_bytes}}]}

    Examples:
      | case                     | patch                                                    | count | values                                                          |
      | add a key                | {"set": {"NEW": [1]}}                                    | 4     | {"KEY": "test", "FLAGS": {"alpha": true}, "OLD": 1, "NEW": [1]} |
      | change a key             | {"set": {"KEY": "live"}}                                 | 3     | {"KEY": "live", "FLAGS": {"alpha": true}, "OLD": 1}             |
      | write the same value     | {"set": {"OLD": 1}}                                      | 3     | {"KEY": "test", "FLAGS": {"alpha": true}, "OLD": 1}             |
      | remove a key             | {"unset": ["OLD"]}                                       | 2     | {"KEY": "test", "FLAGS": {"alpha": true}}                       |
      | write and remove         | {"set": {"A": 1, "B": 2}, "unset": ["OLD", "FLAGS"]}     | 3     | {"KEY": "test", "A": 1, "B": 2}                                 |
      | replace an object whole  | {"set": {"FLAGS": {"beta": true}}}                       | 3     | {"KEY": "test", "FLAGS": {"beta": true}, "OLD": 1}              |
      | store null               | {"set": {"KEY": null, "NEW": null}}                      | 4     | {"KEY": null, "FLAGS": {"alpha": true}, "OLD": 1, "NEW": null}  |
      | remove an absent key     | {"unset": ["ABSENT"]}                                    | 3     | {"KEY": "test", "FLAGS": {"alpha": true}, "OLD": 1}             |
      | remove a key twice       | {"unset": ["OLD", "OLD"]}                                | 2     | {"KEY": "test", "FLAGS": {"alpha": true}}                       |
      | reach only the top level | {"unset": ["alpha", "FLAGS.alpha"]}                      | 3     | {"KEY": "test", "FLAGS": {"alpha": true}, "OLD": 1}             |
      | tell letter case apart   | {"set": {"key": 2, "Old": 3}, "unset": ["KEY", "flags"]} | 4     | {"key": 2, "FLAGS": {"alpha": true}, "OLD": 1, "Old": 3}        |
      | have an empty set part   | {"set": {}, "unset": ["OLD"]}                            | 2     | {"KEY": "test", "FLAGS": {"alpha": true}}                       |
      | have an empty unset part | {"set": {"OLD": 2}, "unset": []}                         | 3     | {"KEY": "test", "FLAGS": {"alpha": true}, "OLD": 2}             |
      | empty the set            | {"unset": ["KEY", "FLAGS", "OLD"]}                       | 0     | {}                                                              |

  @id:never-written
  Scenario: A set that was never written can be patched
    Given a set "fresh"
    When the owner calls patch with {"set": {"A": 1}, "unset": ["B"]}
    Then the answer has {"key_count": 1}
    And no set has changed otherwise

  @id:tells-nothing @covers:patch:<form>
  Scenario Outline: The <form> answer names no key and no value
    Given the owner has called set with {"HIDDENOLD": "hiddenold", "HIDDENGONE": 1}
    When the owner calls patch <request> with {"set": {"HIDDENNEW": "hiddennew"}, "unset": ["HIDDENGONE"]}
    Then the answer is 200
    And the answer says "<words>"
    And the answer does not say "hidden"
    And the set holds {"HIDDENOLD": "hiddenold", "HIDDENNEW": "hiddennew"}

    Examples:
      | form     | request                      | words              |
      | json     | accepting "application/json" | ${prod.id}         |
      | markdown | in Markdown                  | Env set ${prod.id} |

  @id:bad-request @covers:patch:400:bad_request
  Scenario Outline: A patch that breaks a rule changes nothing, and is not quoted
    When the owner calls patch <request>
    Then the answer is 400 bad_request
    And the answer does not say "hidden"
    And the set holds {"KEY": "test", "FLAGS": {"alpha": true}, "OLD": 1}

    Examples:
      | case                 | request                                                                |
      | no body              |                                                                        |
      | not JSON             | with {"set": {"HIDDEN": hidden}}                                       |
      | an array             | with [{"HIDDEN": 1}, ["OLD"]]                                          |
      | a string             | with "hidden"                                                          |
      | null                 | with null                                                              |
      | bare keys            | with {"HIDDEN": "hidden"}                                              |
      | another field        | with {"set": {"A": 1}, "hidden": true}                                 |
      | set a string         | with {"set": "hidden", "unset": ["OLD"]}                               |
      | set an array         | with {"set": ["hidden"], "unset": ["OLD"]}                             |
      | unset a string       | with {"set": {"A": 1}, "unset": "HIDDEN"}                              |
      | unset an object      | with {"set": {"A": 1}, "unset": {"HIDDEN": true}}                      |
      | unset holds a number | with {"unset": ["OLD", 7]}                                             |
      | unset holds null     | with {"unset": ["OLD", null]}                                          |
      | nothing named        | with {}                                                                |
      | set empty            | with {"set": {}}                                                       |
      | unset empty          | with {"unset": []}                                                     |
      | both empty           | with {"set": {}, "unset": []}                                          |
      | a new key in both    | with {"set": {"A": 1, "HIDDEN": "hidden"}, "unset": ["OLD", "HIDDEN"]} |
      | a stored key in both | with {"set": {"KEY": null}, "unset": ["KEY"]}                          |
      | in both, one escaped | with {"set": {"\\u0041": 1}, "unset": ["A"]}                           |

  @id:fixed-reasons
  Scenario Outline: The reason for <case> does not depend on the body
    When the owner calls patch with <one>
    Then the answer is 400 bad_request
    Given the answer's reason is remembered as "reason"
    When the owner calls patch with <other>
    Then the answer's reason is "${reason}"
    When the owner calls patch in Markdown with <other>
    Then the answer is 400
    And the answer says "${reason}"

    Examples:
      | case                    | one                               | other                                    |
      | another field           | {"set": {"A": 1}, "x": 1}         | {"set": {"LONGER": 22}, "remove": []}    |
      | a key in both           | {"set": {"A": 1}, "unset": ["A"]} | {"set": {"BB": 2}, "unset": ["C", "BB"]} |
      | a key that is no string | {"unset": [7]}                    | {"unset": ["A", 12345]}                  |

  # A null may be read as a part of the wrong type, or as a part that is left out.
  @id:null-part
  Scenario Outline: A null <case> part never clears anything
    When the owner calls patch with <patch>
    Then the answer is 200 or 400 bad_request
    And no set has changed otherwise

    Examples:
      | case  | patch                            |
      | set   | {"set": null, "unset": ["OLD"]}  |
      | unset | {"set": {"A": 1}, "unset": null} |

  @id:unset-empty-values
  Scenario: A key is removed whatever its value
    Given the owner has called set with {"A": null, "B": false, "C": 0, "D": "", "E": 1}
    When the owner calls patch with {"unset": ["A", "B", "C", "D"]}
    Then the answer has {"key_count": 1}
    And the set holds {"E": 1}

  @id:no-special-keys
  Scenario: The names of the patch's own parts, and of an object's methods, are ordinary keys
    When the owner calls patch with {"set": {"set": 1, "unset": ["KEY"]}, "unset": ["OLD", "FLAGS", "toString"]}
    Then the answer is 200
    And the set holds {"KEY": "test", "set": 1, "unset": ["KEY"]}

  @id:null-extra-field
  Scenario: Another field is refused even when it is null
    When the owner calls patch with {"set": {"A": 1}, "other": null}
    Then the answer is 400 bad_request
    And no set has changed otherwise

  @id:refused-leaves-no-trace
  Scenario: A refused write changes neither the time nor the size
    Given the owner has called list
    And the answer's items[0] is remembered as "before"
    And 5 ms really pass
    When the owner calls patch with {"set": {"A": 1}, "unset": ["A"]}
    Then the answer is 400 bad_request
    When the owner calls set with []
    Then the answer is 400 bad_request
    When the owner calls list
    Then the answer has {"items": [${before}]}
