"""The manual's pages, parsed into their fenced blocks, code spans, links and anchors."""

import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
_MARKDOWN = MarkdownIt().enable("table")


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"


class Page:
    def __init__(self, path):
        self.path, self.text = path, path.read_text(encoding="utf-8")
        tokens = _MARKDOWN.parse(self.text)
        inline = [child for token in tokens for child in token.children or ()]
        self.blocks = [
            Block(path.name, token.map[0] + 1, token.info, token.content)
            for token in tokens
            if token.type in ("fence", "code_block")
        ]
        self.code_spans = [token.content for token in inline if token.type == "code_inline"]
        self.links = [
            token.attrs.get("href") or token.attrs["src"]
            for token in inline
            if token.type in ("link_open", "image")
        ]
        self.anchors = {
            _anchor(tokens[at + 1].content)
            for at, token in enumerate(tokens)
            if token.type == "heading_open"
        }


def _anchor(heading):
    """As GitHub makes it."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


PAGES = {path.name: Page(path) for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])}
BLOCKS = [block for page in PAGES.values() for block in page.blocks]


def blocks_in(language):
    return [block for block in BLOCKS if block.language == language]
