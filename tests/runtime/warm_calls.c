// A warm call allocates nothing, touches no file and compiles nothing. The linker sends the
// library's own calls of such functions through the counters here.
#include "runtime/device/workarounds.h"
#include "support/catalog_size.h"
#include "support/stored.h"
#include "support/ways.h"

#include <pthread.h>
#include <stdio.h>

static text called;

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker's own names.
#define COUNTED(type, function, parameters, ...)                                                   \
    type __real_##function parameters;                                                             \
    type __wrap_##function parameters {                                                            \
        text_add_item(&called, #function);                                                         \
        return __real_##function(__VA_ARGS__);                                                     \
    }

COUNTED(void *, malloc, (size_t size), size)
COUNTED(void *, calloc, (size_t count, size_t size), count, size)
COUNTED(void *, realloc, (void *old, size_t size), old, size)
COUNTED(char *, strdup, (const char *string), string)
COUNTED(int, open, (const char *path, int flags, int mode), path, flags, mode)
COUNTED(int, mkostemp, (char *path, int flags), path, flags)
COUNTED(cl_mem, clCreateBuffer,
        (cl_context owner, cl_mem_flags flags, size_t size, void *memory, cl_int *code), owner,
        flags, size, memory, code)
COUNTED(cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *code), program,
        name, code)
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)

TEST_LOOP(a_second_call_takes_nothing_new, CATALOG_SIZE) {
    fixture f = fixture_of(catalog[_i].cases->checks[0]);
    called = (text){0};
    MUST(fixture_call(&f));
    CONTAINS(called.chars, "calloc");
    CONTAINS(called.chars, "open");
    called = (text){0};
    MUST(fixture_call(&f));
    ck_assert_str_eq(called.chars, "");
    MUST(ocellus_finish(context()));
}

TEST(a_new_binary_is_saved_once) {
    fixture f = fixture_of("fill y=f32:100");
    context()->kernels.saves_binaries = true;
    context()->kernels.workarounds &= ~BIT(LATE_MACHINE_CODE);
    called = (text){0};
    MUST(fixture_call(&f));
    MUST(ocellus_finish(context()));
    CONTAINS(called.chars, "mkostemp");
    called = (text){0};
    MUST(fixture_call(&f));
    MUST(ocellus_finish(context()));
    ck_assert_str_eq(called.chars, "");
}

TEST(new_sizes_and_scalars_compile_nothing) {
    for (int rows = 1; rows <= 3000; rows = 3 * rows + 1) {
        text line = format("layer_norm x=f32:%dx%d weight epsilon=%d", rows, 700 + rows, rows);
        fixture f = fixture_of(line.chars);
        // Streaming stores are another program, which only a problem beyond the cache takes.
        context()->target.cache_bytes = INT64_MAX;
        called = (text){0};
        MUST(fixture_call(&f));
        ck_assert(rows == 1 || !context()->dev.is_cpu || called.length == 0);
        fixture_release(&f);
    }
    MUST(ocellus_finish(context()));
}

static void *call_fixture(void *f) {
    MUST(fixture_call(f));
    return NULL;
}

// The call also plans the guess, to see if the near problem's choice leaves cores idle.
TEST(a_warm_call_fits_a_small_stack) {
#ifdef __SANITIZE_ADDRESS__
    enum { STACK_BYTES = 512 << 10 }; // Its frames are larger.
#else
    enum { STACK_BYTES = 128 << 10 };
#endif
    store_choice("fill y=f32:200", "plain group_size=256");
    context_reload_choices(context());
    fixture f = fixture_of("fill y=f32:100");
    MUST(fixture_call(&f));
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, STACK_BYTES);
    pthread_t caller;
    ck_assert_int_eq(pthread_create(&caller, &small, call_fixture, &f), 0);
    pthread_join(caller, NULL);
    MUST(ocellus_finish(context()));
}
