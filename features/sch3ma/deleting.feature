Feature: Deleting, restoring and purging a record

  Background:
    Given a project
    And a public collection "posts"
    And alice has created "pie"
    And alice has created "soup"

  @id:soft @covers:records/delete:json
  Scenario: A deleted record is hidden everywhere
    When alice calls records/delete
    Then the answer is 2xx
    And alice finds pie
    And alice finds nothing where {"title": "soup"}
    And alice counts 1 record
    And the secret key finds pie
    And the secret key counts 1 record
    When alice calls records/get
    Then the answer is 404 not_found
    And the error's code is "not_found"
    And the answer equals that for an unknown record
    When alice calls records/update with {"title": "back"}
    Then the answer is 404 not_found

  @id:list-the-deleted
  Scenario: The secret key lists deleted records, with the time of their deletion
    Given the clock advances by 1 minute
    And alice has called records/delete
    Then the secret key finds soup among the deleted where {"title": "soup"}
    And the time ${found[0].deleted_at} is after ${soup.created_at}

  @id:visitors-list-no-deleted
  Scenario: A visitor cannot list deleted records
    Given alice has called records/delete
    When bob asks for a list among the deleted
    Then the answer is 2xx or 4xx
    And bob was never shown "${soup.id}"

  @id:restore @covers:records/restore:json @covers:records/restore:403:forbidden
  Scenario: The secret key restores a record, and its author cannot
    Given alice has called records/delete
    When alice calls records/restore
    Then the answer is 403 forbidden
    And alice finds pie
    When the secret key calls records/restore
    Then the answer is 2xx
    And alice finds pie and soup
    And alice reads soup as {"title": "soup", "deleted_at": null}

  @id:restore-keeps-the-owner
  Scenario: A restored record is its owner's again
    Given a collection "notes" from the recipe "Private notes"
    And alice has created "diary"
    And alice has called records/delete
    When the secret key calls records/restore
    Then alice finds diary
    And bob finds nothing

  @id:restore-in-time @covers:limit:deleted_record_ms
  Scenario: A record can be restored a day before its time is over
    Given alice has called records/delete
    And the clock advances by ${deleted_record_ms - day} ms
    When the secret key calls records/restore
    Then the answer is 2xx
    And alice finds pie and soup

  @id:purge @covers:records/restore:404:not_found
  Scenario: A purged record is gone for good
    Given alice has called records/delete
    When the secret key calls records/delete?_purge=true
    Then the answer is 2xx
    And the secret key finds nothing among the deleted where {"title": "soup"}
    When the secret key calls records/restore
    Then the answer is 404 not_found
    And alice finds pie

  @id:visitors-purge-nothing
  Scenario: A visitor who may delete still cannot purge
    Given alice has called records/delete
    When alice calls records/delete?_purge=true
    Then the answer is 4xx
    When the secret key calls records/restore
    Then alice finds pie and soup
