// The limits are those that each vendor's own driver reports, from its users' published clinfo
// listings. Where none had a value for the model itself, the comment names the one that it is from.
// Of the extensions, only those that may bear on a plan are listed, and the size
// of a kernel's arguments is the least that OpenCL allows.
#include "tune/descriptions.h"

#define MIB(count) (INT64_C(count) << 20)
#define GPU(device_name, platform_name, driver_version, units, memory, buffer)                     \
    .info = {.type = CL_DEVICE_TYPE_GPU,                                                           \
             .name = {device_name},                                                                \
             .platform = {platform_name},                                                          \
             .driver = {driver_version},                                                           \
             .compute_units = (units),                                                             \
             .memory_bytes = (memory),                                                             \
             .max_buffer_bytes = (buffer)},                                                        \
    .vector_width = 1, .argument_bytes = LEAST_ARGUMENT_BYTES

#define AMD_PLATFORM "AMD Accelerated Parallel Processing"
#define AMD_EXTENSIONS "cl_khr_fp16 cl_khr_subgroups cl_amd_device_attribute_query"
#define INTEL_PLATFORM "Intel(R) OpenCL Graphics"
#define INTEL_EXTENSIONS                                                                           \
    "cl_khr_fp16 cl_khr_subgroup_shuffle cl_intel_subgroups cl_intel_required_subgroup_size"

// clang-format off
const built_in_device built_in_devices[] = {
    // The size of a work-group is the RTX 3090's. The cache is all the first-level ones together.
    {"nvidia-h100",
     {GPU("NVIDIA H100 80GB HBM3", "NVIDIA CUDA", "565.57.01", 132, MIB(81105), MIB(20276)),
      .max_group_size = 1024, .cache_bytes = 4224 << 10, .local_bytes = 48 << 10,
      .vendor = NVIDIA, .architecture = "sm_90", .simd_width = 32}},

    // AMD's driver counts a pair of compute units as one, and reports a first-level cache. All but
    // the compute units and the memory are the RX 6800 XT's.
    {"amd-rx6800",
     {GPU("gfx1030", AMD_PLATFORM, "3452.0 (HSA1.1,LC)", 30, MIB(16368), MIB(13912)),
      .max_group_size = 256, .cache_bytes = 16 << 10, .local_bytes = 64 << 10,
      .vendor = AMD, .architecture = "gfx1030", .simd_width = 32, .extensions = AMD_EXTENSIONS}},
    {"amd-rx7900", // The XTX.
     {GPU("gfx1100", AMD_PLATFORM, "3649.0 (HSA1.1,LC)", 48, MIB(24560), MIB(20876)),
      .max_group_size = 256, .cache_bytes = 32 << 10, .local_bytes = 64 << 10,
      .vendor = AMD, .architecture = "gfx1100", .simd_width = 32, .extensions = AMD_EXTENSIONS}},

    // Intel's compute units are vector engines. The local memory and the last two extensions are
    // from other Arc cards.
    {"intel-a770",
     {GPU("Intel(R) Arc(TM) A770 Graphics", INTEL_PLATFORM, "23.05.25593.18", 512, MIB(15473),
          MIB(4095)),
      .max_group_size = 1024, .cache_bytes = MIB(16), .local_bytes = 64 << 10,
      .vendor = INTEL, .architecture = "12.55", .simd_width = 16,
      .extensions = INTEL_EXTENSIONS
          " cl_khr_integer_dot_product cl_intel_subgroup_matrix_multiply_accumulate"}},
    // Tiger Lake's, with the limits of Alder Lake's model of the same size.
    {"intel-iris-xe",
     {GPU("Intel(R) Iris(R) Xe Graphics", INTEL_PLATFORM, "24.39.31294.12", 96, MIB(12457),
          MIB(4095)),
      .max_group_size = 512, .cache_bytes = 2880 << 10, .local_bytes = 64 << 10,
      .vendor = INTEL, .architecture = "12.0", .simd_width = 16, .extensions = INTEL_EXTENSIONS}},

    // In an RK3588 with 32 GB. That driver still calls it Mali-LODX.
    {"arm-mali-g610",
     {GPU("Mali-G610 r0p0", "ARM Platform", "2.1", 4, MIB(31783), MIB(31783)),
      .max_group_size = 1024, .cache_bytes = MIB(1), .local_bytes = 32 << 10,
      .vendor = ARM, .architecture = "Mali-G610", .simd_width = 16,
      .extensions = "cl_khr_fp16 cl_khr_subgroups cl_arm_integer_dot_product_int8"}},

    // The compute units, the cache and the local memory are the Adreno 730's.
    {"qualcomm-adreno-740",
     {GPU("QUALCOMM Adreno(TM) 740", "QUALCOMM Snapdragon(TM)", "0676.73", 4, MIB(3536), MIB(884)),
      .max_group_size = 1024, .cache_bytes = 256 << 10, .local_bytes = 32 << 10,
      .vendor = QUALCOMM, .architecture = "a740",
      .extensions = "cl_khr_fp16 cl_khr_subgroups cl_khr_integer_dot_product "
                    "cl_qcom_dot_product8"}},
};
