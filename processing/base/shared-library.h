/* Shared libraries that are loaded on first use, since most runs need none of them. */
#pragma once

typedef struct {
    const char *name;
    void *pointer; /* to the function pointer that takes its address */
} NadirSharedFunction;

/* Finds the functions of a list that ends with a NULL name, and gives the library's handle. If that
 * is NULL, dlerror tells why. */
void *nadir_shared_library_load(const char *soname, const NadirSharedFunction *functions);
