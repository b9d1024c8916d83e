// The library on a driver with a GPU's habits. interposer/gpu_driver.c lists them.
#include "support/stored.h"
#include "support/ways.h"

#include <stdlib.h>

static void give_habit(const char *habit) {
    setenv("GPU_DRIVER", habit, 1);
}

static const char *const losses[][2] = {
    {"kills_in_event", "it killed a kernel with CL_OUT_OF_RESOURCES"},
    {"kills_in_callback", "its driver reports \"CL_OUT_OF_RESOURCES error executing"},
    {"lost", "clFinish failed with CL_INVALID_COMMAND_QUEUE"},
};

TEST_LOOP(a_lost_device_fails_every_wait_and_call_until_the_context_is_new, 2 * COUNT_OF(losses)) {
    const char *message = losses[_i / 2][1];
    fixture f = fixture_of("fill y=f32:4");
    float found[4];
    give_habit(losses[_i / 2][0]);
    MUST(fixture_call(&f));
    if (_i % 2)
        FAILS(ocellus_finish(f.ctx), OCELLUS_DRIVER_ERROR, message);
    FAILS(ocellus_tensor_read(f.ctx, &f.call.tensors[0], found, sizeof found), OCELLUS_DRIVER_ERROR,
          message);
    give_habit("");
    FAILS(ocellus_finish(f.ctx), OCELLUS_DRIVER_ERROR, "the device is lost");
    FAILS(fixture_call(&f), OCELLUS_DRIVER_ERROR, "destroy the context");

    ocellus_context *fresh = NULL;
    problem p = problem_of("fill y=f32:4");
    MUST(ocellus_context_create(NULL, &fresh));
    MUST(fixture_create(fresh, &p, 1, &f));
    MUST(fixture_call(&f));
    MUST(ocellus_finish(fresh));
}

TEST(a_refused_write_does_not_lose_the_device) {
    fixture f = fixture_of("fill y=f32:1");
    give_habit("full");
    FAILS(ocellus_tensor_write(f.ctx, &f.call.tensors[0], &(float){0}, sizeof(float)),
          OCELLUS_DRIVER_ERROR, "clEnqueueWriteBuffer failed");
    MUST(fixture_call(&f));
    MUST(ocellus_finish(f.ctx));
}

TEST(a_kill_is_not_forgotten_among_many_later_launches) {
    fixture f = fixture_of("fill y=f32:4");
    give_habit("kills_in_event");
    MUST(fixture_call(&f));
    give_habit("");
    for (int i = 0; i < 5000 && fixture_call(&f) == OCELLUS_OK; i++)
        continue;
    FAILS(ocellus_finish(f.ctx), OCELLUS_DRIVER_ERROR, "it killed a kernel");
}

static const char *const refusals[][2] = {
    {"lazy", "softmax x=f32:1x100000 y=x"},
    {"lazy", "matmul a=f32:1x4096 b=4096x8 beta=1"},
    {"refuses_finish_parts", "softmax x=f32:1x100000 y=x"},
    {"refuses_epilogue", "matmul a=f32:1x4096 b=4096x8 beta=1"},
    {"refuses_coalesced", "add_update dst=f32:5000"},
    {"small_groups", "layer_norm x=f32:100x768 y=x"},
};

// Each call is in place, so that a launch too many would show.
TEST_LOOP(a_refused_launch_falls_back_with_the_inputs_whole, COUNT_OF(refusals)) {
    ocellus_context_options options = logging_options();
    ocellus_context *ctx = NULL;
    problem p = problem_of(refusals[_i][1]);
    fixture f;
    MUST(ocellus_context_create(&options, &ctx));
    MUST(fixture_create(ctx, &p, 1, &f));
    give_habit(refusals[_i][0]);
    MUST(fixture_call(&f));
    CONTAINS(log_lines.chars, "falls back");
    MUST(ocellus_finish(ctx));
    verdict v;
    MUST(judge(&f, 0, &v));
    REQUIRE(v.right, "%s", v.fault.chars);
}

TEST(a_call_does_not_start_over_on_an_input_that_it_has_overwritten) {
    fixture f = fixture_of("layer_norm_backward x=f32:256x256 dx=dy dweight");
    give_habit("refuses_add_bands");
    FAILS(fixture_call(&f), OCELLUS_DRIVER_ERROR, "CL_OUT_OF_RESOURCES");
    // PoCL may still be compiling the first launch, and aborts if the process exits meanwhile.
    MUST(ocellus_finish(f.ctx));
}

TEST(a_call_that_needs_scratch_and_gets_none_leaves_the_context_usable) {
    fixture f = fixture_of("random_permutation y=i32:100000");
    give_habit("lazy");
    FAILS(fixture_call(&f), OCELLUS_DRIVER_ERROR, "allocating scratch");
    give_habit("");
    MUST(fixture_call(&f));
    MUST(ocellus_finish(f.ctx));
}

TEST(the_embedded_habit_changes_results) {
    give_habit("embedded");
    fixture f = fixture_of("unary x=f16:4 function=abs");
    set_values(&f, "x", "1e-5");
    MUST(fixture_upload(&f, true));
    MUST(fixture_call(&f));
    MUST(fixture_download(&f, false));
    expect_values(&f, "y", "0", 0);
    f = fixture_of("unary x=f32:4 function=sigmoid");
    set_values(&f, "x", "100");
    MUST(fixture_upload(&f, true));
    MUST(fixture_call(&f));
    MUST(fixture_download(&f, false));
    expect_values(&f, "y", "1.00000012", 1e-8);
}
