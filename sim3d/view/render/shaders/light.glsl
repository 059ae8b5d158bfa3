// Put before every vertex shader. All positions are the simulation's: metres, with z up.
uniform mat4 p3d_ModelViewProjectionMatrix;
uniform mat4 to_shadow_map;
uniform vec3 lamp_map_square;  // its middle, and half its side
uniform float shadow_texel_m, dark, wet, pixel_size, clock_s;
uniform float muted;  // 1 while an overlay's colours should stand out
uniform vec3 eye, to_sun, sunlight, skylight, groundlight;

flat out vec3 in_shade, from_sun, from_lamps;
out vec3 shadow_at, lamp_at;

vec2 turned(vec2 point, vec2 by) {
    return vec2(point.x * by.x - point.y * by.y, point.x * by.y + point.y * by.x);
}

vec2 turn(float angle) {
    return vec2(cos(angle), sin(angle));
}

vec3 unpacked(float code) {
    int bits = int(code);
    return vec3(bits >> 16, (bits >> 8) & 255, bits & 255) / 255.0;
}

vec3 scenery_colour(vec3 colour) {
    return mix(colour, vec3(0.12 + dot(colour, vec3(0.3, 0.42, 0.12))), 0.72 * muted);
}

// `glow` is how much of its colour a surface gives off by itself.
void light(vec3 position, vec3 normal, vec3 colour, float glow) {
    in_shade = colour * mix(mix(groundlight, skylight, 0.5 + 0.5 * normal.z), vec3(1.0), glow);
    from_sun = colour * sunlight * max(dot(normal, to_sun), 0.0) * (1.0 - glow);
#ifdef SHADOWS
    // Looked up a little way off the surface, which would otherwise shade itself in stripes.
    shadow_at = (to_shadow_map * vec4(position + normal * shadow_texel_m * 1.6, 1.0)).xyz;
#else
    in_shade += from_sun;
#endif
#ifdef LAMPS
    // Looked up in front of the surface, so that the side towards a lamp is the brighter.
    vec2 place = position.xy + normal.xy * 1.2;
    lamp_at = vec3(0.5 + 0.5 * (place - lamp_map_square.xy) / lamp_map_square.z, position.z);
    from_lamps = colour * dark * sqrt(dark) * (1.0 - glow) * (1.15 + 0.45 * normal.z) * (1.0 - 0.55 * muted);
#endif
}

// What the ground is multiplied by, under something that is pressed flat on it.
vec3 flat_shadow(vec3 normal) {
    vec3 shade = mix(groundlight, skylight, 0.5 + 0.5 * normal.z);
    return shade / (shade + sunlight * max(dot(normal, to_sun), 0.0));
}
