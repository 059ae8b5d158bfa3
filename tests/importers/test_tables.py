"""The cells of a CSV or a spreadsheet."""

import gzip
import zipfile

import openpyxl
import pytest

from sim3d.importers import tables
from sim3d.importers.tables import read_tables

ROWS = [["Côte & Peña \N{EN DASH} Straße", "NBL", "NBT"], ["7:00", "1,5", "2,5"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("separator", "name"), [(";", "a.csv"), ("\t", "a.csv.gz")])
def test_text_gives_the_same_cells_however_it_is_saved(tmp_path, encoding, separator, name):
    content = "\r\n\r\n".join(map(separator.join, ROWS)).encode(encoding)
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    assert read_tables(tmp_path / name) == [("", [(1, ROWS[0]), (3, ROWS[1])])]


def saved(path, **cells):
    book = openpyxl.Workbook()
    for place, value in cells.items():
        book.active[place] = value
    book.save(path)
    return path


def test_a_sheets_cells_keep_their_places(tmp_path):
    path = saved(tmp_path / "a.xlsx", B2=12.0, C2=0.5, B4=" two\nlines ")
    assert read_tables(path) == [("Sheet", [(2, ["", "12", "0.5"]), (4, ["", "two lines", ""])])]


def test_a_file_that_would_fill_the_memory_is_refused(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="column XFD and row 1,048,576"):
        read_tables(saved(tmp_path / "far.xlsx", A1=1, XFD1048576=1))
    monkeypatch.setattr(tables, "MAX_UNPACKED_BYTES", 10**6)
    with zipfile.ZipFile(saved(tmp_path / "a.xlsx", A1=1), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/media/photo.bmp", bytes(10**6))
    with pytest.raises(ValueError, match="unpacks to more than the limit of 1 MB"):
        read_tables(tmp_path / "a.xlsx")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(bytes(tables.MAX_FILE_BYTES + 1), 1))
    with pytest.raises(ValueError, match="limit of 20 MB"):
        read_tables(tmp_path / "a.csv.gz")


def test_a_workbook_that_was_cut_short_is_refused(tmp_path):
    path = saved(tmp_path / "a.xlsx", A1=1)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(ValueError, match="not a spreadsheet that can be read"):
        read_tables(path)
