"""The Plan pane: the plan at a glance, or the whole document."""

from rich.text import Text

from pice_tui.panes.pane import Pane
from pice_tui.steering.keys import Offer, Offers
from pice_tui.views.plan import plan_rows, ticked
from pice_tui.views.rows import Row, joined, line


class PlanPane(Pane):
    NAME = "plan"
    shows_document = False

    def sources(self) -> object:
        sheet = self.board.sheet
        return (
            (sheet.plan.text, self.app.theme)
            if self.shows_document and sheet and sheet.plan
            else (self.board.state, sheet)
        )

    def content_rows(self, width: int) -> list[Row]:
        plan = self.board.sheet.plan if self.board.sheet else None
        if plan is None or not self.shows_document:
            return plan_rows(self.board, self.keymap, width)
        from pice_tui.views.markdown import markdown_rows

        return markdown_rows(plan.text, self.app.console, width)

    def gist(self) -> Text:
        sheet = self.board.sheet
        done = line(ticked(sheet.plan), "quiet") if sheet and sheet.plan else ""
        return joined([done, line("! needs attention", "bad") if sheet and sheet.problems else ""])

    def footnote(self) -> Text:
        return line(self.board.state.plan_path or "")

    def offers(self) -> Offers:
        if not (self.board.sheet and self.board.sheet.plan):
            return super().offers()
        switch = Offer(self._switch, "summary" if self.shows_document else "document")
        return {"next_view": switch, "previous_view": Offer(self._switch), **super().offers()}

    def _switch(self) -> None:
        self.shows_document = not self.shows_document
        self.scroll_to(y=0, animate=False)
        self.board.changed()
