# ci: a small runner or a tight rate limit. One model call at a time, and two passes at most.
schema_version: "0.2"

defaults:
  tier: 2
  min_confidence: 0.90
  max_passes: 2
  max_parallelism: 1

phases:
  execute:
    retry:
      max_attempts: 2
  evaluate:
    parallel: false
