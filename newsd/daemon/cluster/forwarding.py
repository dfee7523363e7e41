"""Items posted to a worker's dashboard go through the owner, which alone tells stories apart."""

import asyncio
from collections.abc import Sequence

from newsd.core.entry import Entry
from newsd.core.errors import StoreError
from newsd.core.item import Record
from newsd.daemon.controls import Controls
from newsd.sources.catalogue import BUILT_IN
from newsd.sources.kind import Batch, Source
from newsd.store.cluster import forwarded
from newsd.store.engine.writer import Store

_LOOK_AGAIN_S = 0.05


class _Forwarded(Record):
    kind: str
    entries: Sequence[Entry]


class Forwarder:
    def __init__(self, store: Store, patience_s: float) -> None:
        self._store, self._patience_s = store, patience_s

    async def accept(self, source: Source, batch: Batch) -> None:
        """Return once the owner has stored the entries."""
        parcel = _Forwarded(kind=source.kind.name, entries=batch.entries)
        number = await self._store.write(forwarded.leave, parcel.model_dump_json())
        for _ in range(round(self._patience_s / _LOOK_AGAIN_S)):
            await asyncio.sleep(_LOOK_AGAIN_S)
            if number not in await self._store.read(forwarded.waiting):
                return
        raise StoreError("the item is saved, but no worker has taken it in yet")


async def ingest_forwarded(owner: Controls) -> None:
    for number, body in (await owner.store.read(forwarded.waiting)).items():
        parcel = _Forwarded.model_validate_json(body)
        for entry in parcel.entries:
            await owner.submit(entry, BUILT_IN[parcel.kind])
        await owner.store.write(forwarded.remove, number)
