#include "runtime/recorder.h"

#include "runtime/environment.h"
#include "runtime/error.h"
#include "runtime/files.h"
#include "runtime/problem_text.h"
#include "runtime/signature.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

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
    int file;
    pid_t process; // A forked child must not write its parent's counts again.
    time_t started, next_write;
    group *buckets[BUCKETS];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static recorder *all_recorders;

// Of two equally common problems, the larger counts for more.
static bool outweighs(const tally *a, const tally *b) {
    if (a->calls != b->calls)
        return a->calls > b->calls;
    return a->key.rows * a->key.columns > b->key.rows * b->key.columns;
}

static void print_and_reset(FILE *out, group *g) {
    const tally *commonest = &g->tallies[0];
    for (tally *t = g->tallies; t < g->tallies + KEPT; t++) {
        if (!g->varies && t->calls > 0)
            fprintf(out, "%" PRId64 " %s\n", t->calls, t->line);
        if (outweighs(t, commonest))
            commonest = t;
    }
    if (g->varies && g->calls > 0)
        fprintf(out, "%" PRId64 " %s # and other sizes near it\n", g->calls, commonest->line);
    g->calls = 0;
    for (int i = 0; i < KEPT; i++)
        g->tallies[i].calls = 0;
}

// One write, which other processes' writes cannot split.
static bool write_counts(recorder *rec) {
    char *lines = NULL;
    size_t size = 0;
    FILE *out = rec->process == getpid() ? open_memstream(&lines, &size) : NULL;
    if (!out)
        return rec->process != getpid();
    // The file may have been typed, and not end its last line.
    int opening = fprintf(out, "%s", lseek(rec->file, 0, SEEK_END) > 0 ? "\n" : "");
    for (int b = 0; b < BUCKETS; b++)
        for (group *g = rec->buckets[b]; g; g = g->next)
            print_and_reset(out, g);
    bool written = fclose(out) == 0 &&
                   (size == (size_t)opening || write(rec->file, lines, size) == (ssize_t)size);
    free(lines);
    return written;
}

static void write_or_warn(recorder *rec) {
    if (!write_counts(rec))
        log_line(rec->log, OCELLUS_LOG_WARNING, "cannot write to the file of OCELLUS_RECORD");
}

// By now a log callback's data may be gone, so nothing is logged.
__attribute__((destructor)) static void write_at_exit(void) {
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    for (recorder *rec = all_recorders; rec; rec = rec->next)
        write_counts(rec);
    pthread_mutex_unlock(&lock);
}

ocellus_status recorder_create(const logger *log, recorder **out) {
    *out = NULL;
    text path = environment_value("OCELLUS_RECORD");
    if (path.length == 0)
        return OCELLUS_OK;
    int file = open(path.chars, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return error_within("OCELLUS_RECORD", system_failure("write", path.chars));
    recorder *rec = calloc(1, sizeof *rec);
    if (!rec) {
        close(file);
        return NO_HOST_MEMORY();
    }
    *rec = (recorder){.log = log, .file = file, .process = getpid(), .started = time(NULL)};
    rec->next_write = rec->started + FIRST_WRITE_SECONDS;
    pthread_mutex_lock(&lock);
    rec->next = all_recorders;
    all_recorders = rec;
    pthread_mutex_unlock(&lock);
    *out = rec;
    return OCELLUS_OK;
}

static group *find_group(recorder *rec, signature key) {
    key.rows = power_of_two_above(key.rows);
    key.columns = power_of_two_above(key.columns);
    key.depth = power_of_two_above(key.depth);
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
    // A program's seed is no business of the tuner's.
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
    pthread_mutex_lock(&lock);
    group *g = find_group(rec, key);
    if (g)
        count_call(g, &key, p);
    // A server may never exit. Ever longer intervals keep the file short all the same.
    time_t now = time(NULL);
    if (now >= rec->next_write) {
        rec->next_write = rec->started + 4 * (now - rec->started);
        write_or_warn(rec);
    }
    pthread_mutex_unlock(&lock);
}

void recorder_destroy(recorder *rec) {
    if (!rec)
        return;
    pthread_mutex_lock(&lock);
    recorder **link = &all_recorders;
    while (*link != rec)
        link = &(*link)->next;
    *link = rec->next;
    pthread_mutex_unlock(&lock);
    write_or_warn(rec);
    close(rec->file);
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
