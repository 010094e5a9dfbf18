Feature: Giving a box its env
  A backend reads its secrets at boot, as a member of the set's read group.

  @id:story
  Scenario: An owner hands a box its secrets, rotates one, and takes them away again
    Given a set "prod" holding {"STRIPE_SECRET_KEY": "sk_test_1", "FLAGS": {"beta": true}}
    And a group "servers" with the backend
    When the backend calls get
    Then the answer is 404 not_found

    When the owner calls read_group/set with {"group": "${servers.id}"}
    Then the answer is 200
    When the backend calls get
    Then the answer is 200
    And ${answer} is {"STRIPE_SECRET_KEY": "sk_test_1", "FLAGS": {"beta": true}}
    When the backend calls patch with {"set": {"STRIPE_SECRET_KEY": "its own"}}
    Then the answer is 404 not_found

    When the owner calls patch with {"set": {"STRIPE_SECRET_KEY": "sk_live_2"}}
    Then the answer is 200
    When a second box calls get
    Then ${answer} is {"STRIPE_SECRET_KEY": "sk_live_2", "FLAGS": {"beta": true}}

    When the owner calls read_group/set with {"group": null}
    Then the answer is 200
    When a second box calls get
    Then the answer is 404 not_found

  @id:deleted-set
  Scenario: A box whose set was deleted gets nothing at its next boot
    Given a set "prod" holding {"KEY": "value"}
    And a group "servers" with the backend
    And the set's read_group is "servers"
    And the backend has called get
    And the owner has called delete
    When the backend calls get
    Then the answer is the uniform 404

  @id:fleet
  Scenario: Many boxes may boot at once, since nothing limits the rate of calls
    Given a set "prod" holding {"KEY": "value"}
    And a group "servers" with the backend
    And the set's read_group is "servers"
    When 70 times at once: the backend calls get
    Then every answer is 200
    And every 200 answer has {"KEY": "value"}
