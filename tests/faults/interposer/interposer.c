// The build reads the names that start a WRAP line, and has the linker send their calls here.
#include "faults/interposer/interposer.h"

#include "platform/shared_library.h"
#include "support/harness.h"

#include <clblast_c.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>

enum { MOST_BLOCKS = 4096 };

static bool is_watching;
static const char *spoiled_marker;
static long countdown = -1;
static const char *victim;
static long object_count, block_count;
static void *blocks[MOST_BLOCKS];

static bool strikes(const char *function) {
    if (!is_watching || countdown-- != 0)
        return false;
    victim = function;
    errno = ENOMEM;
    return true;
}

static void *note_block(void *block) {
    if (is_watching && block)
        blocks[block_count++ % MOST_BLOCKS] = block;
    return block;
}

static void forget_block(void *block) {
    for (long i = smaller(block_count, MOST_BLOCKS) - 1; block && i >= 0; i--) {
        if (blocks[i] == block) {
            blocks[i] = blocks[--block_count % MOST_BLOCKS];
            break;
        }
    }
}

static void *note_object(void *object) {
    object_count += is_watching && object;
    return object;
}

static cl_int note_event(cl_int code, cl_event *event) {
    note_object(code == CL_SUCCESS ? event : NULL);
    return code;
}

static void *refuse(cl_int *code) {
    *code = CL_OUT_OF_HOST_MEMORY;
    return NULL;
}

static const char *spoiled(const char *options) {
    static text with_error;
    if (!spoiled_marker || !strstr(options, spoiled_marker))
        return options;
    with_error = (text){0};
    text_add(&with_error, "%s -Dget_global_id=undeclared.", options);
    return with_error.chars;
}

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker's own names.
#define WRAP(function, type, parameters, failure, success)                                         \
    type __real_##function parameters;                                                             \
    type __wrap_##function parameters {                                                            \
        type(*real) parameters = __real_##function;                                                \
        return strikes(#function) ? (failure) : (success);                                         \
    }
#define WRAP_CALL(function, parameters, ...)                                                       \
    WRAP(function, cl_int, parameters, CL_OUT_OF_HOST_MEMORY, real(__VA_ARGS__))
#define WRAP_QUERY(function, type)                                                                 \
    WRAP_CALL(function, (type of, cl_uint what, size_t room, void *value, size_t *size), of, what, \
              room, value, size)
#define WRAP_DEVICE_QUERY(function, type)                                                          \
    WRAP_CALL(function,                                                                            \
              (type of, cl_device_id id, cl_uint what, size_t room, void *value, size_t *size),    \
              of, id, what, room, value, size)
#define WRAP_TRANSFER(function, host_type)                                                         \
    WRAP_CALL(function,                                                                            \
              (cl_command_queue queue, cl_mem buffer, cl_bool blocks_host, size_t offset,          \
               size_t size, host_type host, cl_uint count, const cl_event *before,                 \
               cl_event *event),                                                                   \
              queue, buffer, blocks_host, offset, size, host, count, before, event)
#define WRAP_CREATE(function, type, parameters, ...)                                               \
    WRAP(function, type, parameters, refuse(code), note_object(real(__VA_ARGS__, code)))
#define WRAP_RETAIN(function, type)                                                                \
    WRAP(function, cl_int, (type object), CL_OUT_OF_HOST_MEMORY, real(note_object(object)))

// A caller can do nothing about a release that fails, so that one reports it but does its work.
#define WRAP_RELEASE(function, type)                                                               \
    WRAP(function, cl_int, (type object), (object_count--, real(object), CL_OUT_OF_HOST_MEMORY),   \
         (object_count -= is_watching, real(object)))

#define GEMM_PARAMETERS                                                                            \
    CLBlastLayout order, CLBlastTranspose turn_a, CLBlastTranspose turn_b, size_t m, size_t n,     \
        size_t k, float alpha, cl_mem a, size_t a_offset, size_t a_pitch, cl_mem b,                \
        size_t b_offset, size_t b_pitch, float beta, cl_mem c, size_t c_offset, size_t c_pitch,    \
        cl_command_queue *queue, cl_event *event
#define GEMM_ARGUMENTS                                                                             \
    order, turn_a, turn_b, m, n, k, alpha, a, a_offset, a_pitch, b, b_offset, b_pitch, beta, c,    \
        c_offset, c_pitch, queue, event

// clang-format off
WRAP(malloc, void *, (size_t size), NULL, note_block(real(size)))
WRAP(calloc, void *, (size_t count, size_t size), NULL, note_block(real(count, size)))
WRAP(realloc, void *, (void *block, size_t size), NULL,
     (forget_block(block), note_block(real(block, size))))
WRAP(strdup, char *, (const char *string), NULL, note_block(real(string)))
WRAP(fdopen, FILE *, (int file, const char *mode), NULL, real(file, mode))
WRAP(scandir, int, (const char *path, struct dirent ***files, void *filter, void *order), -1,
     real(path, files, filter, order))

WRAP_CALL(clGetPlatformIDs, (cl_uint room, cl_platform_id *ids, cl_uint *count), room, ids, count)
WRAP_CALL(clGetDeviceIDs,
          (cl_platform_id of, cl_device_type type, cl_uint room, cl_device_id *ids, cl_uint *count),
          of, type, room, ids, count)
WRAP_CALL(clFinish, (cl_command_queue queue), queue)
WRAP_CALL(clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value),
          kernel, index, size, value)
WRAP_CALL(clBuildProgram,
          (cl_program program, cl_uint count, const cl_device_id *ids, const char *options,
           void *notify, void *data),
          program, count, ids, spoiled(options), notify, data)
WRAP(clEnqueueNDRangeKernel, cl_int,
     (cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t *offset,
      const size_t *items, const size_t *group, cl_uint count, const cl_event *before,
      cl_event *event),
     CL_OUT_OF_HOST_MEMORY,
     note_event(real(queue, kernel, axes, offset, items, group, count, before, event), event))
WRAP(clEnqueueMarkerWithWaitList, cl_int,
     (cl_command_queue queue, cl_uint count, const cl_event *before, cl_event *event),
     CL_OUT_OF_HOST_MEMORY, note_event(real(queue, count, before, event), event))
WRAP(clEnqueueFillBuffer, cl_int,
     (cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
      size_t offset, size_t size, cl_uint count, const cl_event *before, cl_event *event),
     CL_OUT_OF_HOST_MEMORY,
     note_event(real(queue, buffer, pattern, pattern_size, offset, size, count, before, event), event))
WRAP(clEnqueueCopyBuffer, cl_int,
     (cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
      size_t size, cl_uint count, const cl_event *before, cl_event *event),
     CL_OUT_OF_HOST_MEMORY,
     note_event(real(queue, from, to, from_offset, to_offset, size, count, before, event), event))
WRAP_TRANSFER(clEnqueueReadBuffer, void *)
WRAP_TRANSFER(clEnqueueWriteBuffer, const void *)

WRAP_QUERY(clGetPlatformInfo, cl_platform_id)
WRAP_QUERY(clGetDeviceInfo, cl_device_id)
WRAP_QUERY(clGetCommandQueueInfo, cl_command_queue)
WRAP_QUERY(clGetMemObjectInfo, cl_mem)
WRAP_QUERY(clGetProgramInfo, cl_program)
WRAP_QUERY(clGetEventInfo, cl_event)
WRAP_QUERY(clGetEventProfilingInfo, cl_event)
WRAP_DEVICE_QUERY(clGetProgramBuildInfo, cl_program)
WRAP_DEVICE_QUERY(clGetKernelWorkGroupInfo, cl_kernel)

WRAP_CREATE(clCreateContext, cl_context,
            (const cl_context_properties *properties, cl_uint count, const cl_device_id *ids,
             void *notify, void *data, cl_int *code),
            properties, count, ids, notify, data)
WRAP_CREATE(clCreateCommandQueue, cl_command_queue,
            (cl_context owner, cl_device_id id, cl_bitfield properties, cl_int *code),
            owner, id, properties)
WRAP_CREATE(clCreateBuffer, cl_mem,
            (cl_context owner, cl_mem_flags flags, size_t size, void *memory, cl_int *code),
            owner, flags, size, memory)
WRAP_CREATE(clCreateProgramWithSource, cl_program,
            (cl_context owner, cl_uint count, const char **code_texts, const size_t *lengths,
             cl_int *code),
            owner, count, code_texts, lengths)
WRAP_CREATE(clCreateProgramWithBinary, cl_program,
            (cl_context owner, cl_uint count, const cl_device_id *ids, const size_t *sizes,
             const unsigned char **binaries, cl_int *codes, cl_int *code),
            owner, count, ids, sizes, binaries, codes)
WRAP_CREATE(clCreateKernel, cl_kernel, (cl_program program, const char *name, cl_int *code),
            program, name)

WRAP_RETAIN(clRetainContext, cl_context)
WRAP_RETAIN(clRetainCommandQueue, cl_command_queue)
WRAP_RETAIN(clRetainEvent, cl_event)
WRAP_RETAIN(clRetainMemObject, cl_mem)
WRAP_RELEASE(clReleaseContext, cl_context)
WRAP_RELEASE(clReleaseCommandQueue, cl_command_queue)
WRAP_RELEASE(clReleaseMemObject, cl_mem)
WRAP_RELEASE(clReleaseProgram, cl_program)
WRAP_RELEASE(clReleaseKernel, cl_kernel)
WRAP_RELEASE(clReleaseEvent, cl_event)

WRAP_CALL(CLBlastOverrideParameters,
          (cl_device_id id, const char *kernel, CLBlastPrecision precision, size_t count,
           const char **names, const size_t *values),
          id, kernel, precision, count, names, values)
WRAP(CLBlastSgemmWithTempBuffer, cl_int, (GEMM_PARAMETERS, cl_mem scratch), CL_OUT_OF_HOST_MEMORY,
     note_event(real(GEMM_ARGUMENTS, scratch), event))
WRAP(CLBlastClearCache, cl_int, (void), CL_OUT_OF_HOST_MEMORY, real())
// clang-format on

// The library looks CLBlast's functions up by name.
__typeof__(shared_library_load) __real_shared_library_load;
bool __wrap_shared_library_load(const char *name, int version, int count,
                                const char *const *functions, void (**pointers)(void)) {
    static const struct {
        const char *name;
        void (*function)(void);
    } wrapped[] = {
        {"CLBlastOverrideParameters", (void (*)(void))__wrap_CLBlastOverrideParameters},
        {"CLBlastSgemmWithTempBuffer", (void (*)(void))__wrap_CLBlastSgemmWithTempBuffer},
        {"CLBlastClearCache", (void (*)(void))__wrap_CLBlastClearCache},
    };
    bool is_loaded = __real_shared_library_load(name, version, count, functions, pointers);
    for (int i = 0; i < count; i++)
        for (int w = 0; w < COUNT_OF(wrapped); w++)
            if (strcmp(functions[i], wrapped[w].name) == 0)
                pointers[i] = wrapped[w].function;
    return is_loaded;
}

void __real_free(void *block);
void __wrap_free(void *block) {
    forget_block(block);
    __real_free(block);
}

void interposer_arm(long number) {
    json_set_alloc_funcs(__wrap_malloc, __wrap_free);
    countdown = number;
    victim = NULL;
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)

void interposer_watch(bool on) {
    is_watching = on;
}

const char *interposer_victim(void) {
    return victim;
}

void interposer_spoil_builds(const char *marker) {
    spoiled_marker = marker;
}

long interposer_live_objects(void) {
    return object_count;
}

long interposer_live_blocks(void) {
    return block_count;
}
