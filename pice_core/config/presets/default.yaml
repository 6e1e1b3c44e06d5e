# How sure a verdict must be, what it may cost, and when a person is asked. Every key is optional.
# ~/.pice/workflow.yaml can tighten these for you alone. `pice validate` checks both.
schema_version: "0.2"

defaults:
  tier: 2               # for layers. 1: one grader; 2: an adversary too; 3: a team of five
  min_confidence: 0.90  # short of this, a person decides
  max_passes: 5
  # budget_usd: 2.00    # for each contract in each run

# layer_overrides:
#   infrastructure:
#     require_review: true

# review:
#   enabled: true
#   trigger: change_scope == large or cost > 1.5
