// Devices that are smaller than any at hand. The linker sends the library's questions here. A
// kernel is always allowed groups of only 32, and a test may change an answer about the device.
#include "support/ways.h"

static size_t last_group_size;
static cl_ulong next_local_bytes; // If not 0, what the next kernel is said to need.

typedef struct answer {
    cl_device_info what;
    uint64_t number;
    const char *words; // Instead, if not NULL.
    const char *complaint;
} answer;

static answer changed;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's own names.
cl_int __real_clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id id,
                                       cl_kernel_work_group_info what, size_t size, void *value,
                                       size_t *size_used);

cl_int __wrap_clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id id,
                                       cl_kernel_work_group_info what, size_t size, void *value,
                                       size_t *size_used) {
    size_t required[3] = {0};
    __real_clGetKernelWorkGroupInfo(kernel, id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required,
                                    required, NULL);
    last_group_size = required[0];
    cl_int code = __real_clGetKernelWorkGroupInfo(kernel, id, what, size, value, size_used);
    if (what == CL_KERNEL_WORK_GROUP_SIZE)
        *(size_t *)value = 32;
    if (what == CL_KERNEL_LOCAL_MEM_SIZE && next_local_bytes > 0) {
        *(cl_ulong *)value = next_local_bytes;
        next_local_bytes = 0;
    }
    return code;
}

cl_int __real_clGetDeviceInfo(cl_device_id id, cl_device_info what, size_t size, void *value,
                              size_t *size_used);

cl_int __wrap_clGetDeviceInfo(cl_device_id id, cl_device_info what, size_t size, void *value,
                              size_t *size_used) {
    cl_int code = __real_clGetDeviceInfo(id, what, size, value, size_used);
    if (what == changed.what && changed.words)
        memcpy(value, changed.words, strlen(changed.words) + 1);
    else if (what == changed.what)
        memcpy(value, &changed.number, size);
    return code;
}
// NOLINTEND(bugprone-reserved-identifier)

static void call_as_on_a_gpu(const char *line) {
    context()->target.is_cpu = false;
    fixture f = fixture_of(line);
    MUST(fixture_call(&f));
    verdict v;
    MUST(judge(&f, 0, &v));
    REQUIRE(v.right, "%s", v.fault.chars);
}

TEST(a_guess_shrinks_to_the_largest_group_that_is_allowed) {
    call_as_on_a_gpu("layer_norm x=f32:64x768 weight bias");
    ck_assert_uint_eq(last_group_size, 32);
}

TEST(a_kernel_that_needs_too_much_local_memory_is_not_launched) {
    changed = (answer){CL_DEVICE_LOCAL_MEM_SIZE, 1024};
    ocellus_context_options options = logging_options();
    MUST(logger_create(&options, &context()->log));
    context()->target.max_group_size = 32;
    context()->target.local_bytes = 32768; // As if the driver added the rest.
    next_local_bytes = 1025;
    call_as_on_a_gpu("attention q=1x1x16x32 k=1x1x40x32 v=1x1x40x32");
    CONTAINS(log_lines.chars, "1025 bytes of local memory, but the device has 1024");
}

static const answer defects[] = {
    {CL_DEVICE_AVAILABLE, CL_FALSE, NULL, "is not available"},
    {CL_DEVICE_COMPILER_AVAILABLE, CL_FALSE, NULL, "has no compiler"},
    {CL_DEVICE_ENDIAN_LITTLE, CL_FALSE, NULL, "is big-endian"},
    {CL_DEVICE_VERSION, 0, "OpenCL 1.1 ", "is older than OpenCL 1.2"},
    {CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_ROUND_TO_ZERO | CL_FP_INF_NAN, NULL,
     "rounding to the nearest"},
    {CL_DEVICE_MAX_PARAMETER_SIZE, 256, NULL, "less than 1 KiB of arguments"},
    {CL_DEVICE_PROFILE, 0, "EMBEDDED_PROFILE", "has no 64-bit integers"},
};

TEST_LOOP(a_device_that_cannot_run_the_kernels_is_refused, COUNT_OF(defects)) {
    changed = defects[_i];
    ocellus_context *ctx = NULL;
    FAILS(ocellus_context_create(NULL, &ctx), OCELLUS_UNSUPPORTED, changed.complaint);
}

TEST(a_variant_that_states_too_much_local_memory_is_not_planned) {
    problem p = problem_of("attention q=1x1x16x128 k=1x1x40x128 v=1x1x40x128");
    target on = target_like(&built_in_devices[0].dev);
    plan steps;
    plan_guess(&steps, &p, &on);
    ck_assert_str_eq(steps.choice.variant->name, "local_keys");
    on.local_bytes = steps.launches[0].local_bytes - 1;
    plan_guess(&steps, &p, &on);
    ck_assert_str_eq(steps.choice.variant->name, "group_per_query");
}

TEST(a_call_that_no_variant_can_launch_is_refused) {
    fixture f = fixture_of("fill y=f32:8");
    context()->target.max_group_size = 0;
    FAILS(fixture_call(&f), OCELLUS_UNSUPPORTED, "within the device's limits");
}
