"""Real models' sizes, as their `config.json` states them, for tests that need no weights."""

import json
import shutil

LLAMA_1B = {
    "rope_scaling": {
        "rope_type": "llama3",
        "factor": 32.0,
        "low_freq_factor": 1.0,
        "high_freq_factor": 4.0,
        "original_max_position_embeddings": 8192,
    },
    "max_position_embeddings": 131072,
    "hidden_size": 2048,
    "intermediate_size": 8192,
    "num_hidden_layers": 16,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "head_dim": 64,
    "vocab_size": 128256,
    "tie_word_embeddings": True,
}


def resized(tiny, folder, sizes):
    """A copy of a tiny model's folder that claims these sizes."""
    config = shutil.copytree(tiny, folder) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | sizes))
    return folder
