- {fact: argument, keywords: [req.get(, request.get(], call: '\breq(?:uest)?\.get', data: {channel: header, role: read}}
- {fact: argument, keywords: [res.set(], call: '\bres\.set', data: {channel: header, role: sent}}
- fact: entries
  keywords: ['eaders: {', 'eaders:{', 'eaders = {', 'Headers({', 'HeadersInit = {', 'string> = {', 'setHeaders']
  hint: eaders
  rule:
    kind: object
    any:
      - inside: {any: [{kind: pair}, {kind: variable_declarator}, {kind: assignment_expression}], regex: '^[a-zA-Z_.]*[hH]eaders[ :=]'}
      - inside: {kind: arguments, inside: {kind: new_expression, regex: '^new [a-zA-Z]*Headers'}}
  data: {channel: header, role: sent}
