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
CHAT_TEMPLATE = "{{ eos_token }}who\n{{ messages[0].content }}{{ eos_token }}bird\n"
BERT = {
    "bert": {},
    "bert-older": {"older": True, "bin": True},
    "bert-untied": {"tie_word_embeddings": False, "hidden_act": "relu", "type_vocab_size": 1},
    "bert-unigram": {"unigram": True},
}
ENCODER_DECODERS, DECODERS, ENCODERS = [*MARIAN, *T5], [*GPT2, *LLAMA], [*BERT]
NAMES = [*ENCODER_DECODERS, *DECODERS, *ENCODERS]
LAYOUTS = ("half", "codes", "sharded", "bin", "fast", "older", "bare", "unigram")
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
    options = dict((MARIAN | T5 | GPT2 | LLAMA | BERT)[name])
    layout = {key: options.pop(key, False) for key in LAYOUTS}
    if name in MARIAN:
        model = _marian(folder, options, layout["codes"])
    elif name in T5:
        model = _t5(folder, options, layout["fast"])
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


def _decoder(name, folder, options, layout):
    if layout["unigram"]:
        vocab, end = _unigram(folder, "<s> $A"), 0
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
        else:
            _save_fast(bpe, folder, eos_token="<|endoftext|>")
        vocab, end = bpe.get_vocab_size(), 0

    family = re.match("gpt2|llama|qwen2", name)[0]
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
    settings["tokenizer_class"] = "PreTrainedTokenizerFast"
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
