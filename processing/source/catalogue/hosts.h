/* The hosts that an input would reach, so that users can be asked before it is opened. */
#pragma once

#include <glib.h>

/* Of a URL, a file of items, a project or a recipe, with the item files that those name. Each is
 * there once. It makes no request, and what cannot be read names none. Redirects, and documents on
 * a server, may lead to further hosts: see nadir_network_take_refused_hosts. */
GPtrArray *nadir_list_hosts(const char *path);
