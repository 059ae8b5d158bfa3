// Draws many copies of one model. With FLATTEN, it draws their shadows on the ground instead.
uniform samplerBuffer instances;  // rows of INSTANCE, in instances.py
uniform float hip_m;
in vec4 p3d_Vertex;
in vec3 p3d_Normal;
in vec4 surface;  // colour, and a number from FINISHES in models.py
in vec4 detail;   // the pivot's x and z, and a row of JOINTS in models.py
flat out vec3 in_shade, from_sun;
flat out float opacity;
out vec3 shadow_at;

vec2 turned(vec2 point, vec2 by) {
    return vec2(point.x * by.x - point.y * by.y, point.x * by.y + point.y * by.x);
}

vec2 turn(float angle) {
    return vec2(cos(angle), sin(angle));
}

// Rolls a wheel or swings a limb. `gait` is the distance gone, the swing, and two knees' bends.
void move_joint(inout vec3 point, inout vec3 normal, vec4 gait) {
    float joint = detail.z, swing = gait.y * detail.w;
    float bend = detail.w > 0.0 ? gait.z : gait.w;
    vec2 own = turn(joint == 1.0 ? -gait.x / detail.y : joint == 3.0 ? -bend : swing);
    vec2 hip = turn(joint == 3.0 ? swing : 0.0);
    point.xz = turned(point.xz - detail.xy, own) + detail.xy;
    point.xz = turned(point.xz - vec2(0.0, hip_m), hip) + vec2(0.0, hip_m);
    normal.xz = turned(turned(normal.xz, own), hip);
}

vec3 unpacked(float code) {
    int bits = int(code);
    return vec3(bits >> 16, (bits >> 8) & 255, bits & 255) / 255.0;
}

void paint(vec3 normal, vec4 colours, int lamps) {
    int finish = int(surface.a);
    vec3 colour = surface.rgb;
    float glow = finish == 6 ? 0.75 : 0.0;
    if (finish >= 1 && finish <= 4) {
        colour *= unpacked(dot(colours, vec4(equal(ivec4(finish), ivec4(1, 2, 3, 4)))));
    } else if (finish == 7) {
        colour = unpacked(colours.x);
        glow = 1.0;
    } else if (finish >= 8) {
        bool is_signal = finish >= 11;
        glow = float((lamps >> (finish - (is_signal ? 11 : 8))) & 1);
        colour = mix(is_signal ? colour * 0.1 + 0.1 : colour * 0.55, colour, glow);
    }
    in_shade = colour * mix(ambient_on(normal), vec3(1.0), glow);
    from_sun = colour * sun_on(normal) * (1.0 - glow);
}

void main() {
    int row = gl_InstanceID * 5;
    vec4 place = texelFetch(instances, row), scale = texelFetch(instances, row + 1);
    vec4 facing = texelFetch(instances, row + 2);  // cosine, sine, lamps, pitch
    vec3 point = p3d_Vertex.xyz, normal = p3d_Normal;
    move_joint(point, normal, texelFetch(instances, row + 3));
    point *= scale.xyz;
    vec2 pitch = turn(facing.w);
    point.xz = turned(point.xz, pitch);
    normal.xz = turned(normal.xz, pitch);
    point = place.xyz + vec3(turned(point.xy, facing.xy), point.z);
    normal.xy = turned(normal.xy, facing.xy);
    opacity = place.w;
#ifdef FLATTEN
    normal = vec3(-pitch.y * facing.xy, pitch.x);
    // Off the level, a shadow must clear the asphalt's depth; up high, it is short, to stay on the deck.
    float ground = scale.w + (scale.w < -0.001 || scale.w > 0.14 || facing.w != 0.0 ? 0.06 : 0.0);
    vec3 light = to_sun * vec3(vec2(scale.w > 1.0 ? 0.6 : 1.0), 1.0);
    point -= light * dot(point - vec3(place.xy, ground), normal) / dot(light, normal);
    in_shade = ambient_on(normal);
    from_sun = sun_on(normal);
#else
    paint(normal, texelFetch(instances, row + 4), int(facing.z));
#endif
    shadow_at = in_shadow_map(point, normal);
    gl_Position = p3d_ModelViewProjectionMatrix * vec4(point, 1.0);
}
