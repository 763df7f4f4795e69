/* An arctangent that, unlike atan2f, vectorises and gives the same bits on every back end. */
#pragma once

#include "base/portable.h"

#define NADIR_PI 3.14159265F

/* The angle of the point (x, y) in radians, for x and y that are not negative and not both zero.
 * The polynomial is 4.4.49 of Abramowitz and Stegun, which is exact to float32. */
NADIR_INLINE float nadir_arctangent(float y, float x)
{
    const bool is_steep = y > x;
    const float ratio = (is_steep ? x : y) / (is_steep ? y : x);
    const float square = ratio * ratio;
    float sum = 0.0028662257F;
    sum = sum * square - 0.0161657367F;
    sum = sum * square + 0.0429096138F;
    sum = sum * square - 0.0752896400F;
    sum = sum * square + 0.1065626393F;
    sum = sum * square - 0.1420889944F;
    sum = sum * square + 0.1999355085F;
    sum = sum * square - 0.3333314528F;
    const float angle = ratio + ratio * square * sum;
    return is_steep ? NADIR_PI / 2 - angle : angle;
}
