"""Follows a line through a diff, so that what was removed can be shown where it stood."""

from bisect import bisect_right

from pice_core.git.diff import FileDiff


class LineMap:
    """Where each line of the old file is, or was, in the new one."""

    def __init__(self, diff: FileDiff):
        self._shifts = [(0, 0)]  # from which old line on, and by how much
        for hunk in diff.hunks():
            old, new = hunk.old_start, hunk.new_start
            for text in hunk.text.split("\n")[1:]:
                if text.startswith((" ", "-")):
                    self._shifts.append((old, min(new, hunk.new_start + hunk.new_count - 1) - old))
                old += text.startswith((" ", "-"))
                new += text.startswith((" ", "+"))

    def __getitem__(self, line: int) -> int:
        _, shift = self._shifts[bisect_right(self._shifts, line, key=lambda each: each[0]) - 1]
        return max(line + shift, 1)
