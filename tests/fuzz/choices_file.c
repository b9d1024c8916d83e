// The input is a file of choices, which goes the way that a context takes it.
#include "runtime/plan/target.h"
#include "runtime/store/choice_groups.h"
#include "runtime/store/store.h"
#include "support.h"
#include "tune/descriptions.h"

static void check_record(store *choices, const descriptor *op, const store_record *record) {
    INSIST(store_find_exact(choices, op, &record->key) == record);
    choice again;
    if (!record->stored.choice.variant ||
        choice_parse(op, string_at(record->stored.entry, "choice"), &again) != OCELLUS_OK)
        return;
    // Only legal values may reach a kernel's build options.
    for (EACH_PARAMETER(i, again.variant))
        INSIST(parameter_find(again.variant->parameters[i], again.values[i]) >= 0);
    INSIST(choice_equal(&again, &record->stored.choice));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const ocellus_device_info info = {
        .platform = "PLATFORM", .name = "NAME", .driver = "DRIVER", .compute_units = 2};
    static const logger silent;
    overwrite("choices.json", data, size);
    target gpu = target_of(&built_in_devices[0].dev, 0);
    store choices = {.groups = {json_array()}, .log = &silent, .target = &gpu};
    collection files = {"choices", ".", &info, &silent, .any_driver = size % 2};
    if (entry_file_read(&files, "choices.json", choices.groups[OWN_TUNING]) == OCELLUS_OK) {
        for (const catalog_entry *entry = catalog; entry->op; entry++) {
            const operator_records *of_op = store_records_of(&choices, entry->op);
            for (int i = 0; i < of_op->count; i++)
                check_record(&choices, entry->op, &of_op->records[i]);
        }
        json_t *entries = choice_groups_entries(choices.groups[OWN_TUNING], "");
        json_decref(choice_groups_of(entries));
        json_decref(entries);
    }
    store_release(&choices);
    return 0;
}
