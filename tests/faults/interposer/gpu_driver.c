// Makes the driver behind it act as a GPU's does. It is linked into a test, or preloaded into any
// program. The variable GPU_DRIVER lists the habits that it has at the moment:
//
//   watchdog           A launch of few work-items is slow. One of over 2 s makes a file "reset".
//   kills_in_event     Kernels do not run, and only their events say so.
//   kills_in_callback  Likewise, but only the context's callback.
//   lost               Waiting for the queue fails.
//   full               Writes are refused, and the callback hears of it.
//   lazy               A buffer that is created now fails at its first use.
//   refuses_NAME       The kernel of that name is refused for lack of resources.
//   small_groups       So is any launch with groups of more than 32.
//   exclusive          All processes in the folder can have one context between them.
//   integrated         It has 3 GB of the host's memory. Otherwise those are its own.
//   embedded           It has that profile, and is about as inexact as that allows.
//   untimed            All times of events are zero.
//   untimed_as_mesa    They are 0 to 3 ns, from being queued to ending.
#include <ocellus/base.h>

#include <dlfcn.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#define REAL(function)                                                                             \
    (((union {                                                                                     \
         void *found;                                                                              \
         __typeof__(function) *call;                                                               \
     }){dlsym(RTLD_NEXT, #function)})                                                              \
         .call)

static bool has(const char *habit) {
    const char *habits = getenv("GPU_DRIVER");
    return habits && strstr(habits, habit);
}

static cl_int answer(const void *fact, size_t bytes, void *value, size_t *size) {
    if (value)
        memcpy(value, fact, bytes);
    if (size)
        *size = bytes;
    return CL_SUCCESS;
}

#define ANSWER(type, fact) answer(&(type){fact}, sizeof(type), value, size)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the headers' differ by version.
cl_int clGetDeviceInfo(cl_device_id id, cl_device_info what, size_t room, void *value,
                       size_t *size) {
    if (what == CL_DEVICE_TYPE)
        return ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
    if (what == CL_DEVICE_MAX_WORK_GROUP_SIZE)
        return ANSWER(size_t, 256);
    if (what == CL_DEVICE_HOST_UNIFIED_MEMORY)
        return ANSWER(cl_bool, has("integrated"));
    if (what == CL_DEVICE_GLOBAL_MEM_SIZE)
        return ANSWER(cl_ulong, 3000000000);
    if (what == CL_DEVICE_PROFILE && has("embedded"))
        return answer("EMBEDDED_PROFILE", sizeof "EMBEDDED_PROFILE", value, size);
    if (what == CL_DEVICE_EXTENSIONS && has("embedded"))
        return answer("cles_khr_int64", sizeof "cles_khr_int64", value, size);
    return REAL(clGetDeviceInfo)(id, what, room, value, size);
}

typedef void CL_CALLBACK listener(const char *notice, const void *details, size_t size, void *data);
static listener *callback;
static void *callback_data;
static int context_lock = -1;

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *ids, listener *notify, void *data, cl_int *code) {
    if (has("exclusive")) {
        context_lock = open("context.lock", O_CREAT | O_RDWR | O_CLOEXEC, 0600);
        if (flock(context_lock, LOCK_EX | LOCK_NB) != 0) {
            *code = CL_DEVICE_NOT_AVAILABLE;
            return NULL;
        }
    }
    callback = notify;
    callback_data = data;
    return REAL(clCreateContext)(properties, count, ids, notify, data, code);
}

cl_int clReleaseContext(cl_context context) {
    if (context_lock >= 0)
        close(context_lock);
    context_lock = -1;
    return REAL(clReleaseContext)(context);
}

// Each pair is a part of the kernels' source, and what an embedded device makes of it.
#define OFF "1.00000012F"
static const char *const inexact[][2] = {
    {" / (1 + ", " * " OFF " / (1 + "},
    {" / (float)", " * " OFF " / (float)"},
    {" / divisor", " * " OFF " / divisor"},
    {" / total", " * " OFF " / total"},
    {" rsqrt(", " " OFF " * rsqrt("},
    {" sqrt(", " " OFF " * sqrt("},
    {" log(", " " OFF " * log("},
    {"(vstore_half)(value,", "(vstore_half)(fabs(value) < 0x1p-14F ? 0 * value : value,"},
    {"ifdef __EMBEDDED_PROFILE__", "if 1"},
    {"(ushort)(which ? word >> 16 : word)",
     "(ushort)((which ? word >> 16 : word) & 0x7C00 ? (which ? word >> 16 : word) : 0)"},
    {"HALVES)(stored)",
     "HALVES)((ushorts)((stored & (ushort)0x7C00) != (ushort)0 ? stored : (ushorts)(0)))"},
};

static void write_inexact(const char *source, FILE *to) {
    while (*source) {
        size_t i = 0;
        size_t count = sizeof inexact / sizeof inexact[0];
        while (i < count && strncmp(source, inexact[i][0], strlen(inexact[i][0])) != 0)
            i++;
        fprintf(to, "%.*s", i < count ? INT32_MAX : 1, i < count ? inexact[i][1] : source);
        source += i < count ? strlen(inexact[i][0]) : 1;
    }
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **sources,
                                     const size_t *lengths, cl_int *code) {
    if (!has("embedded") || lengths)
        return REAL(clCreateProgramWithSource)(context, count, sources, lengths, code);
    char *changed = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&changed, &size);
    write_inexact(sources[0], stream);
    fclose(stream);
    cl_program program =
        REAL(clCreateProgramWithSource)(context, 1, (const char **)&changed, NULL, code);
    free(changed);
    return program;
}

static cl_mem unbacked;
static bool uses_unbacked;

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *memory,
                      cl_int *code) {
    cl_mem buffer = REAL(clCreateBuffer)(context, flags, size, memory, code);
    unbacked = has("lazy") ? buffer : NULL;
    return buffer;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    uses_unbacked = (index > 0 && uses_unbacked) || (unbacked && value && size == sizeof(cl_mem) &&
                                                     memcmp(value, &unbacked, size) == 0);
    return REAL(clSetKernelArg)(kernel, index, size, value);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint count,
                           const cl_event *before, cl_event *event) {
    if (buffer == unbacked)
        return CL_OUT_OF_RESOURCES;
    return REAL(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_size, offset, size, count,
                                     before, event);
}

// The launches whose events tell another story than the real driver's. Times are in nanoseconds.
enum { MOST_ALTERED = 1 << 16 };
static struct altered {
    cl_event event;
    bool was_killed;
    cl_ulong start_delay, end_delay;
} altered[MOST_ALTERED];
static int altered_count;

static struct altered alteration_of(cl_event event) {
    for (int i = 0; i < altered_count; i++)
        if (altered[i].event == event)
            return altered[i];
    return (struct altered){0};
}

// It keeps the event for ever, so that no other gets its address.
static void alter(struct altered launch) {
    if (altered_count == MOST_ALTERED)
        abort();
    clRetainEvent(launch.event);
    altered[altered_count++] = launch;
}

// One work-item of a GPU is some hundred times slower than a core of a CPU. The processor time
// since the launch limits that, so that a busy machine does not count.
static void slow_down(cl_event event, size_t items, clock_t launched) {
    static cl_ulong delay;
    cl_ulong start = 0;
    cl_ulong end = 0;
    clWaitForEvents(1, &event);
    REAL(clGetEventProfilingInfo)(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    REAL(clGetEventProfilingInfo)(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    cl_ulong worked = (cl_ulong)(clock() - launched) * (1000000000 / CLOCKS_PER_SEC);
    cl_ulong added = items <= 4 ? 200 * (worked < end - start ? worked : end - start) : 0;
    alter((struct altered){event, false, delay, delay + added});
    delay += added;
    if (added > 2000000000)
        close(creat("reset", 0600));
}

static bool refuses(cl_kernel kernel, size_t group_size) {
    char habit[128] = "refuses_";
    size_t length = strlen(habit);
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof habit - length, habit + length, NULL);
    return uses_unbacked || has(habit) || (has("small_groups") && group_size > 32);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const size_t *offset, const size_t *items, const size_t *group,
                              cl_uint count, const cl_event *before, cl_event *event) {
    if (refuses(kernel, group[0]))
        return CL_OUT_OF_RESOURCES;
    cl_event own = NULL;
    clock_t launched = clock();
    cl_int code = has("kills") ? clEnqueueMarkerWithWaitList(queue, 0, NULL, &own)
                               : REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, items,
                                                              group, count, before, &own);
    if (code != CL_SUCCESS)
        return code;
    if (has("kills_in_event"))
        alter((struct altered){own, true});
    if (has("watchdog"))
        slow_down(own, items[0], launched);
    if (event)
        *event = own;
    else
        clReleaseEvent(own);
    return code;
}

cl_int clGetEventInfo(cl_event event, cl_event_info what, size_t room, void *value, size_t *size) {
    if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && alteration_of(event).was_killed)
        return ANSWER(cl_int, CL_OUT_OF_RESOURCES);
    return REAL(clGetEventInfo)(event, what, room, value, size);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info what, size_t room, void *value,
                               size_t *size) {
    if (has("untimed"))
        return ANSWER(cl_ulong, has("untimed_as_mesa") ? what - CL_PROFILING_COMMAND_QUEUED : 0);
    cl_int code = REAL(clGetEventProfilingInfo)(event, what, room, value, size);
    struct altered launch = alteration_of(event);
    *(cl_ulong *)value += what == CL_PROFILING_COMMAND_END ? launch.end_delay : launch.start_delay;
    return code;
}

static void tell_of_kill(void) {
    if (has("kills_in_callback") && callback)
        callback("CL_OUT_OF_RESOURCES error executing CL_COMMAND_NDRANGE_KERNEL", NULL, 0,
                 callback_data);
}

cl_int clFinish(cl_command_queue queue) {
    cl_int code = REAL(clFinish)(queue);
    tell_of_kill();
    return has("lost") ? CL_INVALID_COMMAND_QUEUE : code;
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t size, void *host, cl_uint count, const cl_event *before,
                           cl_event *event) {
    if (has("lost"))
        return CL_OUT_OF_RESOURCES;
    tell_of_kill();
    return REAL(clEnqueueReadBuffer)(queue, buffer, blocks, offset, size, host, count, before,
                                     event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t size, const void *host, cl_uint count, const cl_event *before,
                            cl_event *event) {
    if (!has("full"))
        return REAL(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, size, host, count, before,
                                          event);
    callback("CL_OUT_OF_RESOURCES error executing CL_COMMAND_WRITE_BUFFER", NULL, 0, callback_data);
    return CL_OUT_OF_RESOURCES;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
