"""examples/map_images.py, on a Dask cluster on loopback."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx.parser
import pytest
from harness import assert_matches
from PIL import Image

EXAMPLE = Path(__file__).parents[3] / "examples" / "map_images.py"
TURN = """
<ir_version: 10, opset_import: ["": 20]>
g (uint8[H, W, 3] image) => (uint8[W, H, 3] turned) { turned = Transpose<perm = [1, 0, 2]>(image) }
"""

# The last image is a pipe, so the worker that opens it is in the middle of a task until it dies.
KILLER = """
import os, signal, threading, time
from pathlib import Path
import psutil, tensor_opt
from distributed import Client
from map_images import find_images, map_images, start_cluster

def has_open(pid, path):
    return any(os.path.realpath(link) == str(path) for link in Path(f"/proc/{pid}/fd").iterdir())

def kill_reader(pipe, workers):
    # This returns once a worker opens the other end.
    with open(pipe, "wb"):
        while not (readers := [pid for pid in workers if has_open(pid, pipe)]):
            time.sleep(0.01)
        os.replace("held.png", pipe)
        os.kill(readers[0], signal.SIGKILL)

if __name__ == "__main__":
    images = find_images(Path("photos"))
    os.replace(images[-1], "held.png")
    os.mkfifo(images[-1])
    model = tensor_opt.compile("m.onnx", threads=1)
    with start_cluster(2) as cluster, Client(cluster) as client:
        workers = set(client.run(os.getpid).values())
        processes = map(psutil.Process, [os.getpid(), *workers])
        print("addresses", *{s.laddr.ip for each in processes for s in each.net_connections()})
        killer = threading.Thread(target=kill_reader, args=(images[-1].resolve(), workers))
        killer.start()
        outcomes = dict(map_images(client, model, images, Path("out")))
        killer.join()
        print("failures", sum(reason is not None for reason in outcomes.values()))
        print("survivors", len(workers & set(client.run(os.getpid).values())))
"""


@pytest.fixture
def photos(tmp_path, monkeypatch, rng):
    """The pixels of each file in photos/."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DASK_TEMPORARY_DIRECTORY", str(tmp_path))
    shutil.copy(EXAMPLE, tmp_path)
    onnx.save(onnx.parser.parse_model(TURN), "m.onnx")
    os.mkdir("photos")
    pixels = {f"{k:02}.png": rng.integers(0, 256, (20 + k, 50 - k, 3), "u1") for k in range(24)}
    for name, array in pixels.items():
        Image.fromarray(array).save(f"photos/{name}")
    return pixels


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=600)


def check_outputs(photos):
    assert sorted(os.listdir("out")) == [f"{name}.npy" for name in photos]
    for name, array in photos.items():
        assert_matches(np.load(f"out/{name}.npy"), array.transpose(1, 0, 2))


def test_a_worker_is_killed(photos):
    Path("kill.py").write_text(KILLER)
    done = python("kill.py")
    assert done.stdout == "addresses 127.0.0.1\nfailures 0\nsurvivors 1\n", done.stderr
    check_outputs(photos)


def test_unreadable_images_are_reported(photos):
    Path("photos/text.jpg").write_text("no image")
    Path("photos/short.PNG").write_bytes(Path("photos/00.png").read_bytes()[:200])
    Image.fromarray(np.full((4, 4), 1000, "u2")).save("photos/deep.png")
    Path("photos/notes.txt").touch()
    done = python("map_images.py", "m.onnx", "photos", "out", "--workers=1")
    assert (done.returncode, done.stdout) == (1, "24 of 27 images are done, in out\n"), done.stderr
    for part in "photos/text.jpg: cannot identify", "photos/short.PNG: ", "100%", "27/27":
        assert part in done.stderr
    assert "photos/deep.png: its pixels have more than 8 bits" in done.stderr
    check_outputs(photos)
