/* Finds a product's bands among files, variables or the bands of a stack, which users and their
 * tools may have renamed. */
#pragma once

#include "source/products/product.h"

/* The band that such a title means, or NULL. */
const NadirProductBand *nadir_product_find_band(NadirProduct *product, const char *title);
/* Whether a name says that it is of another scene, or of another level of this one. */
gboolean nadir_product_disowns(const NadirProduct *product, const char *name);
/* Whether a location has the name under which the band is delivered. */
gboolean nadir_product_delivers(const NadirProduct *product, const NadirProductBand *entry,
                                const char *location);

/* Sets the `path` of each band that is among `locations`: by the metadata's name for it, and
 * otherwise by its token, in any letter case. Fails if that leaves two equal candidates. Doubtful
 * choices add to `notes`. */
gboolean nadir_product_find_files(NadirProduct *product, const GPtrArray *locations,
                                  GPtrArray *notes, GError **error);

gboolean nadir_product_has_file(const NadirProduct *product, const char *location);
/* Without the quality band. */
int nadir_product_count_files(const NadirProduct *product);
