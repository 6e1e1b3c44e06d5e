"""Which of a job's variables may be stored, and which belong to a terminal. Any other may be a secret."""

import os
import re

_HARMLESS = re.compile(
    r"HOME|PATH|PYTHONPATH|TMPDIR|USER|LOGNAME|SHELL|TZ|LANG|LANGUAGE|LC_(ALL|COLLATE|CTYPE|MESSAGES|NUMERIC|TIME)"
    r"|VIRTUAL_ENV|(CONDA_DEFAULT|NODE|RAILS)_ENV|XDG_[A-Z]+_(HOME|DIRS)|PICE_(STATE_DIR|DAEMON_SOCKET|CODEX_CLI)"
)
_SWITCHES = ("", "0", "1", "true", "false")
# Terminals, multiplexers, editors, prompts and desktops. None of these decides a verdict or an account.
_OF_A_TERMINAL = re.compile(
    r"_|__\w+|_P9K_\w+|(OLD)?PWD|SHLVL|COLUMNS|LINES|(WAYLAND_)?DISPLAY|XAUTHORITY|STY|WINDOW(PATH)?|COLOR(TERM|FGBG)"
    r"|LS_?COLORS|PS[1-4]|PROMPT_COMMAND|EDITOR|VISUAL|PAGER|SESSION_MANAGER|INVOCATION_ID|JOURNAL_STREAM"
    r"|SECURITYSESSIONID|LaunchInstanceID|VIRTUAL_ENV_PROMPT|PICE_LINEAGE|GPG_AGENT_INFO|SHELL_SESSION_\w+"
    r"|SSH_(AUTH_SOCK|CLIENT|CONNECTION)|NVIM|MANAGERPID|MEMORY_PRESSURE_\w+|(LC_)?TERMINAL(_EMULATOR|_VERSION)?"
    r"|(TERM|TMUX|ZELLIJ)(_\w+)?|\w+_(PID|TTY|SESSION_ID|STARTUP_ID)|(\w+_)?WINDOW_?ID"
    r"|(ALACRITTY|ATUIN|DBUS|DIRENV|FNM_MULTISHELL|GHOSTTY|GIO|GNOME|HYPRLAND|ITERM|KITTY|KONSOLE|MCFLY|P9K|POSH"
    r"|STARSHIP|TERMINATOR|TILIX|VSCODE|VTE|WARP|WEZTERM|WSL|WT|XDG|XPC)_\w+"
)


def can_be_stored(name: str, value: str) -> bool:
    """An allow-list, as a password may have any name and any form. The path of a file that exists is none."""
    is_path = all(path.startswith("/") and os.access(path, os.F_OK) for path in value.split(os.pathsep))
    return bool(_HARMLESS.fullmatch(name)) or value in _SWITCHES or is_path


def is_of_a_terminal(name: str) -> bool:
    return bool(_OF_A_TERMINAL.fullmatch(name)) and not _HARMLESS.fullmatch(name)
