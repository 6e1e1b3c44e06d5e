"""A palette as Textual's theme for frames, and as Rich's named styles for text."""

from rich.theme import Theme as TextStyles
from textual.theme import Theme

from pice_tui.steering.preferences import Palette

_TONES = ("good", "bad", "attention", "busy", "quiet", "accent")


def frame_theme(name: str, palette: Palette, *, no_color: bool) -> Theme:
    colors = dict.fromkeys(palette.colors, "ansi_default") if no_color else palette.colors
    variables = {"frame": colors["border"], "quiet": colors["quiet"]}
    if no_color:
        variables |= {"ansi-background": "ansi_default", "ansi-foreground": "ansi_default"}
        variables |= {"input-cursor-text-style": "reverse"}
    return Theme(
        name=name,
        primary=colors["accent"],
        foreground=colors["text"],
        background=colors["background"],
        surface=colors["surface"],
        dark=palette.dark,
        ansi=no_color,
        variables=variables,
    )


def text_styles(palette: Palette, *, no_color: bool) -> TextStyles:
    colors = dict.fromkeys(palette.colors, "default") if no_color else palette.colors
    accent, quiet = colors["accent"], colors["quiet"]
    styles = {tone: colors[tone] for tone in _TONES}
    styles |= {f"{tone}.strong": f"bold {colors[tone]}" for tone in _TONES}
    styles |= {f"{tone}.badge": f"bold reverse {colors[tone]}" for tone in _TONES}
    styles |= {name: f"on {colors[name]}" for name in ("surface", "selection", "added", "removed")}
    styles["code"] = "underline" if no_color else colors["busy"]
    styles["chosen"] = f"bold underline on {colors['selection']}"
    styles |= {"frame": colors["border"], "match": f"reverse {colors['attention']}"}
    styles |= {f"markdown.h{level}": f"bold {accent}" if level < 3 else "bold" for level in range(1, 7)}
    styles |= {f"markdown.{part}": quiet for part in ("block_quote", "hr", "item.bullet", "item.number", "list")}
    styles |= {"markdown.code": colors["busy"], "markdown.link": accent, "markdown.link_url": f"underline {accent}"}
    styles |= {"markdown.table.border": colors["border"], "markdown.table.header": "bold"}
    return TextStyles(styles)
