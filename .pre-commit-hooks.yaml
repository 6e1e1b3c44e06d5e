- id: pice-seams
  name: pice seams
  description: Finds breaks between layers in the change. Needs no plan, model or key.
  entry: pice seams
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
