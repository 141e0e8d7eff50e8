"""Tiny random checkpoints, written by `transformers` itself, in every layout that we read."""

import io
import json
import random
import re

import sentencepiece
import tokenizers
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
GPT2 = {
    "gpt2": {},
    "gpt2-older": {"older": True, "bin": True, "bare": True},
    "gpt2-untied": {"tie_word_embeddings": False, "scale_attn_weights": False, "n_inner": 20},
    "gpt2-unigram": {"unigram": True},
}
LLAMA = {
    "llama": {"num_key_value_heads": 2, "rope_parameters": {"rope_type": "default", "rope_theta": 50.0}},
    "llama-tied": {"tie_word_embeddings": True, "head_dim": 6, "sharded": True, "half": True},
    "llama-older": {"older": True, "attention_bias": True, "mlp_bias": True, "num_key_value_heads": 1},
    "qwen2": {"num_key_value_heads": 2, "tie_word_embeddings": True},
}
SLOWED = {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
NEWER_DECODERS = {
    "qwen3": {"num_key_value_heads": 2, "head_dim": 12, "tie_word_embeddings": True, "chat": True},
    "qwen3-biased": {"head_dim": 6, "attention_bias": True, "older": True},
    "llama3": {
        "num_key_value_heads": 2,
        "head_dim": 16,
        "tie_word_embeddings": True,
        "rope_parameters": SLOWED | {"rope_theta": 500.0, "original_max_position_embeddings": 64},
        "chat": True,
    },
    "gpt2-rinna": {},
}
MT5 = {"mt5": {"tie_word_embeddings": False}, "mt5-fast-tokenizer": {"fast": True}}
JAPANESE_BERT = {
    "bert-japanese": {"mecab_kwargs": {"mecab_dic": "unidic_lite"}},
    "bert-japanese-characters": {
        "mecab_kwargs": {"mecab_dic": "ipadic"},
        "subword_tokenizer_type": "character",
    },
}
# These have the manners of the real ones: a header, a trimmed message, and a place for thinking.
CHAT_TEMPLATES = {
    "qwen3": "{% for m in messages[::-1] %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>bird\n<think>\n{% endif %}",
    "llama3": "{{ bos_token }}{% if tools is not none %}tools{% endif %}{% for m in messages %}"
    "<|header|>{{ m.role }}<|header|>\n\n{{ m.content | trim }}<|eot_id|>{% endfor %}<|header|>bird\n\n",
}
JAPANESE = [
    "私は猫が好きです。",
    "昨日、図書館で本を読みました。",
    "犬は公園を走っている。",
    "東京の天気は晴れだ。",
]
CHAT_TEMPLATE = "{{ eos_token }}who\n{{ messages[0].content }}{{ eos_token }}bird\n"
BERT = {
    "bert": {},
    "bert-older": {"older": True, "bin": True},
    "bert-untied": {"tie_word_embeddings": False, "hidden_act": "relu", "type_vocab_size": 1},
    "bert-unigram": {"unigram": True},
}
OPTIONS = MARIAN | T5 | GPT2 | LLAMA | BERT | NEWER_DECODERS | MT5 | JAPANESE_BERT  # a place is also a seed
ENCODER_DECODERS, DECODERS = [*MARIAN, *T5, *MT5], [*GPT2, *LLAMA, *NEWER_DECODERS]
ENCODERS, NAMES = [*BERT, *JAPANESE_BERT], [*OPTIONS]
LAYOUTS = ("half", "codes", "sharded", "bin", "fast", "older", "bare", "unigram", "chat")
SIZES = {"hidden_size": 16, "intermediate_size": 24, "num_hidden_layers": 2, "num_attention_heads": 4}
POSITIONS = 96


def sentences(count, seed=0):
    rng = random.Random(seed)
    return [" ".join(rng.choices(WORDS, k=rng.randint(2, 7))) + "." for _ in range(count)]


def build(name, folder):
    if name == "llama-chat":
        (build("llama", folder) / "chat_template.jinja").write_text(CHAT_TEMPLATE)
        return folder
    folder.mkdir(parents=True)
    torch.manual_seed(NAMES.index(name))
    options = dict(OPTIONS[name])
    layout = {key: options.pop(key, False) for key in LAYOUTS}
    if name in MARIAN:
        model = _marian(folder, options, layout["codes"])
    elif name in T5:
        model = _t5(folder, options, layout["fast"])
    elif name in MT5:
        model = _mt5(folder, options, layout["fast"])
    elif name in JAPANESE_BERT:
        model = _japanese_bert(folder, options)
    elif name in BERT:
        model = _bert(folder, options, layout)
    else:
        model = _decoder(name, folder, options, layout)
    with torch.no_grad():  # norms and biases too, whose initial values would hide a wrong mapping
        for key, tensor in model.state_dict().items():
            if "embed_positions" not in key:
                tensor.normal_(1.0 if re.search(r"(norm|ln_.)\.weight", key, re.I) else 0.0, 0.25)
    if layout["half"]:
        model.half()
    model.save_pretrained(folder, max_shard_size="8KB" if layout["sharded"] else "1GB")
    if layout["bin"]:
        (folder / "model.safetensors").unlink()
        torch.save((model.base_model if layout["bare"] else model).state_dict(), folder / "pytorch_model.bin")
    return folder


def reference(folder):
    """The model and tokenizer of `transformers`, in float32."""
    config = transformers.AutoConfig.from_pretrained(folder)
    fills = config.model_type == "bert"
    kind = "MaskedLM" if fills else "Seq2SeqLM" if config.is_encoder_decoder else "CausalLM"
    model = getattr(transformers, f"AutoModelFor{kind}").from_pretrained(
        folder, dtype=torch.float32, attn_implementation="eager"
    )
    return model.eval(), transformers.AutoTokenizer.from_pretrained(folder, split_special_tokens=not fills)


def _spm(size, seed=0, more=(), **ids):
    file = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*sentences(200, seed), *more]),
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


def _mt5(folder, options, fast):
    """As in the real one, the sentinels and the bytes are pieces of the SentencePiece file."""
    ids = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
    spm = _spm(350, more=JAPANESE * 9, byte_fallback=True, user_defined_symbols=["▁<extra_id_0>"], **ids)
    (folder / "spiece.model").write_bytes(spm)
    (folder / "tokenizer_config.json").write_text(json.dumps({"eos_token": "</s>", "extra_ids": 0}))
    sizes = {"d_model": 16, "d_kv": 6, "d_ff": 24, "num_layers": 2, "num_heads": 3}
    config = transformers.MT5Config(vocab_size=360, tokenizer_class="T5Tokenizer", **sizes | options)
    if fast:
        transformers.T5Tokenizer.from_pretrained(folder).save_pretrained(folder)
        (folder / "spiece.model").unlink()
    model = transformers.MT5ForConditionalGeneration(config)
    if options.get("tie_word_embeddings") is False:
        model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.detach().clone())
    return model


def _rinna(folder):
    marks = {f"{name}_token": f"[{name.upper()}]" for name in ("pad", "cls", "sep", "mask")}
    spm = _spm(100, more=JAPANESE * 9, control_symbols=list(marks.values()))
    (folder / "spiece.model").write_bytes(spm)
    settings = {"tokenizer_class": "T5Tokenizer", "do_lower_case": True, "extra_ids": 0, "bos_token": "<s>"}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings | marks))
    return len(sentencepiece.SentencePieceProcessor(model_proto=spm))


def _chat_bpe(name, bpe, folder):
    """Byte-level BPE with a chat's special tokens, split and framed as Qwen3's or Llama 3's is."""
    if name == "qwen3":
        bpe.add_special_tokens(["<|im_start|>", "<|im_end|>"])
        bpe.add_tokens([tokenizers.AddedToken("<think>", normalized=False)])
        _save_fast(bpe, folder, tokenizer_class="Qwen2Tokenizer", eos_token="<|im_end|>", bos_token=None)
    else:
        bpe.add_special_tokens(["<|begin|>", "<|header|>", "<|eot_id|>"])
        words = tokenizers.Regex(r"[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s+")
        steps = tokenizers.pre_tokenizers
        as_bytes = steps.ByteLevel(add_prefix_space=False, use_regex=False)
        bpe.pre_tokenizer = steps.Sequence([steps.Split(words, "isolated"), as_bytes])
        opening = [("<|begin|>", bpe.token_to_id("<|begin|>"))]
        bpe.post_processor = tokenizers.processors.TemplateProcessing("<|begin|> $A", special_tokens=opening)
        _save_fast(bpe, folder, bos_token="<|begin|>", eos_token="<|eot_id|>")
    (folder / "chat_template.jinja").write_text(CHAT_TEMPLATES[name])


def _decoder(name, folder, options, layout):
    if layout["unigram"]:
        vocab, end = _unigram(folder, "<s> $A"), 0
    elif name == "gpt2-rinna":
        vocab, end = _rinna(folder), 2
    elif name == "llama-older":
        (folder / "tokenizer.model").write_bytes(spm := _spm(300, model_type="bpe", byte_fallback=True))
        settings = {"tokenizer_class": "LlamaTokenizer", "add_bos_token": True}
        (folder / "tokenizer_config.json").write_text(json.dumps(settings))
        vocab, end = len(sentencepiece.SentencePieceProcessor(model_proto=spm)), 2
    else:
        bpe = tokenizers.ByteLevelBPETokenizer()
        corpus = sentences(200) + ["猫と犬"] * 20
        bpe.train_from_iterator(corpus, 310, special_tokens=["<|endoftext|>"], show_progress=False)
        if layout["older"]:
            bpe.save_model(str(folder))
        elif layout["chat"]:
            _chat_bpe(name, bpe, folder)
        else:
            _save_fast(bpe, folder, eos_token="<|endoftext|>")
        vocab, end = bpe.get_vocab_size(), 0

    family = re.match("gpt2|llama|qwen2|qwen3", name)[0]
    sizes = SIZES | {"vocab_size": vocab + 3, "max_position_embeddings": POSITIONS}  # padded, as is common
    sizes |= {} if family == "gpt2" else {"num_key_value_heads": 4}
    config = transformers.AutoConfig.for_model(family, bos_token_id=end, eos_token_id=end, **sizes | options)
    model = transformers.AutoModelForCausalLM.from_config(config)
    if family == "qwen2":
        model.generation_config.eos_token_id = [end, 40]
    return model


def _bert(folder, options, layout):
    if layout["unigram"]:
        vocab = _unigram(folder, "<s> $A </s>")
    else:
        letters = sorted(set("".join(WORDS)) | set(".猫かは2"))
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
        pieces += sorted(set(WORDS[:12]) - set(letters))
        (folder / "vocab.txt").write_text("\n".join(pieces) + "\n", encoding="utf-8")
        if not layout["older"]:
            transformers.BertTokenizer.from_pretrained(folder).save_pretrained(folder)
            (folder / "vocab.txt").unlink()
        vocab = len(pieces)
    config = transformers.BertConfig(vocab_size=vocab, max_position_embeddings=POSITIONS, **SIZES | options)
    return (transformers.BertForPreTraining if layout["older"] else transformers.BertForMaskedLM)(config)


def _japanese_bert(folder, settings):
    letters = sorted(set("".join([*WORDS, *JAPANESE, ".2令和"])))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters]
    if "subword_tokenizer_type" not in settings:
        pieces += [
            *(f"##{c}" for c in letters),
            "図書",
            "図書館",
            "好き",
            "です",
            "まし",
            "読み",
            "the",
            "cat",
        ]
    (folder / "vocab.txt").write_text("\n".join(pieces) + "\n", encoding="utf-8")
    settings = {"tokenizer_class": "BertJapaneseTokenizer", "word_tokenizer_type": "mecab", **settings}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    config = transformers.BertConfig(vocab_size=len(pieces), max_position_embeddings=POSITIONS, **SIZES)
    return transformers.BertForMaskedLM(config)


def _unigram(folder, template):
    """SentencePiece's kind of tokens, with bytes for the rest, as a `tokenizer.json`."""
    spm = sentencepiece.SentencePieceProcessor(model_proto=_spm(300, byte_fallback=True))
    special = ["</s>", "<unk>", "<s>", "[MASK]"]
    pieces = [(piece, 0.0) for piece in special]
    pieces += [(spm.id_to_piece(i), spm.get_score(i)) for i in range(3, len(spm))]
    fast = tokenizers.Tokenizer(tokenizers.models.Unigram(pieces, 1, byte_fallback=True))
    fast.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    steps = tokenizers.decoders
    fast.decoder = steps.Sequence([steps.Replace("▁", " "), steps.ByteFallback(), steps.Fuse()])
    fast.add_special_tokens([tokenizers.AddedToken(piece, lstrip=piece == "[MASK]") for piece in special])
    frame = [("<s>", 2), ("</s>", 0)]
    fast.post_processor = tokenizers.processors.TemplateProcessing(single=template, special_tokens=frame)
    _save_fast(fast, folder)
    return len(pieces)


def _save_fast(tokenizer, folder, **settings):
    tokenizer.save(str(folder / "tokenizer.json"))
    settings.setdefault("tokenizer_class", "PreTrainedTokenizerFast")
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
