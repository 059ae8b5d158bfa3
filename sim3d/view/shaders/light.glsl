// Put before every vertex shader. All positions are the simulation's: metres, with z up.
uniform mat4 p3d_ModelViewProjectionMatrix;
uniform mat4 to_shadow_map;
uniform float shadow_texel_m;
uniform vec3 to_sun, sunlight, skylight, groundlight;

vec3 ambient_on(vec3 normal) {
    return mix(groundlight, skylight, 0.5 + 0.5 * normal.z);
}

vec3 sun_on(vec3 normal) {
    return sunlight * max(dot(normal, to_sun), 0.0);
}

// Looked up a little way off the surface, which would otherwise shade itself in stripes.
vec3 in_shadow_map(vec3 position, vec3 normal) {
    return (to_shadow_map * vec4(position + normal * shadow_texel_m * 1.6, 1.0)).xyz;
}
