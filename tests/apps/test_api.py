import json

import pytest

import spiderdesk
from spiderdesk.apps import api

pytestmark = pytest.mark.slow


def test_pages_are_served_to_those_who_ask_rightly_and_each_request_is_logged():
    with spiderdesk.Desktop(["api"]) as desktop:

        def get(path, token="secret"):
            command = ["curl", "-s", "-w", " %{http_code}", "-H", f"Authorization: Bearer {token}", api.ADDRESS + path]
            return desktop.run(command).stdout

        api.serve(desktop, {"/old": 0})
        api.serve(desktop, {"/rates?day=1&page=2": {"EUR": 1.5}, "/all": list(range(100_000))}, token="secret")
        assert get("/rates/?page=2&day=1") == '{"EUR": 1.5} 200'
        assert get("/all").endswith("99999] 200")
        assert get("/old").endswith(" 404")
        assert get("/all", token="guess").endswith(" 401")
        assert "Permission denied" in desktop.run("cat /opt/api/state/*; ls /opt/api/state").stderr
        requests = json.loads(desktop.run(api.PRINT_REQUESTS, user=api.SERVER_USER).stdout)
        assert [request["status"] for request in requests] == [200, 200, 404, 401]
