#ifdef WET
flat in float gloss;
in vec3 place;

// Wet paving is darker, and mirrors the sky: most in its puddles, and most from a low angle.
vec3 wetted(vec3 colour) {
    vec2 waves = abs(fract(place.xy * mat2(0.113, 0.071, -0.059, 0.137)) - 0.5);
    waves = abs(fract(place.xy * mat2(0.19, -0.083, 0.047, 0.23) + 1.3 * waves.yx) - 0.5);
    float puddle = clamp((0.045 - dot(waves, waves)) * 30.0, 0.0, 1.0);
    float grazing = 1.0 - min(abs(eye.z - place.z) * gl_FragCoord.w, 1.0);
    grazing *= grazing * grazing;
    vec3 mirrored = mix(colour * 0.76, haze, 0.03 + 0.3 * grazing + puddle * (0.06 + 0.14 * grazing));
    return mix(colour, mirrored, gloss);
}
#endif

void main() {
#if defined(FLATTEN)
    pixel = vec4(in_shade, 1.0);
#elif defined(WET)
    pixel = through_haze(wetted(lighted()));
#else
    pixel = through_haze(lighted());
#endif
}
