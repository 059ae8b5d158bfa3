flat in vec3 in_shade, from_sun;
flat in float opacity;
centroid in vec3 shadow_at;

void main() {
    if (faded(opacity)) discard;
#ifdef FLATTEN
    // The ground is multiplied by this. Where it is in shade already, only a trace is added.
    pixel = vec4(mix(vec3(1.0), in_shade, 0.15 + 0.85 * sunlit(shadow_at)), 1.0);
#else
    pixel = through_haze(in_shade + from_sun * sunlit(shadow_at));
#endif
}
