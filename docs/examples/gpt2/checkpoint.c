// A safetensors file is the length of its index as 8 bytes, the index as JSON, and the data.
#include "checkpoint.h"

#include "fail.h"

#include <errno.h>
#include <string.h>

enum { MOST_INDEX_BYTES = 100 << 20, CHUNK_BYTES = 1 << 20 };

static json_t *read_index(checkpoint *from) {
    uint64_t length = 0;
    if (fread(&length, sizeof length, 1, from->file) != 1 || length > MOST_INDEX_BYTES)
        FAIL("%s is no safetensors file", from->path);
    char *text = malloc(length + 1);
    if (!text || fread(text, 1, length, from->file) != length)
        FAIL("%s is truncated within its index", from->path);
    json_error_t error;
    json_t *index = json_loadb(text, length, 0, &error);
    if (!index)
        FAIL("%s has a damaged index: %s", from->path, error.text);
    free(text);
    from->data_start = (int64_t)(sizeof length + length);
    return index;
}

checkpoint checkpoint_open(ocellus_context *ctx, const char *folder) {
    checkpoint from = {ctx};
    json_error_t error;
    snprintf(from.path, sizeof from.path, "%s/config.json", folder);
    if (!(from.config = json_load_file(from.path, 0, &error)))
        FAIL("%s: %s", from.path, error.text);
    snprintf(from.path, sizeof from.path, "%s/model.safetensors", folder);
    if (!(from.file = fopen(from.path, "rb")))
        FAIL("cannot open %s: %s", from.path, strerror(errno));
    from.index = read_index(&from);
    return from;
}

void checkpoint_close(checkpoint *from) {
    fclose(from->file);
    json_decref(from->config);
    json_decref(from->index);
}

// A model that was saved with its head has a prefix on every name.
static json_t *find_entry(const checkpoint *from, const char *name) {
    char prefixed[128];
    snprintf(prefixed, sizeof prefixed, "transformer.%s", name);
    json_t *entry = json_object_get(from->index, name);
    return entry ? entry : json_object_get(from->index, prefixed);
}

bool checkpoint_has(const checkpoint *from, const char *name) {
    return find_entry(from, name);
}

static ocellus_dtype type_named(const checkpoint *from, const char *name, const char *type) {
    static const char *const names[] = {
        [OCELLUS_F32] = "F32", [OCELLUS_F16] = "F16", [OCELLUS_BF16] = "BF16"};
    for (ocellus_dtype dtype = OCELLUS_F32; dtype <= OCELLUS_BF16; dtype++)
        if (strcmp(type, names[dtype]) == 0)
            return dtype;
    FAIL("%s: %s is %s, but must be F32, F16 or BF16", from->path, name, type);
}

static void check_shape(const checkpoint *from, const char *name, const json_t *shape,
                        const ocellus_tensor *tensor) {
    json_t *wanted = json_array();
    for (int axis = 0; axis < tensor->rank; axis++)
        json_array_append_new(wanted, json_integer(tensor->shape[axis]));
    if (!json_equal(shape, wanted))
        FAIL("%s: %s has shape %s, but config.json needs %s", from->path, name,
             json_dumps(shape, JSON_ENCODE_ANY), json_dumps(wanted, 0));
    json_decref(wanted);
}

// A chunk at a time, so that the weights are never in memory twice.
static void read_data(const checkpoint *from, const char *name, ocellus_dtype dtype,
                      const ocellus_tensor *tensor) {
    static char chunk[CHUNK_BYTES];
    size_t size = ocellus_dtype_size(dtype);
    int64_t count = ocellus_tensor_count(tensor);
    int64_t most = (int64_t)(CHUNK_BYTES / size);
    ocellus_tensor all;
    ocellus_tensor staging;
    must(ocellus_tensor_reshape(tensor, 1, &count, &all));
    must(ocellus_tensor_create(from->ctx, dtype, 1, &most, &staging));
    for (int64_t done = 0; done < count; done += most) {
        int64_t length = count - done < most ? count - done : most;
        if (fread(chunk, size, (size_t)length, from->file) != (size_t)length)
            FAIL("%s is truncated: it ends before %s does", from->path, name);
        ocellus_tensor source;
        ocellus_tensor destination;
        must(ocellus_tensor_slice(&staging, 0, 0, length, 1, &source));
        must(ocellus_tensor_slice(&all, 0, done, length, 1, &destination));
        must(ocellus_tensor_write(from->ctx, &source, chunk, (size_t)length * size));
        ocellus_copy_args copy = OCELLUS_COPY_INIT;
        copy.x = &source;
        copy.y = &destination;
        must(ocellus_copy(from->ctx, &copy));
    }
    ocellus_tensor_release(&staging);
}

void checkpoint_read(const checkpoint *from, const char *name, const ocellus_tensor *tensor) {
    if (!checkpoint_has(from, name))
        FAIL("%s has no %s, which config.json needs", from->path, name);
    const char *type = NULL;
    json_t *shape = NULL;
    json_int_t begin = 0;
    json_int_t end = 0;
    json_error_t error;
    if (json_unpack_ex(find_entry(from, name), &error, 0, "{s:s, s:o, s:[I, I]}", "dtype", &type,
                       "shape", &shape, "data_offsets", &begin, &end) != 0)
        FAIL("%s: %s: %s", from->path, name, error.text);
    ocellus_dtype dtype = type_named(from, name, type);
    check_shape(from, name, shape, tensor);
    int64_t bytes = ocellus_tensor_count(tensor) * (int64_t)ocellus_dtype_size(dtype);
    if (begin < 0 || begin > INT64_MAX / 2 || end != begin + bytes ||
        fseek(from->file, from->data_start + begin, SEEK_SET) != 0)
        FAIL("%s: the offsets of %s do not fit its shape", from->path, name);
    read_data(from, name, dtype, tensor);
}
