"""An invented EDGAR: a list of latest filings that pages, a ticker map and submissions."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from xml.sax.saxutils import escape

from tests.fakes.server import Answer

LIST = "/cgi-bin/browse-edgar"
MAP = "/files/company_tickers.json"
DOCUMENTS = "/Archives/*"
NVIDIA = ("NVIDIA CORP", 1045810)
BYSTANDER = ("Bystander Mills Inc", 777)


@dataclass
class Line:
    form: str
    name: str
    cik: int
    role: str
    accession: str
    at: datetime
    items: tuple

    @property
    def path(self):
        return f"/Archives/edgar/data/{self.cik}/{self.accession.replace('-', '')}/{self.accession}"

    def atom(self):
        items = "".join(f"<br>Item {number}: A caption" for number in self.items)
        return (
            f"<entry><title>{self.form} - {escape(self.name)} ({self.cik:010}) ({self.role})"
            f'</title><link href="https://www.sec.gov{self.path}-index.htm"/>'
            f'<summary type="html">{escape(f"<b>AccNo:</b> {self.accession} {items}")}</summary>'
            f"<updated>{self.at.isoformat()}</updated>"
            f"<id>urn:tag:sec.gov,2008:accession-number={self.accession}</id></entry>"
        )


class Edgar:
    def __init__(self, server, page_size=10):
        self.server, self.page_size, self.lines = server, page_size, []
        self.url = server.serve(LIST, self.page) + "?action=getcurrent&start=0&output=atom"
        server.serve(MAP, {"0": {"cik_str": 4242, "ticker": "ZZZQ-B", "title": "Quillon Corp"}})

    def file(self, form, company=NVIDIA, *, role="Filer", by=None, items=(), text=None, at=None):
        """Put a filing on top of the list. `by` is the insider or holder, whose line is first."""
        at = at or datetime.now(UTC).replace(microsecond=0) - timedelta(minutes=1)
        accession = f"0009999999-26-{len(self.lines):06}"
        line = Line(form, *company, role, accession, at, items)
        self.lines.insert(0, line)
        if by:
            other_role = "Reporting" if role == "Issuer" else "Filed by"
            self.lines.insert(0, Line(form, *by, other_role, accession, at, items))
        if text is not None:
            self.server.serve(f"{line.path}.txt", text)
        return line

    def bury(self, count):
        for _ in range(count):
            self.file("8-K", BYSTANDER)

    def page(self, request):
        start = int(request.query["start"])
        if start and start >= len(self.lines):
            return Answer("<html><title>SEC.gov | File Unavailable</title></html>", status=503)
        return atom(self.lines[start : start + self.page_size])

    def starts(self):
        return [int(request.query["start"]) for request in self.server.asked(LIST)]


def atom(lines):
    entries = "".join(line.atom() for line in lines)
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><title>Latest</title>{entries}</feed>'


def submission(*documents, header=""):
    """Each document is its type and its content."""
    parts = (
        f"<DOCUMENT>\n<TYPE>{kind}\n<FILENAME>x.htm\n<TEXT>\n{content}\n</TEXT>\n</DOCUMENT>\n"
        for kind, content in documents
    )
    return f"<SEC-DOCUMENT>\n<SEC-HEADER>\n{header}\n</SEC-HEADER>\n{''.join(parts)}"


def page_of(*paragraphs):
    return "<html><body>" + "".join(f"<p>{each}</p>" for each in paragraphs) + "</body></html>"


def form_4(*rows, owners=("Doe Jane",), extra=""):
    """Each row is a transaction code, a number of shares and a price."""
    people = "".join(
        f"<reportingOwner><rptOwnerName>{name}</rptOwnerName><isDirector>true</isDirector>"
        "</reportingOwner>"
        for name in owners
    )
    table = "".join(
        "<nonDerivativeTransaction><transactionDate><value>2026-06-08</value></transactionDate>"
        f"<transactionCode>{code}</transactionCode>"
        f"<transactionShares><value>{shares}</value></transactionShares>"
        f"<transactionPricePerShare><value>{price}</value></transactionPricePerShare>"
        "</nonDerivativeTransaction>"
        for code, shares, price in rows
    )
    return f"<ownershipDocument>{people}{table}{extra}</ownershipDocument>"
