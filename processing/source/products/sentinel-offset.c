#include "source/products/sentinel-offset.h"

#include "base/error.h"

/* With its offset, Sentinel-2 counts 1000 for black, and less where the correction for haze was
 * overdone. Counts below these limits cannot have it. */
static const double least_median = 850;
static const double least_percentile_if_expected = 400;
static const double least_percentile = 700;

static gboolean is_expected(NadirOffsetRule rule)
{
    return rule == NADIR_OFFSET_STATED || rule == NADIR_OFFSET_BY_DATE;
}

static gboolean is_too_dark(NadirOffsetRule rule, NadirDarkestCounts darkest)
{
    double limit = is_expected(rule) ? least_percentile_if_expected : least_percentile;
    return darkest.first_percentile < limit || darkest.median < least_median;
}

void nadir_sentinel_resolve_offset(NadirScene *scene, NadirOffsetRule rule,
                                   NadirDarkestCounts darkest, NadirBand *band)
{
    if (rule == NADIR_OFFSET_FIXED)
        return;
    if (is_too_dark(rule, darkest)) {
        band->calibration.product.offset = 0;
        band->value_evidence = NADIR_EVIDENCE_PIXELS;
        if (is_expected(rule))
            nadir_scene_note(
                scene, _("These counts of Sentinel-2 go far below 1000, so its offset is taken to "
                         "have been removed. If it has not, use “describe --offset -0.1”."));
    } else if (rule == NADIR_OFFSET_OPEN) {
        band->calibration.product = (NadirScale){0};
        band->value_evidence = NADIR_EVIDENCE_NONE;
        nadir_scene_note(scene,
                         _("Nothing tells whether these counts of Sentinel-2 have the offset of "
                           "baseline 04. Keep them with their MTD_MSIL….xml, or use “describe "
                           "--scale 0.0001” with “--offset -0.1” if they have it, and 0 if not."));
    } else if (rule == NADIR_OFFSET_BY_DATE) {
        nadir_scene_note(scene,
                         _("By their date, these counts of Sentinel-2 are taken to have the offset "
                           "of baseline 04. If it has been removed, use “describe --offset 0”."));
    } else if (rule == NADIR_OFFSET_REMOVED) {
        nadir_scene_note(scene, _("By their name, these counts of Sentinel-2 are Earth Search's, "
                                  "which usually have no offset. Keep the item's JSON file beside "
                                  "them, or use “describe --offset -0.1” if they have it."));
    }
}
