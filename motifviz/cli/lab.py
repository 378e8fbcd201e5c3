"""``motifviz lab``: JupyterLab on a copy of the lessons."""

import argparse
import importlib.util
import os
from pathlib import Path

from motifviz.cli.console import note
from motifviz.core.wording import counted
from motifviz.formats.output import write_file

_PACKAGE = Path(__file__).parents[1]
_OFFLINE = ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]


def configure(parser: argparse.ArgumentParser) -> None:
    """Add this command's options."""
    parser.add_argument(
        "folder", nargs="?", default="motifviz-lessons", metavar="DIR",
        help="Where your copy is kept. Lessons that are there already are left as they are. Default: %(default)s.",
    )  # fmt: skip
    parser.add_argument("--port", type=int, metavar="P", help="Default: JupyterLab's own, the first free from 8888.")
    parser.add_argument("--show", action=argparse.BooleanOptionalAction, default=True, help="Open a browser.")
    parser.add_argument("--allow-root", action="store_true", help="Let JupyterLab run as root, as in a container.")
    parser.add_argument("--copy-only", action="store_true", help="Copy the lessons, and do not start JupyterLab.")


def run(args: argparse.Namespace) -> None:
    """Copy the lessons that are missing, and serve them until interrupted."""
    if args.port is not None and not 0 < args.port < 65536:
        raise ValueError(f"--port must be from 1 to 65535, not {args.port}")
    folder = Path(args.folder).expanduser().absolute()
    copied, kept = copy_lessons(folder)
    note(f"Copied {counted(copied, 'lesson')} to {folder}{f'; left the {kept} already there alone' if kept else ''}.")
    if args.copy_only:
        return
    if importlib.util.find_spec("jupyterlab") is None:
        raise ValueError("JupyterLab is not installed; run `python -m pip install jupyterlab`, then this command again")
    from jupyterlab.labapp import LabApp

    # In a checkout the package may not be installed, and the notebooks' kernels must find it too.
    if not (_PACKAGE / "notebooks").is_dir():
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(_PACKAGE.parent), os.environ.get("PYTHONPATH")]))
    options = [f"--ServerApp.root_dir={folder}", *_OFFLINE]
    options += [] if args.show else ["--no-browser"]
    options += ["--allow-root"] if args.allow_root else []
    options += [] if args.port is None else [f"--port={args.port}"]
    LabApp.launch_instance(options)


def lessons() -> list[Path]:
    """The original notebooks: inside an installed package, or beside the package in a checkout."""
    for parent in (_PACKAGE, _PACKAGE.parent):
        if found := sorted((parent / "notebooks").glob("[0-9]*.ipynb")):
            return found
    raise FileNotFoundError(f"the lessons are missing from {_PACKAGE}; install motifviz again")


def copy_lessons(folder: Path) -> tuple[int, int]:
    """Copy the lessons that ``folder`` lacks. Returns how many were copied, and how many were there already."""
    originals = lessons()
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file; give a folder for the lessons")
    folder.mkdir(parents=True, exist_ok=True)
    missing = [lesson for lesson in originals if not os.path.lexists(folder / lesson.name)]
    for lesson in missing:
        write_file(folder / lesson.name, lesson.read_bytes())
    return len(missing), len(originals) - len(missing)
