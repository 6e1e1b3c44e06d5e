- {fact: argument, keywords: ['request.env['], rule: {pattern: 'request.env[$VALUE]'}, constraints: {VALUE: {regex: HTTP_}}, data: {channel: header, role: read}}
- fact: entries
  keywords: ['headers: {', 'headers = {']
  rule: {kind: hash, inside: {any: [{kind: pair}, {kind: assignment}], regex: '^[a-z_.@]*headers'}}
  data: {channel: header, role: sent}
