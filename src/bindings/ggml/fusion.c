// ggml has placed the tensors for running node by node, so a run's output may lie where its first
// node's inputs do. Each fusion checks for that.
#include "fusion.h"

#include "products.h"
#include "rows.h"

// Whether a node is `op`, and only the next, which is `next_op`, uses its result.
static bool is_pair(const struct ggml_cgraph *graph, int first, enum ggml_op op,
                    enum ggml_op next_op) {
    return ggml_can_fuse(graph, first, (enum ggml_op[]){op, next_op}, 2);
}

// The second node's operand that is not the first node.
static const ggml_tensor *other_operand(ggml_tensor *const *nodes) {
    return nodes[1]->src[nodes[1]->src[0] == nodes[0]];
}

static bool is_apart_or_same(const ggml_tensor *a, const ggml_tensor *b) {
    return !share_memory(a, b) || is_same_memory(a, b);
}

static bool is_weighted_norm(const struct ggml_cgraph *graph, int first) {
    ggml_tensor *const *nodes = graph->nodes + first;
    if (!is_pair(graph, first, GGML_OP_RMS_NORM, GGML_OP_MUL))
        return false;
    const ggml_tensor *weight = other_operand(nodes);
    return ggml_is_vector(weight) && weight->ne[0] == nodes[0]->ne[0] &&
           !share_memory(weight, nodes[1]) && is_apart_or_same(nodes[0]->src[0], nodes[1]);
}

static ocellus_status compute_weighted_norm(ocellus_context *ctx, ggml_tensor *const *nodes) {
    return rms_norm_into(ctx, nodes[0], other_operand(nodes), nodes[1]);
}

// The addend is a bias or a residual.
static bool is_product_and_sum(const struct ggml_cgraph *graph, int first) {
    ggml_tensor *const *nodes = graph->nodes + first;
    if (!is_pair(graph, first, GGML_OP_MUL_MAT, GGML_OP_ADD))
        return false;
    const ggml_tensor *addend = other_operand(nodes);
    return ggml_is_matrix(nodes[0]) && broadcasts_to(addend, nodes[0]) &&
           is_apart_or_same(addend, nodes[1]) && !share_memory(nodes[0]->src[0], nodes[1]) &&
           !share_memory(nodes[0]->src[1], nodes[1]);
}

static ocellus_status compute_product_and_sum(ocellus_context *ctx, ggml_tensor *const *nodes) {
    return mul_mat_into(ctx, nodes[0], other_operand(nodes), nodes[1]);
}

const fusion *fusion_find(const struct ggml_cgraph *graph, int first) {
    static const fusion fusions[] = {{2, is_weighted_norm, compute_weighted_norm},
                                     {2, is_product_and_sum, compute_product_and_sum}};
    for (size_t i = 0; i < COUNT_OF(fusions); i++)
        if (fusions[i].applies(graph, first))
            return &fusions[i];
    return NULL;
}
