schema_version: "0.2"

defaults:
  tier: 2
  min_confidence: 0.90
  max_passes: 5
  model: sonnet
  budget_usd: 0
  cost_cap_behavior: halt
  max_parallelism: 32
  max_global_provider_concurrency: 8

phases:
  plan:
    description: Plan the feature
    output: .claude/plans/{feature-id}.md
  execute:
    description: Build it
    parallel: true
    worktree_isolation: true
    retry:
      max_attempts: 3
      fresh_context: true
  evaluate:
    description: Judge it
    parallel: true
    seam_checks: true
    adaptive_algorithm: bayesian_sprt
    sprt:
      prior_alpha: 1.0
      prior_beta: 1.0
      accept_threshold: 19.0
      reject_threshold: 0.053
    adts:
      divergence_threshold: 2.0
      max_divergence_escalations: 2
    vec:
      entropy_floor: 0.01
    model_override:
      infrastructure: opus

layer_overrides:
  infrastructure:
    tier: 3
    min_confidence: 0.97
    max_passes: 8
    budget_usd: 4.5
    require_review: true
    trigger: "cost > 0.4 OR confidence < 0.95"
    adaptive_algorithm: vec
    retry_on_reject: 1

review:
  enabled: true
  trigger: "tier >= 3 OR layer == infrastructure"
  timeout_hours: 24
  on_timeout: reject
  notification: stdout
  retry_on_reject: 0

seams:
  "api↔infrastructure": [config_mismatch, auth_handoff]
