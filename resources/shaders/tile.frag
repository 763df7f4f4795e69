// The colour of a pixel, premultiplied. processing/raster/operations/picture-maths.h must agree with it.
uniform sampler2DArray tile;
uniform sampler2D palette;
uniform vec3 low;
uniform vec3 high;
uniform float opacity;
in vec2 position;
out vec4 colour;

float channel(float index)
{
    return textureLod(tile, vec3(position, index), 0.0).r;
}

vec4 palette_entry(float index)
{
    return texelFetch(palette, ivec2(int(index + 0.5), 0), 0);
}

void main()
{
    float last = float(textureSize(palette, 0).x - 1);
#if defined(CLASSES)
    vec4 paint = palette_entry(channel(0.0) * 255.0);
    colour = vec4(paint.rgb, 1.0) * paint.a;
#elif defined(ONE_BAND)
    float value = channel(0.0);
    colour = isnan(value) ? vec4(0.0) : palette_entry(clamp((value - low.r) / (high.r - low.r), 0.0, 1.0) * last);
#else
    vec3 values = vec3(channel(0.0), channel(1.0), channel(2.0));
    vec3 index = clamp((values - low) / (high - low), 0.0, 1.0) * last;
    colour = any(isnan(values)) ? vec4(0.0)
                                : vec4(palette_entry(index.r).r, palette_entry(index.g).g, palette_entry(index.b).b, 1.0);
#endif
    colour *= opacity;
}
