"""Markdown as rows. HTML stays text, so that nothing in a plan is hidden from the person who approves it."""

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown

from pice_core.text import printable
from pice_tui.views.rows import Row, plain, rendered, wrap


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text


class _Code(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield from (row.text for row in wrap(plain(self.text.plain.rstrip()), options.max_width, plain("│ ", "frame")))


class _Markdown(Markdown):
    elements = {**Markdown.elements, "heading_open": _Heading, "fence": _Code, "code_block": _Code}

    def __init__(self, text: str):
        super().__init__("", hyperlinks=False)
        self.parsed = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"]).parse(text)


def markdown_rows(text: str, console: Console, width: int) -> list[Row]:
    return rendered(_Markdown(printable(text)), console, width)
