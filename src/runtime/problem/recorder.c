#include "runtime/problem/recorder.h"

#include "base/environment.h"
#include "base/error.h"
#include "platform/clock.h"
#include "platform/files.h"
#include "platform/process.h"
#include "platform/threads.h"
#include "runtime/problem/problem_text.h"
#include "runtime/problem/signature.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 1024, KEPT = 3, FIRST_WRITE_SECONDS = 30 };

typedef struct tally {
    signature key;
    char *line;
    int64_t calls;
} tally;

// Problems that differ only in size, and by less than a factor of two. A model has a few such; if
// there are more than KEPT, an extent is varying, and the commonest stands for all.
typedef struct group {
    struct group *next;
    signature key; // With sizes rounded up to powers of two.
    int64_t calls;
    bool varies;
    tally tallies[KEPT];
} group;

struct recorder {
    struct recorder *next;
    const logger *log;
    shared_file file;
    int64_t process; // A forked child must not write its parent's counts again.
    double started, next_write;
    group *buckets[BUCKETS];
};

static mutex lock = MUTEX_INIT;
static recorder *all_recorders;

// Of two equally common problems, the larger counts for more.
static bool outweighs(const tally *a, const tally *b) {
    if (a->calls != b->calls)
        return a->calls > b->calls;
    return a->key.rows * a->key.columns > b->key.rows * b->key.columns;
}

// Room for what a line has beside its problem.
enum { LINE_OVERHEAD = 64 };

// Returns the end of what it has printed.
static char *print_and_reset(char *out, group *g) {
    const tally *commonest = &g->tallies[0];
    for (tally *t = g->tallies; t < g->tallies + KEPT; t++) {
        if (!g->varies && t->calls > 0)
            out += sprintf(out, "%" PRId64 " %s\n", t->calls, t->line);
        if (outweighs(t, commonest))
            commonest = t;
    }
    if (g->varies && g->calls > 0)
        out +=
            sprintf(out, "%" PRId64 " %s # and other sizes near it\n", g->calls, commonest->line);
    g->calls = 0;
    for (int i = 0; i < KEPT; i++)
        g->tallies[i].calls = 0;
    return out;
}

static size_t most_printed_bytes(const recorder *rec) {
    size_t bytes = LINE_OVERHEAD;
    for (int b = 0; b < BUCKETS; b++)
        for (const group *g = rec->buckets[b]; g; g = g->next)
            for (const tally *t = g->tallies; t < g->tallies + KEPT; t++)
                bytes += t->line ? strlen(t->line) + LINE_OVERHEAD : 0;
    return bytes;
}

static bool write_counts(recorder *rec) {
    if (rec->process != process_id())
        return true;
    char *lines = malloc(most_printed_bytes(rec));
    if (!lines)
        return false;
    // A file that was edited by hand may lack its last line break.
    char *first = lines + sprintf(lines, "%s", shared_file_is_empty(rec->file) ? "" : "\n");
    char *end = first;
    for (int b = 0; b < BUCKETS; b++)
        for (group *g = rec->buckets[b]; g; g = g->next)
            end = print_and_reset(end, g);
    bool written = end == first || shared_file_append(rec->file, lines, (size_t)(end - lines));
    free(lines);
    return written;
}

static void write_or_warn(recorder *rec) {
    if (!write_counts(rec))
        log_line(rec->log, OCELLUS_LOG_WARNING, "cannot write to the file of OCELLUS_RECORD");
}

// By now a log callback's data may be gone, so nothing is logged.
static void write_at_exit(void) {
    if (!mutex_try_lock(&lock))
        return;
    for (recorder *rec = all_recorders; rec; rec = rec->next)
        write_counts(rec);
    mutex_unlock(&lock);
}

ocellus_status recorder_create(const logger *log, recorder **out) {
    *out = NULL;
    text path = environment_value("OCELLUS_RECORD");
    if (path.length == 0)
        return OCELLUS_OK;
    shared_file file;
    TRY(error_within("OCELLUS_RECORD", shared_file_open(path.chars, &file)));
    recorder *rec = calloc(1, sizeof *rec);
    if (!rec) {
        shared_file_close(file);
        return NO_HOST_MEMORY();
    }
    *rec = (recorder){.log = log, .file = file, .process = process_id(), .started = seconds_now()};
    rec->next_write = rec->started + FIRST_WRITE_SECONDS;
    mutex_lock(&lock);
    rec->next = all_recorders;
    all_recorders = rec;
    process_run_at_exit(write_at_exit);
    mutex_unlock(&lock);
    *out = rec;
    return OCELLUS_OK;
}

static group *find_group(recorder *rec, signature key) {
    key.rows = power_of_two_above(key.rows);
    key.columns = power_of_two_above(key.columns);
    for (int i = 0; i < MAX_OWN_SIZES; i++)
        key.sizes[i] = power_of_two_above(key.sizes[i]);
    key.alignment = 0; // It comes and goes as a length varies.
    group **link = &rec->buckets[signature_hash(&key) % BUCKETS];
    while (*link && !signature_equal(&(*link)->key, &key))
        link = &(*link)->next;
    if (!*link && (*link = calloc(1, sizeof **link)))
        (*link)->key = key;
    return *link;
}

// A problem that is new to a full group takes the place of the rarest.
static void count_call(group *g, const signature *key, const problem *p) {
    tally *rarest = &g->tallies[0];
    for (tally *t = g->tallies; t < g->tallies + KEPT; t++) {
        if (t->line && signature_equal(&t->key, key)) {
            t->calls++;
            g->calls++;
            return;
        }
        if (outweighs(rarest, t))
            rarest = t;
    }
    // The random state does not affect speed, so it is left out of the workload.
    problem unseeded = *p;
    unseeded.rng = (ocellus_rng){0};
    char *line = strdup(problem_text(&unseeded).chars);
    if (!line)
        return;
    g->varies |= rarest->line != NULL;
    g->calls++;
    free(rarest->line);
    *rarest = (tally){*key, line, 1};
}

void recorder_note(recorder *rec, const problem *p) {
    signature key = signature_of(p);
    mutex_lock(&lock);
    group *g = find_group(rec, key);
    if (g)
        count_call(g, &key, p);
    // A server may never exit. Ever longer intervals keep the file short all the same.
    double now = seconds_now();
    if (now >= rec->next_write) {
        rec->next_write = rec->started + 4 * (now - rec->started);
        write_or_warn(rec);
    }
    mutex_unlock(&lock);
}

void recorder_destroy(recorder *rec) {
    if (!rec)
        return;
    mutex_lock(&lock);
    recorder **link = &all_recorders;
    while (*link != rec)
        link = &(*link)->next;
    *link = rec->next;
    mutex_unlock(&lock);
    write_or_warn(rec);
    shared_file_close(rec->file);
    for (int b = 0; b < BUCKETS; b++) {
        while (rec->buckets[b]) {
            group *g = rec->buckets[b];
            rec->buckets[b] = g->next;
            for (int i = 0; i < KEPT; i++)
                free(g->tallies[i].line);
            free(g);
        }
    }
    free(rec);
}
