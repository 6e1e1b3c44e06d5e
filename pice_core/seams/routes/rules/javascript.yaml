# JavaScript and TypeScript. The fields of a rule are explained in ../rulebook.py.
keywords: [Controller(, "@Route(", ".PATH = ", axios, Router(, Hono, express, httpClient, HttpClient, setGlobalPrefix,
  .post(, .post<, .Post(, .Post<, .Get<, .put(, .put<, .patch(, .patch<, .ajax(, .route(, .route<, .register(, .get<, .delete<,
  "(path:", "(url:", "(endpoint:"]
triggers:
  etch: 'etch\w*[(<]'
  /api: '/api\b(?<=["''`}]/api)'
  /v: '/v\d\b(?<=["''`}]/v\d)'
  "}/": '\}/[a-z]'
  "'/ \"/ `/": '\+ ?["''`]/|\((?<=[\w>]\()\s*["''`]/\w'
  .get( .delete( .del( .all( .use(: '\.(?:get|delete|del|all|use)\(\s*(?:[`A-Z]|["''](?:\w*/|\*))'
  "'/ \"/ `/ 'http \"http `http api/": '(?:URL|Url|url|PATH|PREFIX|BASE|Base|Path|prefix)\w*\s*[:=][^\n;]*["''`](?:/|http|api/)'
  (path, (url, (endpoint,: '\((?:path|url|endpoint), (?:\{|data|body|params)'
rules:
  # NestJS, and those with its decorators: routing-controllers, tsoa, Ts.ED, Overnight
  - {fact: router, keywords: ["@nestjs"], call: Controller, target: class, path: [path, 0], default: "", shared: "*nest"}
  - {fact: router, call: '\w*Controller|Route', target: class, path: [path, 0], default: "", shared: "*somewhere"}
  - fact: route
    keywords: ["@nestjs", Controller, "@Route("]
    call: Get|Post|Put|Patch|Delete|Head|Options|All|Sse
    target: function
    path: [0]
    default: ""
    methods: name
  - {fact: mount, call: setGlobalPrefix, path: [0], shared: "*nest"}

  # Express, Fastify, Hono, Koa, Elysia
  - {fact: router, keywords: [express], call: Router|PromiseRouter, standing: router}
  - {fact: router, keywords: [koa], call: Router|KoaRouter, path: [prefix], default: ""}
  - {fact: router, call: "express|[fF]astify|Koa|polka", receiver: ^$, standing: app}
  - {fact: router, call: Hono|OpenAPIHono|Elysia, receiver: ^$, path: [prefix], default: ""}
  - {fact: group, keywords: [Hono], call: basePath, path: [0]}
  - {fact: mount, keywords: [Elysia], call: group, path: [0], child: [-1]}
  - {fact: route, call: route, receiver: ^(oc|os|\w*Procedure)$, path: [path], methods: [POST], methods_at: [method], shared: "*somewhere"} # oRPC
  - {fact: route, call: route, path: [url, path], methods_at: [method], handler: [handler], rule: {has: {field: arguments, has: {kind: object}}}}
  - {fact: mount, call: route, receiver: ., unless: [playwright], path: [0], child: [1]}
  - {fact: group, call: route, receiver: ., unless: [playwright], path: [0]}
  - {fact: mount, call: use, receiver: ., unless: [Vue, createApp(App), "from 'vue", 'from "vue'], path: [0], default: "", child: [-1], tentative: true}
  - {fact: mount, keywords: [astify, prefix], call: register, receiver: ., path: [prefix], default: "", child: [0], tentative: true}
  - {fact: route, keywords: [Hono], call: "on", receiver: ., path: [1], methods_at: [0], tentative: true}
  - {fact: route, keywords: [hono], call: createRoute, path: [path], methods_at: [method], shared: "*somewhere"}
  - {fact: nothing, call: all, receiver: '\(\)$', rule: {inside: {kind: member_expression}}} # middleware, before a route's methods
  - fact: route
    call: get|post|put|patch|delete|del|head|options|all
    receiver: ^(?!\$$|jQuery|axios|request$|https?$).
    path: [0]
    default: ""
    methods: name
    handler: [-1]
    tentative: true
  # Routes and routers in tables, as hapi and tRPC's OpenAPI have them
  - fact: route
    keywords: [handler, openapi, responses]
    path: [path, url]
    methods_at: [method]
    shared: "*somewhere"
    rule:
      kind: object
      all:
        - has: {kind: pair, has: {field: key, regex: ^(url|path)$}}
        - has: {kind: pair, has: {field: key, regex: ^method$}}
        - any:
            - has: {regex: '^(async )?(handler|responses)\b'}
            - inside: {kind: pair, has: {field: key, regex: ^openapi$}}
      not: {inside: {kind: arguments, inside: {has: {field: function, regex: '[rR]oute$'}}}}
  - fact: mount
    keywords: [express, koa, Hono]
    path: [path, prefix]
    child: [route, router, routes]
    shared: "*somewhere"
    rule: {kind: object, has: {kind: pair, has: {field: key, regex: "^route[rs]?$"}}}
  - {fact: response, call: json|send, receiver: '^(res|response|reply|c|ctx|Response|NextResponse|)$|status|code', child: [0]}

  # Clients
  - {fact: client, call: create|extend, receiver: '(?i)axios|ky|got|fetch', path: [baseURL, prefixUrl, prefix], default: ""}
  - {fact: client, call: createClient|createFetch|fetchBaseQuery|wretch, path: [baseUrl, baseURL]}
  - {fact: call, call: fetch, receiver: ^(window|globalThis|self|event|)$, path: [url, 0], methods: [GET], methods_at: [method], shared: "*page"}
  - {fact: call, call: '\$fetch|useFetch|useLazyFetch|ofetch|Request|EventSource', receiver: ^$, path: [0], methods: [GET], methods_at: [method], shared: "*page"}
  - {fact: call, call: sendBeacon, path: [0], methods: [POST], shared: "*page"}
  - {fact: call, call: open, keywords: [XMLHttpRequest], path: [1], methods_at: [0], shared: "*page", receiver: '(?i)xhr|req|http|^x$'}
  - {fact: call, call: ajax, path: [url, 0], methods: [GET], methods_at: [method, type], shared: "*page"}
  - {fact: call, call: get|getJSON|post, receiver: ^(\$|jQuery)$, path: [url, 0], methods: name, shared: "*page"}
  - {fact: call, call: axios|ky, receiver: ^$, path: [url, 0], methods: [GET], methods_at: [method]}
  - {fact: call, keywords: [localVarPath], call: URL, path: [0], methods_near: "method: '(\\w+)'"} # OpenAPI Generator
  - {fact: call, call: RequestBuilder, path: [1], methods_at: [2]} # ng-openapi-gen
  - {fact: nothing, call: get|delete|put, receiver: '(?i)params|headers|cookies?|map|cache|storage|store|query|form(data)?|^_$|redis|config|^cy$'}
  - {fact: call, call: '[$_]?(get|post|put|patch|delete|del|head)(Form|JSON|Json)?|GET|POST|PUT|PATCH|DELETE|Get|Post|Put|Patch|Delete', rule: {not: {inside: {kind: decorator}}}, path: [url, 0], methods: name}
  - {fact: nothing, call: '(?i)\w*(url|uri|path|endpoint|link|key|route|error|mock)(s|for)?|querySelector\w*|jQuery|\w*Query(Data|Client|Params?|State)'}
  - {fact: call, call: 'useSWR\w*|(\w*[fF]etch|fetch[A-Z])\w*', path: [url, 0], methods: [GET], methods_at: [method], tentative: true}
  - fact: call
    call: '(?i)\w*(api|request|http|ajax|query|mutation|client|xhr|json|backend)\w*|(send|call|get|post|put|patch|delete)(data|form\w*|file|async|with\w+)?|upload\w*'
    path: [url, path, endpoint, 0]
    methods: name
    methods_at: [method]
    tentative: true

  # A request written as an object, as RTK Query and Angular's httpResource have it too
  - fact: call
    keywords: ["method:"]
    path: [url, path, endpoint]
    methods_at: [method]
    tentative: true
    rule:
      kind: object
      not: {inside: {kind: arguments}}
      all: &request
        - has: {kind: pair, has: {field: key, regex: ^(url|path|endpoint)$}}
        - has: {kind: pair, has: {field: key, regex: ^method$}}
        - not: {has: {has: {regex: ^(handler|action|controller|responses)$, nthChild: 1}}}
  - fact: call
    keywords: ["method:"]
    path: [url]
    methods_at: [method]
    tentative: true
    rule: {kind: call_expression, has: {field: arguments, has: {kind: object, all: *request}}}
  - fact: call
    keywords: ["query:", "query(", httpResource]
    path: [url]
    methods: [GET]
    methods_at: [method]
    tentative: true
    rule:
      kind: object
      has: {kind: pair, has: {field: key, regex: ^url$}}
      inside:
        stopBy: end
        any:
          - {kind: pair, has: {field: key, regex: ^query$}}
          - {kind: method_definition, has: {field: name, regex: ^query$}}
          - {kind: call_expression, has: {field: function, regex: ^httpResource$}}

  # Any other function that is given a path, which counts if it turns out to wrap a request
  - fact: call
    keywords: ['("/', "('/", "(`/"]
    path: [0]
    methods_at: [method]
    tentative: true
    needs_wrapper: true
    rule: {kind: call_expression, has: {field: arguments, regex: '^\(["''`]/\w'}}
