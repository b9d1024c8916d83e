#include "runtime/problem/signature.h"

#include "base/hash.h"
#include "runtime/tensor/dtype.h"

#include <math.h>

signature signature_of(const problem *p) {
    const descriptor *op = p->op;
    const layout *space = &p->layout;
    uint64_t kind = hash_string(HASH_START, op->name);
    kind = hash_word(kind, (uint64_t)dtype_size(problem_primary(p)->dtype));
    kind = hash_word(kind, p->size_class);
    for (EACH_SCALAR(s, op))
        if (op->scalars[s].keyed)
            kind = hash_bytes(kind, &p->scalars[s],
                              (size_t)scalar_length(&op->scalars[s]) * sizeof p->scalars[s]);
    kind = hash_string(kind, p->text);

    uint64_t detail = hash_word(HASH_START, p->present);
    detail = hash_word(detail, op->unread ? op->unread(p) : 0);
    detail = hash_word(detail, p->constant);
    for (EACH_PRESENT(t, p)) {
        spacing along_row = layout_spacing(space, t, INNER_COLUMN);
        bool dense_across_rows = layout_spacing(space, t, INNER_ROW) == DENSE;
        uint64_t pattern = along_row + 4U * (along_row == STRIDED && dense_across_rows);
        if (!op->tensors[t].optional)
            kind = hash_word(kind, pattern);
        detail = hash_word(
            detail, pattern + 8 * (p->tensors[t].dtype + ((uint64_t)p->same_as[t] << TYPE_BITS)));
    }
    signature key = {kind, detail, layout_row_alignment(p), space->rows, space->columns};
    memcpy(key.sizes, p->sizes, sizeof key.sizes);
    return key;
}

bool signature_equal(const signature *a, const signature *b) {
    return a->kind == b->kind && a->detail == b->detail && a->alignment == b->alignment &&
           a->rows == b->rows && a->columns == b->columns &&
           memcmp(a->sizes, b->sizes, sizeof a->sizes) == 0;
}

uint64_t signature_hash(const signature *key) {
    uint64_t hash = hash_word(key->kind ^ key->detail, (uint64_t)key->alignment);
    for (int i = 0; i < MAX_OWN_SIZES; i++)
        hash = hash_word(hash, (uint64_t)key->sizes[i]);
    return hash_word(hash_word(hash, (uint64_t)key->rows), (uint64_t)key->columns);
}

static double doublings(int64_t from, int64_t to) {
    return log2((double)larger(to, 1) / (double)larger(from, 1));
}

double signature_distance(const signature *a, const signature *b) {
    if (a->kind != b->kind)
        return INFINITY;
    // A row's length decides how work is split, and the whole size decides what the caches hold.
    double columns = doublings(a->columns, b->columns);
    double size = columns + doublings(a->rows, b->rows);
    double distance = fabs(columns) + fabs(size) + 0.5 * (a->detail != b->detail) +
                      0.5 * (a->alignment != b->alignment);
    for (int i = 0; i < MAX_OWN_SIZES; i++)
        distance += a->sizes[i] != b->sizes[i] ? fabs(doublings(a->sizes[i], b->sizes[i])) : 0;
    return distance;
}
