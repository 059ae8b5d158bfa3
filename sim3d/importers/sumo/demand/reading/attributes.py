"""An element's attributes as numbers and times. A `ValueError` names the one that is wrong."""

import math
import re
from xml.etree.ElementTree import Element

from sim3d.importers.sumo.scenario import seconds_of


class LeftOutError(Exception):
    """A trip that is sound, but cannot be made here. It holds the report's words for the cause."""


def text_of(element: Element, key: str) -> str:
    return element.get(key, "").strip()


def required(element: Element, key: str) -> str:
    if not text_of(element, key):
        raise ValueError(f"{key} is missing")
    return text_of(element, key)


def number(element: Element, key: str, default: float, least: float = 0.0) -> float:
    return as_number(text_of(element, key), key, least) if key in element.attrib else default


def as_number(text: str, key: str, least: float = 0.0) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"{key}: {text!r:.40} is not a number")
    if value < least:
        raise ValueError(f"{key} cannot be below {least:g}")
    return value


def time_of(element: Element, key: str, default_s: float) -> float:
    try:
        return seconds_of(element.attrib[key]) if key in element.attrib else default_s
    except ValueError as error:
        raise ValueError(f"{key}: {error}") from None


def is_true(element: Element, key: str) -> bool:
    return text_of(element, key).lower() in ("true", "1", "yes", "on", "x")


def arguments_of(text: str, function: str, key: str) -> list[float]:
    """The numbers in such as `exp(0.2)`; none if the text calls no such function."""
    call = re.fullmatch(rf"{function}\((.*)\)", text)
    return [as_number(each, key, -math.inf) for each in call[1].split(",")] if call else []
