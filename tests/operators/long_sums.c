// Sums whose rounding errors do not cancel: terms of one sign, equal terms, and small terms beside
// a dominant one. The comparisons with other libraries run every variant, whatever the share.
#include "support/ways.h"

#include <math.h>

static void check_ways(fixture *f) {
    way_list ways = ways_of(&f->call);
    for (int i = 0; i < ways.count; i++)
        check_way(f, &ways.each[i]);
    fixture_release(f);
}

static double unit_of(int64_t i) {
    return (double)(scramble((uint64_t)i) >> 11) * 0x1p-53;
}

static void fill_uniformly(const fixture *f, const char *name, int64_t seed) {
    for (int64_t i = 0, count = host_count(before(f, name)); i < count; i++)
        host_set(before(f, name), i, unit_of(seed + i));
}

typedef struct errors {
    const fixture *fixture;
    double worst, largest;
} errors;

static void note_error(void *listener, const host_tensor *output, int64_t index,
                       const expectation *wanted, int count) {
    (void)count;
    errors *so_far = listener;
    host_tensor result = fixture_result(so_far->fixture, output);
    so_far->worst = fmax(so_far->worst, fabs(host_get(&result, index) - wanted->value));
    so_far->largest = fmax(so_far->largest, fabs(wanted->value));
}

// The greatest error, over the greatest result, must be at most this in every variant.
static void expect_error(fixture *f, double most) {
    way_list ways = all_ways_of(&f->call);
    for (int i = 0; i < ways.count; i++) {
        check_way(f, &ways.each[i]);
        errors found = {f};
        f->host.expect = note_error;
        f->host.listener = &found;
        catalog_entry_of(f->call.op)->reference->compute(&f->host);
        f->host.listener = NULL;
        REQUIRE(found.worst <= most * found.largest, "%s errs by %.2g", last_run.chars,
                found.worst / found.largest);
    }
    fixture_release(f);
}

// The limits are the errors of NumPy's OpenBLAS, and of PyTorch for attention.
TEST(a_product_of_tenths_is_as_accurate_as_blas) {
    fixture f = fixture_of("matmul a=32x768 b=768x64");
    set_values(&f, "a", "0.1");
    set_values(&f, "b", "0.1");
    expect_error(&f, 8.6e-7);
}

TEST_LOOP(a_long_product_of_one_sign_is_as_accurate_as_blas, 2) {
    fixture f =
        fixture_of(_i ? "matmul a=4x262144 b=262144x16/1,262144" : "matmul a=4x262144 b=262144x16");
    fill_uniformly(&f, "a", 0);
    fill_uniformly(&f, "b", 1 << 30);
    expect_error(&f, 1.3e-6);
}

// Around each length at which the chains change.
static const int lengths[] = {31, 48, 64, 100, 255, 256, 1023, 1024, 4096, 8192, 8193, 70000};

TEST_LOOP(equal_terms_keep_the_bound_in_products, COUNT_OF(lengths)) {
    int n = lengths[_i];
    fixture f = fixture_of(
        format("matmul a=20x%d b=%dx24%s", n, n, _i % 2 ? "" : format("/1,%d", n).chars).chars);
    for (int64_t i = 0; i < (int64_t)20 * n; i++)
        host_set(before(&f, "a"), i, 1 + unit_of(i / n));
    for (int64_t i = 0; i < (int64_t)24 * n; i++)
        host_set(before(&f, "b"), i, 1 + unit_of(100 + i % 24));
    check_ways(&f);
}

TEST_LOOP(equal_terms_keep_the_bound_in_attention, COUNT_OF(lengths)) {
    int n = lengths[_i];
    fixture f = fixture_of(
        format("attention q=1x1x4x16 k=1x1x%dx16/0,0,0,1 v=1x1x%dx16/0,0,0,1", n, n).chars);
    check_ways(&f);
}

TEST(equal_terms_keep_the_bound_in_scores) {
    fixture f = fixture_of("attention q=1x1x20x500 k=1x1x20x500 v=1x1x20x16");
    for (int i = 0; i < 20 * 500; i++) {
        host_set(before(&f, "q"), i, 1 + unit_of(i / 500));
        host_set(before(&f, "k"), i, 1 + unit_of(100 + i / 500) / 64);
    }
    check_ways(&f);
}

TEST_LOOP(equal_terms_keep_the_bound_in_reductions, COUNT_OF(lengths)) {
    static const char *const lines[][2] = {
        {"reduce x=40x%d y=40x1 function=mean", "x"},
        {"rms_norm x=40x%d", "x"},
        {"layer_norm_backward x=%dx40 dx dweight dbias", "dy"},
    };
    for (int line = 0; line < COUNT_OF(lines); line++) {
        fixture f = fixture_of(format(lines[line][0], lengths[_i]).chars);
        const host_tensor *terms = before(&f, lines[line][1]);
        for (int64_t i = 0, count = host_count(terms); i < count; i++)
            host_set(terms, i, 1 + unit_of(terms->shape[0] == 40 ? i / lengths[_i] : i % 40));
        check_ways(&f);
    }
}

static double gaussian_of(int64_t i) {
    return sqrt(-2 * log(1 - unit_of(2 * i))) * cos(2 * M_PI * unit_of(2 * i + 1));
}

// The first element of the depth lifts one key's score by 17.5, so that each other key's weight is
// below a rounding of that one's.
TEST_LOOP(small_weights_count_beside_a_dominant_key, 2) {
    enum { KEYS = 32768, DEPTH = 16 };
    fixture f = fixture_of("attention q=1x1x8x16 k=1x1x32768x16 v=1x1x32768x16");
    for (int i = 0; i < 8 * DEPTH; i++)
        host_set(before(&f, "q"), i, i % DEPTH == 0 ? 4 : gaussian_of(-1 - i) / 8);
    for (int i = 0; i < KEYS * DEPTH; i++) {
        bool is_dominant = i / DEPTH == _i * 20000;
        host_set(before(&f, "k"), i, i % DEPTH == 0 ? 17.5 * is_dominant : gaussian_of(i));
        host_set(before(&f, "v"), i, gaussian_of(KEYS * DEPTH + i));
    }
    expect_error(&f, 1.3e-6);
}

// Each key's score is a little above the one before, as under a linear bias.
TEST(slowly_rising_scores_do_not_wear_the_sums_down) {
    enum { KEYS = 32768 };
    fixture f = fixture_of("attention q=1x1x8x16 k=1x1x32768x16 v=1x1x32768x16 mask=32768");
    set_values(&f, "q", "0");
    for (int i = 0; i < KEYS; i++)
        host_set(before(&f, "mask"), i, i * 0x1.8p-24);
    for (int i = 0; i < KEYS * 16; i++)
        host_set(before(&f, "v"), i, i < KEYS * 8);
    expect_error(&f, 1.3e-6);
}
