"""Every action, with its keys. The key bar, the palette, the help and docs/tui.md are all made from this table."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import NamedTuple

type Deed = Callable[[], Awaitable[object] | None]


class Action(NamedTuple):
    name: str
    keys: Sequence[str]  # none: it is reached through the palette
    label: str  # for the key bar; empty to stay off it
    description: str


class Offer(NamedTuple):
    """An action that can be taken now."""

    take: Deed
    label: str | None = None  # in place of the action's own
    is_next: bool = False  # what the user most likely wants


type Offers = dict[str, Offer]
PANES = ("plan", "layers", "scores", "logs", "gates")

GROUPS = {
    "Work": [
        Action("new", ["n"], "new", "Plan, implement and judge a new request"),
        Action("run", ["x"], "run", "Go on with this feature: implement, repair or resume"),
        Action("auto", ["u"], "", "Take a sketch to a verdict unattended, round by round"),
        Action("evaluate", ["v"], "evaluate", "Judge the working tree"),
        Action("comment", ["c"], "comment", "Send the plan back to the planner with a comment"),
        Action("commit", ["m"], "commit", "Commit what has passed"),
        Action("chat", ["t"], "", "Talk to the agent in its own interface"),
        Action("stop", ["ctrl+x"], "stop", "Stop the run; it can be resumed"),
        Action("features", ["f"], "features", "Switch to another feature or plan"),
        Action("history", ["h"], "history", "Show this feature's runs, verdicts and decisions"),
    ],
    "Decide": [
        Action("approve", ["a"], "approve", "Approve the gate"),
        Action("reject", ["r"], "reject", "Reject the gate, with a reason for the agent"),
        Action("skip", ["s"], "skip", "Skip a gate that a workflow trigger raised"),
        Action("dismiss", ["i"], "dismiss", "Dismiss the finding, with a reason"),
        Action("overrule", ["o"], "overrule", "Overrule the graders' failure, with a reason"),
    ],
    "Look": [
        Action("open", ["enter"], "open", "Open what is selected"),
        Action("diff", ["d"], "diff", "Show the diff, or all that the gate is about"),
        Action("edit", ["e"], "editor", "Open the selected line, or the plan, in your editor"),
        Action("copy", ["y"], "copy", "Copy what is selected"),
        Action("find", ["/"], "find", "Find text"),
        Action("find_next", ["n"], "next", "While finding: the next match"),
        Action("find_previous", ["N"], "previous", "While finding: the previous match"),
        Action("follow", ["p"], "pause", "Pause or follow the log"),
        Action("next_view", ["]"], "view", "The next plan view, contract, log source or diff file"),
        Action("previous_view", ["["], "", "The previous one"),
        Action("next_finding", ["."], "finding", "The next finding in the diff"),
    ],
    "Move": [
        *(Action(name, [str(n)], "", f"Go to the {name.title()} pane") for n, name in enumerate(PANES, 1)),
        Action("next_pane", ["tab", "right"], "", "The next pane"),
        Action("previous_pane", ["shift+tab", "left"], "", "The previous pane"),
        Action("down", ["down", "j"], "", "Down"),
        Action("up", ["up", "k"], "", "Up"),
        Action("page_down", ["pagedown", "space"], "", "Down a page"),
        Action("page_up", ["pageup", "b"], "", "Up a page"),
        Action("top", ["home", "g"], "", "To the top"),
        Action("bottom", ["end", "G"], "", "To the bottom"),
        Action("zoom", ["+"], "zoom", "Fill the window with this pane, or undo that"),
        Action("back", ["escape"], "back", "Back out"),
    ],
    "App": [
        Action("palette", ["ctrl+p", ":"], "commands", "Search every command"),
        Action("help", ["?"], "help", "Show the keys and the marks"),
        Action("confirm", ["y"], "yes", "Answer yes to a question"),
        Action("deny", ["n"], "no", "Answer no"),
        Action("hand_over", ["b"], "background", "When quitting: let the daemon go on with the work"),
        Action("quit", ["q", "ctrl+c"], "quit", "Quit, or close what is open; asks first during a run"),
    ],
    "In the palette": [
        Action("new_from_spec", [], "", "Start a new request from a spec"),
        Action("new_in_worktree", [], "", "Start a new request in a worktree of its own"),
        Action("auto_in_worktree", [], "", "Work unattended from a sketch, on a branch of its own"),
        Action("auto_unconfined", [], "", "Work unattended from a sketch, with no sandbox"),
        Action("plan_only", [], "", "Write a plan for a new request, and stop there"),
        Action("execute", [], "", "Implement the plan without judging it"),
        Action("execute_by_layer", [], "", "Implement it with one agent a layer"),
        Action("evaluate_checks", [], "", "Judge by commands, guards and seam checks alone"),
        Action("evaluate_layer", [], "", "Judge only the selected layer"),
        Action("evaluate_all", [], "", "Judge, and grade even if a check fails"),
        Action("evaluate_fresh", [], "", "Judge with fresh grades, setting the cache aside"),
        Action("evaluate_prove", [], "", "Judge, and prove that the tests notice the change"),
        Action("evaluate_base", [], "", "Judge against another base"),
        Action("evaluate_intent", [], "", "Judge a small fix by one sentence, with no plan"),
        Action("roll_back", [], "", "Go back to the selected round of unattended work"),
        Action("review", [], "", "Have an agent review the change, as advice"),
        Action("report", [], "", "Copy the verdict as a Markdown report"),
        Action("metrics", [], "", "Show the project's metrics"),
        Action("theme", [], "", "Change the theme"),
    ],
}
ACTIONS = {action.name: action for actions in GROUPS.values() for action in actions}
_SHOWN = {"escape": "esc", "up": "↑", "down": "↓", "left": "←", "right": "→", "pageup": "pgup", "pagedown": "pgdn"}


class Keymap:
    def __init__(self, rebound: Mapping[str, Sequence[str]]):
        """A key that the user gives to one action is taken from those that had it by default."""
        taken = {key for name, keys in rebound.items() for key in keys if key not in ACTIONS[name].keys}
        self._keys = {
            name: rebound.get(name, [key for key in action.keys if key not in taken])
            for name, action in ACTIONS.items()
        }

    def actions(self, *names: str | None) -> list[str]:
        """Those of a key, which has a name such as `question_mark` and may have a character."""
        return [name for name, keys in self._keys.items() if set(names).intersection(keys)]

    def shown(self, name: str) -> list[str]:
        return [_SHOWN.get(key, key) for key in self._keys[name]]

    def first(self, name: str) -> str:
        return next(iter(self.shown(name)), "")
