#include "compatibility.h"

#include "operations.h"

// A release's version may have a suffix, such as -dev.
static bool has_same_version(void) {
    size_t length = strcspn(ggml_version(), "-");
    return length == strlen(BUILT_FOR_GGML) && memcmp(ggml_version(), BUILT_FOR_GGML, length) == 0;
}

// Each struct has a field behind its table of callbacks, which ggml's accessor finds only if the
// tables have the same length.
static bool has_same_structs(void) {
    static union {
        char room_for_longer_structs[4096];
        struct ggml_backend stream;
        struct ggml_backend_buffer buffer;
        struct ggml_backend_buffer_type buffer_type;
        struct ggml_backend_device device;
        struct ggml_tensor tensor;
    } probes[4];
    void *mark = probes;
    probes[0].stream.device = mark;
    probes[1].buffer.buft = mark;
    probes[2].buffer_type.device = mark;
    probes[3].device.reg = mark;
    return ggml_backend_get_device(&probes[0].stream) == mark &&
           ggml_backend_buffer_get_type(&probes[1].buffer) == mark &&
           ggml_backend_buft_get_device(&probes[2].buffer_type) == mark &&
           ggml_backend_dev_backend_reg(&probes[3].device) == mark &&
           ggml_get_name(&probes[0].tensor) == probes[0].tensor.name;
}

static const char *find_difference(void) {
    if (!has_same_version())
        return "the versions";
    if (!has_same_structs())
        return "the structs for back ends";
    return operations_have_same_numbers() ? NULL : "the numbers of the operations";
}

bool is_compatible_with_ggml(void) {
    const char *difference = find_difference();
    if (difference)
        GGML_LOG_ERROR("Ocellus: this back end was built for ggml %s, the program has ggml %s, and "
                       "%s differ. Build it with OCELLUS_GGML_SOURCE set to the program's source\n",
                       BUILT_FOR_GGML, ggml_version(), difference);
    return !difference;
}
