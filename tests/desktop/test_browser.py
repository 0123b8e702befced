"""Chromium's switches change from version to version, and it ignores one that it does not know."""

from spiderdesk.actions import Press, Write


def test_one_page_takes_one_renderer_and_the_address_bar_still_suggests(desktop):
    desktop.write("~/quarterly.html", "<title>Quarterly figures</title><h1>Hello</h1>")
    desktop.open("~/quarterly.html")
    commands = desktop.run("pgrep -af '[c]hromium'").stdout
    assert commands.count("--type=renderer") == 1
    assert "--type=gpu-process" not in commands and "NetworkService " not in commands
    desktop.act(Press(("ctrl", "l")))
    desktop.act(Write("chrome://vers"))
    assert desktop.wait_for("a suggestion", lambda seen: seen.find("list-item", "*chrome://version*"), timeout=20)
