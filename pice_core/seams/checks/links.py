from pice_core.seams.links import *  # noqa: F403
