#include "platform/files.h"

#include "base/error.h"
#include "platform/folders.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

FILE *file_open(const char *path, const char *mode) {
    text full_mode = {0};
    text_add(&full_mode, "%se", mode);
    return fopen(path, full_mode.chars);
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

double file_age_seconds(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 ? difftime(time(NULL), facts.st_mtime) : 0;
}

ocellus_status file_remove(const char *path) {
    struct stat facts;
    bool is_folder = lstat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
    if ((is_folder ? rmdir(path) : unlink(path)) == 0 || errno == ENOENT)
        return OCELLUS_OK;
    return system_failure("remove", path);
}

// Takes over the descriptor. The sync keeps a power cut from leaving an empty file under the name.
static bool write_and_close(int descriptor, const void *data, size_t size) {
    FILE *file = fdopen(descriptor, "wb");
    if (!file) {
        close(descriptor);
        return false;
    }
    bool written = fwrite(data, 1, size, file) == size && fflush(file) == 0 && !fsync(descriptor);
    return fclose(file) == 0 && written;
}

ocellus_status file_write(const char *folder, const char *name, const void *data, size_t size) {
    TRY(folder_create(folder, true));
    text temporary = path_join(folder, PARTIAL_PREFIX "XXXXXX");
    int descriptor = mkostemp(temporary.chars, O_CLOEXEC);
    if (descriptor < 0)
        return system_failure("write in", folder);
    text path = path_join(folder, name);
    if (write_and_close(descriptor, data, size) && rename(temporary.chars, path.chars) == 0)
        return OCELLUS_OK;
    ocellus_status status = system_failure("write", path.chars);
    unlink(temporary.chars);
    return status;
}

static ocellus_status read_open_file(FILE *file, const char *path, size_t limit,
                                     bool must_be_private, char **data, size_t *size) {
    struct stat facts;
    if (fstat(fileno(file), &facts) != 0)
        return system_failure("read", path);
    if (!S_ISREG(facts.st_mode))
        return INVALID("%s is not a regular file", path);
    if (must_be_private && (facts.st_uid != geteuid() || (facts.st_mode & (S_IWGRP | S_IWOTH))))
        return INVALID("%s could have been written by another user", path);
    *size = (size_t)facts.st_size;
    if (*size > limit)
        return INVALID("%s has %zu bytes, but the limit is %zu", path, *size, limit);
    char *contents = malloc(*size + 1);
    if (!contents)
        return NO_HOST_MEMORY();
    if (fread(contents, 1, *size, file) != *size) {
        free(contents);
        return INVALID("cannot read all of %s", path);
    }
    contents[*size] = '\0';
    *data = contents;
    return OCELLUS_OK;
}

ocellus_status file_read(const char *path, size_t limit, bool must_be_private, char **data,
                         size_t *size) {
    *data = NULL;
    *size = 0;
    // Opening a pipe would wait for a writer.
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return errno == ENOENT ? OCELLUS_OK : system_failure("read", path);
    FILE *file = fdopen(descriptor, "rb");
    if (!file) {
        close(descriptor);
        return NO_HOST_MEMORY();
    }
    ocellus_status status = read_open_file(file, path, limit, must_be_private, data, size);
    fclose(file);
    return status;
}

ocellus_status shared_file_open(const char *path, shared_file *file) {
    *file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    return *file >= 0 ? OCELLUS_OK : system_failure("write", path);
}

bool shared_file_is_empty(shared_file file) {
    return lseek(file, 0, SEEK_END) <= 0;
}

bool shared_file_append(shared_file file, const void *data, size_t size) {
    return write(file, data, size) == (ssize_t)size;
}

void shared_file_close(shared_file file) {
    close(file);
}
