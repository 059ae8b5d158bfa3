flat in float opacity;

void main() {
#if defined(FLATTEN)
    // The ground is multiplied by this. Where it is in shade already, only a trace is added.
    vec3 darker = 0.94 * mix(vec3(1.0), in_shade, sunlit());
    pixel = vec4(mix(vec3(1.0), darker, clamp(opacity, 0.0, 1.0)), 1.0);
#elif defined(MIRROR)
    pixel = vec4(0.8 * lighted(), 0.26 * wet * clamp(opacity, 0.0, 1.0));
#else
    // Fading is done by dropping a scatter of pixels, which needs no sorting.
    if (opacity <= fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403)))) discard;
    pixel = through_haze(lighted());
#endif
}
