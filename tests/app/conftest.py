import base64
import json
from html.parser import HTMLParser

import pytest

from yarps_sim.app import page
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.hosts.folder import Folder


class Element:
    def __init__(self, tag, attributes):
        self.tag, self.attributes, self.text, self.children = tag, dict(attributes), "", []

    def __getitem__(self, name):
        return self.attributes.get(name)


class Elements(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.all, self.open, self.text = [], [], ""
        self.feed(html)
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.all.append(element := Element(tag, attributes))
        for parent in self.open:
            parent.children.append(element)
        if tag != "input":
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        self.text += data
        for element in self.open:
            element.text += data


class GM:
    """Uses the page as its script does, by the words on it, without a browser."""

    def __init__(self, folder=None):
        self.folder, self.state, self.view = folder and Folder(folder), None, {}
        self.shelves = None
        self.do("show")

    def do(self, name, /, **details):
        return self.send({"do": name, **details})

    def send(self, action):
        message = {"state": self.state, "view": self.view, "shelves": self.shelves, "action": action}
        self.reply = json.loads(page.respond(json.dumps(message), self.folder))
        self.state, self.view, self.page = self.reply["state"], self.reply["view"], Elements(self.reply["html"])
        self.shelves = self.reply["shelves"] or self.shelves
        return self

    @property
    def draft(self):
        return Draft.from_json(self.state)

    @property
    def table(self):
        return self.draft.table

    def named(self, name, number=0, among=None):
        everything = (among or self.page).all
        labelled = {element["for"] for element in everything if element.tag == "label" and element.text == name}
        ticks = [
            own for label in everything if label.tag == "label" and label.text.strip() == name for own in label.children
        ]
        return [
            element
            for element in everything
            if element.tag in ("button", "input", "select", "textarea")
            and (
                name == (element["aria-label"] or element.text.strip())
                or element["id"] in labelled - {None}
                or element in ticks
            )
        ][number]

    def click(self, name, number=0, among=None, **more):
        return self.send(json.loads(self.named(name, number, among)["data-do"]) | more)

    def fill(self, name, value, number=0):
        element = self.named(name, number)
        if element.tag == "select":
            value = next(option["value"] for option in element.children if option.text == value)
        sender = (
            element
            if element["data-do"]
            else next(f for f in self.page.all if f.tag == "form" and element in f.children)
        )
        return self.send(json.loads(sender["data-do"]) | {element["name"] or "value": value})

    def mistake_beside(self, name, number=0):
        about = self.named(name, number)["aria-describedby"]
        return next(
            element.text for element in self.page.all if element["id"] == about and element["class"] == "mistake"
        )

    def choose(self, action, files, **more):
        encoded = {
            name: base64.b64encode(own.encode() if isinstance(own, str) else own).decode()
            for name, own in files.items()
        }
        return self.do(action, files=encoded, **more)

    def answer(self, slot, is_rough=False):
        filler = "verdict" if slot.startswith("verdict") else slot
        job = next(job for job in self.reply["jobs"] if (job["slot"], bool(job["look"])) == (filler, is_rough))
        return Elements(json.loads(page.respond(json.dumps({"state": self.state, "job": job})))["slots"][slot])

    def download(self):
        return self.do("download", name="saved").reply["download"]["text"]


@pytest.fixture
def gm(tmp_path):
    """On the first example, with a folder, and with few fights in each answer."""
    return GM(tmp_path).do("set", at=[], key=["runs"], kind="amount", gives=None, value="500")
