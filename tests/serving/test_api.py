import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import pytest

from sentcast.store.registry import Registry
from tests.programs import sentcast_command, serving, wait_for
from tests.stored import add_version

TYPED = {"section": "farm", "text": "Doctor Zanzibarish sees a wet h"}


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("server") / "log"


@pytest.fixture(scope="module")
def client(store, log):
    with serving(store, log) as client:
        yield client


def test_it_answers_as_the_library_does_and_logs_no_text(client, farm, log):
    answer = client.post("/v1/suggest", json=TYPED | {"k": 2}).json()
    assert answer["suggestions"] == list(map(asdict, farm.suggest(TYPED["text"], 2)))
    assert (answer["replaces"], answer["version"]) == ("h", 1)
    assert client.post("/v1/generate", json=TYPED).json()["continuation"] == farm.generate(TYPED["text"])
    assert client.get("/health").json() == {"status": "ok"}
    assert "/v1/complete" in client.get("/openapi.json").json()["paths"]
    assert "Zanzibarish" not in log.read_text()


@pytest.mark.parametrize(
    ("path", "changes", "status"),
    [
        ("suggest", {"section": "../farm"}, 404),
        ("suggest", {"k": 51}, 422),
        ("suggest", {"text": "a" * 100_001}, 422),
        ("suggest", {"text": "a" * 2_000_000}, 413),
        ("generate", {"words": 201}, 422),
        ("generate", {"temperature": 1, "beams": 2}, 422),
    ],
)
def test_input_past_a_limit_is_refused_without_an_echo(client, path, changes, status):
    response = client.post(f"/v1/{path}", json=TYPED | changes)
    assert response.status_code == status
    assert len(response.text) < 300


def test_a_foreign_host_name_is_refused(client):
    assert client.get("/v1/sections", headers={"Host": "rebound.example"}).status_code == 400


def test_any_address_but_loopback_needs_a_token(store, log):
    assert "SENTCAST_TOKEN" in sentcast_command("serve", "--host", "0.0.0.0", "--store", store.url, fails=True).stderr
    with serving(store, log, {"SENTCAST_TOKEN": "right"}) as guarded:
        headers = ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer right"})
        assert [guarded.post("/v1/suggest", json=TYPED, headers=h).status_code for h in headers] == [401, 401, 200]


def test_promotion_and_rollback_are_picked_up_with_no_failed_request(own_store, log):
    registry, done = Registry(own_store, "farm"), threading.Event()
    with serving(own_store, log) as client, ThreadPoolExecutor(4) as pool:

        def version():
            return client.post("/v1/suggest", json=TYPED).raise_for_status().json()["version"]

        def keep_asking():
            return {version() for _ in range(20_000) if not done.is_set()}

        askers = [pool.submit(keep_asking) for _ in range(4)]
        try:
            registry.promote(add_version(own_store).number)
            wait_for(lambda: version() == 2)
            registry.roll_back()
            wait_for(lambda: version() == 1)
        finally:
            done.set()
        assert set().union(*(asker.result() for asker in askers)) == {1, 2}

        outputs = registry.version(1).outputs
        registry.promote(
            add_version(own_store, outputs=outputs | {"ranker": outputs["ranker"] | {"path": "gone"}}).number
        )
        wait_for(lambda: client.get("/health").json()["status"] == "degraded")
        assert version() == 1
