#include "base/shared-library.h"

#include <dlfcn.h>
#include <string.h>

void *nadir_shared_library_load(const char *soname, const NadirSharedFunction *functions)
{
    void *library = dlopen(soname, RTLD_LAZY);
    for (int i = 0; library != NULL && functions[i].name != NULL; i++) {
        void *address = dlsym(library, functions[i].name);
        if (address == NULL)
            return NULL;
        memcpy(functions[i].pointer, &address, sizeof address);
    }
    return library;
}
