"""What one service needs another for, where no address says so."""

from pice_core.seams.deployment.images import image_name
from pice_core.seams.deployment.services import Service
from pice_core.seams.readers.endpoints import Endpoint
from pice_core.seams.readers.facts import Read
from pice_core.seams.readers.outline import words
from pice_core.seams.regexes import regex

# The words by which settings and tools speak of each kind of store.
_VOCABULARIES = (
    {"db", "database", "datasource", "sql", "pg", "postgres", "postgresql", "psql", "pgvector", "postgis"},
    {"db", "database", "datasource", "sql", "mysql", "mariadb", "mysqladmin"},
    {"db", "database", "mongo", "mongodb"},
    {"redis", "valkey", "keydb", "dragonfly", "cache", "broker", "queue"},
    {"rabbit", "rabbitmq", "amqp", "broker", "queue"},
    {"elastic", "elasticsearch", "opensearch", "es", "search"},
)
_STORE_NAME = regex(r"(?:.*[-_])?(?:db|database|postgres(?:ql)?|mysql|mariadb|redis|mongo(?:db)?|rabbitmq|kafka)")
_JOB_NAME = regex(r"migrat|prestart|\binit|_init|setup|flyway|liquibase|bootstrap")
_HANDS_OUT_SETTINGS = regex(r"config|discovery|eureka|consul|vault|keycloak")
_FRONT_END = {"frontend", "front", "ui", "client", "nginx", "proxy", "docs"}
_GENERAL = {"db", "database", "datasource", "sql", "broker", "queue", "cache", "search"}


def is_store(service: Service) -> bool:
    if service.known:
        return service.known.is_store
    return bool(_STORE_NAME.fullmatch(service.name)) and not is_job(service)


def is_job(service: Service) -> bool:
    return bool(_JOB_NAME.search(service.name))


def is_front_end(service: Service) -> bool:
    return not _FRONT_END.isdisjoint(words(service.name))


def prepares_for(target: Service, service: Service) -> bool:
    """It runs once, hands out settings, or is the same program and so may be the one that migrates."""
    serves_nothing = not (target.known or target.probes or target.exposes or target.container.published)
    is_the_same = bool(target.folders) and target.folders == service.folders and not is_front_end(service)
    return is_job(target) or serves_nothing or is_the_same or bool(_HANDS_OUT_SETTINGS.search(target.name))


def vocabulary(service: Service) -> set[str]:
    own = {*words(service.name)[-1:], *words(image_name(service.image))}
    kind = own - _GENERAL if any(each & (own - _GENERAL) for each in _VOCABULARIES) else own
    return own.union(*(each for each in _VOCABULARIES if each & kind))


def is_alternative(service: Service, store: Service, addressed: Service) -> bool:
    """The one that it has an address for is another kind of SQL database, and no variable speaks of this kind."""
    own, others = vocabulary(store), vocabulary(addressed)
    particular = own.intersection(set().union(*_VOCABULARIES)) - others
    is_spoken_of = any(particular.intersection(words(name)) for name in service.env)
    return "sql" in own & others and is_store(addressed) and bool(particular) and not is_spoken_of


def may_use(service: Service, store: Service) -> bool:
    """Its settings speak of such a store, or nothing is known of its settings."""
    if not is_store(store) or (service.known and not service.env):
        return is_store(store) and is_job(service)
    is_opaque = not service.reaches or service.has_unseen_variables
    if is_opaque and not (service.known or is_front_end(service) or is_store(service)):
        return True
    names = {*service.env, *(read.name for read in service.own(Read)), *(each.name for each in service.own(Endpoint))}
    spoken_of = vocabulary(store)
    return any(spoken_of.intersection(words(name)) for name in names)
