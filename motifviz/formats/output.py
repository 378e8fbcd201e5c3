"""Files that are written whole or not at all, and tables that are safe in a spreadsheet."""

import csv
import os
import re
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = r"^(?=[=+\-@\t\r])(?![+-]$)"


def write_file(path: str | os.PathLike[str], content: str | bytes, *, overwrite: bool = False) -> None:
    """Write ``content`` whole or not at all. An existing file is replaced only with ``overwrite``."""
    target = Path(path)
    check_target(target, overwrite=overwrite)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".motifviz-") as folder:
        draft = Path(folder, "draft")
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(target)


def check_target(path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Refuse a file that :func:`write_file` would refuse, before long work goes into its content."""
    target = Path(path)
    if target.exists() and not overwrite:
        raise FileExistsError(f"{target} exists already; choose another name, or ask to overwrite it")
    if target.exists() and not target.is_file():
        raise FileExistsError(f"{target} is not a plain file, so it cannot be replaced")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {target.parent} to write {target.name} in")


def table_text(table: "pd.DataFrame", *, header: bool = True) -> str:
    """``table`` as TSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    texts = table.select_dtypes(exclude=["number", "bool"])
    guarded = {name: column.astype("string").str.replace(_FORMULA, "'", regex=True) for name, column in texts.items()}
    return table.assign(**guarded).to_csv(  # pyright: ignore[reportCallIssue]
        sep="\t", index=False, header=header, float_format="%.6g", na_rep="NA", lineterminator="\n",
        quoting=csv.QUOTE_MINIMAL,
    )  # fmt: skip


def spreadsheet_text(text: str) -> str:
    """One cell of a TSV file, guarded and quoted as :func:`table_text` would."""
    guarded = re.sub(_FORMULA, "'", text)
    return '"' + guarded.replace('"', '""') + '"' if re.search('["\t\n\r]', guarded) else guarded


def safe_filename(name: str) -> str:
    """A file name made of ``name`` that stays in its folder on any system."""
    return re.sub(r"[^\w.+-]+", "_", name).strip("._-")[:100] or "motif"
