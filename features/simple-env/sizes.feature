Feature: How much a set may hold
  Only the body of one request has a ceiling. Keys and values have no limit of their own.

  Background:
    Given a set "prod" holding {"OLD": 1}

  # The JSON around the value takes 8 bytes.
  @id:set-ceiling @large @covers:set:413 @covers:limit:body_bytes
  Scenario: The body of a set may reach the ceiling, and not pass it
    When the owner calls set with {"K":"${repeat('x', body_bytes - 8 + 1)}"}
    Then the answer is 413
    And the set holds {"OLD": 1}
    When the owner calls set with {"K":"${repeat('x', body_bytes - 8)}"}
    Then the answer is 200
    And the set holds {"K": "${repeat('x', body_bytes - 8)}"}

  # The JSON around the value takes 16 bytes.
  @id:patch-ceiling @large @covers:patch:413 @covers:limit:body_bytes
  Scenario: The body of a patch may reach the ceiling, and the set may grow beyond it
    When the owner calls patch with {"set":{"K":"${repeat('x', body_bytes - 16 + 1)}"}}
    Then the answer is 413
    And the set holds {"OLD": 1}
    Given the owner has called patch with {"set": {"MORE": "${repeat('y', 1000)}"}}
    When the owner calls patch with {"set":{"K":"${repeat('x', body_bytes - 16)}"}}
    Then the answer is 200
    And the set holds {"OLD": 1, "MORE": "${repeat('y', 1000)}", "K": "${repeat('x', body_bytes - 16)}"}

  @id:bytes-not-characters @large @covers:limit:body_bytes
  Scenario: The ceiling counts bytes, not characters
    When the owner calls set with {"K":"${repeat('é', body_bytes // 2)}"}
    Then the answer is 413
    And the set holds {"OLD": 1}

  @id:many-keys @covers:limit:key-count-key-names-value-size-set-count
  Scenario: A set holds thousands of keys, and one patch names thousands
    When the owner calls set with ${keys('A', 5000, 1)}
    Then the answer is 200
    And the answer has {"key_count": 5000}
    Given "old_keys" stands for the names from "A1" to "A5000"
    When the owner calls patch with {"set": ${keys('B', 3000, 2)}, "unset": ${old_keys}}
    Then the answer has {"key_count": 3000}
    And the set holds ${keys('B', 3000, 2)}

  @id:long-keys @covers:limit:key-count-key-names-value-size-set-count
  Scenario: Long keys that differ only at the end are different keys
    When the owner calls set with {"${repeat('K', 5000)}1": 1}
    Then the answer is 200
    When the owner calls patch with {"set": {"${repeat('K', 5000)}2": 2}}
    Then the answer has {"key_count": 2}
    And no set has changed otherwise

  @id:large-then-small @covers:limit:key-count-key-names-value-size-set-count
  Scenario: A large value comes back whole, and leaves nothing behind when a smaller one replaces it
    When the owner calls set with {"CERT": "${repeat('aé€😀', 100000)}", "LAST": 1.50}
    Then the answer is 200
    Given the owner has called patch with {"set": {"NEW": true}}
    Then no set has changed otherwise
    Given the owner has called set with {"CERT": "${repeat('b', 450000)}"}
    Then no set has changed otherwise
    Given the owner has called set with {"CERT": "c"}
    Then the set holds {"CERT": "c"}
