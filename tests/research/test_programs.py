"""The programs that copy a model, write a file and compare a workspace."""

import os

import pytest

from worldboard.tracks.research._programs import changes, snapshot, write


def folder(path, **files):
    path.mkdir(parents=True)
    for name, text in files.items():
        (path / name.replace("_", ".")).write_text(text)
    return path


@pytest.fixture
def workspace(tmp_path):
    return folder(tmp_path / "workspace", train_py="rate = 1\nsteps = 2\n")


def copied(workspace, most_bytes=2**20, last="none"):
    target = workspace.with_name("target")
    said = snapshot.take(workspace, target, most_bytes, last)
    return said, sorted(str(path.relative_to(target)) for path in target.rglob("*"))


def test_model_is_copied_again_only_when_it_has_changed(workspace):
    assert copied(workspace) == ("missing", [])
    model = folder(workspace / "model", predict_py="one")
    digest = copied(workspace)[0].removeprefix("copied ")
    assert copied(workspace, last=digest)[0] == "same"
    (model / "predict.py").write_text("two")
    assert copied(workspace, last=digest)[0].startswith("copied ")


def test_links_are_followed_only_within_the_workspace(workspace, tmp_path):
    best = folder(workspace / "runs/best", predict_py="")
    (workspace / "model").symlink_to("runs/best")
    (best / "code.py").symlink_to("../../train.py")
    (best / "secret").symlink_to(folder(tmp_path / "outside", truth="hidden") / "truth")
    (best / "outside").symlink_to(tmp_path / "outside")
    (best / "again").symlink_to(".")
    (best / "itself").symlink_to("itself")
    os.mkfifo(best / "pipe")
    assert copied(workspace)[1] == ["code.py", "predict.py"]
    assert not (tmp_path / "target/code.py").is_symlink()


def test_sparse_file_counts_at_its_full_size(workspace):
    os.truncate(folder(workspace / "model", predict_py="") / "predict.py", 2**40)
    with pytest.raises(snapshot.TooLarge):
        copied(workspace)


def test_file_is_written_only_within_the_workspace(workspace, tmp_path):
    os.mkfifo(workspace / "pipe")
    for name in ("new/deep.txt", "pipe", str(workspace / "whole.txt")):
        write.write(workspace, name, b"text")
        assert (workspace / name).read_bytes() == b"text"
    (workspace / "up").symlink_to("..")
    for name in ("../escaped", "up/escaped", "."):
        with pytest.raises(SystemExit, match="no file in the workspace"):
            write.write(workspace, name, b"text")
    assert not (tmp_path / "escaped").exists()


def test_diff_shows_each_change_once_and_opens_no_link(workspace, tmp_path):
    original = folder(tmp_path / "original", train_py="rate = 3\nsteps = 2\n", gone_py="old\n")
    folder(workspace / "model", train_py="rate = 1\nsteps = 2\n", weights="\0\0\0")
    (workspace / "notes.md").write_text("A lower rate.\n")
    (workspace / "link").symlink_to(original / "gone.py")
    count, lines = changes.changes(original, workspace)
    assert count == 3
    assert [line for line in lines if line[0] in "+-#" and line[:3] not in ("+++", "---")] == [
        *("-old", "-rate = 3", "+rate = 1", "+A lower rate."),
        "# model/train.py: a copy of train.py",
        f"# link: a link to {original}/gone.py",
        "# model/weights: 3 bytes, not shown",
    ]


def test_diff_is_bounded_and_printable(workspace, tmp_path, monkeypatch, capsysbinary):
    for number in range(20):
        (workspace / f"{number}\n\udcff.py").write_text(f"\x1b[2J {number}\n" * 5000)
    monkeypatch.setattr("sys.argv", ["", str(folder(tmp_path / "original")), str(workspace)])
    changes.main()
    text = capsysbinary.readouterr().out.decode()
    assert text.startswith("Lines of code changed: 100002\n") and text.endswith("long to show.")
    assert len(text) < 100_000 and "\x1b" not in text
