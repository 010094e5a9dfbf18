Feature: The access recipes, each as the story of an app

  @id:potluck @covers:recipe:everyone-signed-in-reads-and-posts
  Scenario: A potluck: guests add dishes and see all of them, and only the host tidies up
    Given a table "dishes" from the recipe "Everyone signed in reads and posts"
    And alice has created "soup" with {"title": "Soup"}
    And bob has created "pie" with {"title": "Pie"}
    Then carol lists soup and pie
    When carol calls records/get on "soup"
    Then the answer has {"record": {"title": "Soup", "_submitter_handle": "${alice.handle}"}}
    When alice calls records/update on "soup" with {"fields": {"title": "Stew"}}
    Then the answer is 404 not_found
    When alice through another app calls records/list with {}
    Then the answer is 404 not_found
    When the owner calls records/delete on "pie"
    Then the answer is 200
    And bob lists soup

  @id:blog @covers:recipe:blog-or-notice-board
  Scenario: A blog: a reader publishes only after becoming an author
    Given a table "posts" from the recipe "Blog or notice board"
    And alice joins the group "write_group"
    And alice has created "welcome" with {"title": "Welcome"}
    Then bob lists welcome
    When bob calls records/create with {"fields": {"title": "Guest post"}}
    Then the answer is 404 not_found
    Given bob joins the group "write_group"
    And bob has created "guest" with {"title": "Guest post"}
    Then carol lists welcome and guest
    When alice calls records/delete on "welcome"
    Then the answer is 404 not_found

  @id:suggestion-box @covers:recipe:suggestion-box-or-inbox
  Scenario: A suggestion box: what goes in is for the owner's eyes, not even its sender's
    Given a table "ideas" from the recipe "Suggestion box or inbox"
    And alice has created "coffee" with {"title": "Better coffee"}
    And bob has created "chairs" with {"title": "More chairs"}
    Then the owner lists coffee and chairs
    When alice calls records/get on "coffee" with {"consistent": true}
    Then the answer is the uniform 404
    When alice calls records/list with {"eq": {"_submitter_user_id": "${alice.id}"}}
    Then the answer is 404 not_found
    When bob calls records/list with {"count": true}
    Then the answer is 404 not_found
    When the owner through the app calls records/delete on "coffee"
    Then the answer is 200
    And the owner through the app lists chairs

  @id:team-space @covers:recipe:team-space
  Scenario: A team space: a newcomer sees its history, and a leaver loses all of it
    Given a table "pages" from the recipe "Team space"
    And alice joins the group "read_group"
    And alice has created "plan" with {"title": "Plan"}
    When bob calls records/list with {}
    Then the answer is 404 not_found
    When bob calls records/create with {}
    Then the answer is 404 not_found
    Given bob joins the group "read_group"
    And alice leaves the group "read_group"
    And bob has created "minutes" with {"title": "Minutes"}
    Then bob lists plan and minutes
    When alice calls records/get on "plan" with {"consistent": true}
    Then the answer is the uniform 404
    When alice calls records/create with {}
    Then the answer is 404 not_found

  @id:private-notes @covers:recipe:private-to-the-owner
  Scenario: Private notes: the owner works on them at home, and no other app can look
    Given a table "notes" from the recipe "Private to the owner"
    And the owner has created "gifts" with {"title": "Gift ideas"}
    When the owner through the app calls records/update with {"fields": {"title": "Gifts"}}
    Then the answer is 200
    And the owner through the app lists gifts
    When alice calls records/get with {"consistent": true}
    Then the answer is the uniform 404
    When alice calls records/create with {}
    Then the answer is 404 not_found
    When the owner through a stranger's app calls records/list with {}
    Then the answer is the uniform 404
    And nothing else was written

  @id:leaderboard @covers:recipe:public-leaderboard-or-feed
  Scenario: A leaderboard: members post scores, and the world sees their handles
    Given a table "scores" from the recipe "Public leaderboard or feed"
    And alice joins the group "write_group"
    And alice has created "best" with {"title": "9000"}
    Then a visitor lists best
    And the walk's records[0]._submitter_handle is "${alice.handle}"
    And the walk's records[0]._submitter_user_id is absent
    And bob lists best
    When bob calls records/create with {"fields": {"title": "9001"}}
    Then the answer is 404 not_found
    When a visitor calls records/create with {"fields": {"title": "9002"}}
    Then the answer is 404 not_found
    And a visitor counts 1

  @id:my-orders @covers:recipe:each-user-sees-their-own-rows
  Scenario: My orders: customers see, change and cancel their own, and the shop sees all
    Given a table "orders" from the recipe "Each user sees their own rows"
    And alice has created "tea" with {"title": "Tea"}
    And bob has created "jam" with {"title": "Jam"}
    And alice has created "cups" with {"title": "Cups"}
    Then alice lists tea and cups
    And alice lists nothing with {"eq": {"_submitter_user_id": "${bob.id}"}}
    And bob counts 1
    When bob calls records/get on "tea" with {"consistent": true}
    Then the answer is the uniform 404
    When bob calls records/delete on "tea"
    Then the answer is the uniform 404
    When alice calls records/update on "tea" with {"fields": {"title": "Green tea"}}
    Then the answer is 200
    When alice calls records/delete on "cups"
    Then the answer is 200
    And the owner lists tea and jam

  @id:help-line @covers:recipe:owner-to-one-person
  Scenario: A help line: the owner's reply reaches the one who asked, and users cannot write to each other
    Given a table "messages" from the recipe "Owner to one person"
    And alice has created "question" with {"title": "Where is my parcel?"}
    And bob has created "complaint" with {"title": "Mine is late too"}
    And the owner has created "reply" with {"title": "On its way", "${audience_column}": "${alice.id}"}
    Then alice lists question and reply
    And bob lists complaint
    And the owner lists reply with {"eq": {"${audience_column}": "${alice.id}"}}
    When bob calls records/get on "reply" with {"consistent": true}
    Then the answer is the uniform 404
    When bob calls records/create with {"fields": {"title": "Hello", "${audience_column}": "${alice.id}"}}
    Then the answer is 400 bad_request
    When alice calls records/delete on "reply"
    Then the answer is 404 not_found
    And nothing else was written

  @id:forum @covers:recipe:authors-edit-their-posts
  Scenario: A forum: everyone reads a post, and its author corrects or withdraws it
    Given a table "posts" from the recipe "Authors edit their posts"
    And alice has created "hers" with {"title": "Helo"}
    And bob has created "his" with {"title": "Hi"}
    When alice calls records/update on "hers" with {"fields": {"title": "Hello"}}
    Then the answer is 200
    When bob calls records/update on "hers" with {"fields": {"title": "Go away"}}
    Then the answer is the uniform 404
    When bob calls records/delete on "hers"
    Then the answer is 404 not_found
    And carol lists hers and his
    When bob calls records/delete on "his"
    Then the answer is 200
    And carol lists hers
    And the record "hers" has {"title": "Hello"}

  @id:bug-reports @covers:recipe:staff-triage
  Scenario: Bug reports: anyone files one, and staff read, mark and discard them
    Given a table "reports" from the recipe "Staff triage"
    And carol joins the group "mutate_group"
    And alice has created "crash" with {"title": "It crashes"}
    And bob has created "spam" with {"title": "Buy now"}
    Then carol lists crash and spam
    When carol calls records/update on "crash" with {"fields": {"title": "Confirmed"}}
    Then the answer has {"record": {"title": "Confirmed", "_submitter_user_id": "${alice.id}"}}
    When carol calls records/delete on "spam"
    Then the answer is 200
    When alice calls records/get on "crash" with {"consistent": true}
    Then the answer is 404 not_found
    When alice calls records/delete on "crash"
    Then the answer is 404 not_found
    And the owner lists crash

  @id:ban @covers:recipe:bans
  Scenario: A ban: the user reads on but writes nothing, until it is lifted
    Given a table "posts" from the recipe "Bans" and {"mutate_scope": "own"}
    And bob has created "rude" with {"title": "Rude"}
    When bob joins the group "deny_group"
    And bob calls records/create with {"fields": {"title": "Ruder"}}
    Then the answer is the uniform 404
    When bob calls records/update on "rude" with {"fields": {"title": "Ruder"}}
    Then the answer is 404 not_found
    When bob calls records/delete on "rude"
    Then the answer is 404 not_found
    Given alice has created "calm" with {"title": "Calm"}
    Then bob lists rude and calm
    When bob leaves the group "deny_group"
    And bob calls records/delete on "rude"
    Then the answer is 200
