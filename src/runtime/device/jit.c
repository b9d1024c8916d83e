#include "runtime/device/jit.h"

#include "base/error.h"
#include "runtime/device/event_span.h"
#include "runtime/device/workarounds.h"

#include <inttypes.h>
#include <stdlib.h>

void jit_create(jit *table) {
    static jit_registry of_process = {MUTEX_INIT, NULL, MUTEX_INIT};
    table->registry = &of_process;
    mutex_create(&table->lock);
    condition_create(&table->built);
}

void jit_destroy(jit *table) {
    condition_destroy(&table->built);
    mutex_destroy(&table->lock);
}

static bool is_taken(const jit_registry *all, const kernel_spec *spec, int copy) {
    for (const jit_kernel *other = all->first; other; other = other->next_in_process)
        if (other->copy == copy && spec_equal(&other->spec, spec))
            return true;
    return false;
}

static void take_copy_number(jit_registry *all, jit_kernel *entry) {
    mutex_lock(&all->lock);
    while (is_taken(all, &entry->spec, entry->copy))
        entry->copy++;
    entry->next_in_process = all->first;
    all->first = entry;
    mutex_unlock(&all->lock);
}

static void free_copy_number(jit_registry *all, const jit_kernel *entry) {
    mutex_lock(&all->lock);
    jit_kernel **link = &all->first;
    while (*link && *link != entry)
        link = &(*link)->next_in_process;
    if (*link)
        *link = entry->next_in_process;
    mutex_unlock(&all->lock);
}

static kernel_spec spec_to_build(const jit_kernel *entry) {
    kernel_spec spec = entry->spec;
    if (entry->copy > 0)
        spec_define(&spec, "PROGRAM_COPY", entry->copy);
    return spec;
}

// The caller holds the library's lock.
static void count_prepared(jit_registry *all, const library_call *other, int change) {
    all->prepared_calls += change;
    if (all->prepared_calls == 0)
        other->release_all();
}

static void release_kernel(const jit *table, jit_kernel *entry) {
    free_copy_number(table->registry, entry);
    if (entry->latest_launch)
        clReleaseEvent(entry->latest_launch);
    if (entry->is_prepared) {
        mutex_lock(&table->registry->library_lock);
        count_prepared(table->registry, entry->spec.library_call, -1);
        mutex_unlock(&table->registry->library_lock);
    }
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
    if (table->workarounds & BIT(OWN_PROGRAMS))
        take_copy_number(table->registry, entry);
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
    mutex_lock(&table->registry->library_lock);
    ocellus_status status =
        entry->spec.library_call->prepare(cc->context, cc->dev->info.id, &entry->spec);
    entry->is_prepared = status == OCELLUS_OK;
    count_prepared(table->registry, entry->spec.library_call, entry->is_prepared);
    mutex_unlock(&table->registry->library_lock);
    return status;
}

// The launch has a queue of its own, which the program's commands can neither delay nor wait for.
static ocellus_status launch_idle(const compiler *cc, const launch *step, cl_kernel kernel) {
    launch idle = *step;
    idle.scratch = (buffer_place){NULL, IDLE_OFFSET};
    TRY(launch_set_arguments(&idle, kernel, NULL, NULL));
    cl_int code = CL_SUCCESS;
    cl_command_queue queue = clCreateCommandQueue(cc->context, cc->dev->info.id, 0, &code);
    TRY(opencl_status("clCreateCommandQueue", code));
    ocellus_status status = OPENCL(clEnqueueNDRangeKernel, queue, kernel, 1, NULL,
                                   &(size_t){(size_t)step->groups}, &(size_t){1}, 0, NULL, NULL);
    if (status == OCELLUS_OK)
        status = OPENCL(clFinish, queue);
    clReleaseCommandQueue(queue);
    return status;
}

static ocellus_status build(jit *table, const launch *step, bool is_ahead, jit_kernel *entry) {
    if (entry->spec.library_call)
        return prepare_library_call(table, entry);
    TRY(create_kernel(table, entry, step->group_size));
    if (is_ahead && entry->unsaved && launch_can_idle(step, table->workarounds))
        return launch_idle(&table->compiler, step, entry->kernel);
    if (is_ahead && table->saves_binaries && !(table->workarounds & BIT(LATE_MACHINE_CODE)))
        jit_save(table, entry);
    return OCELLUS_OK;
}

// The link to a spec's kernel, or the end of its bucket.
static jit_kernel **find_link(jit *table, const kernel_spec *spec) {
    jit_kernel **link = &table->buckets[spec_hash(spec) % JIT_BUCKETS];
    while (*link && !spec_equal(&(*link)->spec, spec))
        link = &(*link)->next;
    return link;
}

// The caller holds the table's lock, which is released meanwhile.
static ocellus_status add_kernel(jit *table, const launch *step, bool is_ahead,
                                 jit_kernel **added) {
    jit_kernel *entry = calloc(1, sizeof *entry);
    if (!entry)
        return NO_HOST_MEMORY();
    entry->spec = step->kernel;
    entry->is_building = true;
    *find_link(table, &entry->spec) = entry;
    mutex_unlock(&table->lock);
    ocellus_status status = entry->status = build(table, step, is_ahead, entry);
    if (status == OCELLUS_BUILD_FAILED || status == OCELLUS_UNSUPPORTED)
        entry->failure = strdup(ocellus_last_error());
    mutex_lock(&table->lock);
    entry->is_building = false;
    condition_wake_all(&table->built);
    if (status != OCELLUS_OK && !entry->failure) {
        *find_link(table, &entry->spec) = entry->next;
        release_kernel(table, entry);
        return status;
    }
    *added = entry;
    return OCELLUS_OK;
}

static ocellus_status find_or_add(jit *table, const launch *step, bool is_ahead,
                                  jit_kernel **found) {
    mutex_lock(&table->lock);
    while ((*found = *find_link(table, &step->kernel)) && (*found)->is_building)
        condition_wait(&table->built, &table->lock);
    ocellus_status status = *found ? OCELLUS_OK : add_kernel(table, step, is_ahead, found);
    mutex_unlock(&table->lock);
    TRY(status);
    return (*found)->failure ? FAIL((*found)->status, "%s", (*found)->failure) : OCELLUS_OK;
}

bool jit_has(jit *table, const kernel_spec *spec) {
    mutex_lock(&table->lock);
    const jit_kernel *entry = *find_link(table, spec);
    bool has = entry && !entry->is_building;
    mutex_unlock(&table->lock);
    return has;
}

ocellus_status jit_get(jit *table, const launch *step, jit_kernel **found) {
    return find_or_add(table, step, false, found);
}

ocellus_status jit_build_ahead(jit *table, const launch *step) {
    return find_or_add(table, step, true, &(jit_kernel *){NULL});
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
    cl_int state = event_state(entry->latest_launch);
    if (state > CL_COMPLETE)
        return;
    if (state == CL_COMPLETE)
        jit_save(table, entry);
    forget_launch(table, entry);
}

void jit_save_ready(jit *table) {
    if (table->awaiting_save == 0)
        return;
    mutex_lock(&table->lock);
    for (int b = 0; b < JIT_BUCKETS; b++)
        for (jit_kernel *entry = table->buckets[b]; entry; entry = entry->next)
            if (entry->latest_launch)
                save_if_ready(table, entry);
    mutex_unlock(&table->lock);
}

void jit_save_if_quick(jit *table) {
    if (!(table->workarounds & BIT(LATE_MACHINE_CODE)))
        jit_save_ready(table);
}

void jit_release(jit *table) {
    for (int b = 0; b < JIT_BUCKETS; b++) {
        while (table->buckets[b]) {
            jit_kernel *entry = table->buckets[b];
            table->buckets[b] = entry->next;
            release_kernel(table, entry);
        }
    }
    table->awaiting_save = 0;
}
