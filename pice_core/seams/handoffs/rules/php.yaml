- {fact: entries, keywords: [withHeaders], call: withHeaders, data: {channel: header, role: sent}}
- fact: entries
  keywords: ["'headers' =>", '$headers = [']
  rule:
    kind: array_creation_expression
    inside: {any: [{kind: array_element_initializer}, {kind: assignment_expression}], regex: '^.headers'}
  data: {channel: header, role: sent}
