import sys

from motifviz.cli import lab
from motifviz.cli.main import main


def test_copies_what_is_missing_and_never_overwrites(tmp_path, capsys):
    folder = tmp_path / "my course" / "week 1"
    assert main(["lab", str(folder), "--copy-only"]) == 0
    first, second, *_ = copies = sorted(folder.iterdir())
    assert [copy.read_bytes() for copy in copies] == [lesson.read_bytes() for lesson in lab.lessons()]
    first.write_text("my work")
    second.unlink()
    assert main(["lab", str(folder), "--copy-only"]) == 0
    assert first.read_text() == "my work" and second.read_bytes() == lab.lessons()[1].read_bytes()
    assert "Copied 1 lesson to" in capsys.readouterr().err.splitlines()[-1]


def test_an_installed_package_has_its_own_lessons(tmp_path, monkeypatch):
    (tmp_path / "motifviz" / "notebooks").mkdir(parents=True)
    (tmp_path / "motifviz" / "notebooks" / "1_packaged.ipynb").write_text("{}")
    monkeypatch.setattr(lab, "_PACKAGE", tmp_path / "motifviz")
    monkeypatch.chdir(tmp_path)
    assert main(["lab", "--copy-only"]) == 0
    assert [path.name for path in (tmp_path / "motifviz-lessons").iterdir()] == ["1_packaged.ipynb"]


def test_says_what_to_install(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "jupyterlab", None)
    assert main(["lab", str(tmp_path)]) == 1
    assert "pip install jupyterlab" in capsys.readouterr().err


def test_refuses_a_file(tmp_path, capsys):
    (tmp_path / "notes").write_text("mine")
    assert main(["lab", str(tmp_path / "notes")]) == 1
    assert "is a file" in capsys.readouterr().err and (tmp_path / "notes").read_text() == "mine"
