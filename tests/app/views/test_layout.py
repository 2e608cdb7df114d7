"""Every state of the page is fit for a screen reader, and shows neither TOML nor a path."""

import re

import pytest

VIEWS = [
    {"tab": "build", "open": ["party", 0], "picker": ["party"]},
    {"pasting": True},
    *({"tab": tab} for tab in ("balance", "story", "rules", "card")),
    *({"dialog": dialog} for dialog in ("new", "open", "save", "share")),
]


@pytest.mark.parametrize("name", ["coven", "long-day", "bandits"])
def test_every_control_has_a_name_and_every_id_is_its_own(gm, name):
    gm.do("open_example", name=name)
    for view in VIEWS:
        elements = gm.do("show", **view).page.all
        labels = [own for own in elements if own.tag == "label"]
        for own in elements:
            if own.tag in ("input", "select", "textarea", "button"):
                is_labelled = any(
                    own in label.children or (own["id"] and label["for"] == own["id"]) for label in labels
                )
                assert own["aria-label"] or is_labelled or (own.tag == "button" and own.text.strip()), own.attributes
        ids = [own["id"] for own in elements if own["id"]]
        assert len(ids) == len(set(ids))
        assert not re.search(r"(?i)toml|\[\w+\.|--set|`", gm.page.text) and str(gm.folder.path) not in gm.reply["html"]
