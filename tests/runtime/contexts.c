// Devices, options, queues and the log.
#include "support/shell.h"

#include <ctype.h>
#include <stdlib.h>

static ocellus_device_info device_chosen_by(ocellus_context_options options) {
    ocellus_context *ctx = NULL;
    ocellus_device_info info = OCELLUS_DEVICE_INFO_INIT;
    MUST(ocellus_context_create(&options, &ctx));
    MUST(ocellus_context_device(ctx, &info));
    ocellus_context_destroy(ctx);
    return info;
}

// Cuts a device's name short, and puts it in capitals.
static const char *loosely_typed(char *name) {
    name[strlen("cpu-minimal")] = '\0';
    for (char *letter = name; *letter; letter++)
        *letter = (char)toupper(*letter);
    return name;
}

TEST(a_device_is_chosen_by_index_name_or_environment) {
    ocellus_device_info pair[2];
    use_two_devices(pair);
    int count = 0;
    MUST(ocellus_device_count(&count));
    ck_assert_int_ge(count, 2);
    const ocellus_context_options defaults = OCELLUS_CONTEXT_OPTIONS_INIT;
    ocellus_context_options options = defaults;
    for (options.device_index = 0; options.device_index < count; options.device_index++) {
        ocellus_device_info listed = OCELLUS_DEVICE_INFO_INIT;
        MUST(ocellus_device_describe(options.device_index, &listed));
        ck_assert(listed.compute_units > 0 && listed.max_buffer_bytes > 0);
        setenv("OCELLUS_DEVICE", "no such device", 1);
        ck_assert_ptr_eq(device_chosen_by(options).id, listed.id);
        setenv("OCELLUS_DEVICE", format(" %d\r", options.device_index).chars, 1);
        ck_assert_ptr_eq(device_chosen_by(defaults).id, listed.id);
    }
    options = defaults;
    options.device_name = loosely_typed(pair[0].name);
    ck_assert_ptr_eq(device_chosen_by(options).id, pair[0].id);
    setenv("OCELLUS_DEVICE", loosely_typed(pair[1].name), 1);
    ck_assert_ptr_eq(device_chosen_by(defaults).id, pair[1].id);
}

TEST(a_missing_device_is_named_beside_those_that_exist) {
    ocellus_device_info pair[2];
    use_two_devices(pair);
    ocellus_context *ctx = context();
    setenv("OCELLUS_DEVICE", "abacus", 1);
    FAILS(ocellus_context_create(NULL, &ctx), OCELLUS_NO_DEVICE,
          "OCELLUS_DEVICE: no device's name contains \"abacus\"");
    CONTAINS(ocellus_last_error(), pair[0].name);
    ck_assert_ptr_null(ctx);
    FAILS(ocellus_device_describe(99, &(ocellus_device_info)OCELLUS_DEVICE_INFO_INIT),
          OCELLUS_NO_DEVICE, "there is no device 99");
}

TEST(without_a_driver_the_message_says_what_to_install) {
    setenv("OCL_ICD_VENDORS", ".", 1);
    ocellus_context *ctx = NULL;
    FAILS(ocellus_context_create(NULL, &ctx), OCELLUS_NO_DEVICE, "pocl-opencl-icd");
    CONTAINS(RUN(3, "ocellus-autotune devices").err, "pocl-opencl-icd");
}

TEST(bad_options_are_refused) {
    ocellus_context *ctx = NULL;
    ocellus_context_options options = OCELLUS_CONTEXT_OPTIONS_INIT;
    options.device_index = 0;
    options.device_name = "pthread";
    REFUSED(ocellus_context_create(&options, &ctx), "more than one of queue, device_name and");
    REFUSED(ocellus_context_create(&(ocellus_context_options){0}, &ctx), "struct_size 0");
    REFUSED(ocellus_context_create(NULL, NULL), "ctx is NULL");
    setenv("OCELLUS_TUNING", "maybe", 1);
    REFUSED(ocellus_context_create(NULL, &ctx), "OCELLUS_TUNING is \"maybe\", but must be one of");
    setenv("OCELLUS_TUNING", " OFF ", 1);
    setenv("OCELLUS_LOG", "loud", 1);
    REFUSED(ocellus_context_create(NULL, &ctx), "OCELLUS_LOG is \"loud\"");
}

static ocellus_status add_one(ocellus_context *ctx, const ocellus_tensor *dst) {
    ocellus_add_update_args update = OCELLUS_ADD_UPDATE_INIT;
    update.dst = update.delta = dst;
    update.beta = 0;
    update.bias = 1;
    return ocellus_add_update(ctx, &update);
}

// If a call waited for its work, this would never reach the line that opens the gate.
TEST(calls_follow_an_adopted_queues_order_and_do_not_wait) {
    cl_device_id id = context()->dev.info.id;
    cl_context own = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    ocellus_context_options options = OCELLUS_CONTEXT_OPTIONS_INIT;
    ocellus_context *ctx = NULL;
    options.queue = clCreateCommandQueue(own, id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    REFUSED(ocellus_context_create(&options, &ctx), "must be an in-order queue");
    options.queue = clCreateCommandQueue(own, id, 0, NULL);
    MUST(ocellus_context_create(&options, &ctx));
    ck_assert_ptr_eq(ocellus_context_queue(ctx), options.queue);

    cl_mem buffer = clCreateBuffer(own, CL_MEM_READ_WRITE, sizeof(int32_t), NULL, NULL);
    cl_event gate = clCreateUserEvent(own, NULL);
    int32_t value = 41;
    clEnqueueFillBuffer(options.queue, buffer, &value, sizeof value, 0, sizeof value, 1, &gate,
                        NULL);
    ocellus_tensor view;
    MUST(ocellus_tensor_wrap(buffer, 0, OCELLUS_I32, 0, NULL, &view));
    MUST(add_one(ctx, &view));
    clSetUserEventStatus(gate, CL_COMPLETE);
    ocellus_context_destroy(ctx);
    clEnqueueReadBuffer(options.queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);
    ck_assert_int_eq(value, 42);
}

TEST(the_callback_gets_every_line) {
    ocellus_context_options options = logging_options();
    ocellus_context *ctx = NULL;
    ocellus_tensor dst;
    MUST(ocellus_context_create(&options, &ctx));
    MUST(ocellus_tensor_create(ctx, OCELLUS_I32, SHAPE(3), &dst));
    REFUSED(add_one(ctx, NULL), "dst is required");
    MUST(add_one(ctx, &dst));
    MUST(add_one(ctx, &dst));
    CONTAINS(log_lines.chars, "error: add_update: dst is required, but missing\n");
    CONTAINS(log_lines.chars,
             "info: \"add_update dst=i32:3 delta=dst beta=0 bias=1\" takes the guess");
    ck_assert_int_eq(count_occurrences(log_lines.chars, "info: compiling"), 1);
    ck_assert_int_eq(count_occurrences(log_lines.chars, " takes "), 1);
}

TEST(the_library_prints_only_when_asked) {
    ck_assert_str_eq(RUN(0, "layer_norm_example").err, "");
    CONTAINS(RUN(0, "OCELLUS_LOG=Info layer_norm_example").err, "ocellus info: using ");
}
