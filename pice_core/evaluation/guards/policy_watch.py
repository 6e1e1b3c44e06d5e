"""Which policy files agents have changed. It is kept for the project, as every feature is judged by those files."""

import msgspec

from pice_core import events
from pice_core.config.policy import Policy, PolicyFiles
from pice_core.documents.problems import text_of
from pice_core.project import Project
from pice_core.stamps import digest
from pice_core.state import ERRAND, FeatureState
from pice_core.store.journal import Journal
from pice_core.store.locks import is_locked


def on_disk(project: Project, name: str) -> str | None:
    return text_of(project.root / name)


def _hash(text: str | None) -> str:
    return "" if text is None else digest(text)


class PolicyWatch:
    def __init__(self, project: Project, journal: Journal):
        self._project = project
        self._journal = journal
        self._ledger = f"{ERRAND}policy-{project.root_hash[:12]}"

    async def begin(self, feature: str, policy: Policy) -> None:
        """Before an agent starts: keep each policy file as it stands."""
        texts = {name: on_disk(self._project, name) for name in PolicyFiles(self._project).names(policy.layers)}
        for text in filter(lambda text: text is not None, texts.values()):
            await self._journal.remember("policy", _hash(text), text)
        hashes = {name: _hash(text) for name, text in texts.items()}
        await self._journal.append(self._ledger, lambda _: [events.PolicyWatched(feature, hashes)])

    async def catch_up(self, ended: str | None = None) -> dict[str, str | None]:
        """Each file that an agent has changed, as it was before. The watch for `ended`, or for a dead run, is over."""

        def compare(ledger: FeatureState) -> list[events.Event]:
            originals, news = dict(ledger.touched_policy), list[events.Event]()
            for feature, before in ledger.policy_watches.items():
                for name in {*before, *PolicyFiles(self._project).names(None)}:
                    if _hash(on_disk(self._project, name)) != before.get(name, ""):
                        originals.setdefault(name, before.get(name, ""))
                if feature == ended or not is_locked(self._project.state_dir, feature):
                    news.append(events.PolicyWatched(feature, None))
            changed = {name: old for name, old in originals.items() if _hash(on_disk(self._project, name)) != old}
            return [*news, events.PolicyTouched(changed)] if changed != ledger.touched_policy else news

        ledger = await self._journal.state(self._ledger)
        if ledger is None or not (ledger.policy_watches or ledger.touched_policy):
            return {}
        touched = (await self._journal.append(self._ledger, compare)).touched_policy
        kept = {name: await self._journal.recall("policy", key) for name, key in touched.items()}
        return {name: msgspec.json.decode(text) if text else None for name, text in kept.items()}

    async def release(self) -> None:
        """A person has approved the edits, so from here on these files are theirs again."""
        await self._journal.append(self._ledger, lambda _: [events.PolicyTouched({})])
