"""Reading and writing clean cluster folders."""

import csv
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

Row = Mapping[str, object]


def write_table(path: Path, rows: Iterable[Row], columns: Iterable[str] = ()) -> None:
    """Without `columns`, the table has every key of every row."""
    names = list(columns)
    if not names:
        rows = list(rows)
        names = list(dict.fromkeys(key for row in rows for key in row))
    with path.open("w", newline="", encoding="utf-8") as out:
        writer = csv.DictWriter(out, names, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def write_folder(folder: Path, **tables: Iterable[Row] | str) -> Path:
    """A table is its rows, or its text."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        if isinstance(table, str):
            (folder / f"{name}.csv").write_bytes(table.encode())
        else:
            write_table(folder / f"{name}.csv", table)
    return folder


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as table:
        return list(csv.DictReader(table))


def expand_hosts(hosts: str) -> list[str]:
    names = []
    for stem, ranges, plain in re.findall(r"([^,\[]*)\[([^\]]*)\]|([^,]+)", hosts):
        if plain:
            names.append(plain)
            continue
        for part in ranges.split(","):
            first, _, last = part.partition("-")
            numbers = range(int(first), int(last or first) + 1)
            names += [stem + str(number).zfill(len(first)) for number in numbers]
    return names
