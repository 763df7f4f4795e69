/* clang-tidy reads this before each file. GLib defines five inline functions for each type that
 * g_autoptr() can free, and checking those of GTK's types would take half of its time. */
#include <glib.h>

#undef _GLIB_DEFINE_AUTOPTR_CLEANUP_FUNCS
#define _GLIB_DEFINE_AUTOPTR_CLEANUP_FUNCS(Type, Parent, cleanup)                                  \
    typedef Type *_GLIB_AUTOPTR_TYPENAME(Type);                                                    \
    void _GLIB_AUTOPTR_FUNC_NAME(Type)(Type **);
