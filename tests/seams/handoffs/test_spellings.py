"""The many ways to write one side of a handoff, each against a plain other side."""

import pytest

from tests.seams.snippets import GO, JAVA, JAVA_MEMBER, PHP, RUST
from tests.seams.support import findings

HEADER_SENDERS = [
    ("a.ts", "axios.defaults.headers.common.<name> = t"),
    ("a.ts", "api.interceptors.request.use(c => { c.headers = { ...c.headers, <name>: t } })"),
    ("a.ts", "req.clone({ setHeaders: { <name>: t } })"),
    ("a.ts", "req.clone({ headers: req.headers.set('<name>', t) })"),
    ("a.ts", "new HttpHeaders().set('<name>', t)"),
    ("a.ts", "new HttpHeaders({ '<name>': t })"),
    ("a.ts", "fetch(u, { headers: { ...(t ? { <name>: t } : {}) } })"),
    ("a.ts", "fetch(u, { headers: { ...(t && { <name>: t }) } })"),
    ("a.ts", "fetch(u, { headers: t ? { <name>: t } : {} })"),
    ("a.ts", "function authHeaders() {\n  return { <name>: t }\n}"),
    ("a.ts", "const getHeaders = () => ({ <name>: t })"),
    ("a.ts", "request.get(u).set('<name>', t)"),
    ("a.ts", "axios.create({ xsrfHeaderName: '<name>' })"),
    ("a.ts", "const headers: Record<string, string> = {\n <name>: t }"),
    ("a.html", '<body hx-headers=\'{"<name>": "{{ t }}"}\'>'),
    ("a.html", "<script>$.ajax({headers: {\n '<name>': t}})</script>"),
    ("a.py", "s.headers.update({'<name>': t})"),
    ("a.py", "def _headers(self):\n    return {'<name>': t}"),
    ("a.py", "s.headers['<name>'] = t"),
    ("a.go", GO('req.Header.Add("<name>", t)')),
    ("a.go", GO('req.Header = http.Header{"<name>": {t}}')),
    ("a.go", GO('headers := map[string]string{\n"<name>": t}')),
    ("a.go", GO('metadata.AppendToOutgoingContext(ctx, "<name>", t)')),
    ("a.rb", "req['<name>'] = t # Net::HTTP"),
    ("a.rb", "HTTP.headers('<name>' => t)"),
    ("a.rb", "def headers\n  { '<name>' => t }\nend"),
    ("A.java", JAVA('template.header("<name>", t);')),
    ("A.java", JAVA('c.setRequestProperty("<name>", t);')),
    ("a.php", PHP("header('<name>: ' . $t);")),
    ("a.php", PHP("curl_setopt($c, CURLOPT_HTTPHEADER, ['<name>: ' . $t]);")),
    ("a.rs", RUST('h.insert(HeaderName::from_static("<name>"), t);')),
    ("a.sh", 'curl -H "<name>: $T" u'),
    ("a.dart", "final headers = {'<name>': t};"),
    ("a.kt", 'b.addHeader("<name>", t)\n'),
    ("nginx.conf", "proxy_set_header <name> $t;"),
    (
        "openapi.yaml",
        "components:\n  securitySchemes:\n    k:\n      type: apiKey\n      in: header\n      name: <name>\n",
    ),
    ("a.py", "CORS_ALLOW_HEADERS = [\n 'accept',\n '<name>',\n]"),
    ("a.go", GO('c := cors.Config{AllowHeaders: []string{"Origin", "<name>"}}')),
    ("a.js", "res.header('Access-Control-Allow-Headers', 'Origin, <name>')"),
]
HEADER_READERS = [
    ("b.ts", "const t = req.headers.<name>"),
    ("b.ts", "const { <name> } = req.headers"),
    ("b.ts", "const t = c.req.header('<name>')"),
    ("b.ts", "const t = getHeader(event, '<name>')"),
    ("b.ts", "const h = await headers()\nconst t = h.get('<name>')"),
    ("b.ts", "ExtractJwt.fromHeader('<name>')"),
    ("b.ts", "new HeaderAPIKeyStrategy({ header: '<name>' })"),
    ("b.ts", "const t = ctx.get('<name>') // koa"),
    ("b.py", "t = request.META.get('HTTP_<NAME>')"),
    ("b.py", "def f(<name>: str = Header(None)): ..."),
    ("b.py", "JWT_HEADER_NAME = '<name>'"),
    ("b.py", "class S(BaseSettings):\n    api_key_header: str = '<name>'\nAPIKeyHeader(name=settings.api_key_header)"),
    ("b.go", GO('t := c.Request().Header.Get("<name>")')),
    ("b.go", GO('t := r.Header["<name>"]')),
    ("b.go", GO('m := Config{TokenLookup: "header:<name>"}')),
    ("b.go", 'package a\ntype H struct {\n\tT string `header:"<name>"`\n}'),
    ("b.go", GO('md, _ := metadata.FromIncomingContext(ctx)\nv := md.Get("<name>")')),
    ("b.go", 'package a\nconst authKey = "<name>"\nfunc f() { r.Header.Get(authKey) }'),
    ("b.rb", "t = request.get_header('HTTP_<NAME>')"),
    ("b.rb", "t = env['HTTP_<NAME>']"),
    ("b.php", PHP("$t = $_SERVER['HTTP_<NAME>'];")),
    ("b.php", PHP("$t = $request->headers->get('<name>');")),
    ("B.java", JAVA_MEMBER('void f(@RequestHeader(value = "<name>", required = false) String t) {}')),
    ("B.java", JAVA_MEMBER('void f(@RequestHeader(required = false, name = "<name>") String t) {}')),
    ("B.java", JAVA_MEMBER('void f(@HeaderParam("<name>") String t) {}')),
    ("application.yml", "jwt:\n  header: <name>\n"),
    ("application.properties", "token.header=<name>\n"),
    ("b.rs", RUST('let t = parts.headers.get("<name>");')),
    ("b.rs", 'const H: HeaderName = HeaderName::from_static("<name>");'),
    ("b.rs", 'const AUTH: &str = "<name>";\n' + RUST("req.headers().get(AUTH);")),
    ("nginx.conf", "if ($http_<lower> = '') { return 401; }"),
    ("b.cs", 'var t = Request.Headers["<name>"];'),
]
COOKIE_SETTERS = [
    ("a.ts", "document.cookie = `<name>=${t}; path=/`"),
    ("a.ts", "Cookies.set('<name>', t)"),
    ("a.ts", "setCookie(c, '<name>', t)"),
    ("a.ts", "setCookie(null, '<name>', t)"),
    ("a.ts", "reply.setCookie('<name>', t)"),
    ("a.ts", "res.setHeader('Set-Cookie', serialize('<name>', t))"),
    ("a.ts", "res.setHeader('Set-Cookie', `<name>=${t}; HttpOnly`)"),
    ("a.ts", "app.use(session({\n secret: s,\n name: '<name>' }))"),
    ("a.ts", "createCookieSessionStorage({ cookie: {\n name: '<name>' } })"),
    ("a.ts", "const o = { cookieName: '<name>', password }"),
    ("a.ts", "const c = useCookie('<name>')"),
    ("a.ts", "NextAuth({ cookies: { sessionToken: { name: '<name>' } } })"),
    ("a.ts", "const store = await cookies()\nstore.set('<name>', t)"),
    ("a.ts", "cookies().set({\n name: '<name>', value })"),
    ("a.ts", "export const COOKIES = {\n  session: '<name>',\n}\n"),
    ("a.ts", "enum CookieName {\n  Access = '<name>',\n}"),
    ("a.ts", "const name = process.env.COOKIE_NAME ?? '<name>'\nres.cookie(name, t)"),
    ("a.py", "SESSION_COOKIE_NAME = '<name>'"),
    ("a.py", "app.config['JWT_ACCESS_COOKIE_NAME'] = '<name>'"),
    ("a.py", "SESSION_COOKIE_NAME = env('SESSION_COOKIE_NAME', default='<name>')"),
    ("a.py", "REST_AUTH = {'JWT_AUTH_COOKIE': '<name>'}"),
    ("a.py", "app.add_middleware(SessionMiddleware, session_cookie='<name>')"),
    ("a.py", "r.set_cookie(\n    value=t,\n    key='<name>')"),
    ("a.go", GO('r.Use(sessions.Sessions("<name>", store))')),
    ("a.go", GO('c := new(http.Cookie)\n\tc.Name = "<name>"')),
    ("a.go", GO('c.Cookie(&fiber.Cookie{\nName: "<name>"})')),
    ("a.rb", "config.session_store :cookie_store, key: '<name>'"),
    ("a.rb", "cookies.permanent.signed[:<name>] = { value: t }"),
    ("config/session.php", PHP("return ['cookie' => env('SESSION_COOKIE', '<name>')];")),
    ("a.php", PHP("return $r->withCookie(cookie('<name>', $t));")),
    ("a.php", PHP("session_name('<name>');")),
    ("application.yml", "server:\n  servlet:\n    session:\n      cookie:\n        name: <name>\n"),
    ("application.properties", "server.servlet.session.cookie.name=<name>\n"),
    ("A.java", JAVA('s.setCookieName("<name>");')),
    ("a.rs", RUST('let c = Cookie::build(("<name>", t));')),
    ("a.rs", RUST('SessionManagerLayer::new(s).with_name("<name>");')),
    ("a.rs", RUST('b.cookie_name("<name>".to_string());')),
    (".env.example", "SESSION_COOKIE_NAME=<name>\n"),
]
COOKIE_READERS = [
    ("b.ts", "const t = req.cookies?.<name>"),
    ("b.ts", "const t = req.cookies['<name>']"),
    ("b.ts", "const { <name> } = req.cookies"),
    ("b.ts", "const t = req.signedCookies.<name>"),
    ("b.ts", "const t = parse(req.headers.cookie).<name>"),
    ("b.ts", "const t = document.cookie.match(/<name>=([^;]+)/)"),
    ("b.ts", "document.cookie.split('; ').find(r => r.startsWith('<name>='))"),
    ("b.ts", "document.cookie\n .split('; ')\n .find(r => r.startsWith('<name>='))"),
    ("b.ts", "getToken({ req, cookieName: '<name>' })"),
    ("b.ts", "const [cookies] = useCookies(['<name>'])"),
    ("b.ts", "class A { f(@Cookies('<name>') t) {} }"),
    ("b.py", "def f(<name>: Annotated[str | None, Cookie()] = None): ..."),
    ("B.java", JAVA('for (Cookie c : r.getCookies()) {\n if ("<name>".equals(c.getName())) return;\n}')),
    ("B.java", JAVA('if (cookie.getName().equals("<name>")) return;')),
    ("B.java", JAVA('CookieUtils.getCookie(request, "<name>");')),
    ("B.java", JAVA('http.logout().deleteCookies("<name>");')),
    ("b.go", GO('m := Config{TokenLookup: "header:Authorization,cookie:<name>"}')),
    ("b.rs", RUST('let t = jar.get("<name>");') + "use CookieJar;"),
    ("nginx.conf", "proxy_cache_bypass $cookie_<name>;"),
]
STORES = [
    ("a.ts", "localStorage.<name> = t"),
    ("a.ts", "window.localStorage['<name>'] = t"),
    ("a.ts", "useLocalStorage('<name>', '')"),
    ("a.ts", "const t = useStorage<string>('<name>', '')"),
    ("a.ts", "atomWithStorage('<name>', '')"),
    ("a.ts", "Ls.set('<name>', t)"),
    ("a.ts", "store.set('<name>', t)"),
    ("a.ts", "SecureStore.setItemAsync('<name>', t)"),
    ("a.ts", "const KEY = '<name>'\nstorage.set(KEY, t)"),
    ("a.ts", "class A {\n private readonly key = '<name>'\n f() { localStorage.setItem(this.key, t) } }"),
    ("a.ts", "export const KEYS = {\n token: '<name>' }\nlocalStorage.setItem(KEYS.token, t)"),
]

CASES = [
    *((*case, "z.py", "request.headers.get('<name>')") for case in HEADER_SENDERS),
    *((*case, "z.js", "xhr.setRequestHeader('<name>', t)") for case in HEADER_READERS),
    *((*case, "z.py", "request.cookies.get('<name>')") for case in COOKIE_SETTERS),
    *((*case, "z.py", "response.set_cookie('<name>', t)") for case in COOKIE_READERS),
    *((*case, "z.js", "localStorage.getItem('<name>')") for case in STORES),
]


def naming(text, name):
    joined = name.replace("-", "_")
    return text.replace("<name>", name).replace("<NAME>", joined.upper()).replace("<lower>", joined.lower())


@pytest.mark.parametrize(("path", "text", "other_path", "other_text"), CASES)
def test_a_name_must_change_on_both_sides(path, text, other_path, other_text):
    # These calls take much besides headers, so only the name can tell.
    is_vague = any(call in text for call in ("get(u).set(", "req['", "CURLOPT"))
    old, new = ("X-Team", "X-Org") if is_vague else ("token", "jwt")
    sides = {path: text, other_path: other_text}
    before, after = ({side: naming(code, name) for side, code in sides.items()} for name in (old, new))
    for side in sides:
        [finding] = findings("auth_handoff", before, {side: after[side]})
        assert {place.path for place in finding.places} == set(sides)
        assert old.lower() in finding.message.lower() and new.lower() in finding.message.lower()
    assert not findings("auth_handoff", before, after)
