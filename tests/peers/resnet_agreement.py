"""Compares the ResNet example with timm in f32, from a picture's file to the names of its classes.

    python tests/peers/resnet_agreement.py build/bin/resnet timm/resnet50.a1_in1k...

All logits must agree to within 1e-4 of the largest, and an empty cache must be filled with at most
15 programs. The pictures come with Matplotlib.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import matplotlib.cbook
import numpy
import timm
import torch
from huggingface_hub import snapshot_download
from PIL import ExifTags, Image

EXAMPLE = Path(__file__).resolve().parents[2] / "docs/examples/resnet"
sys.path.append(str(EXAMPLE))
import classify

PORTRAIT = matplotlib.cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)
MOST_PROGRAMS = 15


def require(condition, complaint):
    if not condition:
        sys.exit(complaint)


def check_decoding(scratch):
    """Each file holds one grey picture in another form."""
    grey = Image.open(PORTRAIT).convert("L")
    grey.paste(255, (0, 0, 50, 90))
    transparent = grey.convert("RGBA")
    transparent.paste((9, 9, 9, 0), (0, 0, 50, 90))
    turned = Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    deep = Image.fromarray(numpy.asarray(grey).astype(numpy.uint16) * 257)
    forms = {
        "grey.png": (grey, {}),
        "palette.gif": (grey.convert("P"), {}),
        "alpha.png": (transparent, {}),
        "16-bit.png": (deep, {}),
        "16-bit.pgm": (deep, {}),
        "cmyk.tiff": (grey.convert("CMYK"), {}),
        "turned.png": (grey.transpose(Image.Transpose.ROTATE_90), {"exif": turned}),
    }
    for name, (image, options) in forms.items():
        image.save(scratch / name, **options)
        decoded = classify.decode(scratch / name)
        require(numpy.array_equal(decoded, grey.convert("RGB")), f"{name} is decoded wrongly")


def check_refusals(scratch):
    """The picture must be named as the fault, although the model is no good either."""
    (scratch / "text.jpg").write_text("No picture")
    (scratch / "cut.jpg").write_bytes(Path(PORTRAIT).read_bytes()[:9000])
    for name in "text.jpg", "cut.jpg", "missing.jpg":
        command = sys.executable, EXAMPLE / "classify.py", "--model", scratch, scratch / name
        ending = subprocess.run(command, capture_output=True, text=True, check=False)
        is_clear = ending.stderr.startswith(f"cannot read {scratch / name} as a picture: ")
        require(ending.returncode == 1 and is_clear, f"{name} gave: {ending.stderr}")


def check_names():
    imagenet = timm.data.ImageNetInfo()
    for number, name in enumerate(classify.class_names({}, classify.IMAGENET_CLASSES)):
        theirs = imagenet.index_to_description(number)
        require(name.split(",")[0] in theirs, f"class {number} is {theirs}, not {name}")


def run_example(program, folder, pixels, cache):
    """Returns the logits, and how many programs were compiled."""
    command = [program, folder, *map(str, pixels.shape[:3])]
    settings = os.environ | {"OCELLUS_LOG": "info", "OCELLUS_CACHE_DIR": cache}
    ending = subprocess.run(
        command, input=pixels.tobytes(), capture_output=True, env=settings, check=False
    )
    require(ending.returncode == 0, ending.stderr.decode())
    logits = numpy.frombuffer(ending.stdout, numpy.float32).reshape(len(pixels), -1)
    return logits, ending.stderr.count(b"compiling ")


@torch.no_grad()
def check_model(program, name, files):
    folder = snapshot_download(name, allow_patterns=["config.json", "model.safetensors"])
    model = timm.create_model(f"local-dir:{folder}", pretrained=True).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    theirs = model(torch.stack([transform(Image.open(file)) for file in files])).numpy()
    pixels = [classify.prepare(classify.decode(file), model.pretrained_cfg) for file in files]
    with tempfile.TemporaryDirectory() as cache:
        ours, programs = run_example(program, folder, numpy.stack(pixels), cache)
    error = (abs(ours - theirs).max(axis=1) / abs(theirs).max(axis=1)).max()
    print(
        f"{name}, batch {len(files)}: logits within {error:.1e} of the largest; {programs} programs"
    )
    require(error <= 1e-4, "that is more than 1e-4")
    require(0 < programs <= MOST_PROGRAMS, f"expected 1 to {MOST_PROGRAMS} programs")


def main(program, *names):
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        check_decoding(scratch)
        check_refusals(scratch)
        check_names()
        Image.open(PORTRAIT).crop((0, 99, 511, 400)).save(scratch / "landscape.png")
        for name in names:
            check_model(program, name, [PORTRAIT, scratch / "landscape.png"])


if __name__ == "__main__":
    main(*sys.argv[1:])
