"""What is compared on a GPU, and the targets, which are read as in problems.py.

A problem that memory limits moves 400 MB or more, since the cache of a large GPU holds some 50 MB.
"""

from problems import Family

GPU_SLOWEST_GUESS = 1.3

NORMS = [
    "layer_norm x=f32:98304x768 weight bias",
    "layer_norm x=f32:16384x4096 weight bias",
    "layer_norm x=f16:196608x768 weight bias",
    "layer_norm x=f16:32768x4096 weight bias",
    "rms_norm x=f32:16384x4096 weight",
    "rms_norm x=bf16:32768x4096 weight",
    "layer_norm_backward x=f32:98304x768 weight dx dweight dbias",
    "layer_norm_backward x=f16:32768x4096 weight dx dweight dbias",
]
LRN = [
    "lrn x=f32:256x96x55x55",
    "lrn x=f32:256x96x55x55/290400,1,5280,96 y=/290400,1,5280,96",
    "lrn_backward x=f32:256x96x55x55",
]
OTHER_ROWS_AND_ELEMENTS = [
    "softmax x=f32:65536x1024",
    "softmax x=f32:1536x50257",
    "softmax x=f16:65536x2048",
    "reduce x=f32:163840x768 y=163840x1 function=sum",
    "reduce x=f16:65536x4096 y=65536x1 function=sum",
    "add_update dst=f32:98304x768 beta=-0.01",
    "unary x=f32:24576x3072 function=gelu",
    "unary x=f16:12288x11008 function=silu",
    "binary y=f32:98304x768 function=add",
    "binary y=f16:32768x4096 b=4096 function=multiply",
]
FEW_ROWS = [
    f"matmul a={dtype}:{rows}x4096 b=4096x{columns}{strides}"
    for dtype, columns in (("f32", 28672), ("f16", 57344))
    for rows in (1, 4, 16, 32)
    for strides in ("", "/1,4096")
]
DECODING = [
    "attention q=f16:1x32x1x128 k=1x8x131072x128 v=1x8x131072x128 causal=1",
    "attention q=f16:32x32x1x128 k=32x8x4096x128 v=32x8x4096x128 causal=1",
    "attention q=bf16:16x64x1x128 k=16x8x8192x128 v=16x8x8192x128 causal=1",
    "attention q=f16:8x32x1x128 k=8x32x4096x128 v=8x32x4096x128 causal=1",
]
# PyTorch's flash attention rounds its weights to f16, as precision=relaxed allows us to.
PROMPTS = [
    "attention q=f16:1x32x4096x128 k=1x8x4096x128 v=1x8x4096x128 causal=1 precision=relaxed",
    "attention q=f16:16x12x1024x64 k=16x12x1024x64 v=16x12x1024x64 causal=1 precision=relaxed",
    "attention q=f16:4x16x2048x128 k=4x16x2048x128 v=4x16x2048x128 precision=relaxed",
]
SEQUENCES = [
    "rotary x=f16:32768x32x128 positions=32768x1 frequencies=64",
    "scatter y=f16:131072x1024 indices=i64:65536 x=f32",
    "scatter y=f32:50257x768 indices=i64:65536 add=1",
    "top_k x=f32:768x151936 values=768x50 indices=i64:768x50",
    "top_k x=f32:64x151936 values=64x151936 indices=i64:64x151936",
    "cumulative_sum x=f32:67108864",
    "cumulative_sum x=f32:65536x1024",
]
F32_CUBE = "matmul a=f32:4096x4096 b=4096x4096"
F16_CUBE = "matmul a=f16:4096x4096 b=4096x4096"

# PyTorch's products are those of cuBLAS.
GPU_FAMILIES = [
    Family("Row and element operators", {"copy": 0.9}, NORMS + LRN + OTHER_ROWS_AND_ELEMENTS, []),
    Family("Norms", {"PyTorch": 1.2}, NORMS, []),
    Family("LRN", {"PyTorch": 10}, LRN, []),
    Family("Products of a few rows", {"copy": 0.8}, FEW_ROWS, []),
    Family("Decoding attention", {"copy": 0.8}, DECODING, []),
    Family("f32 matmul", {"PyTorch": 0.8}, [F32_CUBE], []),
    Family("f16 matmul", {"PyTorch": 0.5}, [F16_CUBE], []),
    Family("f16 matmul, relaxed", {"PyTorch": 0.5}, [f"{F16_CUBE} precision=relaxed"], []),
    Family("f16 prompt attention", {"PyTorch": 0.4}, PROMPTS, []),
    Family("Sequences", {"PyTorch": 1}, SEQUENCES, []),
]
