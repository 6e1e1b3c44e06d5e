# The fields of an entry are explained in ../route_names.py.
django:
  declares:
    files: 'urls(?:/\w+|_\w+)?\.py$'
    keywords: [name]
    name: '\bname\s*=\s*["'']([\w.-]+)["'']'
  links:
    files: '\.(?:py|html|txt)$'
    keywords: ["{% url", reverse, redirect(]
    name: '(?:\{% url |\breverse(?:_lazy)?\(\s*|\bredirect\(\s*)["''](?!admin:)(?:[\w-]+:)*([\w.-]+)["'']'

flask:
  declares:
    files: '\.py$'
    keywords: [flask]
    name: '@[\w.]+\.(?:route|get|post|put|patch|delete)\((?:.*\n){1,12}?\s*(?:async )?def (\w+)|(?:endpoint=|as_view\()["''](\w+)'
  links:
    files: '\.(?:py|html|j2|jinja2?)$'
    keywords: [url_for(]
    name: 'url_for\(\s*["''](?:\w*\.)*(?!static)(\w+)["'']'

laravel:
  joiner: .
  implied: [index, create, store, show, edit, update, destroy]
  declares:
    files: '(?i)routes?(?:/.*|ServiceProvider)?\.php$'
    keywords: ["Route::", $router]
    name: '(?:(?:->|::)(?:names?|as|resource|apiResource)\(\s*|["'']as["'']\s*=>\s*)["'']/?([\w.-]+)["'']'
  links:
    files: '\.(?:php|vue|svelte|[jt]sx?)$'
    keywords: [route(]
    name: '(?:(?<![\w.>:$])(?:to_)?route|redirect\(\)->route)\(\s*["'']([\w.-]+)["''](?!\s*[.+])'

symfony:
  joiner: _
  declares:
    files: 'Controller.*\.php$|config/.*rout.*\.ya?ml$'
    keywords: [Route(, "path:"]
    name: 'Route\((?:[^\n]*\n){0,4}?[^\n]*?\bname ?[:=] ?["'']([\w.-]+)["'']|^([\w.-]+):\n(?= )'
  links:
    files: '\.(?:php|twig)$'
    keywords: [path(, url(, ToRoute(, generate]
    name: '(?:(?<![\w.>:])(?:path|url)|redirectToRoute|generateUrl|outer->generate)\(\s*["'']([\w.-]+)["''](?!\s*[.~])'

rails:
  joiner: _
  implied: [new, edit, index, root]
  is_derived: true
  declares:
    files: 'config/routes(?:/.*)?\.rb$'
    keywords: [" "]
    name: '(?:^\s*(?:resources?|namespace|get|post|put|patch|delete|match|direct)[ (]|\bas: |:as => )[:"'']/?([\w/:-]+)'
  links:
    files: 'app/.*\.(?:rb|erb|haml|slim)$'
    keywords: [_path, _url]
    name: '(?:_to\b[^\n]{0,200}?|(?:url|href|action|src)\w*[:=][^\n,]{0,80}?)(?<![\w.:@])(\w+)_(?:path|url)\b(?!:)'
