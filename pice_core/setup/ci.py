"""The GitHub Actions workflow of `pice init --ci github`."""

import json
import os
from importlib.metadata import PackageNotFoundError, distribution
from urllib.parse import urlsplit

from pice_core.project import Project
from pice_core.setup.templates import template
from pice_core.text import slug


def own_source() -> str:
    """What pip would need to install this same pice. Empty unless it came from a git host over HTTPS."""
    try:
        origin = json.loads(distribution("pice").read_text("direct_url.json") or "{}")
    except PackageNotFoundError:
        return ""
    url, commit = urlsplit(origin.get("url", "")), origin.get("vcs_info", {}).get("commit_id")
    host = url.netloc.rpartition("@")[2]  # without any login
    return f"git+https://{host}{url.path}@{commit}" if url.scheme == "https" and commit else ""


def github_workflow(project: Project) -> dict[str, str]:
    """GitHub reads workflows at the top of the repository, so each project in one gets a name of its own."""
    name = slug(f"pice {project.prefix}", words=12)
    values = {"NAME": name, "FOLDER": json.dumps(project.prefix or "."), "SOURCE": json.dumps(own_source())}
    text = template("github.yml")
    for key, value in values.items():
        text = text.replace(f"@{key}@", value)
    return {os.path.relpath(project.repository() / f".github/workflows/{name}.yml", project.root): text}
