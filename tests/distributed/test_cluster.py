import os
import socket
import threading
import time
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from support import assert_matches

import cvcl as cv
from cvcl.cli import main
from cvcl.distributed import cluster as cluster_module
from cvcl.distributed import map_tiles, workers

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def process(*words):
    return CliRunner().invoke(main, ["process", *map(str, words)], catch_exceptions=False)


def test_every_output_is_whole_after_a_worker_is_killed(client, tmp_path, monkeypatch, random_image):
    monkeypatch.chdir(tmp_path)
    os.mkdir("in")
    images = {f"{number}.png": random_image((60, 80, 3)) for number in range(150)}
    for name, image in images.items():
        cv.imwrite(f"in/{name}", image)
    (tmp_path / "in" / "bad.png").write_text("no image")
    victim = psutil.Process(min(client.run(os.getpid).values()))
    ended, written_before = threading.Event(), []

    def kill_midway():
        while not (os.path.isdir("out") and len(os.listdir("out")) > 10) and not ended.is_set():
            time.sleep(0.002)
        victim.kill()
        written_before.append(len(os.listdir("out")))

    killer = threading.Thread(target=kill_midway)
    killer.start()
    try:
        result = process("-i", "in", "-o", "out", "--scheduler", client.scheduler.address, "invert")
    finally:
        ended.set()
        killer.join()
    assert written_before[0] < len(images)
    assert result.exit_code == 1 and "in/bad.png: the file is not" in result.stderr
    assert "150 written, 1 failed" in result.stderr
    assert sorted(os.listdir("out")) == sorted(images)
    for name, image in images.items():
        assert_matches(cv.imread(f"out/{name}"), ~image)


def test_tiles_on_a_cluster(client, random_image):
    image = random_image((70, 90, 3))
    tiled = map_tiles(lambda tile: cv.GaussianBlur(tile, (5, 5), 0), image, 32)
    assert_matches(tiled.compute(scheduler=client), cv.GaussianBlur(image, (5, 5), 0))


def test_workers_of_one_host_get_different_turns(client):
    client.wait_for_workers(2, timeout=60)
    assert len(set(client.run(workers.turn).values())) == 2


@pytest.mark.parametrize(("turn", "choice", "taken"), [(0, "gpu", 0), (1, "gpu", 1), (2, None, 0), (1, "0", "0")])
def test_a_turn_picks_a_gpu_of_the_best_driver(monkeypatch, turn, choice, taken):
    kinds = [("GPU", "first"), ("GPU", "first"), ("GPU", "integrated"), ("CPU", "first")]
    found = [SimpleNamespace(number=at, kind=kind, platform=name) for at, (kind, name) in enumerate(kinds)]
    selected = []
    monkeypatch.delenv("CVCL_DEVICE", raising=False)
    monkeypatch.setattr(
        workers, "selection", SimpleNamespace(devices=lambda: found, started=list, select=selected.append)
    )
    monkeypatch.setattr(workers, "turn", lambda: turn)
    monkeypatch.setattr(workers, "_in_worker", lambda: True)
    workers.take_device(choice)
    assert selected == [taken]


def test_an_absent_scheduler_is_one_line(tmp_path, monkeypatch, random_image):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.3)
    cv.imwrite(tmp_path / "a.png", random_image((4, 4)))
    # A port that is ours, and on which nothing listens.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        result = process("-i", tmp_path / "a.png", "-o", tmp_path / "b.png", "--scheduler", address)
    (line,) = result.stderr.splitlines()
    assert result.exit_code == 1 and "cannot reach" in line
