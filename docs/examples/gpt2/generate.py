"""Continues a text with GPT-2: fetches the model, and runs the gpt2 program on the text's tokens.

--tokens, --temperature, --seed and --f16 go to that program.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from huggingface_hub import snapshot_download
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

FILES = ["config.json", "model.safetensors", "tokenizer.json"]


def find_model(name: str) -> Path:
    """A folder as it is, or else the download of the model of that name."""
    if Path(name).is_dir():
        return Path(name)
    return Path(snapshot_download(name, allow_patterns=FILES))


def print_text(tokenizer: Tokenizer, tokens: Iterable[int]) -> None:
    """Prints tokens as they come. One may end in the middle of a character."""
    stream = DecodeStream(skip_special_tokens=True)
    for token in tokens:
        print(stream.step(tokenizer, token) or "", end="", flush=True)


def run_program(command: list[str], prompt: str, tokenizer: Tokenizer) -> int:
    """Prints the text, and then what the program had to say, which would break into its lines."""
    with tempfile.TemporaryFile("w+") as messages:
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=messages) as program:
            assert program.stdout
            if first := program.stdout.readline():
                print(prompt, end="")
                print_text(tokenizer, map(int, chain([first], program.stdout)))
                print(flush=True)
        messages.seek(0)
        sys.stderr.write(messages.read())
    return program.returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("prompt")
    parser.add_argument("--model", default="openai-community/gpt2", help="a name or a folder")
    parser.add_argument("--program", default="build/bin/gpt2", help="the built example")
    for option in ("--tokens", "--temperature", "--seed"):
        parser.add_argument(
            option,
            dest="options",
            action="append",
            default=[],
            type=f"{option}={{}}".format,
            metavar="N",
        )
    parser.add_argument("--f16", dest="options", action="append_const", const="--f16")
    arguments = parser.parse_args()

    if not shutil.which(arguments.program):
        sys.exit(f"there is no program {arguments.program}; build it, or set --program")
    try:
        folder = find_model(arguments.model)
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    except Exception as error:  # noqa: BLE001 - the tokenizer raises nothing more specific.
        sys.exit(f"cannot load {arguments.model} and its tokenizer.json: {error}")
    prompt = tokenizer.encode(arguments.prompt).ids
    if not prompt:
        sys.exit("the prompt is empty")

    command = [arguments.program, *arguments.options, "--", str(folder), *map(str, prompt)]
    return run_program(command, arguments.prompt, tokenizer)


if __name__ == "__main__":
    sys.exit(main())
