"""The `schema_drift` check, and the readers of its two sides."""

import re
from collections.abc import Iterator

from pice_core.seams.extraction import Extractor
from pice_core.seams.files import File
from pice_core.seams.problems import Check
from pice_core.seams.regexes import regex
from pice_core.seams.schema.drift import find_drift, has_both_sides
from pice_core.seams.schema.enums import read_labels
from pice_core.seams.schema.facts import AutoSchema
from pice_core.seams.schema.liquibase import read_changelog
from pice_core.seams.schema.mybatis import read_mapper
from pice_core.seams.schema.prisma import read_prisma
from pice_core.seams.schema.source import read_source
from pice_core.seams.schema.sql_files import read_sql_file

_DDL_AUTO = regex(r"^[ \t]*[\w.-]*(?:ddl-auto|hbm2ddl\.auto)\s*[:=]\s*[\"']?(?:update|create)", re.M)


def _read_ddl_auto(file: File) -> Iterator[AutoSchema]:
    if found := _DDL_AUTO.search(file.text):
        yield AutoSchema(file.path, file.line_at(found.start()), "jpa", columns=True)


EXTRACTORS = [
    Extractor(r"(?<!\.d)(?<!_ide_helper)(?<!_ide_helper_models)\.(?:py|[cm]?[jt]s|go|rb|php|java|rs)$", read_source),
    Extractor(r"\.sql$|database/schema/[^/]*\.dump$", read_sql_file),
    Extractor(r"(?:^|/)(?:db|database|schema|kysely)\.d\.ts$", read_source),
    Extractor(r"\.xml$", read_mapper, keywords=("<mapper ",)),
    Extractor(r"\.prisma$", read_prisma),
    Extractor(r"\.(?:prisma|sql)$", read_labels, keywords=("enum", "ENUM", " VALUE ", " value ")),
    Extractor(r"(?:schema|db|database|drizzle).*\.ts$", read_labels, keywords=("pgEnum(",)),
    Extractor(
        r"(?i)(?:change(?:log|set)|liquibase|migrat|(?:^|/)db/).*\.(?:xml|ya?ml|json)$",
        read_changelog,
        keywords=("databaseChangeLog",),
    ),
    Extractor(r"^(?!.*src/(?!main/)).*\bapplication\.(?:properties|ya?ml)$", _read_ddl_auto),
]
CHECKS = [Check("schema_drift", find_drift, has_both_sides)]
