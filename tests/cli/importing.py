"""What the tests of import share. Every sample that is written out in them is synthetic."""

import csv
import io

from support.program import DONE, FAILED, run


def rows_in(text):
    """Without their empty cells."""
    rows = csv.DictReader(io.StringIO(text))
    return [{column: cell for column, cell in row.items() if cell} for row in rows]


class Importer:
    def __init__(self, folder, kind, *options):
        self.path = folder / "sample.txt"
        self.command = ["import", kind, self.path, *options]
        self.said = ""

    def __call__(self, text, *options, expect=DONE):
        self.path.write_bytes(text.encode())
        result = run(*self.command, *options, expect=(expect,))
        self.said = result.stderr
        assert expect == DONE or not result.stdout
        return rows_in(result.stdout)

    def numbers(self, text, column, *options):
        return [float(row[column]) for row in self(text, *options)]

    def refusal(self, text, *options, expect=FAILED):
        self(text, *options, expect=expect)
        return self.said
