# permissive: prototypes. One grader for each layer, no seam checks and no repair.
schema_version: "0.2"

defaults:
  tier: 1
  min_confidence: 0.85
  max_passes: 2
  cost_cap_behavior: warn

phases:
  execute:
    retry:
      max_attempts: 1
  evaluate:
    seam_checks: false
    adaptive_algorithm: none

review:
  on_timeout: skip
