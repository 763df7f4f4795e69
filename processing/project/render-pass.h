/* The pictures that a layer is drawn from. */
#pragma once

typedef enum {
    NADIR_COAT_IMAGERY,
    NADIR_COAT_CLASSES,
    NADIR_COAT_ORIGINAL, /* the imagery before it was corrected or filtered */
    NADIR_COAT_COUNT
} NadirCoat;
