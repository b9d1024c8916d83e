#include "platform/files.h"

#include "base/error.h"
#include "platform/clock.h"
#include "platform/folders.h"
#include "platform/windows/ownership.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

// As on other systems, an open file keeps nobody from writing or removing it.
static HANDLE open_handle(const char *path, DWORD access, DWORD creation,
                          SECURITY_ATTRIBUTES *attributes) {
    return CreateFileW(to_wide(path).chars, access,
                       FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, attributes, creation,
                       FILE_ATTRIBUTE_NORMAL, NULL);
}

static bool write_all(HANDLE file, const void *data, size_t size) {
    DWORD written = 0;
    return WriteFile(file, data, (DWORD)size, &written, NULL) && written == size;
}

FILE *file_open(const char *path, const char *mode) {
    text full_mode = {0};
    text_add(&full_mode, "%sbN", mode);
    return _wfopen(to_wide(path).chars, to_wide(full_mode.chars).chars);
}

bool file_exists(const char *path) {
    return GetFileAttributesW(to_wide(path).chars) != INVALID_FILE_ATTRIBUTES;
}

double file_age_seconds(const char *path) {
    struct _stat64 facts;
    return _wstat64(to_wide(path).chars, &facts) == 0 ? difftime(time(NULL), facts.st_mtime) : 0;
}

ocellus_status file_remove(const char *path) {
    wide_text name = to_wide(path);
    DWORD attributes = GetFileAttributesW(name.chars);
    bool is_folder = attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY;
    if ((is_folder ? RemoveDirectoryW(name.chars) : DeleteFileW(name.chars)) || was_not_found())
        return OCELLUS_OK;
    return windows_failure("remove", path);
}

// The flush keeps a power cut from leaving an empty file under the name.
ocellus_status file_write(const char *folder, const char *name, const void *data, size_t size) {
    TRY(folder_create(folder, true));
    text temporary = path_join(folder, PARTIAL_PREFIX);
    text_add(&temporary, "%lu-%" PRId64, GetCurrentThreadId(), microseconds_since_1970());
    private_access access;
    HANDLE file = open_handle(temporary.chars, GENERIC_WRITE, CREATE_NEW, for_user_alone(&access));
    if (file == INVALID_HANDLE_VALUE)
        return windows_failure("write in", folder);
    text path = path_join(folder, name);
    bool is_written = write_all(file, data, size) && FlushFileBuffers(file);
    ocellus_status status = is_written ? OCELLUS_OK : windows_failure("write", path.chars);
    CloseHandle(file);
    if (is_written && !MoveFileExW(to_wide(temporary.chars).chars, to_wide(path.chars).chars,
                                   MOVEFILE_REPLACE_EXISTING))
        status = windows_failure("write", path.chars);
    if (status != OCELLUS_OK)
        DeleteFileW(to_wide(temporary.chars).chars);
    return status;
}

// A file that the user owns has the access that file_write gave it, unless the user has changed it.
static ocellus_status read_open_file(HANDLE file, const char *path, size_t limit,
                                     bool must_be_private, char **data, size_t *size) {
    LARGE_INTEGER bytes;
    if (GetFileType(file) != FILE_TYPE_DISK || !GetFileSizeEx(file, &bytes))
        return INVALID("%s is not a regular file", path);
    if (must_be_private && !is_owned_by_user(file))
        return INVALID("%s could have been written by another user", path);
    *size = (size_t)bytes.QuadPart;
    if (*size > limit)
        return INVALID("%s has %zu bytes, but the limit is %zu", path, *size, limit);
    char *contents = calloc(*size + 1, 1);
    if (!contents)
        return NO_HOST_MEMORY();
    DWORD count = 0;
    if (!ReadFile(file, contents, (DWORD)*size, &count, NULL) || count != *size) {
        free(contents);
        return INVALID("cannot read all of %s", path);
    }
    *data = contents;
    return OCELLUS_OK;
}

ocellus_status file_read(const char *path, size_t limit, bool must_be_private, char **data,
                         size_t *size) {
    *data = NULL;
    *size = 0;
    HANDLE file = open_handle(path, GENERIC_READ, OPEN_EXISTING, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return was_not_found() ? OCELLUS_OK : windows_failure("read", path);
    ocellus_status status = read_open_file(file, path, limit, must_be_private, data, size);
    CloseHandle(file);
    return status;
}

// With no other right to write, each write goes to the end in one piece.
ocellus_status shared_file_open(const char *path, shared_file *file) {
    HANDLE opened = open_handle(path, FILE_APPEND_DATA | FILE_READ_ATTRIBUTES, OPEN_ALWAYS, NULL);
    *file = handle_to_int(opened);
    return opened != INVALID_HANDLE_VALUE ? OCELLUS_OK : windows_failure("write", path);
}

bool shared_file_is_empty(shared_file file) {
    LARGE_INTEGER bytes;
    return !GetFileSizeEx(handle_from_int(file), &bytes) || bytes.QuadPart == 0;
}

bool shared_file_append(shared_file file, const void *data, size_t size) {
    return write_all(handle_from_int(file), data, size);
}

void shared_file_close(shared_file file) {
    CloseHandle(handle_from_int(file));
}
