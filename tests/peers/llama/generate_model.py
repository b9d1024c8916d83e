"""Writes a Qwen2 model of random f16 weights, without a tokenizer, for llama-bench.

Its widths are multiples of 256, as the K formats need. SmolLM2's are not.
"""

import sys

import gguf
import numpy as np

# Layers, width, feed-forward width and vocabulary. "generated" has 489 million weights.
SIZES = {"generated": (18, 1536, 4096, 32768), "tiny": (1, 256, 256, 256)}
HEAD_DEPTH = 128
KEY_HEADS = 2


def write_model(path, layers, width, hidden, vocabulary):
    writer = gguf.GGUFWriter(path, "qwen2", use_temp_file=True)
    writer.add_block_count(layers)
    writer.add_context_length(4096)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(hidden)
    writer.add_head_count(width // HEAD_DEPTH)
    writer.add_head_count_kv(KEY_HEADS)
    writer.add_layer_norm_rms_eps(1e-6)
    writer.add_vocab_size(vocabulary)
    writer.add_tokenizer_model("none")
    random = np.random.default_rng(1)

    def add_matrix(name, rows, columns):
        values = random.standard_normal((rows, columns), np.float32) * columns**-0.5
        writer.add_tensor(f"{name}.weight", values.astype(np.float16))

    add_matrix("token_embd", vocabulary, width)
    writer.add_tensor("output_norm.weight", np.ones(width, np.float32))
    key_width = KEY_HEADS * HEAD_DEPTH
    for layer in range(layers):
        for name in ("attn_norm", "ffn_norm"):
            writer.add_tensor(f"blk.{layer}.{name}.weight", np.ones(width, np.float32))
        for name, rows in (("q", width), ("k", key_width), ("v", key_width)):
            add_matrix(f"blk.{layer}.attn_{name}", rows, width)
            writer.add_tensor(f"blk.{layer}.attn_{name}.bias", random.random(rows, np.float32))
        add_matrix(f"blk.{layer}.attn_output", width, width)
        add_matrix(f"blk.{layer}.ffn_gate", hidden, width)
        add_matrix(f"blk.{layer}.ffn_up", hidden, width)
        add_matrix(f"blk.{layer}.ffn_down", width, hidden)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    write_model(sys.argv[2], *SIZES[sys.argv[1]])
