"""The value that a setting in a file takes once a service's variables have had their say."""

from typing import TYPE_CHECKING

from pice_core.seams.deployment.standing import is_env_file
from pice_core.seams.readers.endpoints import Endpoint
from pice_core.seams.readers.outline import words

if TYPE_CHECKING:
    from pice_core.seams.deployment.services import Service


def overriding(service: "Service", setting: Endpoint) -> str | None:
    """The variable that it names, or that a settings library would take for its key, if the service has that."""
    if service.value(setting.variable):
        return setting.variable
    if is_env_file(setting.path):
        return None
    key = words(setting.name)
    own, whole = "".join(words(setting.name.rpartition(".")[2])), "".join(key)
    for name in filter(service.value, service.env):
        spelled = "".join(words(name))
        if spelled in (own, whole) and (len(key) == 1 or spelled not in ("port", "host", "url")):
            return name
        if len(key) > 1 and (spelled.endswith(whole) or (len(words(name)) > 1 and whole.endswith(spelled))):
            return name
        if len(words(setting.name.rpartition(".")[2])) > 1 and spelled.endswith(own):
            return name
    return None
