import pytest

import spiderdesk
from spiderdesk.suite import editor, windows
from spiderdesk.tasks import perform

pytestmark = pytest.mark.slow


def test_the_shared_moves_edit_files_in_a_window_wide_enough_for_code():
    with spiderdesk.Desktop() as desktop:
        desktop.write("~/project/a.py", "x = 1\ndef f():\n    return x\n")
        desktop.write("~/project/a.py.old", "")
        steps = [
            windows.start_editor(),
            editor.open_file("~/project/a.py"),
            editor.change("Change it.", "x = 1", "x = 2"),
            editor.change("Change it.", lambda: "return x", lambda: "return -x"),
            editor.append_text("Add", "def g():\n    return (f(), '<é>')\n"),
            editor.save(),
            windows.start_terminal(),
            windows.to_terminal(),
            windows.to_editor(),
            *editor.new_file("~/project/b.py", "Write", "\n    if a:\n        b\n"),
        ]
        perform(desktop, steps, most_turns=3 * len(steps))
        assert desktop.read("~/project/a.py").decode() == (
            "x = 2\ndef f():\n    return -x\ndef g():\n    return (f(), '<é>')\n"
        )
        assert desktop.read("~/project/b.py") == b"if a:\n    b\n"
        assert desktop.observe().find("frame", "* - Mousepad").box.width >= 1200
