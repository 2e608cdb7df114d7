"""The server answers its own page, on loopback, and nobody else."""

import json
import socket
import threading
from http.client import HTTPConnection

import pytest

from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.drafts.opening import open_file
from yarps_sim.app.hosts.folder import Folder
from yarps_sim.app.hosts.server import Server

SAVE = json.dumps({"state": None, "view": {}, "action": {"do": "save", "name": "made"}})
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(Folder(tmp_path_factory.mktemp("served")), 0) as own:
        threading.Thread(target=own.serve_forever, daemon=True).start()
        yield own
        own.shutdown()


def send(server, method, path, body=None, headers=JSON):
    connection = HTTPConnection(*server.server_address, timeout=60)
    connection.request(method, path, body, headers)
    return connection


def status(*request):
    return send(*request).getresponse().status


def test_only_its_own_page_is_answered(server):
    assert server.server_address[0] == "127.0.0.1"
    others = [{"Origin": "https://example.org"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}]
    others += [{"Host": f"example.org:{server.server_port}"}]
    for headers in others:
        assert (
            status(server, "POST", "/quick", SAVE, JSON | headers) == status(server, "GET", "/", None, headers) == 403
        )
    assert status(server, "POST", "/quick", SAVE, {"Content-Type": "text/plain"}) == 403
    assert not (server.folder.path / "made.toml").exists()
    assert status(server, "POST", "/quick", SAVE, JSON | {"Origin": server.address.rstrip("/")}) == 200
    assert (server.folder.path / "made.toml").exists()


def test_it_serves_no_file_but_the_pages_own(server):
    (server.folder.path / "mine.toml").write_text("mine")
    assert [status(server, "GET", path) for path in ("/", "/page.js", "/mine.toml", "/../page.py")] == [
        200,
        200,
        404,
        404,
    ]


def test_a_bad_or_huge_message_is_refused(server):
    assert status(server, "POST", "/quick", "{") == 400
    assert status(server, "POST", "/quick", None, JSON | {"Content-Length": str(10**9)}) == 413


def test_work_that_nobody_waits_for_is_stopped(server):
    def job(draft):
        return json.dumps({"state": draft.to_json(), "job": {"slot": "verdict", "look": None, "details": {}}})

    walls = {"Wall": {"count": 200, "attack": "D4", "hit_points": 10**6}}
    endless = Draft({"system": "eldritch", "party": walls, "foes": walls, "rules": {"max_rounds": 10_000}}, runs=10**6)
    waiting = send(server, "POST", "/slow", job(endless))
    waiting.sock.settimeout(1)
    assert status(server, "POST", "/quick", SAVE) == 200
    with pytest.raises(socket.timeout):
        waiting.getresponse()
    waiting.close()
    assert "exact" in send(server, "POST", "/slow", job(open_file("duel"))).getresponse().read().decode()


def test_the_command_refuses_what_it_cannot_do_before_it_starts(yarps, server, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "index.html").write_text("mine")
    assert "outside the folder" in yarps("app", "../elsewhere.toml").err
    assert "no file 'missing.toml'" in yarps("app", "missing.toml").err
    assert "cannot listen on port" in yarps("app", "--port", server.server_port).err
    assert "--force" in yarps("app", "--export", "site").err
    assert (tmp_path / "site" / "index.html").read_text() == "mine"
