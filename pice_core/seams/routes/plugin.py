"""The extractors and checks in this folder."""

from pice_core.seams.extraction import Extractor
from pice_core.seams.facts import Facts
from pice_core.seams.files import SOURCE
from pice_core.seams.problems import Check
from pice_core.seams.routes.check import find_problems
from pice_core.seams.routes.facts import Calling, Serving, Spec
from pice_core.seams.routes.reading import read_inline_page, read_page, read_proxies, read_source, read_spring_settings
from pice_core.seams.routes.specs import read_spec

_PAGES = r"\.(?:html?|vue|svelte|erb|twig|blade\.php|j2|jinja2?|ejs|hbs|tmpl|gohtml|astro)$"


def _has_two_sides(facts: Facts) -> bool:
    serves = any(file.served for file in facts.of(Serving))
    return serves + bool(facts.of(Calling)) + bool(facts.of(Spec)) > 1


EXTRACTORS = [
    Extractor(SOURCE, read_source),
    Extractor(r"(?:^|/)(?:next|vite|nuxt|vue|webpack)\.config\.[cm]?[jt]s$", read_proxies, ("rewrites", "roxy")),
    Extractor(_PAGES, read_page, keywords=("<script", "<form", "hx-", " form_")),
    Extractor(r"(?<!\.blade)\.(?:py|go|rs|rb|php|java)$", read_inline_page, keywords=("<form",)),
    Extractor(r"\.(?:ya?ml|json)$", read_spec, keywords=("openapi", "swagger")),
    Extractor(r"(?:^|/)application\.(?:properties|ya?ml)$", read_spring_settings, keywords=("context-path",)),
]
CHECKS = [Check("openapi_compliance", find_problems, _has_two_sides)]
