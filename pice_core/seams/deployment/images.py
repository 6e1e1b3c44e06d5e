"""What is known of common images and servers."""

import re
from typing import NamedTuple

from pice_core.seams.regexes import regex


class Known(NamedTuple):
    ports: tuple[int, ...]
    is_store: bool = False  # programs connect to it as they start
    max_connections: int = 0
    needs: str = ""  # a regex for the variables of which the official image needs one, the usual one first


_POSTGRES = Known(
    (5432,), is_store=True, max_connections=100, needs=r"POSTGRES_PASSWORD|POSTGRES_(?:PASSWORD_FILE|HOST_AUTH_METHOD)"
)
_MYSQL = Known(
    (3306, 33060), is_store=True, max_connections=151, needs=r"MYSQL_ROOT_PASSWORD|\w+_(?:ROOT|EMPTY)_PASSWORD\w*"
)
_IMAGES = {
    **dict.fromkeys(
        ("postgres", "postgresql", "postgis", "pgvector", "timescaledb", "pgautoupgrade", "paradedb"), _POSTGRES
    ),
    **dict.fromkeys(("mysql", "mariadb", "mysql-server", "percona"), _MYSQL),
    **dict.fromkeys(("redis", "valkey", "keydb", "dragonfly", "redismod"), Known((6379,), is_store=True)),
    **dict.fromkeys(("mongo", "mongodb"), Known((27017,), is_store=True)),
    **dict.fromkeys(("elasticsearch", "opensearch"), Known((9200, 9300, 9600), is_store=True)),
    **dict.fromkeys(("mailhog", "mailpit"), Known((1025, 8025))),
    **dict.fromkeys(("nginx", "httpd", "caddy"), Known((80, 443))),
    "traefik": Known((80, 443, 8080)),
    "minio": Known((9000, 9001)),
    **dict.fromkeys(("kafka", "zookeeper", "redpanda", "pgbouncer", "etcd", "scylla"), Known((), is_store=True)),
    **dict.fromkeys(("cockroach", "activemq", "mosquitto", "pulsar", "surrealdb"), Known((), is_store=True)),
    "mssql": Known((1433,), is_store=True),
    "cassandra": Known((9042, 7000), is_store=True),
    "neo4j": Known((7687, 7474), is_store=True),
    "influxdb": Known((8086,), is_store=True),
    "couchdb": Known((5984,), is_store=True),
    "solr": Known((8983,), is_store=True),
    "typesense": Known((8108,), is_store=True),
    "qdrant": Known((6333, 6334), is_store=True),
    "maildev": Known((1025, 1080)),
    **dict.fromkeys(("haproxy", "envoy", "keycloak", "kibana"), Known(())),
    "rabbitmq": Known((5672, 5671, 15672, 15692, 1883, 61613), is_store=True),
    "memcached": Known((11211,), is_store=True),
    "nats": Known((4222, 8222, 6222), is_store=True),
    "clickhouse": Known((8123, 9000, 9004, 9005, 9009), is_store=True),
    "meilisearch": Known((7700,), is_store=True),
    "nginx-unprivileged": Known((8080,)),
    "adminer": Known((8080,)),
    "prometheus": Known((9090,)),
    "grafana": Known((3000,)),
}

_TOOLS = {
    *("exporter", "express", "commander", "ui", "admin", "backup", "insight", "console", "client", "http", "init"),
    *("dashboards", "connect", "rest", "manager", "meta", "dump", "tools", "operator", "app", "api", "service"),
}
_PLAIN_IMAGES = {
    *("alpine", "busybox", "debian", "ubuntu", "curl", "certbot", "watchtower", "mc"),
    *("node", "python", "ruby", "php", "golang", "openjdk", "rust", "bun", "deno"),
}

# The port that each server takes when it is told of none.
SERVER_PORTS = [
    (regex(command), port)
    for command, port in (
        (r"\b(?:uvicorn|gunicorn|daphne|hypercorn|granian|fastapi (?:run|dev)|runserver|artisan serve)\b", 8000),
        (r"\bflask\b.* run\b", 5000),
        (r"\b(?:rails s(?:erver)?|next (?:start|dev)|react-scripts start)\b", 3000),
        (r"\bvite(?! build| preview)(?: |$)", 5173),
        (r"\bng serve\b", 4200),
        (r"\bphp-fpm\b", 9000),
    )
]


def image_name(image: str) -> str:
    return re.sub(r"[:@].*", "", image.rpartition("/")[2])


def known_image(image: str) -> Known | None:
    """Also one that is made from a known image, as `acme/postgres-backports` is, but no tool for it."""
    name = "mssql" if "mssql/" in image or "azure-sql" in image else image_name(image)
    parts = re.split("[-_]", name)
    if name in _IMAGES or not _TOOLS.isdisjoint(parts):
        return _IMAGES.get(name)
    return next((_IMAGES[part] for part in parts if part in _IMAGES and _IMAGES[part].is_store), None)


def is_stock(image: str) -> bool:
    """Surely not built from the project's code."""
    parts = re.split("[-_]", image_name(image))
    return bool(known_image(image)) or image_name(image) in _PLAIN_IMAGES or any(part in _IMAGES for part in parts)


def base_image_ports(image: str) -> tuple[int, ...]:
    """Of the variants of PHP's image, which come with a server."""
    return (80,) if re.search("php:.*apache", image) else (9000,) if re.search("php:.*fpm", image) else ()
