#include "support/ways.h"

#include <sys/wait.h>
#include <unistd.h>

static bool is_refused(ocellus_status status) {
    return status == OCELLUS_UNSUPPORTED && strstr(ocellus_last_error(), "was forked");
}

// Returns the number of calls that were not refused.
static int call_everything(fixture *f) {
    ocellus_context *ctx = NULL;
    ocellus_tensor made;
    float data[4] = {0};
    int count = 0;
    int missed = !is_refused(ocellus_context_create(NULL, &ctx));
    missed += !is_refused(ocellus_device_count(&count));
    missed += !is_refused(ocellus_tensor_create(f->ctx, OCELLUS_F32, SHAPE(4), &made));
    missed += !is_refused(fixture_call(f));
    missed += !is_refused(ocellus_tensor_write(f->ctx, &f->call.tensors[0], data, sizeof data));
    missed += !is_refused(ocellus_tensor_read(f->ctx, &f->call.tensors[0], data, sizeof data));
    missed += !is_refused(ocellus_finish(f->ctx));
    ocellus_tensor_release(&f->call.tensors[0]);
    ocellus_context_destroy(f->ctx);
    return missed;
}

static void expect_success(pid_t child) {
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}

TEST(a_child_of_a_process_that_used_the_driver_is_refused) {
    fixture f = fixture_of("fill y=f32:4");
    MUST(fixture_call(&f));
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(call_everything(&f));
    }
    expect_success(child);
    MUST(fixture_call(&f));
    MUST(ocellus_finish(f.ctx));
}

TEST(a_child_that_is_forked_before_the_first_call_works) {
    pid_t child = fork();
    ocellus_context *ctx = NULL;
    if (child == 0)
        _exit(ocellus_context_create(NULL, &ctx) || ocellus_finish(ctx));
    expect_success(child);
}
