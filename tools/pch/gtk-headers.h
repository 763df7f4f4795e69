/* Precompiled for ui/. Files still include what they use. */
#include <adwaita.h>
#include <json-glib/json-glib.h>
#include <math.h>
