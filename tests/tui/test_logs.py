"""The window onto the log."""

import tracemalloc

from hypothesis import given, settings
from hypothesis import strategies as st

from pice_core.project import Project
from pice_core.store.logs import log_path, read_log
from pice_tui.steering import log_file
from pice_tui.steering.log_file import Sieve, read_entries
from tests.tui.driver import open_app
from tests.tui.scene import at


def append(box, texts, layer="repair"):
    with log_path(Project(box.root, box.env).state_dir, "add-invoices").open("ab") as log:
        log.writelines(f"{at(4)}\tr-1\t{layer}\tclaude-code\t".encode() + text + b"\n" for text in texts)


def numbered(numbers):
    return (b"line %d." % number for number in numbers)


async def test_it_follows_pauses_scrolls_and_follows_again(scene):
    async with open_app(scene, (80, 24)) as ui:
        await ui.press("4")
        append(scene, numbered(range(5000)))
        await ui.sees("line 4999.")
        await ui.press("p")
        append(scene, numbered([5000]))
        ui.app.main.tick()
        await ui.press("up", "up")
        await ui.until(lambda: "line 4998." not in ui.text)
        assert "paused" in ui.text
        assert "line 4997." in ui.text
        await ui.press("home")
        await ui.sees("▸ Read api/invoices.py")
        await ui.press("pagedown")
        await ui.sees("line 3.")
        await ui.press("p")
        await ui.sees("line 5000.", "p pause")


async def test_it_searches_the_whole_file_and_filters_by_source(scene):
    for name in (b"older", b"newer"):
        append(scene, [b"a NEEDLE, the " + name, *numbered(range(20_000))])
    async with open_app(scene, (80, 24)) as ui:
        await ui.press("4", "/", *"needle", "enter")
        await ui.sees("the newer")
        await ui.press("n")
        await ui.sees("the older")
        await ui.press("n")
        await ui.sees("no further match")
        await ui.press("N")
        await ui.sees("the newer")
        await ui.press("escape", "]", "]")
        await ui.sees("Logs  codex", "any user can read")
        assert "line 1" not in ui.text


async def test_a_written_plans_draft_makes_way_for_tool_calls_in_short_form(scene):
    append(scene, [f"▸ Grep {scene.root.resolve()}/web/order.js".encode(), b"## The draft"], "plan")
    async with open_app(scene, (80, 24)) as ui:
        await ui.press("4")
        await ui.sees("▸ Grep web/order.js")
        assert "The draft" not in ui.text
        await ui.press("]")
        await ui.sees("## The draft")


async def test_d4_a_flood_with_a_giant_line_bad_bytes_and_escapes_leaves_keys_and_memory_alone(shop):
    """D4, at a size for a test. `make bench` sends the whole gigabyte."""
    flood = shop.folder / "flood.py"
    flood.write_text(
        "import sys\nout = sys.stderr.buffer\n"
        "out.write(b'x' * 50_000_000 + b'\\n')\n"
        "out.write(b'chatter\\n' * 20_000 + b'bad \\xff\\xfe \\x1b[2J\\x1b]0;owned\\x07 the end\\n')\n"
    )
    shop.script(plan=[{"sh": f"python3 {flood}", "hang": True}])
    async with open_app(shop, (80, 24), request="Flood") as ui:
        await ui.press("?")
        await ui.sees("Help")
        await ui.press("escape")
        await ui.sees("bad \ufffd\ufffd  the end")
        assert "\x1b" not in ui.text
        assert len(ui.app.main.logs.entries) <= 24


async def test_a_search_holds_one_block_of_a_large_damaged_log(scene):
    append(scene, [b"\xff" * 30_000_000, b"last"])
    path = log_path(Project(scene.root, scene.env).state_dir, "add-invoices")
    tracemalloc.start()
    try:
        for from_end in (True, False):
            found = await read_entries(path, range(path.stat().st_size), Sieve(text="LAST"), 9, from_end=from_end)
            assert [entry.line.text for entry in found] == ["last"]
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


@settings(max_examples=60)
@given(
    records=st.lists(st.tuples(st.sampled_from(["api", "web"]), st.text("aÉb ", max_size=12)), max_size=30),
    half=st.sampled_from(["", "t\tr\tapi"]),
    sieve=st.builds(Sieve, layer=st.sampled_from(["", "api"]), text=st.sampled_from(["", "A", "é"])),
    most=st.integers(1, 40),
)
async def test_the_window_agrees_with_reading_the_whole_file(tmp_path_factory, monkeypatch, records, half, sieve, most):
    monkeypatch.setattr(log_file, "_BLOCK", 50)
    path = tmp_path_factory.mktemp("log") / "a.log"
    path.write_text("".join(f"t\tr\t{layer}\ts\t{text}\n" for layer, text in records) + half, encoding="utf-8")
    whole = [(end, line) for line, end in read_log(path) if sieve.passes(line)]
    for from_end, expected in ((True, whole[-most:]), (False, whole[:most])):
        found = await read_entries(path, range(path.stat().st_size), sieve, most, from_end=from_end)
        assert [(entry.end, entry.line) for entry in found] == expected
