- id: rulekit-check
  name: rulekit check
  description: Report every problem in rules files.
  entry: rulekit check
  language: python
  files: \.rules$
  require_serial: true

- id: rulekit-fmt
  name: rulekit fmt
  description: Lay out rules files in the standard way.
  entry: rulekit fmt
  language: python
  files: \.rules$
  require_serial: true

# All of the tests, because those of a changed file may lie in another that imports it.
- id: rulekit-test
  name: rulekit test
  description: Run the test blocks in every rules file.
  entry: rulekit test
  args: ["."]
  language: python
  files: \.rules$
  pass_filenames: false
