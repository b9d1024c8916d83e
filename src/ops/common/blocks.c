#include "ops/common/blocks.h"

#include "runtime/tensor/dtype.h"

void layout_blocks(problem *p, frame *f, int source) {
    int last = p->tensors[f->guide].rank - 1;
    int64_t length = dtype_length(p->tensors[source].dtype);
    shared_axis values = {length};
    values.stride[f->guide] = f->axes[last].stride[f->guide];
    f->axes[last].extent /= length;
    f->axes[last].stride[f->guide] *= length;
    layout_frame_rows(p, f, 0, 0);
    layout_set_axis(&p->layout, INNER_COLUMN, &values);
    p->layout.columns = length;
}
