"""The extractors and checks in this folder."""

from pice_core.seams.extraction import Extractor
from pice_core.seams.files import SOURCE
from pice_core.seams.limits.bounds import check_of_bounds
from pice_core.seams.limits.connections import connection_bounds
from pice_core.seams.limits.deployment import read_deployment
from pice_core.seams.limits.source import read_source
from pice_core.seams.limits.storms import find_storms, has_retries
from pice_core.seams.limits.timeouts import timeout_bounds
from pice_core.seams.problems import Check

_DEPLOYMENT = (
    r"^(?!\.github/(?:workflows|actions|ISSUE)|.*(?:locales?|i18n|lang|translations|docs?)/|.*(?:openapi|swagger|lock\.))"
    r"(?:.*\.(?:ya?ml|toml|ini|conf|cnf|cfg|properties|tf|sh|service|hjson|env)(?:\.[a-z]+)?"
    r"|(?:.*/)?(?:[\w-]+|(?:\.?env|Dockerfile|Procfile|Caddyfile|nginx)[^/]*|(?:package|vercel|ormconfig)\.json)"
    r"|.*config[^/]*(?:/\w+)?\.json|.*\.[dD]ockerfile|.*init[^/]*\.sql)$"
)

EXTRACTORS = [Extractor(SOURCE, read_source), Extractor(_DEPLOYMENT, read_deployment)]
CHECKS = [
    check_of_bounds("cascade_timeout", timeout_bounds),
    Check("retry_storm", find_storms, has_retries),
    check_of_bounds("resource_exhaustion", connection_bounds),
]
