"""The extractors and checks in this folder."""

from pice_core.seams.extraction import Extractor
from pice_core.seams.facts import Facts
from pice_core.seams.files import SOURCE
from pice_core.seams.problems import Check
from pice_core.seams.routes.check import find_problems
from pice_core.seams.routes.configured import read_java_prefix, read_proxies, read_symfony_routes
from pice_core.seams.routes.facts import Calling, Mentions, RouteName, Serving, Spec
from pice_core.seams.routes.mentions import read_mentions, read_settings
from pice_core.seams.routes.reading import read_inline_page, read_page, read_source
from pice_core.seams.routes.route_names import read_route_names
from pice_core.seams.routes.shapes import read_shapes
from pice_core.seams.routes.specs import read_spec

_PAGES = r"\.(?:html?|vue|svelte|erb|twig|blade\.php|j2|jinja2?|ejs|hbs|tmpl|gohtml|astro)$"
_OTHER_CALLERS = (
    r"\.(?:sh|dart|swift|cs|exs?|scala|coffee|elm|haml|slim|pug|njk|liquid|jsp|ftlh?|mustache|handlebars|heex|templ|tera"
    r"|cshtml|razor|proto)$|(?:^|/)(?:Makefile|vercel\.json)$"
)
_SETTINGS = (
    r"(?:^|/)(?:\.env[\w.-]*|[\w.-]*(?:compose|application)[\w.-]*\.(?:ya?ml|properties)|[\w.-]*\.conf(?:\.template)?)$"
)
_NOT_DOCS = r"^(?!(?:.*/)?(?:docs?|examples?|mocks?|locales?|i18n|migrations?|htmlcov|coverage)/).*"


def _has_two_sides(facts: Facts) -> bool:
    serves = any(file.served for file in facts.of(Serving))
    roles = {each.role for file in facts.of(Mentions) for each in file.found}
    asks = bool(facts.of(Calling) or facts.of(RouteName) or roles & {"call", "link"})
    return (serves or "route" in roles) + asks + bool(facts.of(Spec)) > 1


EXTRACTORS = [
    Extractor(SOURCE, read_source),
    Extractor(r"(?:^|/)(?:next|vite|nuxt|vue|webpack)\.config\.[cm]?[jt]s$", read_proxies, ("rewrites", "roxy")),
    Extractor(_PAGES, read_page, keywords=("<script", "<form", "hx-", " form_")),
    Extractor(r"(?<!\.blade)\.(?:py|go|rs|rb|php|java)$", read_inline_page, keywords=("<form",)),
    Extractor(f"{_NOT_DOCS}(?:{SOURCE}|{_PAGES}|{_OTHER_CALLERS})", read_mentions),
    Extractor(_SETTINGS, read_settings, keywords=("://", "Path=", "proxy_pass")),
    Extractor(rf"{_NOT_DOCS}(?:{SOURCE}|{_PAGES}|\.haml$|\.slim$|config/.*rout.*\.ya?ml$)", read_route_names),
    Extractor(f"{_NOT_DOCS}{SOURCE}", read_shapes),
    Extractor(r"config/.*rout.*\.ya?ml$", read_symfony_routes, keywords=("controller",)),
    Extractor(
        r"\.(?:ya?ml|json)$", read_spec, keywords=("openapi", "swagger", "responses", "properties"), in_tests=True
    ),
    Extractor(r"(?:^|/)application(?:-(?:dev|prod))?\.(?:properties|ya?ml)$", read_java_prefix, keywords=("path",)),
]
CHECKS = [Check("openapi_compliance", find_problems, _has_two_sides)]
