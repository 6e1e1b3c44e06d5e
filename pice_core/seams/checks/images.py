from pice_core.seams.deployment.images import *  # noqa: F403
