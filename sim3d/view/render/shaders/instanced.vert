// Draws many copies of one model; with FLATTEN, their shadows; with MIRROR, their reflections.
uniform samplerBuffer instances;  // rows of INSTANCE, in instances.py
uniform vec2 hip;  // ahead and up
uniform float is_upright;  // 1 if its pitch is a lean, and not the slope of the ground
uniform float tinted;  // 1 if the first colour covers the whole model
in vec4 p3d_Vertex;
in vec3 p3d_Normal;
in vec4 surface;  // colour, and a number from FINISHES in models.py
in vec4 detail;   // the pivot's x and z, and a row of JOINTS in models.py
flat out float opacity;

const int BRIGHT = 6, MARKER = 7, BRAKE = 8, SIGNAL = 11, LAMP = 14, CABIN = 15, SWITCHED = 16;
const int UNLIT = 1 << 17;

// Rolls a wheel, swings a limb, slides a door or turns a head. `gait` is the distance gone, the
// swing, and two knees' bends.
void move_joint(inout vec3 point, inout vec3 normal, vec4 gait, int lamps) {
    float joint = detail.z, swing = gait.y * detail.w;
    if (joint == 4.0) {
        point.xy += vec2(swing, sign(point.y) * min(gait.y * 0.3, 0.05));
        return;
    }
    if (joint == 6.0) {
        if (((lamps & int(abs(detail.w))) != 0) != (detail.w > 0.0)) point = vec3(0.0);
        return;
    }
    float bend = detail.w > 0.0 ? gait.z : gait.w;
    float rolled = joint == 5.0 ? gait.x : -gait.x / max(detail.y, 0.1);
    vec2 own = turn(joint == 1.0 || joint == 5.0 ? rolled : joint == 3.0 ? -bend : swing);
    if (joint == 5.0) {
        point.xy = turned(point.xy, own);
        normal.xy = turned(normal.xy, own);
        return;
    }
    vec2 thigh = turn(joint == 3.0 ? swing : 0.0);
    point.xz = turned(point.xz - detail.xy, own) + detail.xy;
    point.xz = turned(point.xz - hip, thigh) + hip;
    normal.xz = turned(turned(normal.xz, own), thigh);
}

void paint(vec3 point, vec3 normal, vec4 colours, int lamps) {
    int finish = int(surface.a);
    vec3 colour = surface.rgb;
    float glow = finish == BRIGHT ? 0.75 - 0.45 * dark : finish == LAMP ? 0.75 + 0.25 * dark : 0.0;
    if (finish >= 1 && finish <= 4) {
        colour *= unpacked(dot(colours, vec4(equal(ivec4(finish), ivec4(1, 2, 3, 4)))));
    } else if (finish == MARKER) {
        colour = unpacked(colours.x);
        glow = 1.0;
    } else if (finish == CABIN) {
        colour = mix(colour, vec3(0.95, 0.85, 0.6), 0.8 * dark);
        glow = dark;
    } else if (finish >= SWITCHED) {
        glow = 1.0;
    } else if (finish >= BRAKE && finish < LAMP) {
        bool is_signal = finish >= SIGNAL;
        glow = float((lamps >> (finish - (is_signal ? SIGNAL : BRAKE))) & 1);
        colour = mix(is_signal ? colour * 0.1 + 0.1 : colour * 0.55, colour, glow);
        if (finish == BRAKE) glow = max(glow, dark);  // a tail light
    }
    if (lamps == UNLIT && (finish == LAMP || finish == BRAKE)) glow = 0.0;
    if (tinted > 0.0 && finish <= 2) {
        colour = unpacked(colours.x) * (0.55 + 0.45 * surface.g);
        glow = 0.25 + 0.5 * dark;
    }
    light(point, normal, colour, glow);
}

void main() {
    int row = gl_InstanceID * 5;
    vec4 place = texelFetch(instances, row), scale = texelFetch(instances, row + 1);
    vec4 facing = texelFetch(instances, row + 2);  // cosine, sine, lamps, pitch
    int lamps = int(facing.z), switched = int(surface.a) - SWITCHED;
    vec3 point = p3d_Vertex.xyz, normal = p3d_Normal;
    move_joint(point, normal, texelFetch(instances, row + 3), lamps);
    if (switched >= 0 && ((lamps >> (switched + 3)) & 1) == 0) point = vec3(0.0);
    point *= scale.xyz;
    vec2 pitch = turn(facing.w);
    point.xz = turned(point.xz, pitch);
    normal.xz = turned(normal.xz, pitch);
    point = place.xyz + vec3(turned(point.xy, facing.xy), point.z);
    normal.xy = turned(normal.xy, facing.xy);
    opacity = place.w;
#ifdef FLATTEN
    float slope = facing.w * (1.0 - is_upright);
    normal = vec3(-sin(slope) * facing.xy, cos(slope));
    // Off the level, a shadow must clear the asphalt's depth; up high, it is short, to stay on the deck.
    float ground = scale.w + (scale.w < -0.001 || scale.w > 0.14 || slope != 0.0 ? 0.06 : 0.0);
    vec3 ray = to_sun * vec3(vec2(scale.w > 1.0 ? 0.76 * to_sun.z : 1.0), 1.0);
    point -= ray * dot(point - vec3(place.xy, ground), normal) / dot(ray, normal);
    light(point, normal, vec3(1.0), 0.0);
    in_shade = flat_shadow(normal);
#else
    paint(point, normal, texelFetch(instances, row + 4), lamps);
#endif
#ifdef MIRROR
    point.z = 2.0 * scale.w - point.z;
#endif
    gl_Position = p3d_ModelViewProjectionMatrix * vec4(point, 1.0);
}
