// A distant agent: one box on another, which is a vehicle's cabin or a person's head.
uniform samplerBuffer instances;  // rows of DISTANT, in crowd.py
uniform float lag_s;  // how long before the snapshot this frame is
uniform float tinted;
in vec4 p3d_Vertex;
in vec3 p3d_Normal;
in vec4 surface;  // its red is 0 on the upper box's sides

void main() {
    vec4 pose = texelFetch(instances, gl_InstanceID * 2);
    vec4 body = texelFetch(instances, gl_InstanceID * 2 + 1);  // length, width, speed, colour (negative if parked)
    bool is_person = body.y < 1.0;  // or a cyclist
    vec3 size = vec3(is_person ? min(body.x, 1.0) : body.x, body.y, is_person ? 1.75 : min(0.32 * body.x + 0.3, 3.1));
    // Never so small that it would slip between pixels.
    size.xy = max(size.xy, (1.3 + 3.2 * tinted) * pixel_size * distance(pose.xyz, eye));
    vec2 facing = turn(pose.w);
    vec3 point = p3d_Vertex.xyz * size - vec3(body.z * lag_s, 0.0, 0.0);
    point = pose.xyz + vec3(turned(point.xy, facing), point.z);
    vec3 upper = is_person ? vec3(0.8, 0.62, 0.48) : vec3(0.18, 0.27, 0.35);
    vec3 colour = mix(upper, unpacked(abs(body.w)), max(surface.r, tinted));
    light(point, vec3(turned(p3d_Normal.xy, facing), p3d_Normal.z), colour, tinted * (0.25 + 0.5 * dark));
#ifdef LAMPS
    if (!is_person && body.w > 0.0 && surface.r > 0.0 && abs(p3d_Normal.x) > 0.9 && tinted == 0.0)
        in_shade = p3d_Normal.x > 0.0 ? vec3(1.0, 0.95, 0.75) : vec3(0.85, 0.12, 0.1);
#endif
    gl_Position = p3d_ModelViewProjectionMatrix * vec4(point, 1.0);
}
