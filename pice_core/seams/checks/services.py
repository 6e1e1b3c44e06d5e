from pice_core.seams.deployment.services import *  # noqa: F403
