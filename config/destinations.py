"""`[alerts]` and `[[destinations]]`. `docs/configuration.md` explains each key."""

import re
from collections.abc import Iterator
from datetime import UTC, timedelta, tzinfo
from email.utils import parseaddr
from typing import Annotated, Literal, Self
from urllib.parse import unquote, urlsplit
from zoneinfo import ZoneInfo

from pydantic import (
    BeforeValidator,
    Field,
    SecretStr,
    ValidationInfo,
    field_validator,
    model_validator,
)
from yarl import URL

from newsd.config.addresses import kind_of_address
from newsd.config.times import DigestTime, MarketTime, Quiet, ZoneName
from newsd.config.values import (
    Amount,
    ApiKey,
    Count,
    Line,
    Seconds,
    SecretAddress,
    Section,
    SigningSecret,
    requiring,
)
from newsd.core.lanes import SignalType
from newsd.core.urgency import Urgency

Kind = Literal["webhook", "slack", "discord", "telegram", "ntfy", "email", "apprise"]
Language = Literal["en", "zh", "both"]

_USUAL_URLS = {
    "telegram": "https://api.telegram.org",
    "slack": "https://slack.com/api",
    "ntfy": "https://ntfy.sh",
}
_KINDS_THAT_TAKE = {
    "secret": ("webhook",),
    "token": ("telegram", "slack", "ntfy"),
    "chat_id": ("telegram",),
    "buttons": ("telegram",),
    "channel": ("slack",),
    "topic": ("ntfy",),
    "to": ("email",),
    "sender": ("email",),
    "username": ("email",),
    "password": ("email",),
}
_FOR_PEOPLE = ("quiet_hours", "digests", "digest_stories", "burst_s", "follow_up_min")
_INHERITED = ("timezone", "language", *_FOR_PEOPLE)
_LANGUAGES = {"english": "en", "chinese": "zh", "zh-cn": "zh", "中文": "zh"}


def one_or_more(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _language_code(value: object) -> str:
    return _LANGUAGES.get(str(value).lower(), str(value).lower())


_ONE_MAILBOX = requiring(
    lambda text: re.fullmatch(r"[^@\s]+@[^@\s]+", parseaddr(text)[1]),
    "must be one e-mail address; write several as a list",
)
Mailbox = Annotated[Line, _ONE_MAILBOX]
Names = Annotated[tuple[Line, ...], BeforeValidator(one_or_more)]
Tier = Annotated[Urgency, BeforeValidator(lambda tier: str(tier).upper())]
SignalTypes = Annotated[tuple[SignalType, ...], BeforeValidator(one_or_more)]
Wait = Annotated[Amount, Field(le=86400)]


class _DeliveryPreferences(Section):
    """How a person likes to be told. `[alerts]` sets these for all; a destination may differ."""

    language: Annotated[Language, BeforeValidator(_language_code)] = "en"
    timezone: ZoneName | None = None
    quiet_hours: Quiet = None
    digests: Annotated[tuple[DigestTime, ...], BeforeValidator(one_or_more)] = (
        MarketTime("open", timedelta(minutes=-30)),
        MarketTime("close", timedelta(minutes=30)),
    )
    digest_stories: Count = 5
    burst_s: Wait = 10
    follow_up_min: Annotated[Amount, Field(le=1440)] = 240

    @property
    def zone(self) -> tzinfo:
        return ZoneInfo(self.timezone) if self.timezone else _this_machines_zone()


class AlertSettings(_DeliveryPreferences):
    max_age_h: Amount = 3
    # The hard rules.
    results: bool = True
    leaders: bool = True
    bids: bool = True
    fed: bool = True
    filings: bool = True
    halts: bool = True
    heartbeat_url: SecretAddress | None = None
    heartbeat_every_s: Seconds = 60


class DestinationSettings(_DeliveryPreferences):
    name: Line
    kind: Kind = "webhook"
    url: SecretStr | None = None
    timeout_s: Seconds = 10

    secret: SigningSecret | None = None
    token: ApiKey | None = None
    chat_id: Annotated[Line, BeforeValidator(str)] | None = None
    buttons: bool | None = None
    channel: Line | None = None
    topic: ApiKey | None = None
    to: Annotated[tuple[Mailbox, ...], BeforeValidator(one_or_more)] = ()
    sender: Mailbox | None = Field(default=None, alias="from")
    username: Line | None = None
    password: SecretStr | None = None

    min_urgency: Tier | None = None
    tickers: Names = ()
    groups: Names = ()
    topics: Names = ()
    market_wide: bool | None = None
    signal_types: SignalTypes = ()
    sources: Names = ()
    wait_for_summary_s: Wait = 0
    notices: bool | None = None

    @property
    def is_person(self) -> bool:
        """Whether a person reads it. A webhook feeds a program, which gets each signal at once."""
        return self.kind != "webhook"

    @property
    def has_buttons(self) -> bool:
        return self.kind == "telegram" and self.buttons is not False

    @property
    def chat(self) -> str:
        """A Telegram destination's chat, from its key or from its address."""
        return self.chat_id or URL(self.address).query.get("chat_id", "")

    @property
    def has_filter(self) -> bool:
        return bool(self.tickers or self.groups or self.topics)

    @property
    def threshold(self) -> Urgency:
        usual = Urgency.DIGEST if self.is_person and self.digests else Urgency.ALERT
        return self.min_urgency or usual

    @property
    def address(self) -> str:
        return self.url.get_secret_value() if self.url else _USUAL_URLS[self.kind]

    @property
    def kind_warning(self) -> str | None:
        """For a plain webhook that points at a chat service, which may yet take a test message."""
        if self.is_person or (kind := kind_of_address(self.address)) == self.kind:
            return None
        return (
            f"it is a plain webhook with a {kind} address, which cannot show a webhook's alerts: "
            f'set kind = "{kind}"'
        )

    def inheriting(self, alerts: AlertSettings) -> Self:
        unset = (key for key in _INHERITED if key not in self.model_fields_set)
        return self.model_copy(update={key: getattr(alerts, key) for key in unset})

    def secrets(self) -> Iterator[str]:
        keys = (self.url, self.secret, self.token, self.topic, self.password)
        yield from (key.get_secret_value() for key in keys if key)
        if self.kind != "apprise" and (password := urlsplit(self.address).password):
            yield from (password, unquote(password))

    @field_validator("url")
    @classmethod
    def _suits_the_kind(cls, url: SecretStr, info: ValidationInfo) -> SecretStr:
        kind, text = info.data.get("kind"), url.get_secret_value().strip()
        if kind == "apprise" and "://" not in text:
            raise ValueError("must be an Apprise address, like gotify://host/token")
        if kind == "email" and not _is_address(text, ("smtp", "smtps")):
            raise ValueError("must be a mail server's address, like smtp://mail.example.com:587")
        if kind not in ("apprise", "email", None) and not _is_address(text, ("http", "https")):
            raise ValueError("must be a full address that starts with http:// or https://")
        return SecretStr(text)

    @model_validator(mode="after")
    def _keys_suit_the_kind(self) -> Self:
        for key, kinds in _KINDS_THAT_TAKE.items():
            if getattr(self, key) and self.kind not in kinds:
                written = type(self).model_fields[key].alias or key
                raise ValueError(f"{written} is a key of {' or '.join(kinds)}, not of {self.kind}")
        if not self.is_person and (keys := self.model_fields_set.intersection(_FOR_PEOPLE)):
            raise ValueError(f"{min(keys)} is for people; a webhook gets every signal at once")
        if lacking := self._lacking():
            raise ValueError(f"kind = {self.kind!r} needs {lacking}")
        return self

    def _lacking(self) -> str | None:
        if not self.url and not (self.topic if self.kind == "ntfy" else self.token):
            return {"telegram": "token, from @BotFather"}.get(self.kind, "url")
        if self.kind == "telegram":
            url = URL(self.address)
            if not self.token and not any(part.startswith("bot") for part in url.parts):
                return "token, from @BotFather"
            return None if self.chat else "chat_id"
        if self.kind == "slack" and bool(self.token) != bool(self.channel):
            return "both token and channel, or neither and a webhook's url"
        if self.kind == "ntfy" and not self.topic and not URL(self.address).path.strip("/"):
            return "a topic: at the end of url, or as topic"
        return "to, the address to write to" if self.kind == "email" and not self.to else None


def _is_address(text: str, schemes: tuple[str, ...]) -> bool:
    try:
        url = URL(text)
        usable = url.scheme in schemes and bool(url.host) and url.port != 0
        return usable and text.isprintable() and " " not in urlsplit(text).netloc
    except ValueError:
        return False


def _this_machines_zone() -> tzinfo:
    import tzlocal

    try:
        return tzlocal.get_localzone()
    except (LookupError, ValueError):
        return UTC
