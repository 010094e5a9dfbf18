Feature: References between records

  Background:
    Given a project
    And a public collection "posts"
    And alice has created "soup"
    And alice has created "pie"

  @id:always-an-object
  Scenario: A reference reads as an object with an id, and an include adds to that object
    Given a public collection "comments" with the fields {"post": {"type": "reference", "to": "posts", "on_delete": "cascade"}}
    When bob calls records/create with {"title": "tasty", "post": {"id": "${soup.id}"}}
    Then the result's post.id is "${soup.id}"
    And the result is remembered as "tasty"
    And bob reads tasty as {"post": {"id": "${soup.id}"}}
    And bob finds tasty
    And ${found[0].post.id} is "${soup.id}"
    When bob calls records/get?_include=post on "tasty"
    Then the result's post has {"id": "${soup.id}", "title": "soup"}
    And bob finds tasty including post
    And ${found[0].post} has {"id": "${soup.id}", "title": "soup"}

  @id:filter
  Scenario: A filter matches a reference by a bare id
    Given a public collection "comments" with the fields {"post": {"type": "reference", "to": "posts", "on_delete": "cascade"}}
    And bob has created "tasty" with {"post": {"id": "${soup.id}"}}
    And bob has created "dry" with {"post": {"id": "${pie.id}"}}
    Then bob finds tasty where {"post": "${soup.id}"}
    When bob calls records/update on "dry" with {"post": {"id": "${soup.id}"}}
    Then bob finds tasty and dry where {"post": "${soup.id}"}
    And bob counts 0 records where {"post": "${pie.id}"}

  @id:include-a-deleted-record
  Scenario: An include does not show a deleted record
    Given a public collection "comments" with the fields {"post": {"type": "reference", "to": "posts", "on_delete": "cascade"}}
    And alice has created "tasty" with {"post": {"id": "${soup.id}"}}
    And alice has called records/delete on "soup"
    When bob calls records/get?_include=post
    Then the answer is 2xx
    And the result's post.title is absent
    And bob finds tasty including post
    And ${found[0].post.title} is absent

  @id:include-an-unreadable-record
  Scenario: An include does not get around the other collection's read rule
    Given a collection "notes" with the rules {"read": "owner:visitor", "create": "authenticated"}
    And alice has created "diary" with {"title": "my-private-diary"}
    And a public collection "comments" with the fields {"note": {"type": "reference", "to": "notes", "on_delete": "cascade"}}
    And alice has created "remark" with {"note": {"id": "${diary.id}"}}
    When alice calls records/get?_include=note
    Then the result's note.title is "my-private-diary"
    When bob calls records/get?_include=note
    Then the answer is 2xx
    And bob finds remark including note
    And bob was never shown "my-private-diary"

  @id:soft-delete
  Scenario Outline: A soft delete leaves the records that refer to it, whatever on_delete says
    Given a public collection "comments" with the fields {"post": {"type": "reference", "to": "posts", "on_delete": "<on_delete>"}}
    And bob has created "tasty" with {"post": {"id": "${soup.id}"}}
    When alice calls records/delete on "soup"
    Then the answer is 2xx
    And bob finds tasty
    When the secret key calls records/restore on "soup"
    Then bob reads tasty as {"post": {"id": "${soup.id}"}, "version": 1}

    Examples:
      | on_delete |
      | cascade   |
      | set_null  |
      | restrict  |

  @id:cascade
  Scenario: A purge destroys the records that refer to it with cascade
    Given a public collection "comments" with the fields {"post": {"type": "reference", "to": "posts", "on_delete": "cascade"}}
    And bob has created "tasty" with {"post": {"id": "${soup.id}"}}
    And bob has created "salty" with {"post": {"id": "${soup.id}"}}
    And bob has created "dry" with {"post": {"id": "${pie.id}"}}
    And alice has called records/delete on "soup"
    When the secret key calls records/delete?_purge=true on "soup"
    Then the answer is 2xx
    And bob finds dry
    And the secret key finds nothing among the deleted where {"title": "tasty"}

  @id:set-null
  Scenario: A purge clears the references to it with set_null
    Given a public collection "comments" with the fields {"post": {"type": "reference", "to": "posts", "on_delete": "set_null"}}
    And bob has created "tasty" with {"post": {"id": "${soup.id}"}}
    And bob has created "dry" with {"post": {"id": "${pie.id}"}}
    And alice has called records/delete on "soup"
    When the secret key calls records/delete?_purge=true on "soup"
    Then the answer is 2xx
    And bob reads dry as {"post": {"id": "${pie.id}"}}
    When bob calls records/get on "tasty"
    Then the result's title is "tasty"
    And the result's post.id is absent

  @id:restrict @covers:records/delete:409:referenced
  Scenario: A purge that restrict refuses has destroyed and cleared nothing
    Given a public collection "comments" with the fields {"post": {"type": "reference", "to": "posts", "on_delete": "cascade"}}
    And bob has created "tasty" with {"post": {"id": "${soup.id}"}}
    And a public collection "links" with the fields {"post": {"type": "reference", "to": "posts", "on_delete": "set_null"}}
    And bob has created "shared" with {"post": {"id": "${soup.id}"}}
    And a public collection "orders" with the fields {"post": {"type": "reference", "to": "posts", "on_delete": "restrict"}}
    And bob has created "lunch" with {"post": {"id": "${soup.id}"}}
    And alice has called records/delete on "soup"
    And the records are noted
    When the secret key calls records/delete?_purge=true on "soup"
    Then the answer is 409 referenced
    And the records are as noted
    And the secret key finds soup in "posts" among the deleted where {"title": "soup"}
    Given bob has called records/update on "lunch" with {"post": {"id": "${pie.id}"}}
    When the secret key calls records/delete?_purge=true on "soup"
    Then the answer is 2xx

  @id:touch
  Scenario: With touch, a new record moves the time of the record that it refers to
    Given a public collection "comments" with the fields
      """
      {"post": {"type": "reference", "to": "posts", "on_delete": "cascade", "touch": true},
       "also": {"type": "reference", "to": "posts", "on_delete": "cascade"}}
      """
    And the clock advances by 1 minute
    And bob has created "tasty" with {"post": {"id": "${soup.id}"}, "also": {"id": "${pie.id}"}}
    When bob calls records/get on "soup"
    Then the time ${result.updated_at} is after ${soup.updated_at}
    When bob calls records/get on "pie"
    Then the time ${result.updated_at} is the same as ${pie.updated_at}
    And bob finds soup, pie in "posts" sorted by -updated_at
