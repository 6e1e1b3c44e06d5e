"""Which of a service's variables overrides a setting in one of its files."""

from typing import TYPE_CHECKING

from pice_core.seams.deployment.standing import is_env_file
from pice_core.seams.readers.endpoints import Endpoint
from pice_core.seams.readers.outline import words

if TYPE_CHECKING:
    from pice_core.seams.deployment.services import Service


def overriding(service: Service, setting: Endpoint) -> str | None:
    """The one that it names, or that a settings library would take for its key."""
    if service.value(setting.variable):
        return setting.variable
    if is_env_file(setting.path):
        return None
    whole, own = words(setting.name), words(setting.name.rpartition(".")[2])
    for name in service.env:
        variable = words(name)
        if variable[-1:] == whole[-1:] and _stands_for(variable, whole, own) and service.value(name):
            return name
    return None


def _stands_for(variable: tuple[str, ...], whole: tuple[str, ...], own: tuple[str, ...]) -> bool:
    """APP_DB_HOST and DB_HOST may both stand for `db.host`, but HOST does not. A key's own name comes last."""
    spelled, key = "".join(variable), "".join(whole)
    if len(whole) == 1 or len(variable) == 1:
        return spelled == key
    return spelled.endswith(key) or key.endswith(spelled) or (len(own) > 1 and spelled.endswith("".join(own)))
