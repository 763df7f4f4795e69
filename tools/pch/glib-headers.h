/* Precompiled for processing/ and the command line. Files still include what they use. */
#include <gio/gio.h>
#include <json-glib/json-glib.h>
#include <math.h>
