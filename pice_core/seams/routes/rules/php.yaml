# The fields of a rule are explained in ../rulebook.py.
keywords: ["Route::", "#[Route", withRouting]
triggers:
  $app-> $router-> $group->: '\$(?:app|router|group)->(?:get|post|group)\('
rules:
  # Symfony
  - {fact: router, call: Route, target: class, path: [path, 0], default: ""}
  - {fact: route, call: Route, target: function, path: [path, 0], default: "", methods_at: [methods]}

  # Laravel, Lumen, Slim
  - {fact: route, call: withRouting, path: [health], methods: [GET], shared: "*", goes_on: true}
  - {fact: mount, call: withRouting, path: [apiPrefix], default: api, child: [api], shared: "*"}
  - {fact: mount, keywords: ["Route::"], rule: {any: [{kind: require_expression}, {kind: require_once_expression}, {kind: include_expression}]}}
  - {fact: group, call: prefix, path: [0]}
  - {fact: mount, call: group, receiver: ^\$(app|group)$, path: [0], child: [1]}
  - {fact: group, call: group, path: [prefix], default: "", child: [-1]}
  - {fact: route, call: match|map, receiver: &router '^(Route|\$(app|router|group)|(middleware|withoutMiddleware|name|prefix|controller|domain|can)\(\))$', path: [1], methods_at: [0]}
  - {fact: route, call: get|post|put|patch|delete|options|any|view|redirect|inertia, receiver: *router, path: [0], methods: name}
  - fact: resource
    call: apiResource
    receiver: *router
    member: "{id}"
    actions: {index: GET ., store: POST ., show: GET $, update: PUT|PATCH $, destroy: DELETE $}
  - fact: resource
    call: resource
    receiver: *router
    member: "{id}"
    actions: {index: GET ., store: POST ., create: GET create, show: GET $, edit: GET $/edit, update: PUT|PATCH $, destroy: DELETE $}
