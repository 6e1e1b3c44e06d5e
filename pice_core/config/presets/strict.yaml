# strict: the full team of graders on every layer, and then a person.
schema_version: "0.2"

defaults:
  tier: 3
  min_confidence: 0.96
  max_passes: 8
  model: opus  # where Claude grades, and config.toml names no model

review:
  enabled: true
  trigger: always
  on_timeout: reject
