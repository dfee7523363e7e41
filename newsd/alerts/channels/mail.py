"""E-mail, over SMTP."""

import asyncio
import contextlib
import hashlib
import html
import ipaddress
import socket
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime, parseaddr

import aiosmtplib
import structlog
from yarl import URL

from newsd.alerts.channels.base import Channel, RejectedError
from newsd.alerts.message import Line, Message, plain_text
from newsd.config.destinations import DestinationSettings
from newsd.core.clock import system_clock
from newsd.core.errors import FetchError, UnreachableError
from newsd.core.text import shorten
from newsd.net.hosts import HostPolicy

log = structlog.get_logger()

MAX_LINES = 500
MAX_SUBJECT_CHARS = 200
_SUBMISSION_PORT, _TLS_PORT = 587, 465
_QUIT_TIMEOUT_S = 1


class Mail(Channel):
    def __init__(self, destination: DestinationSettings, hosts: HostPolicy) -> None:
        super().__init__(destination)
        self._hosts, self._url = hosts, URL(destination.address)
        self._host = self._url.host or ""
        self._username = destination.username or self._url.user
        password = destination.password
        self._password = password.get_secret_value() if password else self._url.password
        own_address = self._username if "@" in (self._username or "") else None
        self._sender = destination.sender or own_address or destination.to[0]

    def fits(self, message: Message) -> bool:
        return len(message.lines) <= MAX_LINES

    async def send(self, message: Message, message_id: str) -> None:
        self._hosts.check(str(URL.build(scheme="http", host=self._host)))
        email, client = self._build_email(message, message_id), self._client()
        try:
            async with asyncio.timeout(self._destination.timeout_s):
                await client.connect()
                if self._password:
                    await client.login(self._username or parseaddr(self._sender)[1], self._password)
                refused, _ = await client.send_message(email)
        except (aiosmtplib.SMTPException, OSError, ValueError) as error:
            raise self._failure(error) from None
        else:
            if refused:
                log.error("The mail server refused some recipients", refused=", ".join(refused))
            # The message is accepted, so ignore a failed QUIT rather than send it again.
            with contextlib.suppress(aiosmtplib.SMTPException, OSError):
                await client.quit(timeout=_QUIT_TIMEOUT_S)
        finally:
            client.close()

    def _client(self) -> aiosmtplib.SMTP:
        tls_at_once = self._url.scheme == "smtps" or self._url.port == _TLS_PORT
        # None upgrades if the server offers to. A password never leaves this machine in clear.
        must_upgrade = True if self._password and not _is_this_machine(self._host) else None
        return aiosmtplib.SMTP(
            hostname=self._host,
            port=self._url.port or (_TLS_PORT if tls_at_once else _SUBMISSION_PORT),
            use_tls=tls_at_once,
            start_tls=False if tls_at_once else must_upgrade,
            local_hostname=socket.gethostname(),
            timeout=None,
        )

    def _build_email(self, message: Message, message_id: str) -> EmailMessage:
        email = EmailMessage(SMTP.clone(cte_type="7bit"))
        # "=?" would begin an encoded word, which could hide a line break.
        email["Subject"] = shorten(message.subject.replace("=?", "= ?"), MAX_SUBJECT_CHARS)
        email["From"] = self._sender
        email["To"] = ", ".join(self._destination.to)
        email["Date"] = format_datetime(system_clock())
        # The same on every try, so that a mailbox can drop a repeat.
        digest = hashlib.sha256(f"{self._destination.name} {message_id}".encode()).hexdigest()
        email["Message-ID"] = f"<{digest[:32]}@newsd.invalid>"
        email["Auto-Submitted"] = "auto-generated"
        email.set_content(f"{message.title}\n\n{plain_text(message)}")
        email.add_alternative(_html(message), subtype="html")
        return email

    def _failure(self, error: Exception) -> FetchError:
        if isinstance(error, TimeoutError):
            return FetchError(f"{self._host} timed out after {self._destination.timeout_s:g} s")
        if isinstance(error, aiosmtplib.SMTPRecipientsRefused):
            error = error.recipients[0]
        if isinstance(error, aiosmtplib.SMTPResponseException):
            is_permanent = isinstance(error, aiosmtplib.SMTPDataError) and error.code >= 500
            words = f"{self._host} answered SMTP {error.code}: {self._redacted(error.message)}"
            return (RejectedError if is_permanent else FetchError)(words)
        return UnreachableError(f"cannot send through {self._host}: {self._redacted(error)}")


def _html(message: Message) -> str:
    headline = f"<p><b>{html.escape(message.headline)}</b></p>" if message.headline else ""
    body = "\n".join(map(_paragraph, message.lines))
    return f"<h3>{html.escape(message.title)}</h3>\n{headline}\n{body}"


def _paragraph(line: Line) -> str:
    text = line.render(html.escape, lambda label, url: f'<a href="{html.escape(url)}">{label}</a>')
    return f"<h4>{text}</h4>" if line.heading else f"<p>{text}</p>"


def _is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
