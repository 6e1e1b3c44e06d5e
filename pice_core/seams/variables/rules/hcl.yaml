# Terraform: `NAME = value` in a map of variables, and `name = "NAME"` in a list of them
- fact: sets
  keywords: ['=']
  hint: '[A-Z][A-Z0-9_]+"? *[=:]'
  rule:
    any: [{kind: attribute}, {kind: object_elem}]
    regex: '^"?[A-Z][A-Z0-9_]+"? *[=:]'
    has: {nthChild: 1, pattern: $VALUE}
  data: {origin: platform}
- fact: sets
  keywords: [name, key]
  hint: '(?:name|key)"? *[=:] *"[A-Z][A-Z0-9_]+"'
  rule:
    any: [{kind: attribute}, {kind: object_elem}]
    regex: '^"?(name|key)"? *[=:] *"[A-Z]'
    has: {nthChild: 2, pattern: $VALUE}
  data: {origin: platform}
