#include "runtime/companion/companion.h"

#include "base/error.h"

static ocellus_status fail(ocellus_status status, const char *message) {
    return FAIL(status, "%s", message);
}

const companion *ocellus_private_companion(void) {
    static const companion ours = {ocellus_version, sizeof(ocellus_context), fail, context_admit};
    return &ours;
}
