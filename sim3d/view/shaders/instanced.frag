flat in vec3 in_shade, from_sun;
flat in float opacity;
in vec3 shadow_at;

void main() {
#ifdef FLATTEN
    // The ground is multiplied by this. Where it is in shade already, only a trace is added.
    vec3 darker = 0.94 * in_shade / (in_shade + from_sun * sunlit(shadow_at));
    pixel = vec4(mix(vec3(1.0), darker, clamp(opacity, 0.0, 1.0)), 1.0);
#else
    // Fading is done by dropping a scatter of pixels, which needs no sorting.
    if (opacity <= fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403)))) discard;
    pixel = through_haze(in_shade + from_sun * sunlit(shadow_at));
#endif
}
