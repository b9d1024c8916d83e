"""Compares the GPT-2 example with Hugging Face transformers in f32.

    python tests/peers/gpt2_agreement.py build/bin/gpt2 openai-community/gpt2

On each prompt, 64 greedy tokens must be identical, and all their logits must agree to within 1e-3
of the largest.
"""

import subprocess
import sys
import tempfile

import numpy
import torch
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer
from transformers import GPT2LMHeadModel

TOKENS = 64
PROMPTS = [
    "The",
    "Bees have five eyes. The three small ones, called ocelli,",
    "In 1854, a railway clerk began to keep a list of every train that was late. " * 12
    + "What he found was",
]


def run_example(program, folder, prompt):
    with tempfile.NamedTemporaryFile() as logits:
        command = [program, f"--tokens={TOKENS}", f"--logits={logits.name}", folder]
        printed = subprocess.check_output(command + [str(token) for token in prompt])
        tokens = [int(word) for word in printed.split()]
        return tokens, numpy.fromfile(logits.name, numpy.float32).reshape(len(tokens), -1)


def run_transformers(model, prompt):
    result = model.generate(
        torch.tensor([prompt]),
        attention_mask=torch.ones(1, len(prompt)),
        max_new_tokens=TOKENS,
        do_sample=False,
        output_logits=True,
        return_dict_in_generate=True,
        pad_token_id=model.config.eos_token_id,
    )
    return result.sequences[0, len(prompt) :].tolist(), torch.cat(result.logits).numpy()


def main(program, name):
    folder = snapshot_download(
        name, allow_patterns=["config.json", "model.safetensors", "tokenizer.json"]
    )
    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    model = GPT2LMHeadModel.from_pretrained(folder, dtype=torch.float32)
    for text in PROMPTS:
        prompt = tokenizer.encode(text).ids
        ours, our_logits = run_example(program, folder, prompt)
        theirs, their_logits = run_transformers(model, prompt)
        if ours != theirs or len(ours) != TOKENS:
            sys.exit(f"expected {TOKENS} equal tokens, but got\n{ours} and\n{theirs}")
        errors = abs(our_logits - their_logits).max(axis=1) / abs(their_logits).max(axis=1)
        print(f"{len(prompt)} tokens of prompt: logits within {errors.max():.1e} of the largest")
        if not errors.max() <= 1e-3:
            sys.exit("that is more than 1e-3")


if __name__ == "__main__":
    main(*sys.argv[1:])
