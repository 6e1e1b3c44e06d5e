# The fields of a rule are explained in ../rulebook.py.
keywords: [routes.draw, inatra, Faraday, HTTParty, RestClient]
triggers:
  resource namespace scope get post: '\n *(?:resources?|namespace|scope|get|post) [:"'']|\A(?:resources?|namespace|scope|get|post) '
rules:
  # Rails
  - {fact: group, file: &routes 'routes(/.*)?\.rb$', call: draw, receiver: ^routes$, default: "", shared: "*"}
  - {fact: mount, file: *routes, call: draw|concerns, receiver: ^$, default: "", child: [0]}
  - {fact: router, file: *routes, call: concern, child: [0]}
  - {fact: group, file: *routes, call: namespace|scope, receiver: ^$, path: [path, 0], default: ""}
  - {fact: group, file: *routes, call: collection, receiver: ^$, default: ..}
  - fact: resource
    file: *routes
    call: resources
    path: [path]
    member: ":id"
    actions: {index: GET ., create: POST ., new: GET new, show: GET $, edit: GET $/edit, update: PATCH|PUT $, destroy: DELETE $}
  - fact: resource
    file: *routes
    call: resource
    path: [path]
    actions: {create: POST ., new: GET new, show: GET ., edit: GET edit, update: PATCH|PUT ., destroy: DELETE .}
  - {fact: route, file: *routes, call: get|post|put|patch|delete|match, receiver: ^$, path: [path, 0], methods: name, methods_at: [via]}
  - {fact: route, file: *routes, call: root, receiver: ^$, default: "", methods: [GET]}
  - {fact: mount, file: *routes, call: mount|devise_for, receiver: ^$, path: [at, path, 0], child: [0, at]}

  # Sinatra
  - {fact: group, keywords: [inatra], call: namespace, receiver: ^$, path: [0]}
  - {fact: route, call: get|post|put|patch|delete, receiver: ^$, path: [0], methods: name, rule: {has: {field: block, regex: .}, regex: '^\w+[ (]["'']/'}}

  - {fact: call, call: get|post|put|patch|delete, receiver: ^(Faraday|HTTParty|RestClient)$, path: [0], methods: name}
