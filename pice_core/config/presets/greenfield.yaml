# greenfield: a new codebase. Fewer votes and one repair, for quick rounds.
schema_version: "0.2"

defaults:
  tier: 2
  min_confidence: 0.88
  max_passes: 3

phases:
  execute:
    retry:
      max_attempts: 2
