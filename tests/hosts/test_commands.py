import socket
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import explorer
from explorer.hosts.cli import main
from explorer.hosts.notebook.learned import plan_from
from explorer.training.lab.learning import learning
from explorer.training.lab.snapshots import write_snapshot
from tests.conftest import ROOT, SENTENCE, command


def test_generate_reads_a_windows_file_in_any_locale(bundled):
    lines = [SENTENCE, "", "Where is the station?", "　", "Привет"]
    result = command(
        "generate",
        stdin="\r\n".join(lines).encode("utf-8-sig"),
        PYTHONIOENCODING="cp932",
        LC_ALL="C",
        PYTHONUTF8="0",
    )
    assert result.stdout.decode().splitlines() == [
        explorer.run(bundled, line).text if line.strip() else "" for line in lines
    ]
    assert result.returncode == 0 and result.stderr.decode().startswith(
        "Line 5: This model does not know the script"
    )


def test_generate_with_beams_and_switches(bundled, tmp_path, capsys):
    (file := tmp_path / "lines.txt").write_text("Birds sing.\n")
    main(["generate", str(file), "--beams", "3", "--off", "cross.3.1", "--off", "scaling"])
    expected = explorer.run(bundled, "Birds sing.", beams=3, off=["cross.3.1", "scaling"])
    assert capsys.readouterr().out.strip() == expected.text


@pytest.mark.parametrize(
    ("second", "says"), [(("猫" * 300).encode(), "64 tokens"), ("猫".encode("cp932"), "UTF-8")]
)
def test_generate_names_the_line_that_it_refuses(cats, second, says, tmp_path, capsys):
    (file := tmp_path / "lines.txt").write_bytes(SENTENCE.encode() + b"\n" + second + b"\nmore\n")
    with pytest.raises(SystemExit) as ending:
        main(["generate", str(file)])
    assert "ine 2" in ending.value.code and says in ending.value.code
    assert capsys.readouterr().out.splitlines() == [cats.text]


@pytest.mark.slow
def test_generate_answers_each_line_at_once_and_ends_quietly_on_a_closed_pipe(cats):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [sys.executable, "-m", "explorer", "generate"], cwd=ROOT, bufsize=0, **pipes
    ) as process:
        process.stdin.write(f"{SENTENCE}\n".encode())
        assert process.stdout.readline().decode().strip() == cats.text
        process.stdout.close()
        process.stdin.write(b"Birds sing.\n")
        assert process.wait(60) == 0 and process.stderr.read() == b""


def test_trace_saves_the_public_arrays(bundled, tmp_path):
    main(["trace", SENTENCE, "--out", str(tmp_path / "t.npz"), "--target", "I love dogs.", "--off", "ffn"])
    run, saved = (
        explorer.run(bundled, SENTENCE, target="I love dogs.", off="ffn"),
        np.load(tmp_path / "t.npz"),
    )
    encoder, decoder = run.trace.encoder.layers[0], run.trace.decoder.layers[2]
    expected = {
        "source_ids": run.trace.source_ids,
        "decoder_ids": run.trace.decoder_ids,
        "logits": run.trace.logits,
        "encoder.0.self_attention.weights": encoder.self_attention.weights,
        "encoder.0.output": encoder.output,
        "decoder.2.self_attention.weights": decoder.self_attention.weights,
        "decoder.2.cross_attention.weights": decoder.cross_attention.weights,
        "decoder.2.output": decoder.output,
    }
    for name, tensor in expected.items():
        np.testing.assert_array_equal(saved[name], tensor.numpy())
    assert all(saved[name].dtype != object for name in saved) and saved["off"].tolist() == ["ffn"]


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["trace", "", "--out", "x.npz"], "Type a sentence"),
        (["trace", "a", "--out", "no/such/folder/x.npz"], "x.npz"),
        (["trace", "a", "--out", "x.npz", "--off", "wings"], "future-mask"),
        (["generate", "--off", "cross.9.1"], "3 layers of 4 heads"),
        (["generate", "--beams", "0"], "from 1 to 16"),
        (["generate", "--model", "./nowhere"], "no model folder"),
        (["serve", "--port", "70000"], "70000"),
        (["evaluate", "nothing.tsv"], "nothing.tsv"),
        (
            ["export", "猫だ。", "犬だ。", "--question", "何？", "--kind", "lesson", "--out", "x"],
            "--passages",
        ),
    ],
)
def test_a_mistake_gets_one_line(arguments, says, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as ending:
        main(arguments)
    assert says in ending.value.code and "\n" not in ending.value.code


@pytest.mark.parametrize("reader", ["AutoModelForSeq2SeqLM", "MarianMTModel"])
def test_transformers_refuses_a_lab_model_with_parts_left_out(reader, tmp_path):
    import transformers

    untrained = next(learning(plan_from("reverse", "ffn")))
    write_snapshot(untrained, tmp_path)
    with pytest.raises(ValueError, match=r"marian_ablated|left_out"):
        getattr(transformers, reader).from_pretrained(tmp_path)
    assert explorer.load(tmp_path).left_out == untrained.plan.off


def test_a_wrong_flag_gets_one_line():
    assert len(command("generate", "--beams", "many").stderr.splitlines()) == 1


def test_serve_names_a_port_in_use():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match="in use"):
        main(["serve", "--port", str(taken.getsockname()[1])])


def test_share_opens_the_server_and_shows_its_address(monkeypatch, capsys):
    from explorer.hosts.cli import serve
    from explorer.hosts.server.invitation import print_invitation

    started = []

    def app(script, routes, middleware, lifespan):
        return SimpleNamespace(run=lambda config: started.append((config, lifespan.__self__.settings)))

    monkeypatch.setattr(serve.st, "App", app)
    monkeypatch.setattr(serve.sys, "argv", [])
    monkeypatch.setattr(serve, "_check_port", lambda host, port: None)
    monkeypatch.setattr(serve, "room_addresses", lambda: ["192.0.2.7"])
    main([])
    main(["serve", "--share", "--port", "8000"])
    assert [config["server.address"] for config, _ in started] == ["127.0.0.1", "0.0.0.0"]
    assert started[0][1].addresses == ()
    print_invitation(started[1][1].room_urls(started[1][0]["server.port"], ""))
    shown = capsys.readouterr().out
    assert "http://192.0.2.7:8000" in shown and "█" in shown
