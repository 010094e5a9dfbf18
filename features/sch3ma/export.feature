Feature: Exporting a project

  Background:
    Given a project
    And a collection "notes" from the recipe "Private notes"
    And alice has created "diary"
    And a collection "reviews" from the recipe "Public reviews"
    And bob has created "soup" with {"email": "a-hidden-value"}
    And an anonymous visitor has created "pie"

  @id:archive @covers:export/create:json
  Scenario: One call gives an archive of the whole project, with no secret in it
    Given a collection "unused" with the fields {"never_written": {"type": "text"}}
    And a second secret key has called records/count
    When the secret key calls export/create with {}
    Then the answer is an archive
    And the archive holds the records diary, soup and pie
    And the archive mentions "a-hidden-value"
    And the archive mentions "${alice.email}"
    And the archive mentions "never_written"
    And the archive holds no secret

  @id:one-project
  Scenario: An archive has nothing of the account's other project
    Given another project of the same account
    When the secret key calls export/create on another project with {}
    Then the answer is an archive
    And the archive does not mention "${diary.id}"
    And the archive does not mention "${alice.email}"

  @id:once-an-hour @covers:limit:export_gap_ms @covers:export/create:429:rate_limited
  Scenario: A project has to wait between two exports, and its neighbour does not
    Given another project of the same account
    And the secret key has called export/create with {}
    And the clock advances by ${export_gap_ms - 5 * minute} ms
    When the secret key calls export/create with {}
    Then the answer is 429 rate_limited
    When the secret key calls export/create on another project with {}
    Then the answer is an archive
    Given the clock advances by 10 minutes
    When the secret key calls export/create with {}
    Then the answer is an archive

  @id:small
  Scenario: An export below the number of records is no job
    Given exports are jobs above 10 records
    When the secret key calls export/create with {}
    Then the answer is an archive

  @id:job @covers:limit:export_job_records @covers:export/get:json @covers:export/archive:json
  @covers:export/archive:404:not_found
  Scenario: A larger export is a job, whose URL works once and needs no key
    Given exports are jobs above 2 records
    When the secret key calls export/create with {}
    Then the answer is a job
    When the job is polled until it is ready
    And the job's URL is fetched
    Then the answer is an archive
    And the archive holds the records diary, soup and pie
    And the archive holds no secret
    When the job's URL is fetched
    Then the answer is 404 not_found

  @id:job-is-private @covers:export/get:404:not_found
  Scenario: Only the project's secret key gets at a job
    Given exports are jobs above 2 records
    And the secret key has called export/create with {}
    And the answer is a job
    And the job is polled until it is ready
    When alice calls export/get
    Then the answer is 404 not_found
    When another project's secret key calls export/get
    Then the answer is 404 not_found
    When nobody calls export/archive?token=made-up
    Then the answer is 404 not_found
    When the job's URL is fetched
    Then the answer is an archive

  @id:real-size @slow @covers:limit:export_job_bytes
  Scenario: An export above the real size is a job, even if its size is counted after compression
    Given a collection "large" with the fields ${keys('part', 3, {'type': 'text', 'maxLength': long_text})}
    And ${export_job_bytes // 500000} times: the secret key calls records/create with {"part1": "${random_text}", "part2": "${random_text}", "part3": "${random_text}"}
    When the secret key calls export/create with {}
    Then the answer is a job
    When the job is polled until it is ready
    And the job's URL is fetched
    Then the answer is an archive
    And the archive holds the records diary, soup and pie

  @id:real-number @slow @covers:limit:export_job_records
  Scenario: An export above the real number of records is a job
    Given ${export_job_records} times: the secret key calls records/create with {}
    When the secret key calls export/create with {}
    Then the answer is a job
