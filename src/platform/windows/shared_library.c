#include "platform/shared_library.h"

#include "platform/windows/win32.h"

// The search leaves out the working folder and PATH, where anybody's DLL might lie.
bool shared_library_load(const char *name, int version, int count, const char *const *functions,
                         void (**pointers)(void)) {
    (void)version;
    text file = {0};
    text_add(&file, "%s.dll", name);
    HMODULE library =
        LoadLibraryExW(to_wide(file.chars).chars, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    for (int i = 0; library && i < count; i++) {
        pointers[i] = (void (*)(void))GetProcAddress(library, functions[i]);
        if (!pointers[i])
            return false;
    }
    return library != NULL;
}
