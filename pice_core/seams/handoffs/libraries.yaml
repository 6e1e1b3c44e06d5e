# Names that a library reads or sends by itself. A file that `holds` one of the words stands for that side.
# `setting` is the label under which a project may give another name.
- holds: [CsrfViewMiddleware]
  ends:
    - {channel: header, role: read, name: X-CSRFToken, setting: CSRF_HEADER_NAME}
    - {channel: cookie, role: sent, name: csrftoken, setting: CSRF_COOKIE_NAME}
- holds: [sessions.middleware.SessionMiddleware]
  ends: [{channel: cookie, role: sent, name: sessionid, setting: SESSION_COOKIE_NAME}]
- holds: [flask_wtf]
  ends:
    - {channel: header, role: read, name: X-CSRFToken, setting: WTF_CSRF_HEADERS}
    - {channel: header, role: read, name: X-CSRF-Token, setting: WTF_CSRF_HEADERS}
- holds: [VerifyCsrfToken, ValidateCsrfToken, 'Application::configure(']
  ends:
    - {channel: header, role: read, name: X-CSRF-TOKEN}
    - {channel: header, role: read, name: X-XSRF-TOKEN}
    - {channel: cookie, role: sent, name: XSRF-TOKEN}
- holds: [protect_from_forgery, '< ActionController::Base', gorilla/csrf, csurf, csrf-csrf, middleware.CSRF]
  ends: [{channel: header, role: read, name: X-CSRF-Token}]
- holds: [CookieCsrfTokenRepository]
  ends:
    - {channel: header, role: read, name: X-XSRF-TOKEN, setting: setHeaderName}
    - {channel: cookie, role: sent, name: XSRF-TOKEN, setting: setCookieName}
- holds: [JWTManager(]
  ends:
    - {channel: header, role: read, name: Authorization, setting: JWT_HEADER_NAME}
    - {channel: scheme, role: read, name: Bearer, setting: JWT_HEADER_TYPE}
- holds: [rest_framework_simplejwt.authentication]
  ends:
    - {channel: header, role: read, name: Authorization, setting: AUTH_HEADER_NAME}
    - {channel: scheme, role: read, name: Bearer, setting: AUTH_HEADER_TYPES}
- holds: [authentication.TokenAuthentication, import TokenAuthentication, knox.auth]
  ends:
    - {channel: header, role: read, name: Authorization}
    - {channel: scheme, role: read, name: Token, setting: keyword}
- holds:
    - OAuth2PasswordBearer(
    - OAuth2AuthorizationCodeBearer(
    - HTTPBearer(
    - BearerTransport(
    - HTTPTokenAuth(
    - fromAuthHeaderAsBearerToken
    - express-jwt
    - '@fastify/jwt'
    - hono/jwt
    - bearerAuth(
    - passport-http-bearer
    - jwtauth.Verifier
    - echojwt.
    - jwtware.
    - _with_http_token
    - doorkeeper_authorize!
    - bearerToken()
    - 'auth:sanctum'
    - 'auth:api'
    - oauth2ResourceServer
    - Authorization<Bearer>
    - BearerAuth
  ends:
    - {channel: header, role: read, name: Authorization}
    - {channel: scheme, role: read, name: Bearer}
- holds: [.BasicAuth(), request.authorization, get_authorization_header(]
  ends: [{channel: header, role: read, name: Authorization}]
- holds: [setBearerAuth(, .bearer_auth(, withToken(, SetAuthToken(, OpenAPI.TOKEN]
  ends:
    - {channel: header, role: sent, name: Authorization}
    - {channel: scheme, role: sent, name: Bearer}
- holds: [csrf_meta_tags]
  ends: [{channel: meta tag, role: sent, name: csrf-token}]
