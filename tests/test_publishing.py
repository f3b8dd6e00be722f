"""Kills and full disks at every step of writing, and the user's files, modes and links."""

import errno
import json
import os
import shutil
import stat
from contextlib import contextmanager
from functools import cache
from itertools import count
from pathlib import Path
from threading import Thread

import pytest

from lshape_hf.errors import InputError
from lshape_hf.paradigms.data import DataSpec
from lshape_hf.publishing import WORK, published, settle, staged
from lshape_hf.runs.folder import complete_run, is_finished
from lshape_hf.runs.record import Record, Run

OLD = {"index": "old", "both": "old", "deep/both": "old", "gone/deep/stale": "old"}
NEW = {"index": "new", "both": "new", "deep/both": "new", "fresh/table": "new"}
MINE = {"notes": "mine", "deep/notes": "mine"}
CHANGES = ("replace", "unlink", "rmdir", "mkdir", "fsync", "chmod")


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def texts(folder, hidden=False):
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return {name: (folder / name).read_text() for name in names if hidden or not name.startswith(".")}


def own(folder):
    return {"old": OLD, "new": NEW}[(folder / "index").read_text()]


def publish(folder):
    with published(folder, own, last="index") as draft:
        fill(draft, NEW)


@contextmanager
def before_each_change(action):
    """Call `action(step)` before each change to the disk."""
    steps, busy = count(), []

    def watched(real):
        def call(*arguments, **options):
            if not busy:
                busy.append(True)
                try:
                    action(next(steps))
                finally:
                    busy.clear()
            return real(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in CHANGES:
            patch.setattr(os, name, watched(getattr(os, name)))
        yield


def kills(folder, work):
    """What a kill would leave at each step of `work`."""
    left = []
    with before_each_change(lambda step: left.append(shutil.copytree(folder, f"{folder}-{step}", symlinks=True))):
        work(folder)
    return [*map(Path, left)]


def full_disk(first, last):
    def fail(step):
        if first <= step <= last:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    return before_each_change(fail)


def test_a_kill_at_any_step_leaves_one_whole_result(tmp_path):
    found = []
    for left in kills(fill(tmp_path / "out", OLD | MINE), publish):
        assert not {"old", "new"} <= {*texts(left).values()}
        if (left / "index").exists():
            assert texts(left) in (OLD | MINE, NEW | MINE)
        again = Path(shutil.copytree(left, f"{left}-again"))
        settle(left)
        found.append([OLD | MINE, NEW | MINE].index(texts(left)))
        publish(again)
        assert texts(again, hidden=True) == NEW | MINE
    assert found == sorted(found) and found.count(0) > 5 < found.count(1)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["both", "deep", "fresh", "index", "notes"]


@pytest.mark.parametrize("lasting", [0, 1000])
def test_a_full_disk_at_any_step_leaves_one_whole_result(tmp_path, lasting):
    refusals = []
    for step in range(len(kills(fill(tmp_path / "out", OLD | MINE), publish))):
        folder = fill(tmp_path / str(step), OLD | MINE)
        try:
            with full_disk(step, step + lasting):
                publish(folder)
            assert texts(folder) == NEW | MINE
        except InputError as error:
            refusals.append(str(error))
        settle(folder)
        assert texts(folder) in (OLD | MINE, NEW | MINE)
    assert len(refusals) > 10 and all("No space left" in refusal for refusal in refusals)


class Learner:
    def __init__(self, seed):
        self.seed = seed

    def save(self, folder):
        fill(folder, {"weights": str(self.seed), f"only-{self.seed}": ""})


@cache
def record(seed):
    return Record(Run(DataSpec(task="prefix", size="minimal", run="0"), "analogy", seed=seed))


def run(folder, seed, overwrite=True):
    def fit(checkpoints):
        fill(checkpoints, {} if seed else {"checkpoint-1/state": ""})
        return Learner(seed), {}

    return complete_run(folder, record(seed), overwrite, fit, lambda model, draft: {"seed": model.seed})


def seed_of(folder):
    assert is_finished(folder)
    seed = json.loads((folder / "run.json").read_text())["seed"]
    found = texts(folder)
    assert found.keys() == {"run.json", "metrics.json", "weights", f"only-{seed}"}
    assert (found["weights"], json.loads(found["metrics.json"])) == (str(seed), {"seed": seed})
    return seed


def test_a_run_survives_a_kill_at_any_step(tmp_path):
    (tmp_path / "first").mkdir()
    for left in kills(tmp_path / "first", lambda folder: run(folder, 0, overwrite=False)):
        assert run(left, 0, overwrite=False) == {"seed": 0} and seed_of(left) == 0
    run(tmp_path / "second", 0)
    seeds = []
    for left in kills(tmp_path / "second", lambda folder: run(folder, 1)):
        seeds.append(seed_of(left))
        assert run(left, 1) == {"seed": 1} and seed_of(left) == 1 and not (left / WORK).exists()
    assert seeds == sorted(seeds) and {*seeds} == {0, 1}


@pytest.mark.parametrize("replacing", [False, True])
def test_a_run_survives_a_disk_that_fills_at_any_step(tmp_path, replacing):
    (tmp_path / "start").mkdir()
    if replacing:
        run(tmp_path / "start", 0)
    steps = len(kills(Path(shutil.copytree(tmp_path / "start", tmp_path / "count")), lambda folder: run(folder, 1)))
    for step in range(steps):
        folder = Path(shutil.copytree(tmp_path / "start", tmp_path / str(step)))
        with full_disk(step, 1000), pytest.raises((InputError, OSError)):
            run(folder, 1)
            raise OSError("only the tidying failed")
        if replacing or is_finished(folder):
            assert seed_of(folder) in (0, 1)
        run(folder, 1)
        assert seed_of(folder) == 1


def write(path):
    with staged(path) as draft:
        draft.write_text("new")


def test_a_file_is_old_or_new_after_a_kill_or_a_full_disk(tmp_path):
    left = kills(fill(tmp_path / "out", {"file": "old"}), lambda folder: write(folder / "file"))
    assert {texts(folder)["file"] for folder in left} == {"old", "new"}
    for step in range(len(left)):
        path = fill(tmp_path / str(step), {"file": "old"}) / "file"
        with full_disk(step, 1000), pytest.raises(InputError, match=r"file: cannot be written \(No space"):
            write(path)
        assert path.read_text() in ("old", "new")


@pytest.mark.parametrize("name", ["fresh/table", "fresh", "fresh/table/inside"])
def test_a_users_file_in_the_way_is_refused(tmp_path, name):
    fill(tmp_path, OLD | {name: "mine"})
    with pytest.raises(InputError, match=r"fresh.* is not part of an earlier result"):
        publish(tmp_path)
    assert texts(tmp_path, hidden=True) == OLD | {name: "mine"}


@pytest.mark.parametrize("work", [publish, lambda folder: [write(folder / name) for name in NEW]])
def test_modes_and_links_stay(tmp_path, work):
    folder = fill(tmp_path / "out", OLD)
    (folder / "index").chmod(0o600)
    for name in "both", "deep":
        (folder / name).rename(tmp_path / name)
        (folder / name).symlink_to(f"../{name}")
    (tmp_path / "both").chmod(0o640)
    (tmp_path / "link").symlink_to(folder)
    inode = folder.stat().st_ino
    work(tmp_path / "link")
    assert [stat.S_IMODE((folder / name).stat().st_mode) for name in ("index", "both")] == [0o600, 0o640]
    assert all(path.is_symlink() for path in (folder / "both", folder / "deep", tmp_path / "link"))
    assert [(tmp_path / name).read_text() for name in ("both", "deep/both")] == ["new", "new"]
    assert folder.stat().st_ino == inode


def test_a_pipe_is_written_to_and_stays(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    (writer := Thread(target=write, args=[pipe])).start()
    assert pipe.read_text() == "new"
    writer.join()
    assert pipe.is_fifo()


@pytest.mark.parametrize("name", ["../outside", "link/outside"])
def test_opening_a_strangers_folder_changes_nothing_elsewhere(tmp_path, name):
    folder = fill(tmp_path / "theirs", {f"{WORK}/journal.json": json.dumps([[name], []])})
    (folder / "link").symlink_to(tmp_path)
    fill(tmp_path, {"outside": "mine"})
    with pytest.raises(InputError, match="half written"):
        settle(folder)
    assert (tmp_path / "outside").read_text() == "mine"
