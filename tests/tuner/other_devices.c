// `explain` for a device that is not at hand, and the programs that it writes.
#include "support/shell.h"
#include "support/ways.h"

#include <stdlib.h>

#define NORM "'layer_norm x=f32:65536x768 weight bias'"
#define NO_DRIVER "OCL_ICD_VENDORS=. ocellus-autotune "

static json_t *explanations(const char *command) {
    return rows_from(format("%s --json", command).chars, "explanations");
}

TEST_LOOP(a_built_in_device_needs_no_driver_and_is_in_the_help, BUILT_IN_DEVICE_COUNT) {
    const char *name = built_in_devices[_i].name;
    json_t *rows = explanations(format(NO_DRIVER "explain " NORM " --as %s", name).chars);
    CONTAINS(cell(rows, 0, "choice"), "group_per_row group_size=128 width=4");
    CONTAINS(RUN(0, "ocellus-autotune --help").out, name);
}

TEST(a_file_of_devices_plans_as_its_device_does) {
    RUN(0, "ocellus-autotune devices --json >here.json");
    static const char operators[] = "matmul attention layer_norm reduce shuffle";
    json_t *real = explanations(format("ocellus-autotune explain %s", operators).chars);
    json_t *described =
        explanations(format(NO_DRIVER "explain --as here.json %s", operators).chars);
    ck_assert_uint_gt(json_array_size(real), 10);
    for (size_t i = 0; i < json_array_size(real); i++) {
        json_object_del(json_array_get(real, i), "reason");
        json_object_del(json_array_get(described, i), "reason");
    }
    ck_assert(json_equal(real, described));
}

TEST(each_built_in_device_reads_back_from_its_description) {
    json_t *root = json_pack("{s:[]}", "devices");
    for (int i = 0; i < BUILT_IN_DEVICE_COUNT; i++)
        json_array_append_new(json_object_get(root, "devices"),
                              description_of(&built_in_devices[i].dev));
    ck_assert_int_eq(json_dump_file(root, "all.json", 0), 0);
    static device dev;
    REFUSED(description_find("all.json", NULL, &dev), "no default device; name one with --device");
    for (int i = 0; i < BUILT_IN_DEVICE_COUNT; i++) {
        MUST(description_find("all.json", built_in_devices[i].dev.info.name, &dev));
        ck_assert(json_equal(description_of(&dev), description_of(&built_in_devices[i].dev)));
    }
}

static const struct {
    const char *edit, *options, *message;
} mistakes[] = {
    {"", "--as h100", "\"h100\" is neither a file nor one of nvidia-h100, amd-rx6800,"},
    {"", "--as nvidia-h100 --device 1", "--device has nothing to choose"},
    {"", "--as here.json --device abacus", "none of its devices is \"abacus\""},
    {"/max_group_size/d", "--as here.json", "it has no max_group_size; write it again"},
    {"s/\"compute_units\": /&-/", "--as here.json",
     "its compute_units must be a whole number from 1"},
    {"s/\"vector_width\": .*/\"vector_width\": 3,/", "--as here.json", "must be a power of two"},
    {"s/\"type\": \"/&T/", "--as here.json", "expected GPU, CPU or accelerator"},
    {"s/\"devices\"/\"choices\"/", "--as here.json", "it has no devices"},
    {"", "--write-source ''", "--write-source is empty"},
};

TEST_LOOP(a_mistake_is_named, COUNT_OF(mistakes)) {
    RUN(0, "ocellus-autotune devices --json | sed '%s' >here.json", mistakes[_i].edit);
    CONTAINS(RUN(2, "ocellus-autotune explain " NORM " %s", mistakes[_i].options).err,
             mistakes[_i].message);
}

TEST(a_written_program_builds_with_no_options) {
    json_t *rows = explanations(
        "ocellus-autotune explain --as amd-rx6800 --write-source 'a b/%s' 'shuffle x=f32:99x8'");
    const json_t *launches = json_object_get(json_array_get(rows, 0), "launches");
    ck_assert_int_eq(count_files("a b/%s/*.cl"), 2);
    for (int i = 0; i < 2; i++) {
        const char *code = read_file(cell(launches, i, "source"));
        cl_program program = clCreateProgramWithSource(context()->context, 1, &code, NULL, NULL);
        ck_assert_int_eq(clBuildProgram(program, 0, NULL, "", NULL, NULL), CL_SUCCESS);
        ck_assert_ptr_nonnull(clCreateKernel(program, cell(launches, i, "kernel"), NULL));
    }
    write_file("file", "");
    CONTAINS(RUN(4, "ocellus-autotune explain " NORM " --write-source file/in").err,
             "cannot create file/in");
}
