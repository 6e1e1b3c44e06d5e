"""What each bundled provider accepts in its `[providers.NAME]` table."""

from typing import Annotated, Any

import msgspec

_Dollars = Annotated[float, msgspec.Meta(ge=0, le=1e6)]
_Name = Annotated[str, msgspec.Meta(min_length=1)]


class Table(msgspec.Struct, forbid_unknown_fields=True):
    use: str | None = None
    command: list[str] | None = None
    model: _Name | None = None
    max_output_tokens: Annotated[int, msgspec.Meta(gt=0)] | None = None
    input_usd_per_mtok: _Dollars | None = None
    cached_input_usd_per_mtok: _Dollars | None = None
    output_usd_per_mtok: _Dollars | None = None

    def __post_init__(self) -> None:
        prices = (self.input_usd_per_mtok, self.output_usd_per_mtok)
        if None in prices and (prices, self.cached_input_usd_per_mtok) != ((None, None), None):
            raise ValueError("a price needs both `input_usd_per_mtok` and `output_usd_per_mtok`")


class ApiTable(Table):
    base_url: str | None = None
    api_key_env: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.base_url is not None and not self.base_url.startswith(("http://", "https://")):
            raise ValueError("`base_url` must start with http:// or https://")
        if self.api_key_env is not None and not self.api_key_env.isidentifier():
            raise ValueError("`api_key_env` is the name of a variable that holds the key, not the key")


class AcpTable(msgspec.Struct, forbid_unknown_fields=True):
    use: str | None = None
    command: list[str] | None = None
    agent: Annotated[list[str], msgspec.Meta(min_length=1)] = msgspec.field(default_factory=lambda: ["opencode", "acp"])
    model: _Name | None = None


TABLES: dict[str, Any] = {
    "claude-code": Table,
    "codex": Table,
    "pi": Table,
    "acp": AcpTable,
    "anthropic": ApiTable,
    "openai": ApiTable,
}
