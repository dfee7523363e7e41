"""Chat services on loopback that refuse what the real ones are documented to refuse."""

import html
import re
import threading
import time
from dataclasses import dataclass, field
from datetime import datetime
from html.parser import HTMLParser

from tests.fakes.server import Answer


@dataclass
class Received:
    text: str
    """As a reader would see it."""
    links: list
    payload: dict
    at: datetime | None = None
    pings: list = field(default_factory=list)
    edits: int = 0


class RefusedError(Exception):
    pass


def require(condition, complaint):
    if not condition:
        raise RefusedError(complaint)


def units(text):
    return len(text.encode("utf-16-le")) // 2


class Service:
    """`clock` gives the time by which it throttles. `trouble(request)` may answer in its place."""

    def __init__(self, server, clock=None):
        self.messages, self.refusals, self.throttled = [], [], 0
        self.trouble = lambda request: None
        self._clock, self._calls = clock, []
        self.url = server.serve(f"/{self.kind}/*", self._answer)

    @property
    def texts(self):
        return [message.text for message in self.messages]

    def settings(self, **more):
        return {"name": self.kind, "kind": self.kind, **self.address(), **more}

    def too_soon(self, now):
        return bool(self._calls) and now - self._calls[-1] < 1

    def _answer(self, request):
        if answer := self.trouble(request):
            return answer
        now = self._clock().timestamp() if self._clock else time.monotonic()
        if self.too_soon(now):
            self.throttled += 1
            return self.throttle(1)
        self._calls.append(now)
        try:
            message, replaces = self.read(request, request.json())
        except RefusedError as error:
            self.refusals.append(str(error))
            return Answer({"ok": False, "description": str(error)}, status=400)
        if replaces is None:
            message.at = self._clock and self._clock()
            self.messages.append(message)
        else:
            message.edits = self.messages[replaces].edits + 1
            self.messages[replaces] = message
        return self.receipt(request, len(self.messages) - 1)


class Slack(Service):
    kind = "slack"

    def address(self):
        return {"url": f"{self.url}services/T0/B0/slack-hook-secret"}

    def throttle(self, wait_s):
        return Answer("rate_limited", status=429, headers={"Retry-After": wait_s})

    def receipt(self, request, number):
        by_bot = "authorization" in request.headers
        return {"ok": True, "channel": "C1", "ts": str(number)} if by_bot else "ok"

    def read(self, request, payload):
        require(len(payload["blocks"]) <= 50, "too many blocks")
        seen, links, pings = [], [], re.findall("<[!@#][^>]*>", payload["text"])
        for block in payload["blocks"]:
            text = block["text"]["text"]
            require(0 < len(text) <= (150 if block["type"] == "header" else 3000), "invalid_blocks")
            pings += re.findall("<[!@#][^>]*>", text)
            if block["text"]["type"] == "mrkdwn":
                pings += [] if block["text"].get("verbatim") else re.findall("@here", text)
                links += re.findall(r"<(http[^|>]*)\|", text)
                text = re.sub(r"([*_~`])(.+?)\1", r"\2", re.sub(r"<[^|>]*\|([^>]*)>", r"\1", text))
            require(not re.search("[<>]|&(?!amp;|lt;|gt;)", text), "unescaped control character")
            seen.append(html.unescape(text))
        replaces = int(payload["ts"]) if request.path.endswith("chat.update") else None
        links = list(map(html.unescape, links))
        return Received("\n".join(seen), links, payload, pings=pings), replaces


class Discord(Service):
    kind = "discord"

    def address(self):
        return {"url": f"{self.url}api/webhooks/1/discord-hook-secret"}

    def throttle(self, wait_s):
        return Answer({"message": "Rate limited.", "retry_after": float(wait_s)}, status=429)

    def receipt(self, request, number):
        return {"id": str(number)} if request.query.get("wait") == "true" else Answer(status=204)

    def read(self, request, payload):
        agent = request.headers["user-agent"]
        require(re.fullmatch(r"DiscordBot \(https://\S+, [\w.]+\)", agent), "blocked agent")
        embeds = [embed["description"] for embed in payload["embeds"]]
        require(len(payload["content"]) <= 2000, "content too long")
        require(len(embeds) <= 10 and all(0 < len(e) <= 4096 for e in embeds), "bad embed")
        require(sum(map(len, embeds)) <= 6000, "embeds too long")
        text = "\n".join([payload["content"], *embeds])
        muzzled = payload.get("allowed_mentions") == {"parse": []}
        pings = [] if muzzled else re.findall("@everyone|@here|<@", text)
        links = []

        def as_shown(markup):
            links.extend(filter(None, [markup[2]]))
            return markup[1] or ""

        text = re.sub(r"\\(\W|_)|\]\(([^)\s]+)\)|[*_~`|\[]", as_shown, text)
        replaces = int(request.path.rpartition("/")[2]) if request.method == "PATCH" else None
        return Received(text, links, payload, pings=pings), replaces


class Telegram(Service):
    """A bot. Its updates follow https://core.telegram.org/bots/api#getupdates."""

    kind = "telegram"
    token = "123456:telegram-bot-secret"
    chat_id = 42
    chat_type = "private"
    owner_id = 7

    def __init__(self, server, clock=None):
        super().__init__(server, clock)
        self.other_chats, self.moved, self.webhook = [], {}, False
        self.updates, self.next_update_id = [], 500
        self.polls, self.conflicts = [], 0
        self.unanswered, self.answers = set(), {}
        self._changed = threading.Condition()

    def press(self, message, label, *, chat=None, user_id=owner_id, data=None):
        """Press the button whose label holds these words. Returns the query's id."""
        [button] = [each for row in buttons_of(message) for each in row if label in each["text"]]
        chat = chat or {"id": int(message.payload["chat_id"]), "type": self.chat_type}
        about = {"message_id": 0, "date": 0, "chat": chat}  # one that the bot cannot read
        for number, shown in enumerate(self.messages):
            if shown is message:
                markup = {"inline_keyboard": buttons_of(message)}
                about |= {"message_id": number, "date": 1, "reply_markup": markup}
        query = {
            "id": f"query{self.next_update_id}",
            "from": {"id": user_id, "is_bot": False, "first_name": "Ada"},
            "message": about,
            "chat_instance": "1",
            "data": button["callback_data"] if data is None else data,
        }
        self.unanswered.add(query["id"])
        self.receive(callback_query=query)
        return query["id"]

    def receive(self, **update):
        with self._changed:
            self.updates.append({"update_id": self.next_update_id, **update})
            self.next_update_id += 1
            self._changed.notify_all()

    def become_supergroup(self, new_id):
        self.moved[str(self.chat_id)], self.chat_id = new_id, new_id

    def _answer(self, request):
        """Only messages are throttled."""
        method, payload = request.path.removeprefix(f"/telegram/bot{self.token}/"), request.json()
        if new_id := self.moved.get(str(payload.get("chat_id"))):
            why = "Bad Request: group chat was upgraded to a supergroup chat"
            return _refusal(400, why, parameters={"migrate_to_chat_id": new_id})
        own = {
            "getUpdates": self.get_updates,
            "answerCallbackQuery": self._answer_query,
            "getChatMember": self._get_member,
            "editMessageReplyMarkup": self._set_buttons,
        }
        if method in own:
            return self.trouble(request) or own[method](payload)
        return super()._answer(request)

    def get_updates(self, payload):
        if self.webhook:
            return _refusal(409, "Conflict: can't use getUpdates method while webhook is active")
        with self._changed:
            self.polls.append(payload)
            self.updates = [e for e in self.updates if e["update_id"] >= payload.get("offset", 0)]
            self._changed.notify_all()
            self._changed.wait_for(
                lambda: self.updates or self.polls[-1] is not payload, payload.get("timeout", 0)
            )
            if self.polls[-1] is not payload:
                self.conflicts += 1
                return _refusal(409, "Conflict: terminated by other getUpdates request")
            return {"ok": True, "result": self.updates[: payload.get("limit", 100)]}

    def _answer_query(self, payload):
        if payload["callback_query_id"] not in self.unanswered:
            return _refusal(400, "Bad Request: query is too old or query ID is invalid")
        if len(payload["text"]) > 200:
            return _refusal(400, "Bad Request: MESSAGE_TOO_LONG")
        self.unanswered.remove(payload["callback_query_id"])
        self.answers[payload["callback_query_id"]] = payload["text"]
        return {"ok": True, "result": True}

    def _set_buttons(self, payload):
        shown = self.messages[payload["message_id"]].payload
        if shown["reply_markup"] == payload["reply_markup"]:
            return _refusal(400, "Bad Request: message is not modified")
        shown["reply_markup"] = payload["reply_markup"]
        return {"ok": True, "result": {"message_id": payload["message_id"]}}

    def _get_member(self, payload):
        status = "creator" if payload["user_id"] == self.owner_id else "member"
        return {"ok": True, "result": {"status": status}}

    def address(self):
        return {"url": self.url, "token": self.token, "chat_id": self.chat_id}

    def too_soon(self, now):
        crowded = self.chat_id < 0 and sum(now - call <= 60 for call in self._calls) >= 20
        return crowded or super().too_soon(now)

    def throttle(self, wait_s):
        return Answer({"ok": False, "parameters": {"retry_after": wait_s}}, status=429)

    def receipt(self, request, number):
        return {"ok": True, "result": {"message_id": number}}

    def read(self, request, payload):
        path = f"/telegram/bot{self.token}/"
        require(request.path in (f"{path}sendMessage", f"{path}editMessageText"), "Not Found")
        chats = map(str, [self.chat_id, *self.other_chats])
        require(str(payload["chat_id"]) in chats, "chat not found")
        require(payload["parse_mode"] == "HTML", "can't parse entities")
        require(units(payload["text"]) <= 4096, "message is too long")
        bare = re.sub(r'</?(b|code|a)( href="[^"<>]*")?>', "", payload["text"])
        require(not re.search("[<>]|&(?!amp;|lt;|gt;|quot;)", bare), "can't parse entities")
        page = _TelegramHtml()
        page.feed(payload["text"])
        page.close()
        require(not page.open, "can't find end tag")
        message = Received(page.text, page.links, payload, pings=page.pings)
        sizes = [len(each["callback_data"].encode()) for row in buttons_of(message) for each in row]
        require(all(1 <= size <= 64 for size in sizes), "BUTTON_DATA_INVALID")
        require(len(sizes) <= 100, "reply markup is too long")
        return message, payload.get("message_id")


def buttons_of(message):
    """A Telegram message's rows. An edit that does not repeat them removes them."""
    return message.payload.get("reply_markup", {}).get("inline_keyboard", [])


def _refusal(status, description, **more):
    body = {"ok": False, "error_code": status, "description": description, **more}
    return Answer(body, status=status)


class _TelegramHtml(HTMLParser):
    def __init__(self):
        super().__init__()
        self.text, self.open, self.links, self.pings = "", [], [], []

    def handle_starttag(self, tag, attrs):
        self.open.append(tag)
        self.links += [value for _, value in attrs]

    def handle_endtag(self, tag):
        require(self.open and self.open.pop() == tag, "unexpected end tag")

    def handle_data(self, data):
        self.text += data
        if not {"code", "a"} & set(self.open):
            self.pings += re.findall(r"\B@\w{5,}", data, re.ASCII)


class Ntfy(Service):
    kind = "ntfy"

    def address(self):
        return {"url": f"{self.url}my-secret-topic"}

    def too_soon(self, now):
        calls = enumerate(reversed(self._calls), 1)
        return any(count >= 60 + (now - at) // 5 for count, at in calls)

    def throttle(self, wait_s):
        return Answer({"code": 42901, "error": "limit reached: too many requests"}, status=429)

    def receipt(self, request, number):
        return {"id": f"n{number}"}

    def read(self, request, payload):
        require(request.path == "/ntfy/", "JSON goes to the root")
        require(payload["topic"] == "my-secret-topic", "wrong topic")
        require(len(payload["message"].encode()) <= 4096, "this would become an attachment")
        text = f"{payload['title']}\n{payload['message']}"
        return Received(text, re.findall(r"https://news\.example\S+", text), payload), None


SERVICES = (Slack, Discord, Telegram, Ntfy)
