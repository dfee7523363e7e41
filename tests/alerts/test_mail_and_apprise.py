"""E-mail against a real SMTP server, and Apprise against a loopback receiver."""

import asyncio
import email
import email.policy
import ssl

import pytest
import trustme
from aiosmtpd.smtp import SMTP, AuthResult

from newsd.store import outbox
from tests.fakes.server import Answer

PASSWORD = "p@ss/word-for-tests"
ELSEWHERE = {"allow_hosts": ["localhost"]}

pytestmark = pytest.mark.filterwarnings("ignore:::aiosmtpd")


class MailServer:
    def __init__(self):
        self.letters, self.answers, self.connections, self.listener = [], [], 0, None

    async def start(self, tls_at_once=None, **options):
        def connected():
            self.connections += 1
            return SMTP(self, hostname="localhost", authenticator=self._log_in, **options)

        loop = asyncio.get_running_loop()
        self.listener = await loop.create_server(connected, "127.0.0.1", 0, ssl=tls_at_once)
        port, scheme = self.listener.sockets[0].getsockname()[1], "smtps" if tls_at_once else "smtp"
        url = f"{scheme}://127.0.0.1:{port}"
        return {"name": "mail", "kind": "email", "url": url, "to": "me@example.com"}

    def _log_in(self, server, session, envelope, mechanism, given):
        return AuthResult(success=given.password.decode() == PASSWORD, handled=False)

    async def handle_DATA(self, server, session, envelope):
        letter = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.letters.append((envelope.rcpt_tos, letter))
        return self.answers.pop(0) if self.answers else "250 OK"


@pytest.fixture
async def mail():
    server = MailServer()
    yield server
    server.listener.close()


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return context


def last_error(room):
    return room.database.read(outbox.newest)[0].last_error


async def test_a_letter_has_a_subject_text_and_html_in_which_a_headline_stays_text(room, mail):
    await room.open(await mail.start() | {"to": ["a@example.com", "B <b@example.com>"]})
    room.publish(
        "英伟达 <img src=x> R&D\r\nBcc: c@example.com =?utf-8?q?=0D=0ABcc:_d@example.com?="
    )
    await room.deliver()

    [(recipients, letter)] = mail.letters
    assert recipients == ["a@example.com", "b@example.com"] and "Bcc" not in letter
    assert "ALERT · NVDA: 英伟达 <img src=x> R&D" in letter["Subject"]
    assert "https://news.example/1" in letter.get_body(["plain"]).get_content()
    assert "&lt;img src=x&gt; R&amp;D" in letter.get_body(["html"]).get_content()


async def test_a_deferred_letter_is_tried_again_under_the_same_id(room, mail):
    mail.answers = ["451 Try later"]
    await room.open(await mail.start())
    room.publish()
    await room.deliver()
    assert room.states() == ["waiting"] and "451: Try later" in last_error(room)

    await room.wait(seconds=5)
    first, second = (letter["Message-ID"] for _, letter in mail.letters)
    assert first == second and room.states() == ["sent"]


@pytest.mark.parametrize(("password", "state"), [(PASSWORD, "sent"), ("wrong-one", "waiting")])
async def test_logging_in_after_starttls(room, mail, certificate, password, state):
    server = await mail.start(tls_context=certificate, require_starttls=True, auth_required=True)
    await room.open(server | {"username": "me@example.com", "password": password})
    room.publish()
    await room.deliver()
    assert room.states() == [state]


async def test_smtps_checks_the_certificate(room, mail, certificate, monkeypatch):
    await room.open(await mail.start(tls_at_once=certificate))
    with monkeypatch.context() as untrusting:
        untrusting.delenv("SSL_CERT_FILE")
        room.publish()
        await room.deliver()
    assert "certificate" in last_error(room)
    await room.wait(seconds=5)
    assert len(mail.letters) == 1


async def test_a_password_is_not_sent_in_clear_to_another_machine(room, mail, monkeypatch):
    monkeypatch.setattr("newsd.alerts.channels.mail._is_this_machine", lambda host: False)
    await room.open(await mail.start(auth_require_tls=False) | {"password": PASSWORD})
    room.publish()
    await room.deliver()
    assert not mail.letters and "STARTTLS" in last_error(room)


async def test_mail_obeys_allow_hosts(room, mail):
    await room.open(await mail.start(), network=ELSEWHERE)
    room.publish()
    await room.deliver()
    assert mail.connections == 0 and "allow_hosts" in last_error(room)


def by_apprise(url):
    return {"name": "other", "kind": "apprise", "url": url.replace("http://", "json://")}


async def test_apprise_delivers_with_mentions_disarmed(room, server):
    await room.open(by_apprise(server.serve("/apprise", "")))
    room.publish("Nvidia tells @everyone <!channel> it is done")
    await room.deliver()

    [sent] = (request.json() for request in server.requests)
    assert "ALERT · NVDA" in sent["title"] and "it is done" in sent["message"]
    assert "@everyone" not in sent["message"] and "<!channel>" not in sent["message"]
    assert room.states() == ["sent"]


async def test_apprise_follows_no_redirect_and_reports_the_refusal(room, server):
    moved = Answer(status=307, headers={"Location": server.serve("/elsewhere", "")})
    await room.open(by_apprise(server.serve("/apprise", moved)))
    room.publish()
    await room.deliver()
    assert not server.asked("/elsewhere") and "307" in last_error(room)


async def test_apprise_obeys_allow_hosts(room, server):
    await room.open(by_apprise(server.serve("/apprise", "")), network=ELSEWHERE)
    room.publish()
    await room.deliver()
    assert not server.requests and "127.0.0.1 is not in [network] allow_hosts" in last_error(room)
