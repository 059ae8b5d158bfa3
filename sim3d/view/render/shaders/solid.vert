// With FLATTEN, it draws shadows on the ground instead. WEAR is shown only on a road worn enough.
in vec4 p3d_Vertex;
in vec3 p3d_Normal;
in vec4 surface;  // colour, and a number from FINISHES in models.py
#ifdef WEAR
uniform samplerBuffer values;  // each street's quality
in vec4 detail;  // the street, and the quality below which this shows
#endif
#ifdef WET
flat out float gloss;
out vec3 place;
#endif

void main() {
    vec3 point = p3d_Vertex.xyz;
#ifdef FLATTEN
    point -= to_sun * max(point.z - 0.13, 0.0) / to_sun.z;
    in_shade = flat_shadow(vec3(0.0, 0.0, 1.0));
#else
    float glow = surface.a == 6.0 ? 0.75 - 0.45 * dark : surface.a == 14.0 ? 0.75 + 0.25 * dark : 0.0;
    light(point, p3d_Normal, scenery_colour(surface.rgb), glow);
#ifdef WET
    // Whatever is level and grey is paved, and shines.
    float chroma = max(abs(surface.r - surface.g), abs(surface.g - surface.b));
    gloss = wet * step(0.95, p3d_Normal.z) * step(chroma, 0.1);
    place = point;
#endif
#endif
#ifdef WEAR
    if (texelFetch(values, int(detail.x)).x >= detail.y) point = vec3(0.0);
#endif
    gl_Position = p3d_ModelViewProjectionMatrix * vec4(point, 1.0);
}
