# brownfield: a codebase with users. Graders who disagree are slower to be outvoted.
schema_version: "0.2"

defaults:
  tier: 2
  min_confidence: 0.92
  max_passes: 5
