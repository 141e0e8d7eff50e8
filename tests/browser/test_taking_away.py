import csv
import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from explorer.figures.base.style import MARK
from explorer.hosts.cli import main


@pytest.mark.parametrize("stage", ["cross-attention", "tokens"])
def test_a_picture_saves_as_svg_and_png(visit, stage):
    visitor = visit(stage=stage)
    assert "好き" in list(ElementTree.fromstring(visitor.save("svg")).itertext())
    image = Image.open(io.BytesIO(visitor.save("png"))).convert("RGB")
    assert image.width > 1200 and len(image.getcolors(1_000_000)) > 100


@pytest.mark.parametrize("stage", ["cross-attention", "tokens"])
def test_a_saved_picture_carries_the_mark_of_a_changed_run(visit, show, stage):
    def marked_pixels():
        image = np.array(Image.open(io.BytesIO(visitor.save("png"))).convert("RGB"))
        return (image == tuple(bytes.fromhex(MARK[1:]))).all(-1).sum()

    changes = {"off": "ffn,cross.3.2,cross.1.1", "target": "Hello."}  # more than a line
    visitor = visit(stage=stage, lang="ja", **changes)
    mark = show("ja", **changes).mark
    written = "".join(ElementTree.fromstring(visitor.save("svg")).itertext())
    assert "FFN" in mark and "".join(mark.split()) in "".join(written.split())
    assert marked_pixels() > 1000
    visitor.control("reset")
    assert marked_pixels() == 0


def test_the_numbers_and_the_trace_save(visit, cats):
    visitor = visit(stage="encoder-attention", layer=1, head=1)
    header, *rows = csv.reader(io.StringIO(visitor.save("csv").decode("utf-8-sig")))
    assert header[1:] == cats.source_tokens
    weights = cats.trace.encoder.layers[0].self_attention.weights[0]
    np.testing.assert_allclose(np.array([row[1:] for row in rows], float), weights, atol=1e-5)
    np.testing.assert_allclose(
        np.load(io.BytesIO(visitor.save("npz")))["logits"], cats.trace.logits, atol=1e-4
    )


def test_the_handout_works_offline_and_prints(visit, tmp_path):
    visitor, text = visit(lang="ja"), "a </script><b> & $5 $6"
    (tmp_path / "button.html").write_bytes(visitor.save("html"))
    main(["export", text, "--out", str(tmp_path / "command.html")])
    visitor.page.context.set_offline(True)
    for name, words in (("button", "私は猫が好きです。"), ("command", text)):
        visitor.page.goto((tmp_path / f"{name}.html").as_uri())
        assert words in visitor.text(".sentence")
        assert (
            visitor.page.locator("section").count()
            == visitor.page.locator(".js-plotly-plot, .picture > svg").count()
            == 16
        )
    assert 7 <= visitor.page.pdf().count(b"/Type /Page\n") <= 10
