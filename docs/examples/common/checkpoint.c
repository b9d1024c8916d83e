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
    json_t *index = json_loadb(text, length, JSON_REJECT_DUPLICATES, &error);
    if (!index)
        FAIL("%s has a damaged index: %s", from->path, error.text);
    free(text);
    from->data_start = (int64_t)(sizeof length + length);
    return index;
}

typedef struct byte_span {
    const char *name;
    json_int_t begin, end;
} byte_span;

static byte_span span_of(const checkpoint *from, const char *name, json_t *entry) {
    byte_span span = {name};
    if (json_unpack(entry, "{s:[I, I]}", "data_offsets", &span.begin, &span.end) != 0 ||
        span.begin < 0 || span.end < span.begin || span.end > INT64_MAX / 2)
        FAIL("%s: %s has no valid data_offsets", from->path, name);
    return span;
}

static int by_beginning(const void *a, const void *b) {
    json_int_t difference = ((const byte_span *)a)->begin - ((const byte_span *)b)->begin;
    return (difference > 0) - (difference < 0);
}

static void refuse_overlaps(const checkpoint *from) {
    byte_span *spans = must_allocate((int64_t)json_object_size(from->index), sizeof *spans);
    size_t count = 0;
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach(from->index, name, entry) {
        spans[count] = span_of(from, name, entry);
        count += spans[count].end > spans[count].begin; // An empty tensor overlaps nothing.
    }
    qsort(spans, count, sizeof *spans, by_beginning);
    for (size_t i = 1; i < count; i++)
        if (spans[i].begin < spans[i - 1].end)
            FAIL("%s: %s overlaps %s", from->path, spans[i].name, spans[i - 1].name);
    free(spans);
}

checkpoint checkpoint_open(ocellus_context *ctx, const char *folder) {
    checkpoint from = {ctx, .optional_prefix = ""};
    json_error_t error;
    snprintf(from.path, sizeof from.path, "%s/config.json", folder);
    if (!(from.config = json_load_file(from.path, 0, &error)))
        FAIL("%s: %s", from.path, error.text);
    snprintf(from.path, sizeof from.path, "%s/model.safetensors", folder);
    if (!(from.file = fopen(from.path, "rb")))
        FAIL("cannot open %s: %s", from.path, strerror(errno));
    from.index = read_index(&from);
    json_object_del(from.index, "__metadata__");
    refuse_overlaps(&from);
    return from;
}

void checkpoint_close(checkpoint *from) {
    fclose(from->file);
    json_decref(from->config);
    json_decref(from->index);
}

static json_t *find_entry(const checkpoint *from, const char *name) {
    char prefixed[128];
    snprintf(prefixed, sizeof prefixed, "%s%s", from->optional_prefix, name);
    json_t *entry = json_object_get(from->index, name);
    json_t *other = json_object_get(from->index, prefixed);
    if (entry && other && entry != other)
        FAIL("%s has both %s and %s", from->path, name, prefixed);
    return entry ? entry : other;
}

bool checkpoint_has(const checkpoint *from, const char *name) {
    return find_entry(from, name);
}

static json_t *require_entry(const checkpoint *from, const char *name) {
    json_t *entry = find_entry(from, name);
    if (!entry)
        FAIL("%s has no %s, which config.json needs", from->path, name);
    return entry;
}

int64_t checkpoint_extent(const checkpoint *from, const char *name, int axis) {
    const json_t *shape = json_object_get(require_entry(from, name), "shape");
    json_int_t extent = json_integer_value(json_array_get(shape, (size_t)axis));
    if (extent < 1 || extent > 1 << 20)
        FAIL("%s: axis %d of %s must have an extent from 1 to 2^20", from->path, axis, name);
    return extent;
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
        must(ocellus_tensor_slice(&all, 0, done, length, 1, &destination));
        if (dtype == tensor->dtype) {
            must(ocellus_tensor_write(from->ctx, &destination, chunk, (size_t)length * size));
            continue;
        }
        must(ocellus_tensor_slice(&staging, 0, 0, length, 1, &source));
        must(ocellus_tensor_write(from->ctx, &source, chunk, (size_t)length * size));
        ocellus_copy_args copy = OCELLUS_COPY_INIT;
        copy.x = &source;
        copy.y = &destination;
        must(ocellus_copy(from->ctx, &copy));
    }
    ocellus_tensor_release(&staging);
}

void checkpoint_read(const checkpoint *from, const char *name, const ocellus_tensor *tensor) {
    json_t *entry = require_entry(from, name);
    const char *type = NULL;
    json_t *shape = NULL;
    json_error_t error;
    if (json_unpack_ex(entry, &error, 0, "{s:s, s:o}", "dtype", &type, "shape", &shape) != 0)
        FAIL("%s: %s: %s", from->path, name, error.text);
    ocellus_dtype dtype = type_named(from, name, type);
    check_shape(from, name, shape, tensor);
    int64_t bytes = ocellus_tensor_count(tensor) * (int64_t)ocellus_dtype_size(dtype);
    byte_span span = span_of(from, name, entry);
    if (span.end - span.begin != bytes ||
        seek_far(from->file, from->data_start + span.begin, SEEK_SET) != 0)
        FAIL("%s: the offsets of %s do not fit its shape", from->path, name);
    read_data(from, name, dtype, tensor);
}
