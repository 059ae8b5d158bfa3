"""The files and columns of a recording, and the format that brought each."""

from docs.tables import table
from docs.tables.comments import code
from sim3d.recording.formats import FORMAT_VERSION, TABLES, files_of


def columns() -> str:
    rows = []
    for name, schema in TABLES[FORMAT_VERSION].items():
        by_type: dict[str, list[str]] = {}
        for column in schema:
            by_type.setdefault(str(column.type).partition("<")[0], []).append(column.name)
        listed = (f"{code(*names)} ({kind})" for kind, names in by_type.items())
        rows.append((code(f"{name}.parquet"), "; ".join(listed)))
    return table(["File", "Columns, by type"], rows)


def formats() -> str:
    rows = []
    for version in range(2, FORMAT_VERSION + 1):
        files = [name for name in files_of(version) if name not in files_of(version - 1)]
        added = [code(*files)] * bool(files)
        for name, before in TABLES[version - 1].items():
            new = [each for each in TABLES[version][name].names if each not in before.names]
            added += [f"in `{name}.parquet`, {code(*new)}"] * bool(new)
        rows.append((version, "; ".join(added)))
    return table(["Format", "Added"], rows)
