"""Prints the five likeliest classes of each picture, by a ResNet that it fetches."""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy
from huggingface_hub import hf_hub_download, snapshot_download
from numpy.typing import NDArray
from PIL import Image, ImageOps

# timm's files leave out ImageNet's class names. This model's config.json has them in their order.
IMAGENET_NAMES = "microsoft/resnet-50"
IMAGENET_CLASSES = 1000
GREATEST_ASPECT_RATIO = 8

Floats = NDArray[numpy.float32]


def decode(path: str) -> Image.Image:
    """The picture upright, in 8-bit RGB, and on white where it is transparent."""
    try:
        with Image.open(path) as file:
            image = ImageOps.exif_transpose(file)
        if image.mode.startswith("I"):  # Pillow would clip 16-bit grey instead of scaling it.
            grey = numpy.asarray(image).clip(0, 65535) / 257
            image = Image.fromarray(grey.round().astype(numpy.uint8))
        white = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
    except Exception as error:  # noqa: BLE001 - each of Pillow's decoders has errors of its own.
        sys.exit(f"cannot read {path} as a picture: {getattr(error, 'strerror', None) or error}")


def middle(image: Image.Image, width: int, height: int) -> Image.Image:
    left, top = round((image.width - width) / 2), round((image.height - height) / 2)
    return image.crop((left, top, left + width, top + height))


def prepare(image: Image.Image, settings: dict[str, Any]) -> Floats:
    """Scales, crops and normalizes as timm does. The result is rows, columns and channels."""
    channels, side, other_side = settings["input_size"]
    if (channels, other_side, settings.get("crop_mode", "center")) != (3, side, "center"):
        raise ValueError("only square, central crops in RGB are supported")
    shorter, scaled = min(image.size), int(side / settings["crop_pct"])
    # A thin strip would become huge, and its ends are cut off anyway.
    image = middle(image, *(min(extent, GREATEST_ASPECT_RATIO * shorter) for extent in image.size))
    width, height = (scaled * extent // shorter for extent in image.size)
    image = image.resize((width, height), Image.Resampling[settings["interpolation"].upper()])
    pixels = numpy.asarray(middle(image, side, side)) / 255
    return numpy.asarray((pixels - settings["mean"]) / settings["std"], numpy.float32)


def run_program(program: str, folder: Path, pixels: Floats) -> Floats:
    """The logits, by image and class."""
    command = [program, str(folder), *map(str, pixels.shape[:3])]
    ending = subprocess.run(command, input=pixels.tobytes(), stdout=subprocess.PIPE, check=False)
    if ending.returncode:
        sys.exit(ending.returncode if ending.returncode > 0 else f"{program} was killed")
    return numpy.frombuffer(ending.stdout, numpy.float32).reshape(len(pixels), -1)


def class_names(config: dict[str, Any], count: int) -> list[str]:
    """The model's own names, or else ImageNet's, or else numbers."""
    names = config.get("label_names") or {}
    if not names and count == IMAGENET_CLASSES:
        try:
            file = Path(hf_hub_download(IMAGENET_NAMES, "config.json"))
            names = json.loads(file.read_bytes())["id2label"]
        except OSError as error:
            print(f"cannot fetch the class names of {IMAGENET_NAMES}: {error}", file=sys.stderr)
    if isinstance(names, list):
        names = {str(number): name for number, name in enumerate(names)}
    return [names.get(str(number), f"class {number}") for number in range(count)]


def print_likeliest(logits: Floats, names: list[str]) -> None:
    weights = numpy.exp(logits - logits.max())
    for number in numpy.argsort(-logits)[:5]:
        print(f"{weights[number] / weights.sum():7.2%}  {names[number]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("images", metavar="IMAGE", nargs="+", help="they run as one batch")
    parser.add_argument(
        "--model",
        default="timm/resnet18.a1_in1k",
        help="a name, such as timm/resnet50.a1_in1k, or a folder; the default is %(default)s",
    )
    parser.add_argument("--program", default="build/bin/resnet", help="the built example")
    arguments = parser.parse_args()

    images = [decode(path) for path in arguments.images]
    if not shutil.which(arguments.program):
        sys.exit(f"there is no program {arguments.program}; build it, or set --program")
    try:
        folder = Path(arguments.model)
        if not folder.is_dir():
            files = ["config.json", "model.safetensors"]
            folder = Path(snapshot_download(arguments.model, allow_patterns=files))
        config = json.loads((folder / "config.json").read_bytes())
        pixels = numpy.stack([prepare(image, config["pretrained_cfg"]) for image in images])
    except KeyError as error:
        sys.exit(f"cannot load {arguments.model}: its config.json lacks {error}, which timm's have")
    except (OSError, TypeError, ValueError) as error:
        sys.exit(f"cannot load {arguments.model}: {error}")

    logits = run_program(arguments.program, folder, pixels)
    names = class_names(config, logits.shape[1])
    for path, row in zip(arguments.images, logits, strict=True):
        if len(images) > 1:
            print(path)
        print_likeliest(row, names)


if __name__ == "__main__":
    main()
