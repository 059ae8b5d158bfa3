// Put before every fragment shader.
uniform sampler2DShadow shadow_map;
uniform sampler2D lamp_map;
uniform vec3 haze, eye;
uniform float visibility_m, dark, wet;

flat in vec3 in_shade, from_sun, from_lamps;
in vec3 shadow_at, lamp_at;
out vec4 pixel;

// 1 in the sun, 0 in the shadow of something that stands still.
float sunlit() {
#if !defined(SHADOWS)
    return 1.0;
#elif defined(SOFT)
    vec2 step = vec2(0.8, 0.3) / vec2(textureSize(shadow_map, 0));
    return 0.25 * (texture(shadow_map, shadow_at + vec3(step.x, step.y, 0.0))
                 + texture(shadow_map, shadow_at + vec3(-step.y, step.x, 0.0))
                 + texture(shadow_map, shadow_at + vec3(-step.x, -step.y, 0.0))
                 + texture(shadow_map, shadow_at + vec3(step.y, -step.x, 0.0)));
#else
    return texture(shadow_map, shadow_at);
#endif
}

// The colour that `light` in light.glsl has prepared, with shadows and lamplight.
vec3 lighted() {
    vec3 colour = in_shade;
#ifdef SHADOWS
    colour += from_sun * sunlit();
#endif
#ifdef LAMPS
    vec4 pool = texture(lamp_map, lamp_at.xy);  // alpha holds the height of the lit road
    colour += from_lamps * pool.rgb * clamp((pool.a * 127.0 - 32.0 + 7.0 - lamp_at.z) / 5.0, 0.0, 1.0);
#endif
    return colour;
}

vec4 through_haze(vec3 colour) {
    float clear = clamp(1.12 - 1.12 / (gl_FragCoord.w * visibility_m), 0.0, 1.0);
    return vec4(mix(haze, colour, clear * clear), 1.0);
}
