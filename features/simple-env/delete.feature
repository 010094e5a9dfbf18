Feature: Deleting a set
  Deletion is for good, and is the one thing that an owner can always do.

  Background:
    Given a set "other" holding {"KEPT": true}
    And a set "prod" holding {"KEY": "value"}

  @id:gone @covers:delete:json @covers:delete:404:not_found
  Scenario: A deleted set is gone, and no write brings it back
    When the owner calls delete
    Then the answer is 200
    And the answer has {"id": "${prod.id}", "deleted": true}
    When the owner calls delete
    Then the answer is 404 not_found
    When the owner calls set with {"KEY": "again"}
    Then the answer is 404 not_found
    When the owner calls patch with {"set": {"KEY": "again"}}
    Then the answer is 404 not_found
    When the owner calls get
    Then the answer is 404 not_found
    And no set has changed otherwise

  @id:markdown @covers:delete:markdown
  Scenario: The Markdown form is a short confirmation
    When the owner calls delete in Markdown
    Then the answer is 200
    And the body contains "OK"
    And the answer says "Deleted."
    And no set has changed otherwise

  @id:no-traffic
  Scenario: A delete needs no traffic balance
    Given the owner's traffic is used up
    When alice calls delete
    Then the answer is the uniform 404
    When the owner calls delete
    Then the answer is 200
    When the owner calls delete
    Then the answer is 404 not_found
    Given the owner's traffic is topped up
    Then no set has changed otherwise

  @id:nothing-left
  Scenario: A delete works with no balance and over the allowance at once
    Given the owner's allowance is 1 byte
    And the owner's traffic is used up
    When the owner calls delete
    Then the answer is 200
