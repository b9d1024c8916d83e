#include "bridge.h"
#include "common/fail.h"
#include "gpt2/sequence.h"

struct language_model {
    model weights;
    sequence text;
};

language_model *gpt2_open(ocellus_context *ctx, const char *folder, const int32_t *tokens,
                          int64_t count, int64_t capacity) {
    language_model *m = must_allocate(1, sizeof *m);
    m->weights = model_load(ctx, folder, OCELLUS_F32);
    m->text = sequence_create(ctx, &m->weights, capacity, count);
    ocellus_tensor prompt;
    must(ocellus_tensor_slice(&m->text.tokens, 0, 0, count, 1, &prompt));
    must(ocellus_tensor_write(ctx, &prompt, tokens, (size_t)count * sizeof *tokens));
    return m;
}

void gpt2_close(language_model *m) {
    sequence_release(&m->text);
    model_release(&m->weights);
    free(m);
}

int32_t gpt2_next(language_model *m, int64_t position, int64_t count) {
    m->text.length = position;
    sequence_advance(&m->text, count);
    return sequence_choose(&m->text, 0, NULL);
}
