"""Runs ResNet-50 in f32 through our example, PyTorch and ONNX Runtime, all warm."""

import io
import warnings
from functools import cache, partial, reduce

import torch
from agreement import require_agreement
from huggingface_hub import snapshot_download
from rounds import race
from torch.nn.utils.fusion import fuse_conv_bn_eval

MODEL = "timm/resnet50.a1_in1k"


@cache
def load():
    import timm  # Importing this takes seconds.

    folder = snapshot_download(MODEL, allow_patterns=["config.json", "model.safetensors"])
    return folder, timm.create_model(f"local-dir:{folder}", pretrained=True).eval()


def fused_layer(convolution, norm, activation="relu"):
    """It folds the norm at once, and packs the weights at its first call."""
    folded = fuse_conv_bn_eval(convolution, norm)
    mkldnn, window = torch.ops.mkldnn, (folded.padding, folded.stride, folded.dilation, 1)
    packed = cache(partial(mkldnn._reorder_convolution_weight, folded.weight, *window))

    def run(x, residual=None):
        fields = x, packed(x.shape), folded.bias, *window
        if residual is None:
            return mkldnn._convolution_pointwise.default(*fields, activation, [], "")
        in_place = mkldnn._convolution_pointwise_.binary
        return in_place(residual, *fields, "add", 1.0, activation, [], "")

    return run


def fused_block(block):
    first, second, third = (
        fused_layer(getattr(block, f"conv{i}"), getattr(block, f"bn{i}")) for i in (1, 2, 3)
    )
    shortcut = fused_layer(*block.downsample, "none") if block.downsample else lambda x: x
    return lambda x: third(second(first(x)), shortcut(x))


def pytorch_run(model, images):
    """The calls that torch.compile makes for a frozen model, without its minute of compiling."""
    blocks = [*model.layer1, *model.layer2, *model.layer3, *model.layer4]
    stem = fused_layer(model.conv1, model.bn1)
    steps = [stem, model.maxpool, *map(fused_block, blocks), model.forward_head]
    laid = images.contiguous(memory_format=torch.channels_last)
    return lambda: reduce(lambda x, step: step(x), steps, laid)


def onnx_runtime_run(model, images):
    """Its default optimizations fold, fuse, and block the channels."""
    import onnxruntime

    graph = io.BytesIO()
    with warnings.catch_warnings():  # The newer exporter needs more packages, and is slow.
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(model, (images,), graph, input_names=["images"], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(graph.getvalue(), options, ["CPUExecutionProvider"])
    return lambda: torch.from_numpy(session.run(None, {"images": images.numpy()})[0])


@torch.no_grad()
def compare_resnet(bridge, line, rounds):
    """Times "resnet50 batch=N", from images on the device to logits on the host."""
    folder, model = load()
    torch.manual_seed(0)
    images = torch.randn(int(line.split("=")[1]), 3, 224, 224)
    pixels = images.permute(0, 2, 3, 1).contiguous()
    logits = torch.empty(len(images), model.num_classes)
    ours = bridge.c.resnet_open(
        bridge.context, folder.encode(), pixels.data_ptr(), *pixels.shape[:3]
    )
    field = {"Ocellus": partial(bridge.c.resnet_classify, ours, logits.data_ptr())}
    field["Ocellus"]()
    for peer, make_run in ("PyTorch", pytorch_run), ("ONNX Runtime", onnx_runtime_run):
        field[peer] = make_run(model, images)
        require_agreement("resnet50", {"logits": logits}, {"logits": field[peer]()}, peer)
    seconds = race(field, rounds)
    bridge.c.resnet_close(ours)
    return {"seconds": seconds, "is_tuned": False}
