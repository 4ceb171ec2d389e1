"""Copies of a cluster folder with some profile rows hidden."""

import random
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from support.tables import read_table, write_table

Profile = dict[str, str]


def is_pair(row: Profile) -> bool:
    return bool(row.get("corunners"))


def copy_with(source: Path, folder: Path, rows: Iterable[Profile]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for table in "machines", "nodes", "jobs":
        shutil.copyfile(source / f"{table}.csv", folder / f"{table}.csv")
    write_table(folder / "profiles.csv", rows)
    return folder


def split(
    rows: list[Profile], share: float, seed: int, may_hide: Callable[[Profile], bool] = bool
) -> tuple[list[Profile], list[Profile]]:
    """The rows that are kept, and a `share` of those that may be hidden."""
    candidates = [i for i, row in enumerate(rows) if may_hide(row)]
    chosen = set(random.Random(seed).sample(candidates, round(share * len(candidates))))
    return [row for i, row in enumerate(rows) if i not in chosen], [rows[i] for i in sorted(chosen)]


def hide(
    source: Path, folder: Path, share: float, seed: int, may_hide: Callable[[Profile], bool] = bool
) -> list[Profile]:
    """Writes the copy, and returns the hidden rows."""
    kept, hidden = split(read_table(source / "profiles.csv"), share, seed, may_hide)
    copy_with(source, folder, kept)
    return hidden
