// A driver may allow a kernel smaller groups than the device's largest. The linker sends that
// question here, where the answer is 32.
#include "support/ways.h"

static size_t last_group_size;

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
    return code;
}
// NOLINTEND(bugprone-reserved-identifier)

TEST(a_guess_shrinks_to_the_largest_group_that_is_allowed) {
    context()->target.is_cpu = false;
    fixture f = fixture_of("layer_norm x=f32:64x768 weight bias");
    MUST(fixture_call(&f));
    verdict v;
    MUST(judge(&f, 0, &v));
    REQUIRE(v.right, "%s", v.fault.chars);
    ck_assert_uint_eq(last_group_size, 32);
}
