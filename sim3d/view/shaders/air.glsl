// Put before every fragment shader.
uniform sampler2DShadow shadow_map;
uniform vec3 haze;
uniform float visibility_m;
out vec4 pixel;

// 1 in the sun, 0 in the shadow of something that stands still.
float sunlit(vec3 at) {
#ifdef FINE
    vec2 step = vec2(0.8, 0.3) / vec2(textureSize(shadow_map, 0));
    return 0.25 * (texture(shadow_map, at + vec3(step.x, step.y, 0.0))
                 + texture(shadow_map, at + vec3(-step.y, step.x, 0.0))
                 + texture(shadow_map, at + vec3(-step.x, -step.y, 0.0))
                 + texture(shadow_map, at + vec3(step.y, -step.x, 0.0)));
#else
    return texture(shadow_map, at);
#endif
}

vec4 through_haze(vec3 colour) {
    float clear = clamp(1.12 - 1.12 / (gl_FragCoord.w * visibility_m), 0.0, 1.0);
    return vec4(mix(haze, colour, clear * clear), 1.0);
}
