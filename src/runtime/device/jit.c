#include "runtime/device/jit.h"

#include "base/error.h"
#include "base/hash.h"
#include "platform/threads.h"
#include "runtime/device/workarounds.h"

#include <inttypes.h>
#include <stdlib.h>

static uint64_t hash_spec(const kernel_spec *spec) {
    uint64_t hash = hash_word(HASH_START, (uintptr_t)spec->source);
    for (int i = 0; i < spec->define_count; i++)
        hash = hash_word(hash, (uint64_t)spec->defines[i].value);
    return hash;
}

static bool same_name(const char *a, const char *b) {
    return a == b || strcmp(a, b) == 0;
}

static bool same_spec(const kernel_spec *a, const kernel_spec *b) {
    if (a->source != b->source || a->define_count != b->define_count ||
        !same_name(a->name, b->name))
        return false;
    for (int i = 0; i < a->define_count; i++)
        if (a->defines[i].value != b->defines[i].value ||
            !same_name(a->defines[i].name, b->defines[i].name))
            return false;
    return true;
}

// The kernels of all contexts that have the workaround OWN_PROGRAMS.
static mutex process_lock = MUTEX_INIT;
static jit_kernel *process_kernels;

static bool is_taken(const kernel_spec *spec, int copy) {
    for (const jit_kernel *other = process_kernels; other; other = other->next_in_process)
        if (other->copy == copy && same_spec(&other->spec, spec))
            return true;
    return false;
}

static void take_copy_number(jit_kernel *entry) {
    mutex_lock(&process_lock);
    while (is_taken(&entry->spec, entry->copy))
        entry->copy++;
    entry->next_in_process = process_kernels;
    process_kernels = entry;
    mutex_unlock(&process_lock);
}

static void free_copy_number(const jit_kernel *entry) {
    mutex_lock(&process_lock);
    jit_kernel **link = &process_kernels;
    while (*link && *link != entry)
        link = &(*link)->next_in_process;
    if (*link)
        *link = entry->next_in_process;
    mutex_unlock(&process_lock);
}

static kernel_spec spec_to_build(const jit_kernel *entry) {
    kernel_spec spec = entry->spec;
    if (entry->copy > 0)
        spec_define(&spec, "PROGRAM_COPY", entry->copy);
    return spec;
}

static void release_kernel(jit_kernel *entry) {
    free_copy_number(entry);
    if (entry->latest_launch)
        clReleaseEvent(entry->latest_launch);
    if (entry->is_prepared)
        entry->spec.library_call->release();
    if (entry->kernel)
        clReleaseKernel(entry->kernel);
    if (entry->program)
        clReleaseProgram(entry->program);
    free(entry->failure);
    free(entry);
}

// A kernel that needs many registers allows smaller groups than the device does.
static ocellus_status check_group_size(const jit *table, const jit_kernel *entry, int group_size) {
    size_t most = 0;
    TRY(OPENCL(clGetKernelWorkGroupInfo, entry->kernel, table->compiler.dev->info.id,
               CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL));
    if ((size_t)group_size > most)
        return FAIL(OCELLUS_UNSUPPORTED,
                    "%s of %s needs groups of %d, but the device allows it %zu", entry->spec.name,
                    entry->spec.source->name, group_size, most);
    return OCELLUS_OK;
}

// A driver may add local memory of its own, and would refuse only at the launch.
static ocellus_status check_local_memory(const jit *table, const jit_kernel *entry) {
    const device *dev = table->compiler.dev;
    cl_ulong bytes = 0;
    TRY(OPENCL(clGetKernelWorkGroupInfo, entry->kernel, dev->info.id, CL_KERNEL_LOCAL_MEM_SIZE,
               sizeof bytes, &bytes, NULL));
    if (bytes > (uint64_t)dev->local_bytes)
        return FAIL(OCELLUS_UNSUPPORTED,
                    "%s of %s needs %" PRIu64 " bytes of local memory, but the device has %" PRId64,
                    entry->spec.name, entry->spec.source->name, bytes, dev->local_bytes);
    return OCELLUS_OK;
}

static ocellus_status create_kernel(const jit *table, jit_kernel *entry, int group_size) {
    if (workarounds_for(&table->compiler.dev->info) & BIT(OWN_PROGRAMS))
        take_copy_number(entry);
    kernel_spec spec = spec_to_build(entry);
    entry->program = compiler_load(&table->compiler, &spec);
    if (!entry->program) {
        TRY(compiler_build(&table->compiler, &spec, &entry->program));
        entry->unsaved = true;
    }
    cl_int code = CL_SUCCESS;
    entry->kernel = clCreateKernel(entry->program, entry->spec.name, &code);
    TRY(opencl_status("clCreateKernel", code));
    TRY(check_local_memory(table, entry));
    return check_group_size(table, entry, group_size);
}

static ocellus_status prepare_library_call(const jit *table, jit_kernel *entry) {
    const compiler *cc = &table->compiler;
    log_line(cc->log, OCELLUS_LOG_INFO, "compiling %s", entry->spec.name);
    TRY(entry->spec.library_call->prepare(cc->context, cc->dev->info.id, &entry->spec));
    entry->is_prepared = true;
    return OCELLUS_OK;
}

static ocellus_status add_kernel(const jit *table, const launch *step, jit_kernel **link) {
    jit_kernel *entry = calloc(1, sizeof *entry);
    if (!entry)
        return NO_HOST_MEMORY();
    entry->spec = step->kernel;
    ocellus_status status = entry->spec.library_call
                                ? prepare_library_call(table, entry)
                                : create_kernel(table, entry, step->group_size);
    if (status == OCELLUS_BUILD_FAILED || status == OCELLUS_UNSUPPORTED)
        entry->failure = strdup(ocellus_last_error());
    if (status != OCELLUS_OK && !entry->failure) {
        release_kernel(entry);
        return status;
    }
    entry->status = status;
    *link = entry;
    return OCELLUS_OK;
}

ocellus_status jit_get(jit *table, const launch *step, jit_kernel **found) {
    jit_kernel **link = &table->buckets[hash_spec(&step->kernel) % JIT_BUCKETS];
    while (*link && !same_spec(&(*link)->spec, &step->kernel))
        link = &(*link)->next;
    if (!*link)
        TRY(add_kernel(table, step, link));
    *found = *link;
    return (*link)->failure ? FAIL((*link)->status, "%s", (*link)->failure) : OCELLUS_OK;
}

static void forget_launch(jit *table, jit_kernel *entry) {
    if (!entry->latest_launch)
        return;
    clReleaseEvent(entry->latest_launch);
    entry->latest_launch = NULL;
    table->awaiting_save--;
}

void jit_note_launch(jit *table, jit_kernel *entry, cl_event launched) {
    if (!table->saves_binaries || !entry->unsaved)
        return;
    forget_launch(table, entry);
    if (clRetainEvent(launched) == CL_SUCCESS) {
        entry->latest_launch = launched;
        table->awaiting_save++;
    }
}

void jit_save(jit *table, jit_kernel *entry) {
    kernel_spec spec = spec_to_build(entry);
    if (entry->unsaved)
        compiler_save(&table->compiler, &spec, entry->program);
    entry->unsaved = false;
}

static void save_if_ready(jit *table, jit_kernel *entry) {
    cl_int state = CL_INVALID_EVENT;
    clGetEventInfo(entry->latest_launch, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                   NULL);
    if (state > CL_COMPLETE)
        return;
    if (state == CL_COMPLETE)
        jit_save(table, entry);
    forget_launch(table, entry);
}

void jit_save_ready(jit *table) {
    for (int b = 0; b < JIT_BUCKETS && table->awaiting_save > 0; b++)
        for (jit_kernel *entry = table->buckets[b]; entry; entry = entry->next)
            if (entry->latest_launch)
                save_if_ready(table, entry);
}

void jit_release(jit *table) {
    for (int b = 0; b < JIT_BUCKETS; b++) {
        while (table->buckets[b]) {
            jit_kernel *entry = table->buckets[b];
            table->buckets[b] = entry->next;
            release_kernel(entry);
        }
    }
    table->awaiting_save = 0;
}
