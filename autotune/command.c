#include "command.h"

#include "base/error.h"
#include "platform/files.h"

#include <stdarg.h>
#include <stdio.h>

void complain(const char *format, ...) {
    fflush(stdout);
    fputs("ocellus-autotune: ", stderr);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

exit_code give_up(exit_code code) {
    complain("%s", ocellus_last_error());
    return code;
}

ocellus_status write_users_file(const char *path, const char *contents) {
    if (!contents)
        return NO_HOST_MEMORY();
    FILE *file = file_open(path, "w");
    if (!file)
        return system_failure("write", path);
    bool written = fprintf(file, "%s\n", contents) > 0;
    return fclose(file) == 0 && written ? OCELLUS_OK : system_failure("write", path);
}
