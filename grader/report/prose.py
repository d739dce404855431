"""Turn anyone's Markdown and TeX into HTML that runs nothing and fetches nothing."""

import html
import re
from functools import lru_cache
from typing import Any
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

MAX_FORMULA = 2_000  # characters
MAX_TABLE = 20_000  # bars times lines, as a table's short rows are filled out
# These can expand without bound, or hold text that a marker would not see.
SHOWN_AS_TYPED = re.compile(r"\\(def|new(comm|env)|Declare|sideset|.?phantom)|(?<!\\)%")
# No link, style, colour or size is kept.
ATTRIBUTES = {
    *("display", "displaystyle", "mathvariant", "linethickness", "columnalign", "accent"),
    *("stretchy", "fence", "form", "movablelimits"),
}
SMALL_SPACE = re.compile(r"[0-2](\.\d+)?em")


@lru_cache(4096)
def _mathml(tex: str, display: bool) -> str:
    """Browsers draw MathML themselves, with no script and no network."""
    as_typed = f"<code>{html.escape(tex)}</code>"
    if len(tex) > MAX_FORMULA or SHOWN_AS_TYPED.search(tex):
        return as_typed
    try:
        formula = convert_to_element(tex, display="block" if display else "inline")
        for element in formula.iter():
            element.text = html.unescape(element.text or "")
            element.attrib = {
                key: value
                for key, value in element.attrib.items()
                if key in ATTRIBUTES or (key == "width" and SMALL_SPACE.fullmatch(value))
            }
            if element.text in ("|", "‖"):  # these stretch askew where there is no maths font
                element.attrib.setdefault("stretchy", "false")
        return ElementTree.tostring(formula, "unicode", short_empty_elements=False)
    except Exception:  # the library raises many kinds at TeX that it cannot read
        return as_typed


def _formula(renderer: Any, tokens: list[Any], at: int, *_: Any) -> str:
    return _mathml(tokens[at].content.strip(), tokens[at].type != "math_inline")


def _keep_products(state: Any) -> None:
    """Markdown takes the stars of 2*reg*W for italics, and would drop them."""
    for block in state.tokens:
        opened, before = [], ""
        for token in block.children or ():
            if token.type in ("em_open", "strong_open"):
                opened.append(is_product := before.isalnum() or before in (")", "]"))
            elif token.type in ("em_close", "strong_close"):
                is_product = opened.pop()
            else:
                is_product = False
            if is_product:
                token.type, token.content = "text", token.markup
            before = token.content[-1:]


# HTML, links and pictures' addresses stay as they were typed.
MARKDOWN = MarkdownIt("js-default").disable(["link", "image", "autolink", "reference"])
MARKDOWN.use(dollarmath_plugin, allow_labels=False, double_inline=True).use(amsmath_plugin)
for kind in ("math_inline", "math_inline_double", "math_block", "amsmath"):
    MARKDOWN.add_render_rule(kind, _formula)
MARKDOWN.core.ruler.push("products", _keep_products)


@lru_cache(256)
def prose(text: str) -> Markup:
    if text.count("|") * text.count("\n") > MAX_TABLE:
        return Markup("<pre>{}</pre>").format(text)
    return Markup(MARKDOWN.render(text))
