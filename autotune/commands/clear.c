#include "command.h"
#include "runtime/files.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts;
    (void)kind;
    (void)place;
    if (remove(path) == 0 || errno == ENOENT)
        return 0;
    system_failure("remove", path);
    return 1;
}

exit_code command_clear(request *r) {
    enum { OPEN_FOLDERS = 4 };
    const char *folder = r->ctx->folder.chars;
    if (!file_exists(folder)) {
        printf("Nothing is stored for %s.\n", r->ctx->dev.info.name);
        return EXIT_OK;
    }
    // Links are removed, and never followed.
    int result = nftw(folder, remove_one, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    if (result < 0)
        system_failure("list", folder);
    if (result != 0)
        return give_up(EXIT_STORAGE);
    printf("Removed %s.\n", folder);
    return EXIT_OK;
}
