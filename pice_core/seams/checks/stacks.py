from pice_core.seams.deployment.stacks import *  # noqa: F403
