# The fields of a rule are explained in ../rulebook.py.
keywords: [.route(, .nest(, .mount(, .service(, .configure(, "Router::new", "routes!["]
triggers:
  "#[": '#\[(?:\w+::)?(?:get|post|put|patch|delete|route)\('
  rout: 'rout\w* as '
rules:
  # axum, actix and rocket
  - {fact: router, call: new, receiver: ^(Router|OpenApiRouter|App)$}
  - {fact: router, call: build|custom, receiver: ^rocket$, standing: app}
  - {fact: router, call: scope|resource, receiver: ^(web|)$, keywords: [actix], path: [0]}
  - {fact: router, call: routes, rule: {kind: macro_invocation}, child: [0]}
  - {fact: route, call: get|post|put|patch|delete|head|route, target: function, path: [0], methods: name}
  - {fact: route, call: route, receiver: ., path: [0], default: "", methods_at: [-1]}
  - {fact: route, call: to, receiver: ^resource, default: ""}
  - {fact: mount, call: nest|nest_service|mount, receiver: ., path: [0], child: [1]}
  - {fact: mount, call: merge|service|configure|append, receiver: ., default: "", child: [0], tentative: true}
