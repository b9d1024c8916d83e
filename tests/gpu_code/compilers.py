"""Builds a kernel with a GPU vendor's compiler, and reads what it made."""

import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Code:
    registers: str  # In the vendor's own terms.
    spilled_bytes: int
    private_bytes: int
    local_bytes: int
    global_loads: Counter  # From the bytes that a work-item loads at once, to how many such loads.
    matrix_instructions: int
    byte_products: int  # Instructions that multiply four pairs of bytes.
    inner_loop: tuple  # Its multiplications and its loads, or None if no loop multiplies.


@dataclass
class Syntax:
    """Regular expressions for the lines of a listing."""

    label: str
    branch: str
    multiplication: str
    matrix_instruction: str
    load: str


BYTE_PRODUCT = r"\b(dp4a|v_dot4)"


def run(*command, folder):
    done = subprocess.run(command, check=False, cwd=folder, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout + done.stderr


def number(pattern, text):
    """For a figure that a compiler leaves out if it is zero."""
    found = re.search(pattern, text)
    return int(found[1]) if found else 0


def inner_loop(listing, syntax):
    """Of the loops that hold no other, the one with the most multiplications."""
    lines = listing.splitlines()
    labels = {}
    loops = []
    for place, line in enumerate(lines):
        if label := re.match(syntax.label, line):
            labels[label[1]] = place
        elif (branch := re.search(syntax.branch, line)) and branch[1] in labels:
            loops.append((labels[branch[1]], place))
    products = f"{syntax.multiplication}|{syntax.matrix_instruction}|{BYTE_PRODUCT}"
    counts = [
        tuple(
            sum(bool(re.search(pattern, line)) for line in lines[start:end])
            for pattern in (products, syntax.load)
        )
        for start, end in loops
        if not any(start < other < end for other, _ in loops)
    ]
    return max((count for count in counts if count[0] > 0), default=None)


CLANG = ["clang-19", "-x", "cl", "-cl-std=CL1.2", "-w", "-O3", "-S", "-o", "listing"]

PTX = Syntax(
    r"(\$L__\w+):",
    r"bra(?:\.uni)?\s+(\$L__\w+)",
    r"\b(fma|mul)\S*\.f32",
    r"\bmma\.sync",
    r"ld\.(global|shared)",
)


def nvidia(model, source, tools, folder):
    """Clang stands in for NVIDIA's front end, but the registers are allocated by its own ptxas."""
    target = ["-target", "nvptx64-nvidia-nvcl", f"-march={model}", "--cuda-feature=+ptx80"]
    library = ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", "/usr/lib/clc/nvptx64--nvidiacl.bc"]
    run(*CLANG, *target, *library, source, folder=folder)
    report = run(tools / "bin/ptxas", "-v", f"-arch={model}", "listing", folder=folder)
    listing = Path(folder, "listing").read_text()
    loads = re.findall(r"ld\.global(?:\.nc)?(?:\.v(\d))?\.[a-z](\d+)", listing)
    return Code(
        re.search(r"Used (\d+) registers", report)[1],
        number(r"(\d+) bytes spill stores", report),
        number(r"(\d+) bytes stack frame", report),
        number(r"(\d+) bytes smem", report),
        Counter(int(count or 1) * int(bits) // 8 for count, bits in loads),
        len(re.findall(PTX.matrix_instruction, listing)),
        len(re.findall(BYTE_PRODUCT, listing)),
        inner_loop(listing, PTX),
    )


RDNA = Syntax(
    r"(\.LBB\w+):.*Loop",
    r"s_c?branch\w*\s+(\.LBB\w+)",
    r"v_(dual_)?(fma\w*|mul)_f32",
    r"v_wmma",
    r"global_load|ds_(read|load)",
)


def amd(model, source, tools, folder):
    target = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={model}"]
    run(
        *CLANG, *target, f"--rocm-device-lib-path={tools}/lib/amdgcn/bitcode", source, folder=folder
    )
    listing = Path(folder, "listing").read_text()
    # RDNA 3 names a load by its bits.
    sizes = {"byte": 1, "short": 2, "dword": 4} | {
        str(bits): bits // 8 for bits in range(8, 129, 8)
    }
    loads = re.findall(
        r"global_load_(?:d16_)?(?:hi_)?[usib]?(byte|short|dword|\d+)(?:x(\d))?", listing
    )
    return Code(
        re.search(r"\.vgpr_count:\s+(\d+)", listing)[1],
        4 * number(r"\.vgpr_spill_count:\s+(\d+)", listing),
        number(r"\.private_segment_fixed_size:\s+(\d+)", listing),
        number(r"\.group_segment_fixed_size:\s+(\d+)", listing),
        Counter(sizes[kind] * int(count or 1) for kind, count in loads),
        len(re.findall(RDNA.matrix_instruction, listing)),
        len(re.findall(BYTE_PRODUCT, listing)),
        inner_loop(listing, RDNA),
    )


XE = Syntax(
    r"(L\d+):",
    r"(?:jmpi|while \S+)\s+(L\d+)",
    r"\b(mad|mul) \((8|16|32)\|\w+\)\s+\S+:f\b",
    r"\bdpas",
    r"load\.(ugm|slm)",
)


def intel(model, source, tools, folder):
    """Its threads have 128 or 256 registers, and the compiler chooses their SIMD width."""
    libraries = tools / "intel/usr/lib/x86_64-linux-gnu"
    # After a spill it would start over with the arrays in private memory, and report no spill.
    settings = [f"LD_LIBRARY_PATH={libraries}:{libraries.parent}", "IGC_DisableRecompilation=1"]
    ocloc = ["env", *settings, tools / "intel/usr/bin/ocloc"]
    device = ["-device", model]
    output = ["--format", "zebin", "-output", "binary", "-output_no_suffix"]
    options = ["-options", "-cl-std=CL1.2 -w"]
    run(*ocloc, "compile", "-file", source, *device, *options, *output, folder=folder)
    run(*ocloc, "disasm", "-file", "binary", *device, "-dump", ".", folder=folder)
    name = source.name.split(".")[1]
    listing = Path(folder, f".text.{name}.asm").read_text()
    facts = re.search(rf"(?s)name:\s+{name}\n.*?\n(  - |\S)", Path(folder, ".ze_info").read_text())[
        0
    ]
    width = number(r"simd_size:\s+(\d+)", facts)
    private_bytes = number(r"private_space\s+size:\s+(\d+)", facts)
    # This leaves out the arguments, which come by transposed loads. Private memory is read by plain
    # address, so where there is any, only loads through a buffer's binding count.
    address = "a32.*bti" if private_bytes else "a32.*bti|a64"
    loads = re.findall(rf"load\.ugm\.d(\d+)(?:u32)?(?:x(\d+))?\.(?:{address})", listing)
    return Code(
        "{} x {}".format(number(r"grf_count:\s+(\d+)", facts), width),
        number(r"spill_fill_space\s+size:\s+(\d+)", facts) // width,
        private_bytes,
        number(r"slm_size:\s+(\d+)", facts),
        Counter(int(count or 1) * int(bits) // 8 for bits, count in loads),
        len(re.findall(XE.matrix_instruction, listing)),
        len(re.findall(BYTE_PRODUCT, listing)),
        inner_loop(listing, XE),
    )
