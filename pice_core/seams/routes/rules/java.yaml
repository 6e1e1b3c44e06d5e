# The fields of a rule are explained in ../rulebook.py.
keywords: [Mapping(, "Mapping\n", "@Controller", javalin, vertx, spark.Spark, RouterFunction, Exchange(, "@Path(",
  "@ApplicationPath", estTemplate, .uri(]
triggers:
  '"/': 'String [A-Z_0-9]+ = (?:\w+ \+ )?"/'
rules:
  # Spring
  - {fact: call, keywords: ["@FeignClient"], call: (Get|Post|Put|Patch|Delete|Request)Mapping, target: function, path: [value, path, 0], methods: name, methods_at: [method]}
  - {fact: call, call: (Get|Post|Put|Patch|Delete)Exchange, target: function, path: [value, url, 0], methods: name}
  - {fact: router, call: RequestMapping, target: class, path: [value, path, 0], default: "", shared: "*spring"}
  - {fact: router, keywords: [micronaut], call: Controller, target: class, path: [value, 0], default: ""}
  - {fact: router, call: RestController|Controller, target: class, shared: "*spring"}
  - {fact: route, call: (Get|Post|Put|Patch|Delete|Request)Mapping, target: function, path: [value, path, 0], default: "", methods: name, methods_at: [method]}
  - {fact: call, call: (get|post|patch)For(Object|Entity)|put|delete, receiver: '(?i)template$', path: [0], methods: name}
  - {fact: call, call: exchange, receiver: '(?i)template$', path: [0], methods_at: [1]}
  - {fact: call, keywords: [RestClient, WebClient], call: uri, receiver: '^(get|post|put|patch|delete)\(\)$', path: [0]}

  # Micronaut, Javalin, Spark, Vert.x and Spring's functional routes
  - {fact: route, keywords: [micronaut], unless: ["@Client"], call: Get|Post|Put|Patch|Delete, target: function, path: [value, uri, uris, 0], default: "", methods: name}
  - {fact: route, keywords: [javalin, spark.Spark, vertx], call: get|post|put|patch|delete, receiver: '^(app|\w*[rR]outer|)$', path: [0], methods: name, shared: "*somewhere", rule: &rooted {has: {field: arguments, regex: '^\(\s*"/'}}}
  - {fact: route, keywords: [RouterFunction], call: GET|POST|PUT|PATCH|DELETE, path: [0], methods: name, shared: "*somewhere", rule: *rooted}

  # JAX-RS
  - {fact: call, keywords: [RegisterRestClient], call: GET|POST|PUT|PATCH|DELETE, target: function, path_beside: Path, default: "", methods: name}
  - {fact: nothing, keywords: [RegisterRestClient], call: Path}
  - {fact: mount, call: ApplicationPath, path: [value, 0], shared: "*jaxrs"}
  - {fact: router, keywords: [ws.rs], call: Path, target: class, path: [value, 0], shared: "*jaxrs"}
  - {fact: route, keywords: [ws.rs], call: GET|POST|PUT|PATCH|DELETE|HEAD, target: function, path_beside: Path, default: "", methods: name}
