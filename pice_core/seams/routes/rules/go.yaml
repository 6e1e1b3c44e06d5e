# The fields of a rule are explained in ../rulebook.py.
keywords: [.GET(, .POST(, .PUT(, .PATCH(, .DELETE(, .Handle(, .HandleFunc(, .Group(, .Route(, .Mount(, .PathPrefix(, .Any(,
  NewRouter(, NewServeMux(, gin.New(, gin.Default(, echo.New(, fiber.New(, http.NewRequest, "gin.H{"]
triggers:
  .Get( .Post( .Put( .Patch( .Delete(: '\.(?:Get|Post|Put|Patch|Delete)\(\s*(?:"[/"h]|fmt\.|[\w.]+ ?\+)'
  '"/': '(?:Prefix|Path|prefix|Base)\w* += "/'
rules:
  - {fact: router, call: New|Default, receiver: ^(gin|echo)$, standing: app}
  - {fact: router, call: New|NewRouter|NewMux|NewServeMux, receiver: ^(fiber|chi|mux|http|httprouter)$}
  - {fact: call, call: Get|Post|Head|PostForm, receiver: '^http$|[cC]lient$', path: [0], methods: name}
  - {fact: call, call: NewRequest, receiver: ^http$, path: [1], methods_at: [0]}
  - {fact: call, call: NewRequestWithContext, receiver: ^http$, path: [2], methods_at: [1]}

  # net/http, chi, gin, echo, gorilla, fiber
  - {fact: mount, call: Group, default: "", child: [0], rule: {has: {field: arguments, has: {nthChild: 1, kind: func_literal}}}}
  - {fact: mount, call: Route, path: [0], child: [1]}
  - {fact: mount, call: Mount, path: [0], child: [1]}
  - {fact: mount, call: StripPrefix, receiver: ^http$, path: [0], child: [1], shared: "*"}
  - {fact: group, call: Group|PathPrefix|Path, receiver: '^(?!slog|path$).', path: [0]}
  - {fact: route, call: Handler|HandlerFunc, receiver: ^PathPrefix, default: "*"}
  - {fact: route, call: Handler|HandlerFunc, receiver: ^(Path|Methods)\(, default: ""}
  - fact: route
    call: Handle|Add|Method|MethodFunc|HandlerFunc|Handler|Match
    rule: {has: {field: arguments, has: {nthChild: 1, regex: '^("[A-Z]+"|http\.Method\w+|\[\]string.*)$'}}}
    path: [1]
    methods_at: [0]
    handler: [-1]
  - {fact: route, call: Handle|HandleFunc, keywords: [gorilla/mux, go-chi], receiver: '^(?!http$).', path: [0], handler: [-1]}
  - {fact: route, call: Handle|HandleFunc, receiver: ., path: [0], spelling: subtree, handler: [-1], tentative: true}
  - {fact: route, call: GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|Any, receiver: '^(?!slog$|zap$|attribute$).', path: [0], methods: name, handler: [-1]}
  - {fact: route, call: Get|Post|Put|Patch|Delete|Head|Options|All, receiver: ., path: [0], methods: name, handler: [-1], tentative: true}
  - {fact: response, call: JSON, child: [-1]}
