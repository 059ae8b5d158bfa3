"""Public members, with their signatures and docstrings."""

import inspect
from dataclasses import fields
from pkgutil import resolve_name
from typing import Any

from docs.tables import table
from docs.tables.comments import commented, meanings, sentence
from sim3d import Snapshot


def members(path: str, only: str = "") -> str:
    """Of a class or a module, such as "sim3d:Scene": those named, or else all that are public."""
    owner, rows = resolve_name(path), {}
    if not inspect.isclass(owner):
        rows = {name: _row(name, getattr(owner, name)) for name in only.split()}
        return table(["Name", "Does"], rows.values())
    if not only:
        rows[owner.__name__] = _row(owner.__name__, owner)
    for each in owner.__mro__[:-1]:
        for name in vars(each):
            if name[0] != "_" and (not only or name in only.split()):
                rows.setdefault(name, _row(name, getattr(owner, name)))
        for name, comment in commented(each):
            if name[0] != "_" and f"self.{name}" in inspect.getsource(each):
                rows.setdefault(name, (f"`{name}`", sentence(comment)))
    return table(["Member", "Gives or does"], [rows[name] for name in only.split() or rows])


def snapshot() -> str:
    return meanings("Field", [each.name for each in fields(Snapshot)], Snapshot)


def _row(name: str, member: Any) -> tuple[str, str]:
    if not member.__doc__:
        raise ValueError(f"{name} needs a docstring")
    if inspect.ismethod(member):
        name = f"{member.__self__.__name__}.{name}"
    return f"`{name}{_signature(member) if callable(member) else ''}`", member.__doc__


def _signature(function: Any) -> str:
    """Without types, and with `...` for a default that is no plain value."""

    def plain(parameter: inspect.Parameter) -> inspect.Parameter:
        is_opaque = parameter.default is not parameter.empty and "<" in repr(parameter.default)
        default = ... if is_opaque else parameter.default
        return parameter.replace(annotation=parameter.empty, default=default)

    given = inspect.signature(function).parameters.values()
    signature = inspect.Signature([plain(each) for each in given if each.name != "self"])
    return str(signature).replace("Ellipsis", "...")
