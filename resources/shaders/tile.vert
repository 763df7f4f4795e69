// A rectangle, from the vertex's number alone. The renderer puts the version line before this.
uniform vec4 screen_corners;
uniform vec4 tile_corners;
out vec2 position;

void main()
{
    bvec2 is_far = bvec2(gl_VertexID & 1, gl_VertexID >> 1);
    position = mix(tile_corners.xy, tile_corners.zw, is_far);
    gl_Position = vec4(mix(screen_corners.xy, screen_corners.zw, is_far), 0.0, 1.0);
}
