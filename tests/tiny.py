"""Tiny random checkpoints, written by `transformers` itself, in every layout that we read."""

import io
import json
import random

import sentencepiece
import torch
import transformers

TEXT = "the cat dog saw a bird sings and runs home where is who brought two red fish in water"
WORDS = TEXT.split()
VOCAB = 60

MARIAN = {
    "marian": {},
    "marian-opus": {"activation_function": "swish", "half": True, "codes": True},
    "marian-separate": {"share_encoder_decoder_embeddings": False, "decoder_layers": 3},
    "marian-untied": {"tie_word_embeddings": False, "activation_function": "gelu", "scale_embedding": False},
    "marian-sharded": {"sharded": True},
    "marian-bin": {"bin": True},
}
T5 = {
    "t5": {},
    "t5-flan": {
        "feed_forward_proj": "gated-gelu",
        "tie_word_embeddings": False,
        "num_layers": 3,
        "num_decoder_layers": 2,
    },
    "t5-fast-tokenizer": {"fast": True},
    "t5-sharded-half": {"sharded": True, "half": True},
    "t5-bin": {"bin": True},
}
NAMES = [*MARIAN, *T5]


def sentences(count, seed=0):
    rng = random.Random(seed)
    return [" ".join(rng.choices(WORDS, k=rng.randint(2, 7))) + "." for _ in range(count)]


def build(name, folder):
    folder.mkdir(parents=True)
    torch.manual_seed(NAMES.index(name))
    options = dict((MARIAN | T5)[name])
    layout = {key: options.pop(key, False) for key in ("half", "codes", "sharded", "bin", "fast")}
    model = (
        _marian(folder, options, layout["codes"]) if name in MARIAN else _t5(folder, options, layout["fast"])
    )
    with torch.no_grad():  # norms and biases too, whose initial values would hide a wrong mapping
        for key, tensor in model.state_dict().items():
            if "embed_positions" not in key:
                tensor.normal_(1.0 if "norm.weight" in key else 0.0, 0.25)
    if layout["half"]:
        model.half()
    model.save_pretrained(folder, max_shard_size="8KB" if layout["sharded"] else "1GB")
    if layout["bin"]:
        (folder / "model.safetensors").unlink()
        torch.save(model.state_dict(), folder / "pytorch_model.bin")
    return folder


def reference(folder):
    """The model and tokenizer of `transformers`, in float32."""
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(
        folder, dtype=torch.float32, attn_implementation="eager"
    )
    return model.eval(), transformers.AutoTokenizer.from_pretrained(folder, split_special_tokens=True)


def _spm(size, seed=0, **ids):
    file = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sentences(200, seed)),
        model_writer=file,
        vocab_size=size,
        hard_vocab_limit=False,
        minloglevel=2,
        **ids,
    )
    return file.getvalue()


def _marian(folder, options, codes):
    separate = options.get("share_encoder_decoder_embeddings") is False
    pieces = {}
    for side, size in (("source", 45), ("target", 34)):
        (folder / f"{side}.spm").write_bytes(model := _spm(size))
        spm = sentencepiece.SentencePieceProcessor(model_proto=model)
        pieces[side] = {spm.id_to_piece(i) for i in range(3, len(spm))}

    def numbered(pieces):  # unlike SentencePiece's own numbering
        return {piece: i for i, piece in enumerate(["</s>", "<unk>", "<pad>", *sorted(pieces)])}

    source = numbered(
        pieces["source"] | (set() if separate else pieces["target"]) | ({">>fr<<"} if codes else set())
    )
    target = numbered(pieces["target"]) if separate else source
    files = {
        "vocab": source,
        "tokenizer_config": {"tokenizer_class": "MarianTokenizer", "separate_vocabs": separate},
    }
    for name, document in (files | ({"target_vocab": target} if separate else {})).items():
        (folder / f"{name}.json").write_text(json.dumps(document))

    sizes = {
        f"{stack}_{size}": n
        for stack in ("encoder", "decoder")
        for size, n in (("layers", 2), ("attention_heads", 4), ("ffn_dim", 24))
    }
    special = {"pad_token_id": 2, "eos_token_id": 0, "decoder_start_token_id": 2, "forced_eos_token_id": None}
    settings = sizes | special | {"activation_function": "relu", "scale_embedding": True} | options
    config = transformers.MarianConfig(
        vocab_size=len(source),
        decoder_vocab_size=len(target),
        d_model=16,
        max_position_embeddings=128,
        **settings,
    )
    model = transformers.MarianMTModel(config)
    model.generation_config.bad_words_ids = [[2]]
    return model


def _t5(folder, options, fast):
    (folder / "spiece.model").write_bytes(_spm(45, pad_id=0, eos_id=1, unk_id=2, bos_id=-1))
    (folder / "tokenizer_config.json").write_text(
        json.dumps({"tokenizer_class": "T5Tokenizer", "extra_ids": 4})
    )
    if fast:
        transformers.AutoTokenizer.from_pretrained(folder).save_pretrained(folder)
        (folder / "spiece.model").unlink()
    sizes = {"d_model": 16, "d_kv": 6, "d_ff": 24, "num_layers": 2, "num_heads": 3}
    buckets = {"relative_attention_num_buckets": 8, "relative_attention_max_distance": 12}
    model = transformers.T5ForConditionalGeneration(
        transformers.T5Config(vocab_size=VOCAB, decoder_start_token_id=0, **sizes | buckets | options)
    )
    if options.get("tie_word_embeddings") is False:
        model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.detach().clone())
    return model
