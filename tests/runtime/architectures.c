// What is made of each vendor's answers. The linker sends the library's questions here, and a test
// answers them as that vendor's driver does.
#include "runtime/device/workarounds.h"
#include "support/harness.h"

#include <CL/cl_ext.h>
#include <stdio.h>

static const struct driver {
    const char *vendor, *name, *version, *extensions;
    struct {
        cl_device_info what;
        uint64_t number;
    } answers[3];

    device_vendor expected_vendor;
    int simd_width;
    const char *architecture;
} drivers[] = {
    {"NVIDIA Corporation",
     "NVIDIA H100 80GB HBM3",
     "OpenCL 3.0 CUDA",
     "cl_khr_fp64 cl_nv_device_attribute_query",
     {{CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, 9},
      {CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, 0},
      {CL_DEVICE_WARP_SIZE_NV, 32}},
     NVIDIA,
     32,
     "sm_90"},
    {"Advanced Micro Devices, Inc.",
     "gfx90a:sramecc+:xnack-",
     "OpenCL 2.0 ",
     "cl_amd_device_attribute_query cl_khr_fp16",
     {{CL_DEVICE_WAVEFRONT_WIDTH_AMD, 64}},
     AMD,
     64,
     "gfx90a"},
    {"Intel(R) Corporation",
     "Intel(R) Arc(TM) A770 Graphics",
     "OpenCL 3.0 NEO ",
     "cl_intel_device_attribute_query ",
     {{CL_DEVICE_IP_VERSION_INTEL, 0x030DC008}},
     INTEL,
     16,
     "12.55"},
    {"ARM", "Mali-G610 MC6 r0p0", "OpenCL 3.0 v1.r32p1", "", {{0x1067, 16}}, ARM, 16, "Mali-G610"},
    {"QUALCOMM",
     "QUALCOMM Adreno(TM)",
     "OpenCL 2.0 Adreno(TM) 640",
     "",
     {{0}},
     QUALCOMM,
     0,
     "a640"},
    {"Mesa",
     "llvmpipe (LLVM 19.1.7, 256 bits)",
     "OpenCL 3.0 ",
     "",
     {{0x1067, 8}},
     OTHER_VENDOR,
     8,
     ""},
};

static const struct driver *posed;
static const cl_device_type gpu_type = CL_DEVICE_TYPE_GPU;

static const char *posed_words(cl_device_info what) {
    switch (what) {
    case CL_DEVICE_VENDOR:
        return posed->vendor;
    case CL_DEVICE_NAME:
        return posed->name;
    case CL_DEVICE_VERSION:
        return posed->version;
    default:
        return what == CL_DEVICE_EXTENSIONS ? posed->extensions : NULL;
    }
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's own names.
cl_int __real_clGetDeviceInfo(cl_device_id id, cl_device_info what, size_t size, void *value,
                              size_t *size_used);

cl_int __wrap_clGetDeviceInfo(cl_device_id id, cl_device_info what, size_t size, void *value,
                              size_t *size_used) {
    const void *answer = posed ? posed_words(what) : NULL;
    size_t bytes = answer ? strlen(answer) + 1 : size;
    for (int i = 0; posed && i < COUNT_OF(posed->answers); i++)
        if (posed->answers[i].what == what)
            answer = &posed->answers[i].number;
    if (what == CL_DEVICE_TYPE)
        answer = &gpu_type;
    if (!answer)
        return __real_clGetDeviceInfo(id, what, size, value, size_used);
    memcpy(value, answer, bytes);
    return CL_SUCCESS;
}
// NOLINTEND(bugprone-reserved-identifier)

TEST_LOOP(a_gpu_is_recognized, COUNT_OF(drivers)) {
    posed = &drivers[_i];
    const target *on = &context()->target;
    ck_assert_int_eq(on->vendor, posed->expected_vendor);
    ck_assert_str_eq(on->architecture, posed->architecture);
    ck_assert_int_eq(on->simd_width, posed->simd_width);
    ck_assert_int_eq(target_has_extension(on, "cl_khr_fp16"), posed->expected_vendor == AMD);
    ck_assert(!target_has_extension(on, "cl_khr_fp"));
}

static const struct {
    const char *platform, *driver;
    workaround which;
    bool needs_it;
} versions[] = {
    {"rusticl", "22.3.6", NO_FORCED_INLINING, false},
    {"rusticl", "25.0.7-2+deb13u1", NO_FORCED_INLINING, true},
    {"rusticl", "26.0.9", NO_FORCED_INLINING, true},
    {"rusticl", "26.1.0", NO_FORCED_INLINING, false},
    {"NVIDIA CUDA", "25.0", NO_FORCED_INLINING, false},
    {POCL_PLATFORM, "3.1+debian", NO_HIDING, false},
    {POCL_PLATFORM, "4.0", NO_HIDING, true},
    {POCL_PLATFORM, "6.0+debian", NO_HIDING, true},
    {POCL_PLATFORM, "7.1", NO_HIDING, false},
};

TEST_LOOP(a_workaround_is_for_its_driver_and_versions, COUNT_OF(versions)) {
    ocellus_device_info info = OCELLUS_DEVICE_INFO_INIT;
    snprintf(info.platform, sizeof info.platform, "%s", versions[_i].platform);
    snprintf(info.driver, sizeof info.driver, "%s", versions[_i].driver);
    ck_assert_int_eq((workarounds_for(&info) & BIT(versions[_i].which)) != 0,
                     versions[_i].needs_it);
}
