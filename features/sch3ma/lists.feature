Feature: Filters, sorts, pages and counts

  Background:
    Given a project
    And a public collection "dishes" with the fields
      """
      {"course": {"type": "text"}, "price": {"type": "number"}, "stars": {"type": "integer"}, "hot": {"type": "boolean"}}
      """
    And alice has created these records:
      | name  | course    | price | stars | hot   |
      | soup  | "starter" | 4.5   | 3     | true  |
      | pie   | "main"    | 12    | 3     | true  |
      | salad | "starter" | 6     | 10    | false |
      | stew  | "main"    | 9.25  | 3     | true  |
      | ice   | "pudding" | -1    | 2     | false |

  @id:everything @covers:records/list:json
  Scenario: A list has every record, and a count their number
    Then bob finds soup, pie, salad, stew and ice
    And bob counts 5 records

  @id:filter
  Scenario Outline: A list and a count keep to the filter
    Then bob finds <found> where <filter>
    And bob counts <count> records where <filter>

    Examples:
      | what                 | filter                                  | found          | count |
      | a text               | {"course": "starter"}                   | soup and salad | 2     |
      | no part of a text    | {"course": "start"}                     | nothing        | 0     |
      | a number             | {"price": 9.25}                         | stew           | 1     |
      | a boolean            | {"hot": false}                          | salad and ice  | 2     |
      | less than            | {"price": {"lt": 6}}                    | soup and ice   | 2     |
      | numbers by value     | {"stars": {"lt": 3}}                    | ice            | 1     |
      | greater than         | {"price": {"gt": 6}}                    | pie and stew   | 2     |
      | two predicates       | {"price": {"gt": 4.5, "lt": 12}}        | salad and stew | 2     |
      | every term must hold | {"course": "main", "price": {"lt": 10}} | stew           | 1     |

  @id:filter-by-time
  Scenario: A filter can ask for the records before a time
    Given the clock advances by 1 minute
    And alice has created "late"
    Then bob finds soup, pie, salad, stew and ice where {"created_at": {"lt": "${late.created_at}"}}

  @id:field-named-like-a-parameter
  Scenario: A field may have the name of a parameter
    Given a public collection "options" with the fields {"sort": {"type": "text"}, "cursor": {"type": "text"}}
    And alice has created "first" with {"sort": "up", "cursor": "hand"}
    And alice has created "second" with {"sort": "down", "cursor": "hand"}
    Then bob finds first where {"sort": "up", "cursor": "hand"}

  @id:sort
  Scenario Outline: A list is in the order of its keys, on one page or on many
    Then bob finds <order> sorted by <keys>
    And bob finds <order> sorted by <keys>, 2 at a time

    Examples:
      | what             | keys          | order                       |
      | a number         | price         | ice, soup, salad, stew, pie |
      | descending       | -price        | pie, stew, salad, soup, ice |
      | a text           | title         | ice, pie, salad, soup, stew |
      | a second key     | stars,price   | ice, soup, stew, pie, salad |
      | mixed directions | course,-price | pie, stew, ice, salad, soup |

  @id:most-sort-keys @covers:limit:sort_keys @covers:records/list:400:invalid_query
  Scenario: A sort has a limited number of keys
    Given a public collection "ranks" with the fields ${keys('key', sort_keys + 1, {'type': 'integer'})}
    And "tied" stands for ${keys('key', sort_keys + 1, 1)}
    And "ahead" stands for the tied amended with {"key${sort_keys}": 2}
    And alice has created "high" with ${ahead}
    And alice has created "low" with ${tied}
    And "most" stands for the names from "key1" to "key${sort_keys}"
    And "too_many" stands for the keys of the tied
    Then bob finds low, high sorted by ${most|join(',')}
    When bob asks for a list sorted by ${too_many|join(',')}
    Then the answer is 400 invalid_query

  @id:sort-by-time
  Scenario: A list can be sorted by the times of creation and of the last change
    Given a public collection "posts"
    And alice has created "older"
    And the clock advances by 1 minute
    And alice has created "newer"
    And the clock advances by 1 minute
    And alice has called records/update on "older" with {"title": "edited"}
    Then bob finds older, newer sorted by created_at
    And bob finds newer, older sorted by -created_at
    And bob finds older, newer sorted by -updated_at

  @id:ties
  Scenario Outline: No record is lost or repeated where a page ends inside a tie
    Then bob finds soup, pie, salad, stew and ice in any order sorted by <key>, <size> at a time
    And ${found|map(attribute='stars')|list} is <stars>

    Examples:
      | what       | key    | size | stars            |
      | ascending  | stars  | 1    | [2, 3, 3, 3, 10] |
      | descending | -stars | 2    | [10, 3, 3, 3, 2] |

  @id:nulls
  Scenario Outline: Records without a value are not lost by a sort
    Given alice has created "water"
    And alice has created "bread"
    Then bob finds soup, pie, salad, stew, ice, water and bread in any order sorted by <key>, 1 at a time

    Examples:
      | what       | key    |
      | ascending  | price  |
      | descending | -price |

  @id:filtered-pages
  Scenario: Pages keep to the filter
    Then bob finds soup, stew, pie where {"hot": true} sorted by price, 1 at a time

  @id:own-pages
  Scenario: An owner's pages are cut from their own records
    Given a collection "notes" from the recipe "Private notes"
    And alice has created "first"
    And 4 times: bob calls records/create with {"title": "other ${i}"}
    And alice has created "second"
    And 4 times: bob calls records/create with {"title": "theirs ${i}"}
    And alice has created "third"
    Then alice finds first, second, third sorted by title, 2 at a time
    And alice finds first, second and third, 1 at a time

  @id:no-offset
  Scenario: A record that is added before the cursor does not move the next page
    When bob asks for a list sorted by price, 2 at a time
    And the answer's cursor is remembered as "cursor"
    And the answer's data is remembered as "page"
    And alice calls records/create with {"title": "cheapest", "price": -5}
    And bob asks for a list sorted by price, 2 at a time after ${cursor}
    Then the answer is 2xx
    And none of the answer's data[].id are one of the page's [].id

  @id:cursor-of-another-list @covers:records/list:400:invalid_cursor
  Scenario Outline: A cursor works only with its own filter and sort
    When bob asks for a list where {"hot": true} sorted by price, 1 at a time
    And the answer's cursor is remembered as "cursor"
    And bob asks for a list <other>, 1 at a time after ${cursor}
    Then the answer is 400 invalid_cursor
    When bob asks for a list where {"hot": true} sorted by price, 1 at a time after ${cursor}
    Then the answer is 2xx

    Examples:
      | what              | other                                |
      | another filter    | where {"hot": false} sorted by price |
      | no filter         | sorted by price                      |
      | another key       | where {"hot": true} sorted by stars  |
      | another direction | where {"hot": true} sorted by -price |

  @id:page-sizes @covers:limit:large_page
  Scenario: The smallest and the largest page that the clients ask for both work
    Then bob finds soup, pie, salad, stew and ice, ${smallest_page} at a time
    Given ${large_page - 4} times: alice calls records/create with {"title": "more"}
    When bob walks records/list?_limit=${large_page}
    Then the walk's data has the length ${large_page + 1}
    And each of the walk's page_sizes is at most ${large_page}

  @id:count-takes-only-a-filter
  Scenario: A count is not cut to a page
    When bob calls records/count?_limit=2
    Then the answer is 4xx, or else has {"count": 5}
