"""Every setting that `transformers` reads is honoured, harmless, ignored on purpose, or refused by name.

Each table gives a setting's verdict and a value to try it with. A setting that the tables lack fails a test.
"""

import dataclasses
import inspect
import json
import shutil
from functools import cache
from typing import NamedTuple

import pytest
import safetensors.torch
import torch
import transformers

import explorer
from explorer.checkpoints import families
from explorer.errors import Problem
from explorer.inference.batch import generate_all
from tests import tiny
from tests.conftest import refusal
from tests.tiers import sample

TEXT = " The cat  sings, zebra 猫が [MASK] ｃａｔ é 12"
STEPS = 6


class Verdicts(NamedTuple):
    honoured: dict  # it changes the result, as in `transformers`
    harmless: dict  # it changes nothing, there or here
    refused: dict
    read: dict  # sizes, limits and ids, which no other value suits: it changes what we read


def each(names, value=0.5):
    """The same value for each of these settings."""
    return dict.fromkeys(names.split(), value)


EVERY_CONFIG = Verdicts(
    honoured={},
    harmless={
        "transformers_version": "4.0.0",
        "output_hidden_states": True,
        "return_dict": True,
        "dtype": "bfloat16",  # we compute in float32, and so does the reference here
        "chunk_size_feed_forward": 1,
        "id2label": {"0": "a", "1": "b"},
        "label2id": {"a": 0, "b": 1},
        "problem_type": "regression",
        "use_cache": False,
    },
    refused={
        "quantization_config": {"quant_method": "gptq"},
        "per_layer_config": {"0": {"hidden_act": "relu"}},
        "pruned_heads": {"0": [1]},
    },
    read={},
)
CLASSIFIER = {"architectures": ["ForSequenceClassification"]}
IDS = each("pad_token_id bos_token_id eos_token_id", 7)  # generation_config.json overrides them
ALONE = CLASSIFIER | {"is_encoder_decoder": True}
T5 = Verdicts(
    honoured={
        "relative_attention_max_distance": 20,
        "layer_norm_epsilon": 0.5,
        "dense_act_fn": "silu",
    },
    harmless=each("dropout_rate initializer_factor classifier_dropout") | IDS | {"is_decoder": True},
    refused=CLASSIFIER | {"is_encoder_decoder": False, "is_causal": False},
    read=each("vocab_size d_model d_kv d_ff num_layers num_decoder_layers num_heads", 48)
    | each("relative_attention_num_buckets hidden_size num_attention_heads num_hidden_layers head_dim", 48),
)
ROTARY = Verdicts(
    honoured={
        "hidden_act": "gelu",
        "rms_norm_eps": 0.5,
        "rope_parameters": tiny.SLOWED | {"rope_theta": 30.0, "original_max_position_embeddings": 32},
        "rope_scaling": tiny.SLOWED,
    },
    harmless=each("initializer_range attention_dropout") | IDS,
    refused=ALONE
    | {
        "is_causal": False,
        "partial_rotary_factor": 0.5,
        "attention_chunk_size": 4,
        "use_sliding_window": True,
    }
    | {"layer_types": ["full_attention", "sliding_attention"]},
    read=each("vocab_size hidden_size intermediate_size num_hidden_layers head_dim", 48)
    | {"num_attention_heads": 2, "num_key_value_heads": 1}
    | {"max_position_embeddings": 48, "tie_word_embeddings": False},
)
QWEN = ROTARY._replace(
    harmless=ROTARY.harmless | {"sliding_window": 2, "max_window_layers": 0, "mlp_bias": True}
)
CONFIGS = {
    "marian": Verdicts(
        honoured={"activation_function": "gelu", "scale_embedding": False},
        harmless=each("dropout attention_dropout activation_dropout encoder_layerdrop decoder_layerdrop")
        | IDS
        | {"init_std": 0.5, "is_decoder": True, "architectures": ["MarianModel"]}
        | {"decoder_start_token_id": 7, "forced_eos_token_id": 7},
        refused=each("encoder_attention_heads decoder_attention_heads encoder_ffn_dim decoder_ffn_dim", 8)
        | {"num_attention_heads": 8, "is_encoder_decoder": False, "is_causal": False},
        read=each("vocab_size d_model hidden_size encoder_layers num_hidden_layers decoder_layers", 48)
        | {
            "max_position_embeddings": 48,
            "tie_word_embeddings": False,
            "share_encoder_decoder_embeddings": False,
        },
    ),
    "marian-separate": Verdicts({}, {}, {}, {"decoder_vocab_size": 99}),
    "t5": T5._replace(
        honoured=T5.honoured | {"scale_decoder_outputs": False},
        harmless=T5.harmless | {"feed_forward_proj": "gelu"},  # beside `dense_act_fn`; alone, see below
        read=T5.read | {"is_gated_act": True},
    ),
    "mt5": T5._replace(
        harmless=T5.harmless
        | {"feed_forward_proj": "relu", "decoder_start_token_id": 7, "scale_decoder_outputs": True}
        | {"tie_word_embeddings": False},
        read=T5.read | {"is_gated_act": False},
    ),
    "gpt2": Verdicts(
        honoured={"activation_function": "relu", "layer_norm_epsilon": 0.5, "scale_attn_weights": False},
        harmless=each("resid_pdrop embd_pdrop attn_pdrop initializer_range summary_first_dropout")
        | each("summary_use_proj summary_proj_to_labels", False)
        | IDS
        | {"summary_type": "mean", "summary_activation": "tanh", "reorder_and_upcast_attn": True},
        refused=ALONE
        | each("scale_attn_by_inverse_layer_idx add_cross_attention", True)
        | {"is_causal": False},
        read=each("vocab_size n_positions n_embd n_layer n_inner hidden_size num_hidden_layers", 48)
        | {
            "n_head": 2,
            "num_attention_heads": 2,
            "max_position_embeddings": 48,
            "tie_word_embeddings": False,
        },
    ),
    "llama3": ROTARY._replace(
        harmless=ROTARY.harmless | {"pretraining_tp": 2},
        refused=ROTARY.refused | {"sliding_window": 2},
        read=ROTARY.read | {"attention_bias": True, "mlp_bias": True},
    ),
    "qwen2": QWEN,
    "qwen3": QWEN._replace(read=QWEN.read | {"attention_bias": True}),
    "bert": Verdicts(
        honoured={"hidden_act": "relu", "layer_norm_eps": 0.5},
        harmless=each("hidden_dropout_prob attention_probs_dropout_prob initializer_range classifier_dropout")
        | IDS,
        refused=ALONE
        | {"is_decoder": True, "add_cross_attention": True, "position_embedding_type": "relative_key"},
        read=each("vocab_size hidden_size num_hidden_layers intermediate_size max_position_embeddings", 48)
        | {"num_attention_heads": 2, "type_vocab_size": 3, "tie_word_embeddings": False},
    ),
}

# How to decode is the user's choice here, and not the checkpoint's.
PREFERENCES = each("""
    do_sample temperature top_k top_p min_p top_h typical_p epsilon_cutoff eta_cutoff num_beams
    early_stopping length_penalty num_beam_groups diversity_penalty num_return_sequences repetition_penalty
    encoder_repetition_penalty no_repeat_ngram_size encoder_no_repeat_ngram_size
    exponential_decay_length_penalty sequence_bias guidance_scale penalty_alpha dola_layers min_length
    min_new_tokens max_time stop_strings forced_eos_token_id constraints force_words_ids token_healing
    watermarking_config renormalize_logits remove_invalid_values
""")
# These concern only the reference's speed and its return value.
PLUMBING = each("""
    use_cache cache_implementation cache_config max_cache_len use_mtp low_memory prefill_chunk_size
    compile_config disable_compile continuous_batching_config output_attentions output_hidden_states
    output_scores output_logits return_dict_in_generate is_assistant num_assistant_tokens
    num_assistant_tokens_schedule assistant_confidence_threshold prompt_lookup_num_tokens
    max_matching_ngram_size assistant_early_exit assistant_lookbehind target_lookbehind
    assistant_ensemble_weight speculation_type transformers_version _from_model_config
""")
GENERATION = Verdicts(
    honoured={"decoder_start_token_id": 5, "forced_bos_token_id": 9},
    harmless={"pad_token_id": 7, "bos_token_id": 7},  # they matter only where no start token is named
    refused={
        "begin_suppress_tokens": [3],
        "bad_words_ids": [[3, 4]],
        "force_bos_token_to_be_generated": True,
    },
    read={"max_length": 4, "max_new_tokens": 4, "eos_token_id": [0, 9], "suppress_tokens": [9]},
)

ZEBRA = {"content": "zebra", "special": False}
EVERY_TOKENIZER = Verdicts(
    honoured={},
    harmless={"padding_side": "left", "truncation_side": "left", "clean_up_tokenization_spaces": True},
    refused={
        "tokenizer_class": "XLMRobertaTokenizer",
        "sp_model_kwargs": {"enable_sampling": True},
        "fix_mistral_regex": True,
        "init_inputs": ["a"],
        "fast_tokenizer_files": ["tokenizer.4.0.0.json"],
    },
    read={"model_max_length": 9},
)
OF_BYTES = Verdicts(
    honoured={"add_bos_token": True},
    harmless={"unk_token": "<|endoftext|>", "pad_token": "<|endoftext|>", "errors": "ignore"},
    refused={},
    read={"eos_token": "!"},
)
TOKENIZERS = {
    "marian": Verdicts(
        honoured={},
        harmless={"source_lang": "de", "target_lang": "fr", "pad_token": "<pad>"},
        refused={"eos_token": "<pad>", "unk_token": "<pad>"},
        read={"separate_vocabs": True},
    ),
    "t5": Verdicts(
        honoured={"eos_token": "<pad>", "added_tokens_decoder": {"59": ZEBRA}},
        harmless={"legacy": False, "add_prefix_space": False, "add_bos_token": True, "pad_token": "</s>"},
        refused={},
        read={
            "extra_ids": 2,
            "unk_token": "<pad>",
            "additional_special_tokens": ["s"],
            "do_lower_case": True,
        },
    ),
    "gpt2-older": OF_BYTES._replace(
        honoured=OF_BYTES.honoured | {"added_tokens_decoder": {"310": ZEBRA}},
        read=OF_BYTES.read | {"add_prefix_space": True, "bos_token": "!"},
    ),
    "qwen3-biased": OF_BYTES._replace(
        honoured={"add_prefix_space": True},
        harmless=OF_BYTES.harmless | {"add_bos_token": True},  # it has no such token
        read=OF_BYTES.read | {"bos_token": "!"},
    ),
    "llama-older": Verdicts(
        honoured={"add_bos_token": False, "bos_token": "</s>"},
        harmless={"use_default_system_prompt": True, "legacy": True, "eos_token": "<s>", "unk_token": "<s>"},
        refused={},
        read={"add_prefix_space": False},
    ),
    "bert": Verdicts(
        honoured={"do_lower_case": False, "strip_accents": False, "tokenize_chinese_chars": False}
        | each("cls_token sep_token unk_token", "[PAD]"),
        harmless={"pad_token": "[SEP]", "add_bos_token": True},
        refused={"mask_token": "[PAD]"},
        read={},
    ),
    "bert-japanese": Verdicts(
        honoured={"do_lower_case": True, "subword_tokenizer_type": "character"}
        | {"mecab_kwargs": {"normalize_text": False}}
        | each("cls_token sep_token unk_token", "[PAD]"),
        harmless={"pad_token": "[SEP]", "never_split": ["The"], "sudachi_kwargs": {}, "jumanpp_kwargs": {}},
        refused={"do_word_tokenize": False, "do_subword_tokenize": False, "word_tokenizer_type": "sudachi"}
        | {"mask_token": "[PAD]"},
        read={},
    ),
}
FROM_FILES = {"self", "kwargs", "vocab", "merges", "vocab_file", "spm_file", "source_spm", "target_spm"}
FROM_FILES |= {"target_vocab_file", "_spm_precompiled_charsmap"}

TABLES = {("config", name): table for name, table in CONFIGS.items()}
TABLES[("config", "llama")] = EVERY_CONFIG
TABLES[("generation_config", "marian")] = GENERATION
TABLES |= {("tokenizer_config", name): table for name, table in TOKENIZERS.items()}
TABLES[("tokenizer_config", "gpt2")] = EVERY_TOKENIZER


def cases(verdict):
    return [
        pytest.param(name, file, setting, value, id=f"{name}-{file}-{setting}")
        for (file, name), table in TABLES.items()
        for setting, value in getattr(table, verdict).items()
    ]


def named_in(*tables):
    return {setting for table in tables for verdict in table for setting in verdict}


@pytest.fixture
def edited(tiny_folder, tmp_path_factory):
    """A copy of a tiny model, with more settings in one of its JSON files. `...` removes a setting."""

    def edit(name, file, **settings):
        folder = shutil.copytree(tiny_folder(name), tmp_path_factory.mktemp("edited") / name)
        path = folder / f"{file}.json"
        stored = (json.loads(path.read_text()) if path.exists() else {}) | settings
        path.write_text(json.dumps({key: value for key, value in stored.items() if value is not ...}))
        return folder

    return edit


@cache
def ours(folder):
    run = explorer.run(explorer.load(folder), TEXT, max_tokens=STEPS).run
    return run.source_ids, list(run.output_ids), torch.from_numpy(run.step_logits)


@torch.no_grad()
def theirs(folder):
    model, tokenizer = tiny.reference(folder)
    ids = torch.tensor([tokenizer(TEXT).input_ids])
    if model.config.model_type == "bert":
        logits = model(ids).logits[ids == tokenizer.mask_token_id]
        return ids[0].tolist(), logits.argmax(-1).tolist(), logits
    asked = {"max_new_tokens": STEPS, "output_logits": True, "return_dict_in_generate": True}
    written = model.generate(ids, attention_mask=torch.ones_like(ids), **asked)
    return ids[0].tolist(), written.sequences[0, -len(written.logits) :].tolist(), torch.cat(written.logits)


def same(one, other):
    return one[:2] == other[:2] and torch.allclose(one[2], other[2], atol=1e-4, rtol=0)


@pytest.mark.parametrize("name", [name for name in CONFIGS if name != "marian-separate"])
def test_no_setting_of_a_model_lacks_a_verdict(name, tiny_folder):
    config = transformers.AutoConfig.from_pretrained(tiny_folder(name))
    settings = {field.name for field in dataclasses.fields(config)} | config.attribute_map.keys()
    assert (
        settings - named_in(EVERY_CONFIG, *(CONFIGS[one] for one in CONFIGS if one.startswith(name))) == set()
    )


def test_no_family_lacks_a_table(tiny_folder):
    tabled = {families.identify(tiny_folder(name))[1]["model_type"] for name in CONFIGS}
    assert {one for reader in families.READERS for one in reader.model_types} - tabled == {"marian_ablated"}


def test_no_setting_of_generation_lacks_a_verdict():
    assert (
        vars(transformers.GenerationConfig()).keys() - {*named_in(GENERATION), *PREFERENCES, *PLUMBING}
        == set()
    )


@pytest.mark.parametrize("name", TOKENIZERS)
def test_no_setting_of_a_tokenizer_lacks_a_verdict(name, tiny_folder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_folder(name))
    settings = inspect.signature(type(tokenizer).__init__).parameters.keys()
    assert settings - FROM_FILES - named_in(EVERY_TOKENIZER, TOKENIZERS[name]) == set()


@pytest.mark.parametrize(("name", "file", "setting", "value"), cases("honoured"))
def test_honoured(name, file, setting, value, edited, tiny_folder):
    folder = edited(name, file, **{setting: value})
    assert same(ours(folder), theirs(folder)) and not same(ours(folder), ours(tiny_folder(name)))


@pytest.mark.parametrize(("file", "name"), TABLES)
def test_harmless(file, name, edited, tiny_folder):
    folder = edited(name, file, **TABLES[file, name].harmless)
    assert same(ours(folder), theirs(folder)) and same(ours(folder), ours(tiny_folder(name)))


@pytest.mark.parametrize(("name", "file", "setting", "value"), cases("refused"))
def test_refused_by_name_without_the_weights(name, file, setting, value, edited):
    folder = edited(name, file, **{setting: value})
    (folder / "model.safetensors").unlink()
    problem = refusal(families.identify, folder)
    assert problem.key in ("unsupported_variant", "uneven_stacks") and problem.values["setting"].endswith(
        setting.split("_", 1)[1] if problem.key == "uneven_stacks" else setting
    )


@pytest.mark.parametrize(("name", "file", "setting", "value"), sample(cases("read"), 25))
def test_read(name, file, setting, value, edited, tiny_folder):
    """The weights no longer fit, or else what is loaded differs."""

    def loaded(folder):
        try:
            one = explorer.load(folder)
        except Problem as problem:
            assert problem.key in ("wrong_shape", "missing_tensor", "unknown_tensor", "missing_file")
            return None
        splitting = one.source.encode(TEXT.strip()), one.source.special_ids
        return one.model.config, one.generation, one.parameter_count, splitting

    assert loaded(edited(name, file, **{setting: value})) != loaded(tiny_folder(name))


@pytest.mark.parametrize("name", ["marian", "gpt2"])
def test_decoding_preferences_are_ignored(name, edited, tiny_folder):
    folder = edited(name, "generation_config", **PREFERENCES | PLUMBING)
    assert same(ours(folder), ours(tiny_folder(name)))


@pytest.mark.parametrize(
    ("name", "file", "settings"),
    [
        ("t5", "config", {"feed_forward_proj": "gelu", "dense_act_fn": ..., "is_gated_act": ...}),
        ("t5", "config", {"tie_word_embeddings": True, "scale_decoder_outputs": ...}),
        ("t5-flan", "config", {"feed_forward_proj": "relu"}),
        ("t5-flan", "config", {"tie_word_embeddings": False, "scale_decoder_outputs": ...}),
        ("mt5", "config", {"feed_forward_proj": ..., "dense_act_fn": ..., "is_gated_act": ...}),
        ("llama", "config", {"rope_parameters": ..., "rope_theta": 20.0}),
        ("llama", "config", {"rope_parameters": ..., "rope_theta": 20.0, "rope_scaling": tiny.SLOWED}),
        ("llama3", "config", {"original_max_position_embeddings": 24}),
        ("marian", "generation_config", {"decoder_start_token_id": 5, "bos_token_id": 7}),
        ("marian", "config", {"bad_words_ids": [[n] for n in range(3, 30)]}),
        ("t5", "added_tokens", {"zebra": 59}),
        ("gpt2-older", "added_tokens", {"zebra": 310, "cat ": 311}),
        ("gpt2-older", "special_tokens_map", {"bos_token": "<s>", "eos_token": "</s>"}),
        ("gpt2-older", "tokenizer_config", {"add_bos_token": True, "bos_token": "<s>"}),
        ("gpt2", "tokenizer_config", {"add_bos_token": True, "tokenizer_class": "GPT2TokenizerFast"}),
        ("llama3", "tokenizer_config", {"tokenizer_class": "LlamaTokenizer"}),
        ("llama-older", "tokenizer_config", {"add_bos_token": ...}),
        ("bert-older", "tokenizer_config", {"do_lower_case": False}),
        ("bert-japanese", "added_tokens", {"猫": 5, "zebra": 6}),
        ("bert-japanese", "tokenizer_config", {"do_lower_case": True, "never_split": ["The"]}),
    ],
)
def test_settings_as_older_files_state_them(name, file, settings, edited):
    folder = edited(name, file, **settings)
    assert same(ours(folder), theirs(folder))


@pytest.mark.parametrize("name", ["marian", "t5", "gpt2"])
def test_a_second_end_id_ends_the_output_and_a_suppressed_token_is_passed_over(name, edited, tiny_folder):
    first = ours(tiny_folder(name))[1][0]
    ended = edited(name, "generation_config", eos_token_id=[1, first])
    suppressed = edited(name, "generation_config", suppress_tokens=[first])
    assert same(ours(ended), theirs(ended)) and ours(ended)[1] == [first]
    assert same(ours(suppressed), theirs(suppressed)) and first not in ours(suppressed)[1]


@pytest.mark.parametrize("beams", [1, 3])
def test_a_forced_first_token_holds_in_beams_and_batches(beams, edited):
    folder = edited("marian", "generation_config", forced_bos_token_id=9)
    checkpoint, (model, _) = explorer.load(folder), tiny.reference(folder)
    run = explorer.run(checkpoint, TEXT, beams=beams, max_tokens=STEPS).run
    written = model.generate(torch.tensor([run.source_ids]), max_new_tokens=STEPS, num_beams=beams)
    assert list(run.output_ids) == written[0, 1:].tolist() and run.output_ids[0] == 9
    assert generate_all(checkpoint, [run.source_ids], beams=beams, limit=STEPS) == [list(run.output_ids)]
    assert run.is_dictated(0) and not run.is_dictated(1)


@pytest.mark.parametrize(
    ("name", "tensor", "like"),
    [
        ("marian", "lm_head.weight", "model.shared.weight"),
        ("marian", "model.decoder.embed_tokens.weight", "model.shared.weight"),
        ("t5", "lm_head.weight", "shared.weight"),
        ("gpt2", "lm_head.weight", "transformer.wte.weight"),
        ("qwen3", "lm_head.weight", "model.embed_tokens.weight"),
        ("bert", "cls.predictions.decoder.weight", "bert.embeddings.word_embeddings.weight"),
        ("bert", "cls.predictions.decoder.bias", "cls.predictions.bias"),
    ],
)
def test_a_tied_tensor_that_is_stored_is_used(name, tensor, like, edited, tiny_folder):
    def storing(change):
        path = edited(name, "config") / "model.safetensors"
        tensors = safetensors.torch.load(path.read_bytes())
        safetensors.torch.save_file(tensors | {tensor: change(tensors[like])}, path, {"format": "pt"})
        return path.parent

    different, copy = storing(lambda table: table.flip(0)), storing(torch.clone)
    assert same(ours(different), theirs(different)) and not same(ours(different), ours(tiny_folder(name)))
    assert explorer.load(copy).parameter_count == explorer.load(tiny_folder(name)).parameter_count


def test_marian_positions_that_are_not_the_sinusoids_are_refused(edited, tiny_folder):
    path, name = edited("marian", "config") / "model.safetensors", "model.encoder.embed_positions.weight"
    tensors, table = (
        safetensors.torch.load(path.read_bytes()),
        tiny.reference(path.parent)[0].get_parameter(name),
    )
    safetensors.torch.save_file(tensors | {name: table.detach().bfloat16()}, path)
    assert same(ours(path.parent), ours(tiny_folder("marian")))
    safetensors.torch.save_file(tensors | {name: table.detach() + 0.1}, path)
    assert name in str(refusal(explorer.load, path.parent))
