// The input describes a device, as a report does. Each operator is then planned for it.
#include "base/error.h"
#include "runtime/plan/plan.h"
#include "runtime/problem/problem_text.h"
#include "support.h"
#include "tune/descriptions.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    overwrite("device.json", data, size);
    static device dev;
    error_set("%s", "");
    if (description_find("device.json", NULL, &dev) != OCELLUS_OK) {
        INSIST(*ocellus_last_error());
        return 0;
    }
    target on = target_of(&dev, 0);
    for (const catalog_entry *entry = catalog; entry->op; entry++) {
        problem p;
        INSIST(problem_parse(entry->cases->benchmarks[0], catalog_ops, &p) == OCELLUS_OK);
        check_variants(&p, &on);
    }
    return 0;
}
