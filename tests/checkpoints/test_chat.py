"""A chat model's template: the same ids as in `transformers`, with the user's words kept as text."""

import json
import shutil

import pytest
import transformers

import explorer
from explorer.checkpoints.vocabulary.chat import chatting
from explorer.hosts.cli import main
from explorer.tasks import CHAT
from tests.conftest import from_hub, refusal
from tests.model.test_one_stack import large_download

LINES = (
    "{% for m in messages %}{{ eos_token }}{{ m.role }}\n{{ m.content }}{{ eos_token }}\n{% endfor %}bird\n"
)
BRACKETS = "[the] {{ messages[0].content }} [a]"
HEADINGS = "{{ bos_token }}the\n\n### who:\n{{ messages[0].content }}\n\n### bird:\n</s>"
TIGHT = "</s>{{ messages[0].content | trim }}{% generation %}s{% endgeneration %}"
MESSAGES = ["the cat saw", "where is 猫?", "!", "\n the dog ", "a\n\n"]


@pytest.fixture
def with_template(tiny_folder, tmp_path):
    def make(template, own_file=False, name="llama"):
        folder = shutil.copytree(tiny_folder(name), tmp_path / "chat")
        settings = json.loads((folder / "tokenizer_config.json").read_text())
        (folder / "chat_template.jinja").unlink(missing_ok=True)
        if own_file:
            (folder / "chat_template.jinja").write_text(template)
        else:
            (folder / "tokenizer_config.json").write_text(json.dumps(settings | {"chat_template": template}))
        return explorer.load(folder)

    return make


def assert_same_ids(checkpoint):
    theirs = transformers.AutoTokenizer.from_pretrained(checkpoint.folder)
    for text in MESSAGES:
        chat = theirs.apply_chat_template([{"role": "user", "content": text}], add_generation_prompt=True)
        tokenizer = chatting(checkpoint).source
        assert tokenizer.encode(text) == chat["input_ids"], text
        assert len(chat["input_ids"]) == len(tokenizer.opening + tokenizer.tokens(text) + tokenizer.closing)
        assert len(chat["input_ids"]) == len(tokenizer.text_labels(text))


@pytest.mark.parametrize(("template", "own_file"), [(LINES, False), (BRACKETS, True)])
def test_the_ids_equal_the_reference(with_template, template, own_file):
    assert_same_ids(with_template(template, own_file))


@pytest.mark.parametrize("template", [HEADINGS, TIGHT, BRACKETS, [{"name": "default", "template": TIGHT}]])
@pytest.mark.parametrize("name", ["gpt2-unigram", "llama-older", "llama3"])
def test_they_do_with_every_kind_of_tokenizer(with_template, name, template):
    assert_same_ids(with_template(template, name=name))


@pytest.mark.parametrize("name", ["qwen3", "llama3"])
def test_and_with_the_newer_templates(tiny_folder, name):
    assert_same_ids(explorer.load(tiny_folder(name)))


@pytest.mark.slow
@large_download
def test_so_do_those_of_the_listed_model():
    assert_same_ids(from_hub(CHAT.default_model))


@pytest.mark.parametrize(("name", "template"), [("llama", LINES), ("gpt2-unigram", TIGHT)])
def test_a_typed_special_token_stays_text(with_template, name, template):
    tokenizer = chatting(with_template(template, name=name)).source
    assert tokenizer.special_ids & set(tokenizer.opening)
    for text in ("a<|endoftext|>b</s>", tokenizer.before):
        assert not tokenizer.special_ids & set(tokenizer.encode(text, framed=False))


@pytest.mark.parametrize(
    "template",
    ["{{ messages.__class__.__mro__[1] }}", "{% if", "no message", "{{ messages[0].content | upper }}"],
)
def test_a_template_that_cannot_be_used_gets_one_line(with_template, template):
    checkpoint = with_template(template)
    assert (
        refusal(chatting, checkpoint).key == "bad_chat_template" and explorer.run(checkpoint, "a").output_ids
    )


def test_generate_adds_the_template_only_for_a_chat(with_template, tmp_path, capsys):
    checkpoint, lines = with_template(LINES), tmp_path / "in.txt"
    lines.write_text("the cat\n")
    for task in ("continue", "chat"):
        main(["generate", str(lines), "--model", str(checkpoint.folder), "--task", task, "--max-tokens", "6"])
    expected = [explorer.run(one, "the cat", max_tokens=6).text for one in (checkpoint, chatting(checkpoint))]
    assert capsys.readouterr().out.splitlines() == expected and expected[0] != expected[1]


def test_the_picker_and_the_picture_open_the_same_layer(show):
    in_detail = show(task="chat", model="", stage="masked-attention").scene.place.layer
    assert show(task="chat", model="", stage="decoder-output", part="layers").scene.place.layer == in_detail
