"""The audit trail."""

from collections.abc import Sequence

from pice_core.gates.audit import ActionRow, DecisionRow
from pice_tui.cli.views.console import out, plain, table


def show_audit(rows: Sequence[DecisionRow | ActionRow]) -> None:
    listing = table("when (UTC)", "feature", "who", "what", "why")
    for row in rows:
        if isinstance(row, DecisionRow):
            at, who, what, why = row.decided_at, row.reviewer or "", f"{row.decision} {row.layer}", row.reason or ""
        else:
            at, who, what, why = row.at, row.who, row.action, row.detail
        listing.add_row(at[:16].replace("T", " "), *map(plain, (row.feature_id, who, what, why)))
    out.print(listing if rows else "Nothing is on record.")
