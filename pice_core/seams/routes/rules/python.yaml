# The fields of a rule are explained in ../rulebook.py.
keywords: [Router(, include_router, Blueprint, register_blueprint, FastAPI(, Flask(, add_resource, add_namespace,
  add_url_rule, Namespace(, urlpatterns, "@action", "decorators.action(", "@api_view", "@require_GET", "@require_POST", "@require_http",
  "@require_safe", APIView, Resource), MethodView, add_get, add_post, add_route, Route(, (BaseModel), (SQLModel]
triggers:
  "@": '@[\w.]+\.(?:get|post|put|patch|delete|route|api_route|websocket)\('
  "'/ \"/": '(?:PREFIX|_STR|_PATH|API\w*|BASE_URL|prefix)\b[^\n=]*= f?["'']/'
  requests. httpx. client. session.: '(?:requests|httpx|client|session)\.(?:get|post|put|patch|delete|request)\(\s*(?:f?["''][{/h]|\w+ \+)'
rules:
  # FastAPI, Starlette, Flask and its REST extensions, Sanic, aiohttp, and whatever has their decorators
  - {fact: router, call: '\w*(FastAPI|Flask)|Quart|Sanic|Starlette|Bottle', standing: app}
  - {fact: router, call: NinjaAPI}
  - {fact: router, call: '\w*APIRouter', path: [prefix], default: "", standing: router}
  - {fact: router, call: '\w*Blueprint', path: [url_prefix], default: "", standing: router}
  - {fact: router, keywords: [ninja, rest_framework], call: '\w*Router', standing: router}
  - {fact: router, keywords: [flask_rest], call: Namespace, path: [path], default: "", standing: router}
  - {fact: group, keywords: [flask_rest], call: Api, path: [prefix], default: "", child: [0]}
  - {fact: mount, call: include_router, path: [prefix], default: "", child: [router, 0]}
  - {fact: mount, call: register_blueprint|blueprint, receiver: ., path: [url_prefix], child: [0], replaces: true}
  - {fact: mount, call: add_namespace, path: [path, 1], child: [0], replaces: true}
  - {fact: mount, call: mount|add_router|add_subapp, receiver: '(?i)app|api|router', path: [0], child: [app, 1]}
  - {fact: group, keywords: [starlette], call: Mount, path: [0]}
  - {fact: route, call: get|post|put|patch|delete|head|options, receiver: '^(?!mock$|mocker$).', target: function, path: [path, 0], methods: name}
  - {fact: route, call: websocket, receiver: ., target: function, path: [path, 0], methods: [GET]}
  - {fact: route, call: route|api_route, target: function, path: [path, rule, 0], methods: [GET], methods_at: [methods, method]}
  - {fact: route, call: route, target: class, path: [0]}
  - {fact: route, call: add_url_rule|add_api_route, path: [rule, path, 0], methods_at: [methods], handler: [view_func, 1]}
  - {fact: route, call: 'add_\w*resource', path: [1], more_paths: true, handler: [0]}
  - {fact: route, keywords: [aiohttp], call: add_(get|post|put|patch|delete), path: [0], methods: name}
  - {fact: route, keywords: [aiohttp], call: get|post|put|patch|delete, receiver: ^web$, path: [0], methods: name, shared: "*somewhere"}
  - {fact: route, keywords: [starlette], call: Route, path: [0], methods_at: [methods]}

  # Django and its REST framework
  - {fact: group, keywords: [django], call: path, receiver: ^$, path: [0], rule: &includes {has: {field: arguments, has: {regex: '^include\(|\.urls$'}}}, child: [1]}
  - {fact: group, keywords: [django], call: re_path|url, receiver: ^$, path: [0], spelling: regex, rule: *includes, child: [1]}
  - {fact: route, keywords: [django], call: path, receiver: ^$, path: [route, 0], handler: [view, 1]}
  - {fact: route, keywords: [django], call: re_path|url, receiver: ^$, path: [route, 0], spelling: regex, handler: [view, 1]}
  - {fact: mount, keywords: [urlpatterns], rule: {kind: attribute, regex: '(?i)router\.urls$', not: {inside: {kind: argument_list}}}}
  - fact: resource
    keywords: [rest_framework, urlpatterns]
    call: register
    receiver: (?i)router
    path: [prefix, 0]
    spelling: regex
    child: [viewset, 1]
    member: "{pk}"
    actions: {list: GET ., create: POST ., retrieve: GET $, update: PUT $, partial_update: PATCH $, destroy: DELETE $}
  - fact: route
    call: action
    target: function
    rule: {regex: 'detail\s*=\s*True'}
    path: [url_path]
    default: $name
    member: "{pk}"
    spelling: regex
    methods: [GET]
    methods_at: [methods]
  - {fact: route, keywords: [rest_framework], call: action, target: function, path: [url_path], default: $name, spelling: regex, methods: [GET], methods_at: [methods]}
  - {fact: methods, call: api_view|require_http_methods, target: function, methods: [GET], methods_at: [0]}

  - {fact: response, call: jsonify|JsonResponse|JSONResponse|Response|json_response, child: [content, data, 0]}

  - {fact: client, call: Client|AsyncClient|ClientSession, path: [base_url]}
  - {fact: call, call: get|post|put|patch|delete, receiver: '(?i)^(requests|httpx)$|client$|session$', path: [url, 0], methods: name}
  - {fact: call, call: request, receiver: '(?i)^(requests|httpx)$|client$|session$', path: [url, 1], methods_at: [method, 0]}
