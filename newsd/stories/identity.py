"""Is this entry an item we already hold?

Publishers change guids, move sites, reuse one link for everything and edit headlines, so no
single field will do. An entry offers several cues, and each is trusted only so far.
"""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from difflib import SequenceMatcher
from enum import StrEnum

from newsd.core.entry import Entry
from newsd.core.item import Item
from newsd.reading.reader import read_item
from newsd.stories.changes import edit_changes_the_facts
from newsd.stories.report import Report
from newsd.text.citations import canonical_link

# How alike two titles must be to count as one headline, edited.
_REWRITTEN_FROM = 0.5
_CORRECTED_FROM = 0.9
_MISSPELT_FROM = 0.8  # of two words


class Cue(StrEnum):
    KEY = "key"
    TITLE_AND_DATE = "title"
    GUID_AND_LINK = "both"
    LINK = "link"
    GUID = "guid"


Fingerprints = dict[Cue, str]


def fingerprints(entries: Sequence[Entry], source: str, kind: str) -> list[Fingerprints]:
    """Each entry's cues, without any that two different entries of this page share."""
    offered = [_cues(entry, source, kind) for entry in entries]
    users: defaultdict[str, set[object]] = defaultdict(set)
    for entry, cues in zip(entries, offered, strict=True):
        for cue, digest in cues.items():
            users[digest].add(_told_apart_by(entry, cue))
    return [
        {cue: digest for cue, digest in cues.items() if len(users[digest]) == 1} for cues in offered
    ]


def item_id(entry: Entry, source: str, kind: str) -> str:
    """The id of an entry. It is stable while the entry is unchanged, so it is also the last cue."""
    if entry.key:
        return _digest(kind, entry.key)
    return _digest(source, entry.title, canonical_link(entry.url), entry.published_at)


def followed_id(entry: Entry, kind: str) -> str | None:
    """The id of the item that this entry completes."""
    return entry.follows and _digest(kind, entry.follows)


def is_same(entry: Entry, cue: Cue, held: Item) -> bool:
    """Whether `entry` is `held`, given that they share this cue."""
    if cue in (Cue.KEY, Cue.TITLE_AND_DATE):
        return True
    gap = abs(entry.published_at - held.published_at) if entry.published_at else timedelta()
    if gap > timedelta(days=1) and entry.summary != held.summary:
        return False  # a standing page, such as "latest figures", with something new on it
    if entry.title == held.title:
        return True
    similarity = SequenceMatcher(None, entry.title.casefold(), held.title.casefold()).ratio()
    if cue is Cue.GUID_AND_LINK:
        same_text = bool(entry.summary and entry.summary == held.summary)
        is_an_edit = similarity >= _REWRITTEN_FROM or same_text
    else:
        is_an_edit = similarity >= _CORRECTED_FROM and entry.published_at == held.published_at
    return is_an_edit and not _changes_the_facts(entry.title, held)


def _cues(entry: Entry, source: str, kind: str) -> Fingerprints:
    if entry.key:
        return {Cue.KEY: _digest(kind, entry.key)}
    link, guid = canonical_link(entry.url), (entry.guid or "").partition("#")[0] or entry.guid
    cues = {}
    if entry.published_at:
        cues[Cue.TITLE_AND_DATE] = _digest(source, entry.title, entry.published_at)
    if guid and link:
        cues[Cue.GUID_AND_LINK] = _digest(source, guid, link)
    if link:
        # Not scoped to the source: two feeds that carry one article have one item between them.
        cues[Cue.LINK] = _digest(link)
    if guid:
        cues[Cue.GUID] = _digest(source, guid)
    return cues


def _told_apart_by(entry: Entry, cue: Cue) -> object:
    if cue is Cue.KEY:
        return None
    if cue is Cue.TITLE_AND_DATE:
        return canonical_link(entry.url) or entry.guid
    return entry.title, entry.published_at


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr([str(part) for part in parts]).encode()).hexdigest()[:20]


def _changes_the_facts(title: str, held: Item) -> bool:
    """Whether an edited title changes the facts. Most edits are polish, so doubt means no."""
    if _mends_spelling(title, held.title):
        return False
    edited = held.model_copy(update={"title": title})
    old, new = (Report(item, read_item(item, {})[0]) for item in (held, edited))
    return edit_changes_the_facts(new, old)


def _mends_spelling(new: str, old: str) -> bool:
    ours, theirs = new.casefold().split(), old.casefold().split()
    return len(ours) == len(theirs) and all(
        one == other or _is_misspelt(one, other) for one, other in zip(ours, theirs, strict=True)
    )


def _is_misspelt(one: str, other: str) -> bool:
    # The first letter must stand, as a prefix turns "likely" into its opposite.
    are_words = one.isalpha() and other.isalpha() and one[0] == other[0]
    return are_words and SequenceMatcher(None, one, other).ratio() >= _MISSPELT_FROM
