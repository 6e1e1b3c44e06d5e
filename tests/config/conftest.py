import pytest

from pice_core.config.policy import PolicyFiles, load_policy
from pice_core.documents.problems import InvalidFile
from pice_core.project import Project
from pice_core.setup.validation import validate

LAYERS = """\
[layers]
order = ["api", "web"]
[layers.api]
paths = ["api/**"]
[layers.web]
paths = ["web/**"]
depends_on = ["api"]
"""


class Files:
    """A project with two layers, read in process."""

    def __init__(self, box):
        self.box = box
        box.write({".pice/layers.toml": LAYERS})
        (box.home / ".pice").mkdir()
        self.project = Project(box.root, box.env)

    def write(self, project=None, user=None, seams=None, config=None):
        texts = {".pice/workflow.yaml": project, "../home/.pice/workflow.yaml": user, ".pice/config.toml": config}
        texts[".pice/layers.toml"] = seams and f"{LAYERS}[seams]\n{seams}\n"
        self.box.write({name: text for name, text in texts.items() if text is not None})

    def policy(self, *args, **texts):
        self.write(*args, **texts)
        return load_policy(PolicyFiles(self.project))

    def refusal(self, *args, **texts):
        with pytest.raises(InvalidFile) as caught:
            self.policy(*args, **texts)
        return caught.value

    def validation(self, *args, **texts):
        self.write(*args, **texts)
        return validate(self.project, None)


@pytest.fixture
def files(box):
    return Files(box)
