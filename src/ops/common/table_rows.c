#include "ops/common/table_rows.h"

#include "ops/common/operator.h"

enum { INDICES = 1 };

static void derive_rows(const problem *p, ocellus_tensor *expected) {
    const ocellus_tensor *table = problem_primary(p);
    *expected = p->tensors[INDICES];
    for (int axis = 1; axis < table->rank; axis++)
        expected->shape[expected->rank++] = table->shape[axis];
    if (table->rank > 1) // Blocks are decoded.
        expected->shape[expected->rank - 1] *= dtype_length(table->dtype);
}

const shape_rule table_rows_shape = {derive_rows, "for each of the indices a row of"};

ocellus_status check_table(const problem *p, int rows) {
    const tensor_field *fields = p->op->tensors;
    TRY(require_an_axis(p, p->op->primary));
    int rank = p->tensors[INDICES].rank + problem_primary(p)->rank - 1;
    if (rank > OCELLUS_MAX_RANK)
        return INVALID("indices and the rows of %s have %d axes together, but %s can have %d",
                       fields[p->op->primary].name, rank, fields[rows].name, OCELLUS_MAX_RANK);
    return OCELLUS_OK;
}

frame table_frame(problem *p, int rows) {
    const ocellus_tensor *table = problem_primary(p);
    const ocellus_tensor *indices = &p->tensors[INDICES];
    frame f = layout_frame(p, rows);
    for (int axis = 0; axis < p->tensors[rows].rank; axis++) {
        bool is_index = axis < indices->rank;
        f.axes[axis].stride[INDICES] = is_index ? indices->strides[axis] : 0;
        if (is_index)
            f.axes[axis].stride[p->op->primary] = 0;
    }
    p->table_stride = table->shape[0] > 1 ? table->strides[0] : 0;
    return f;
}
