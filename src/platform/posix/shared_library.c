#include "platform/shared_library.h"

#include "base/text.h"

#include <dlfcn.h>
#include <string.h>

static text file_name(const char *name, int version) {
    text file = {0};
#if defined __APPLE__
    text_add(&file, "lib%s.%d.dylib", name, version);
#elif defined __ANDROID__
    (void)version;
    text_add(&file, "lib%s.so", name);
#else
    text_add(&file, "lib%s.so.%d", name, version);
#endif
    return file;
}

bool shared_library_load(const char *name, int version, int count, const char *const *functions,
                         void (**pointers)(void)) {
    void *library = dlopen(file_name(name, version).chars, RTLD_NOW | RTLD_LOCAL);
    for (int i = 0; library && i < count; i++) {
        void *address = dlsym(library, functions[i]);
        if (!address)
            return false;
        memcpy(&pointers[i], &address, sizeof address);
    }
    return library != NULL;
}
