"""Runs a model on each image of a folder, on a Dask cluster of this machine's cores.

    python examples/map_images.py examples/letterbox.mlir photos squares

The model takes one image, as a height x width x 3 array of bytes. It is compiled once, here, and
reaches the workers as a pickle. If a worker dies, the others take over its images.
"""

import argparse
import logging
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tensor_opt
from distributed import Client, LocalCluster, as_completed
from PIL import Image, ImageOps
from tqdm import tqdm

IMAGE_SUFFIXES = {".bmp", ".gif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}


def find_images(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix.lower() in IMAGE_SUFFIXES)


def process(image: Path, model: tensor_opt.Model, drafts: Path) -> Path | str:
    """On a worker: the file that holds the results, or what is wrong with the image.

    Each attempt has a file of its own, since one that was given up may still be writing.
    """
    try:
        with Image.open(image) as opened:
            # Converting these would clip them, and not scale them.
            if opened.mode.startswith(("I", "F")):
                return f"its pixels have more than 8 bits (mode {opened.mode})"
            upright = ImageOps.exif_transpose(opened) or opened
            results = model(np.asarray(upright.convert("RGB")))
    except (OSError, tensor_opt.Error) as error:
        return str(error)
    is_single = not isinstance(results, tuple)
    draft = Path(tempfile.mkdtemp(dir=drafts), image.name + (".npy" if is_single else ".npz"))
    if is_single:
        np.save(draft, results)
    else:
        np.savez(draft, *results)
    return draft


def map_images(
    client: Client, model: tensor_opt.Model, images: list[Path], output: Path
) -> Iterator[tuple[Path, str | None]]:
    """Yields each image as it is done, with the reason if it has failed."""
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        prefix=".drafts-", dir=output.absolute(), ignore_cleanup_errors=True
    ) as drafts:
        # As a task, the model is sent once and outlives any worker. Scattered data would not.
        shared = client.submit(lambda: model, pure=False)
        paths = [image.absolute() for image in images]
        futures = client.map(process, paths, model=shared, drafts=Path(drafts), pure=False)
        pending = dict(zip(futures, images, strict=True))
        for future in as_completed(futures):
            image = pending.pop(future)
            try:
                outcome = future.result()
            except Exception as error:
                outcome = f"{type(error).__name__}: {error}"
            # Otherwise the cluster would repeat the task if its worker dies later.
            future.release()
            if isinstance(outcome, Path):
                outcome.replace(output / outcome.name)
                yield image, None
            else:
                yield image, outcome


def start_cluster(workers: int | None) -> LocalCluster:
    """One process for each worker, which is started again if it dies."""
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        # The scheduler serves HTTP even without a dashboard, by default on a fixed port.
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.ERROR,
    )


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path, help="an .onnx, .pb, .mlir, .mlirbc or .so file")
    parser.add_argument("images", type=Path, help="the folder of images")
    parser.add_argument("output", type=Path, help="gets IMAGE.npy, or .npz for several results")
    parser.add_argument("--workers", type=int, help="processes (default: one for each CPU)")
    options = parser.parse_args()
    if options.workers is not None and options.workers < 1:
        parser.error(f"--workers must be at least 1, but is {options.workers}")
    return options


def run(options: argparse.Namespace) -> int:
    """Returns how many images have failed."""
    images = find_images(options.images)
    if not images:
        raise FileNotFoundError(f"{options.images} holds no images")
    # The workers already fill the cores.
    if options.model.suffix.lower() == ".so":
        model = tensor_opt.load(options.model, threads=1)
    else:
        model = tensor_opt.compile(options.model, threads=1)
    failures = 0
    with start_cluster(options.workers) as cluster, Client(cluster) as client:
        outcomes = map_images(client, model, images, options.output)
        for image, reason in tqdm(outcomes, total=len(images), unit="image"):
            if reason is not None:
                failures += 1
                tqdm.write(f"{image}: {reason}", file=sys.stderr)
    print(f"{len(images) - failures} of {len(images)} images are done, in {options.output}")
    return failures


def main() -> int:
    try:
        return 1 if run(parse_options()) else 0
    except (OSError, tensor_opt.Error) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    sys.exit(main())
