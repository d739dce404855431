"""Lay out a result for a terminal and for a web page. Both say the same thing."""

import re
import textwrap
from dataclasses import dataclass
from html import escape

from .model import Finding, Result

WIDTH = 80
# Mid tones, which read on a light page and on a dark one.
COLOURS = {"✓": "#2e9e5b", "✗": "#e0524d", "–": "#8a8f98", "•": "#3f8fd9"}


@dataclass(frozen=True)
class Line:
    sign: str
    message: str
    hint: str = ""
    detail: str = ""
    where: str = ""  # the student's own line, with its file and number


def where(finding: Finding) -> str:
    if finding.line is None:
        return ""
    return f"{finding.file}, line {finding.line}:\n    {finding.source}"


def lines(result: Result) -> list[Line]:
    """Return what is right, then what is wrong, then what is left to judge, then advice."""
    right = [part.title for part in result.parts if part.state == "right"]
    shown = [Line("✓", ", ".join(right))] if right else []
    reasons: dict[str, list[str]] = {}
    for part in result.parts:
        lead = {"unattempted": "Not attempted yet.", "blocked": "Not judged."}.get(part.state, "")
        if part.reason:
            reasons.setdefault(f"{lead} {part.reason}".strip(), []).append(part.title)
    findings = [
        Line("•" if one.kind == "advice" else "✗", one.message, one.hint, one.detail, where(one))
        for one in result.findings
    ]
    waiting = [
        Line("–", reason if len(titles) == len(result.parts) else f"{', '.join(titles)}: {reason}")
        for reason, titles in reasons.items()
    ]
    return sorted(shown + findings + waiting, key=lambda line: list(COLOURS).index(line.sign))


def score(result: Result, points: float | None) -> str:
    if points is None:
        return ""
    return f"{'?' if result.held else f'{result.score(points):g}'} / {points:g}"


def printable(text: str) -> str:
    """Replace whatever a terminal would obey rather than show."""
    return re.sub(
        r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", "?", text
    )


def as_text(result: Result, points: float | None = None) -> str:
    out = [f"{result.title:<{WIDTH - 14}}{score(result, points):>14}".rstrip()]
    for line in lines(result):
        out += textwrap.wrap(
            line.message, WIDTH, initial_indent=f"  {line.sign} ", subsequent_indent="    "
        )
        out += textwrap.wrap(line.hint, WIDTH, initial_indent="    ", subsequent_indent="    ")
        out += (textwrap.indent(text, "      ") for text in (line.where, line.detail) if text)
    return printable("\n".join(out))


BOX = (
    '<div class="tex2jax_ignore mathjax_ignore" style="border-left:4px solid {colour};'
    'padding:6px 12px;margin:4px 0;max-width:52em;line-height:1.5;background:#8881">'
    '<b style="float:right;margin-left:1em">{score}</b><b>{title}</b>{lines}</div>'
)
LINE = (
    '<div style="margin:4px 0 0 1.4em"><b style="color:{colour};float:left;margin-left:-1.4em">'
    '{sign}</b>{message}<div style="opacity:.75">{hint}</div>{detail}</div>'
)
DETAIL = (
    '<pre style="margin:4px 0;padding:6px;white-space:pre;overflow-x:auto;background:#8882">'
    "{}</pre>"
)


def as_html(result: Result, points: float | None = None) -> str:
    shown = lines(result)
    signs = {line.sign for line in shown}
    rows = (
        LINE.format(
            colour=COLOURS[line.sign],
            sign=line.sign,
            message=escape(line.message),
            hint=escape(line.hint),
            detail="".join(
                DETAIL.format(escape(printable(text))) for text in (line.where, line.detail) if text
            ),
        )
        for line in shown
    )
    colour = COLOURS["✓" if result.passed else "✗" if "✗" in signs else "–"]
    title = escape(result.title)
    return BOX.format(colour=colour, score=score(result, points), title=title, lines="".join(rows))
