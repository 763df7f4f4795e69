/* Web addresses: which are followed, whose they are, and which parts of them are secret. */
#pragma once

#include <glib.h>

/* Whether it begins with http:// or https://, the only schemes that are followed. */
gboolean nadir_is_url(const char *text);

/* The parts stay percent-encoded. NULL unless it is a well-formed URL. */
GUri *nadir_url_parse(const char *url);
/* The URL to which a link on the page `base` leads, or NULL if that is none. */
char *nadir_url_resolve(const char *base, const char *link);

/* In lower case, and with the port if the URL names one. NULL if it is malformed. */
char *nadir_url_host(const char *url);
gboolean nadir_url_is_loopback(const char *url);
/* The last `count` parts of its path, decoded, or the host if there are none. */
char *nadir_url_tail(const char *url, int count);

/* Without the temporary signature of a cloud's storage. What is left identifies the file. */
char *nadir_url_without_signature(const char *url);
/* Also without a password, and without parameters that are named like keys and tokens. Only this
 * form is stored or shown. Text that is no URL is copied as it is. */
char *nadir_url_without_secrets(const char *text);
