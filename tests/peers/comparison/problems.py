"""What is compared, and the targets.

A target is for the geometric mean over a family's large problems, and none of those may be below
a share of it. The others are published with them: they are small, or have no target.
"""

from dataclasses import dataclass

BEST = "the faster of oneDNN and PyTorch"
OPERATOR = "our own unary or binary"
FLOOR = "its floor"


@dataclass
class Family:
    name: str
    targets: dict  # The least speed, as a multiple of a peer's, a copy's or the floor's.
    large: list
    others: list
    least_share: float = 0.7  # Of the target, for each large problem.

    @property
    def is_model(self):
        return self.large[0].split()[0] in {"gpt2", "resnet50", "training"}


def family_of_each(families):
    """Maps each problem to the first family that has it."""
    found = {}
    for family in families:
        for line in family.large + family.others:
            found.setdefault(line, family)
    return found


NEAR_FLOOR = {FLOOR: 0.8}
CHANNELS_LAST = "32x96x55x55/290400,1,5280,96"

# Formulas that `unary` or `binary` computes too, and the function there.
TWINS = {
    "y0 = relu(x0)": "relu",
    "y0 = gelu(x0)": "gelu",
    "y0 = silu(x0)": "silu",
    "y0 = x0 + x1": "add",
    "y0 = x0 * x1": "multiply",
}
ADAMW = (
    "y1 = x2 + s0 * (x1 - x2); y2 = x3 + s1 * (x1 * x1 - x3); "
    "y0 = s2 * x0 - s3 * y1 / (sqrt(y2) * s4 + s5)"
)
# At the first step, with betas of 0.9 and 0.99, a rate of 0.1 and a decay of 0.1.
ADAMW_FIELDS = f'x0=y0 x1 x2 x3 y1=x2 y2=x3 formula="{ADAMW}" s=0.1,0.01,0.99,1,10,1e-8'


def products(*tensors):
    """The weights are constant, since oneDNN packs its own beforehand."""
    return [f"matmul {fields} constant=b" for fields in tensors]


LARGE_PRODUCTS = products(
    "a=f32:1024x1024 b=1024x1024",
    "a=f32:2048x2048 b=2048x2048",
    "a=f32:1000x1001 b=1001x1003",
    "a=f32:1024x768 b=768x2304",
    "a=f32:96x197x64 b=96x64x197/12608,1,64",
)
FEW_ROWS = products(
    "a=f32:128x768 b=768x3072",
    "a=f32:128x3072 b=3072x768",
    "a=f32:128x768 b=768x50257/1,768",
    "a=f32:10x768 b=768x3072",
    "a=f32:8x4096 b=4096x11008/1,4096",
    "a=f32:1x768 b=768x3072",
    "a=f32:1x768 b=768x50257/1,768",
)

FAMILIES = [
    Family(
        "LayerNorm and RMSNorm",
        {BEST: 1} | NEAR_FLOOR,
        [
            "layer_norm x=f32:32768x768 weight bias",
            "layer_norm x=f32:6144x4096 weight bias",
            "layer_norm x=f32:25013x1001 weight bias",
            "layer_norm x=f16:12288x4096 weight bias",
            "layer_norm x=bf16:49152x1024 weight bias",
            "rms_norm x=f32:6144x4096 weight",
            "rms_norm x=bf16:12288x4096 weight",
        ],
        ["layer_norm x=f32:128x768 weight bias", "rms_norm x=f32:1x4096 weight"],
    ),
    Family(
        "Gradients of those norms",
        {BEST: 1} | NEAR_FLOOR,
        [
            "layer_norm_backward x=f32:32768x768 weight dx dweight dbias",
            "layer_norm_backward x=f32:6144x4096 weight dx dweight dbias",
            "layer_norm_backward x=bf16:49152x1024 weight dx dweight dbias",
            "rms_norm_backward x=f32:6144x4096 weight dx dweight",
        ],
        ["layer_norm_backward x=f32:128x768 weight dx dweight dbias"],
    ),
    Family(
        "Softmax",
        {BEST: 1} | NEAR_FLOOR,
        [
            "softmax x=f32:24576x1024",
            "softmax x=f32:512x50257",
            "softmax x=f32:128x12x197x197",
            "softmax x=f32:768x32000 log=1",
            "softmax x=f16:24576x2048",
            "softmax_backward y=f32:24576x1024",
        ],
        ["softmax x=f32:1x50257"],
    ),
    Family(
        "AddUpdate and elements",
        {BEST: 1} | NEAR_FLOOR,
        [
            "add_update dst=f32:32768x768 beta=-0.01",
            "add_update dst=f32:12000x1280 beta=0.1",
            "add_update dst=bf16:12288x4096 alpha=0.9 beta=0.1",
            "unary x=f32:32x256x56x56 function=relu",
            "unary x=f32:8192x3072 function=gelu",
            "unary x=f32:8192x3072 function=gelu_tanh",
            "unary x=f32:25000003 function=tanh",
            "unary x=f32:25000003 function=log",
            "unary x=bf16:4096x11008 function=silu",
            "unary_backward x=f32:8192x3072 function=gelu_tanh",
            "binary y=f32:32768x768 function=add",
            "binary y=f16:12288x4096 b=4096 function=multiply",
            "copy y=f16:32768x768 x=f32",
            "copy y=f32:4096x6144 x=4096x6144/1,4096",
        ],
        ["unary x=f32:128x3072 function=gelu_tanh", "add_update dst=f32:1x768"],
    ),
    Family(
        "Reductions",
        {BEST: 1} | NEAR_FLOOR,
        [
            "reduce x=f32:65536x768 y=65536x1 function=sum",
            "reduce x=f32:65536x768 y=1x768 function=sum",
            "reduce x=f32:64x256x56x56 y=1x256x1x1 function=mean",
            "reduce x=f32:512x2048x7x7 y=512x2048x1x1 function=mean",
            "reduce x=f32:50000017 y=1 function=max",
            "reduce x=bf16:24576x4096 y=24576x1 function=sum",
            "reduce x=f32:1024x50257 y=i64:1024x1 function=argmax",
        ],
        ["reduce x=f32:1x50257 y=i64:1x1 function=argmax"],
    ),
    Family(
        "LRN",
        {"oneDNN": 1, "PyTorch": 15} | NEAR_FLOOR,
        [
            "lrn x=f32:32x96x55x55",
            f"lrn x=f32:{CHANNELS_LAST} y=/290400,1,5280,96",
            "lrn x=f32:32x192x56x56",
            "lrn_backward x=f32:32x96x55x55",
            f"lrn_backward x=f32:{CHANNELS_LAST} dy=/290400,1,5280,96 dx=/290400,1,5280,96",
            "lrn_backward x=f32:64x256x27x27",
        ],
        ["lrn x=f32:1x96x55x55"],
    ),
    Family(
        "Uniform and dropout",
        {"PyTorch": 8} | NEAR_FLOOR,
        [
            "random_uniform y=f32:25000003",
            "random_uniform y=bf16:25165824",
            "dropout x=f32:32768x768 mask probability=0.1",
            "dropout x=bf16:32768x768 mask probability=0.1",
        ],
        ["dropout x=f32:128x768 mask probability=0.1"],
    ),
    Family(
        "Gaussian",
        {"PyTorch": 7} | NEAR_FLOOR,
        ["random_gaussian y=f32:25000003", "random_gaussian y=f16:25165824"],
        ["random_gaussian y=f32:4x64x64"],
    ),
    Family(
        "Gamma, beta and Poisson",
        {"PyTorch": 6} | NEAR_FLOOR,
        [
            "random_gamma y=f32:4194304 shape=scalar",
            "random_gamma y=f32:4194304 shape",
            "random_beta y=f32:2097152",
            "random_poisson y=f32:4194304 rate=scalar",
            "random_poisson y=f32:4194304",
        ],
        [],
    ),
    Family(
        "Permutation",
        {"PyTorch": 3} | NEAR_FLOOR,
        ["random_permutation y=i64:1281167", "random_permutation y=i64:16000000"],
        ["random_permutation y=i64:50000"],
    ),
    Family(
        "f32 matmul",
        {BEST: 1.05} | NEAR_FLOOR,
        LARGE_PRODUCTS + FEW_ROWS,
        products("a=f32:64x64 b=64x64", "a=f16:1x4096 b=4096x11008/1,4096"),
    ),
    Family("Products of 1 to 128 rows", {BEST: 1}, FEW_ROWS, []),
    Family(
        "bf16 matmul",
        {BEST: 0.9} | NEAR_FLOOR,
        products(
            "a=bf16:512x1024 b=1024x1024",
            "a=bf16:128x768 b=768x3072/1,768",
            "a=bf16:2048x2048 b=2048x2048",
        ),
        [],
    ),
    Family(
        "Attention",
        {"PyTorch": 0.9} | NEAR_FLOOR,
        [
            "attention q=f32:1x12x1024x64 k=1x12x1024x64 v=1x12x1024x64 causal=1",
            "attention q=f32:8x12x197x64 k=8x12x197x64 v=8x12x197x64",
            "attention q=f32:1x16x1024x128 k=1x4x1024x128 v=1x4x1024x128 causal=1",
            "attention q=f32:1x8x1500x64 k=1x8x1500x64 v=1x8x1500x64",
            "attention q=bf16:1x12x512x64 k=1x12x512x64 v=1x12x512x64 causal=1",
            "attention q=f32:1x32x1x128 k=1x8x8192x128 v=1x8x8192x128 causal=1",
            "attention q=f16:1x32x1x128 k=1x32x4096x128 v=1x32x4096x128 causal=1",
        ],
        ["attention q=f32:1x12x1x64 k=1x12x128x64 v=1x12x128x64 causal=1"],
    ),
    Family(
        "Sequences",
        {"PyTorch": 1} | NEAR_FLOOR,
        [
            "rotary x=f32:4096x32x128 positions=4096x1 frequencies=64",
            "rotary x=f16:8x32x1024x128 positions=1024 frequencies=64 interleaved=1",
            "scatter y=f16:32768x1024 indices=i64:8192 x=f32",
            "scatter y=f16:4194304x1 indices=i64:524288 x=f32",
            "scatter y=f32:50257x768 indices=i64:32768 add=1",
            "top_k x=f32:64x151936 values=64x50 indices=i64:64x50",
            "top_k x=f32:16x151936 values=16x151936 indices=i64:16x151936",
            "top_k x=f32:65536x64 values=65536x8 indices=i64:65536x8",
            "cumulative_sum x=f32:16777216",
            "cumulative_sum x=f32:16384x1024",
            "cumulative_sum x=f32:4096x4096 axis=0",
        ],
        [
            "rotary x=f32:512x9x64 positions=512x1 frequencies=32",
            "scatter y=f16:4096x192 indices=i64:512 x=f32",
            "top_k x=f32:151936 values=50 indices=i64:50",
            "top_k x=f32:151936 values=151936 indices=i64:151936",
            "cumulative_sum x=f32:151936",
        ],
    ),
    Family(
        "Expressions",
        {OPERATOR: 0.9} | NEAR_FLOOR,
        [
            'expression y0=f32:32x256x56x56 x0 formula="y0 = relu(x0)"',
            'expression y0=f32:8192x3072 x0 formula="y0 = gelu(x0)"',
            'expression y0=bf16:4096x11008 x0=bf16 formula="y0 = silu(x0)"',
            'expression y0=f32:32768x768 x0 x1 formula="y0 = x0 + x1"',
            'expression y0=f16:12288x4096 x0=f16 x1=f16:4096 formula="y0 = x0 * x1"',
        ],
        [],
        least_share=1,
    ),
    Family(
        "AdamW",
        {"PyTorch": 1.2} | NEAR_FLOOR,
        [f"expression y0=f32:{count} {ADAMW_FIELDS}" for count in (16777216, 38597376)],
        [f"expression y0=f32:589824 {ADAMW_FIELDS}"],
    ),
    Family(
        "Cross-entropy with its gradient",
        {"PyTorch": 2} | NEAR_FLOOR,
        ["cross_entropy x=f32:512x50257 targets=i64 loss dx"],
        ["cross_entropy x=f32:128x1000 targets=i64 loss dx"],
    ),
    Family(
        "Attention's gradient",
        {"PyTorch": 1.2} | NEAR_FLOOR,
        [
            "attention_backward q=f32:1x12x1024x64 k=1x12x1024x64 v=1x12x1024x64 causal=1",
            "attention_backward q=f32:1x8x1024x128 k=1x2x1024x128 v=1x2x1024x128",
            "attention_backward q=f32:8x12x197x64 k=8x12x197x64 v=8x12x197x64",
            "attention_backward q=f32:1x16x1024x128 k=1x4x1024x128 v=1x4x1024x128 causal=1",
        ],
        [],
    ),
    Family(
        "A training step",
        {"PyTorch": 1.3},
        [
            "training layers=2 width=128 heads=4 key-heads=2 length=128 batch=16",
            "training layers=4 width=256 heads=4 key-heads=2 length=256 batch=8",
        ],
        [],
    ),
    Family(
        "GPT-2's prompt",
        {"PyTorch": 1},
        ["gpt2 prompt=16", "gpt2 prompt=128", "gpt2 prompt=1000"],
        [],
    ),
    Family(
        "GPT-2's generation",
        {"PyTorch": 1.2},
        ["gpt2 prompt=16 tokens=16", "gpt2 prompt=1000 tokens=16"],
        [],
    ),
]
