// A soft round light: a halo that faces the eye, a STREAK on a wet road, or a POOL in the lamp map.
uniform samplerBuffer instances;  // rows of INSTANCE, in instances.py
in vec4 p3d_Vertex;  // a corner of the square from -1 to 1
flat out vec4 colour;
flat out float spread;
out vec2 from_middle;

void main() {
    int row = gl_InstanceID * 5;
    vec4 place = texelFetch(instances, row), scale = texelFetch(instances, row + 1);
    vec2 facing = texelFetch(instances, row + 2).xy;
    float strength = place.w;
    spread = 0.0;
    from_middle = p3d_Vertex.xy;
#ifdef POOL
    vec2 point = place.xy + turned(from_middle * scale.xy, facing);
    gl_Position = vec4((point - lamp_map_square.xy) / lamp_map_square.z, 0.0, 1.0);
    spread = scale.x > scale.y ? 0.3 : 0.0;  // one that is longer than wide is a headlight's beam
#else
    vec3 to_eye = normalize(eye - place.xyz);
    // One that faces somewhere is seen only from there.
    if (facing != vec2(0.0)) strength *= smoothstep(0.0, 0.5, dot(to_eye.xy, facing));
    float radius = max(scale.x, 2.5 * pixel_size * distance(eye, place.xyz));
    vec3 right = normalize(vec3(-to_eye.y, to_eye.x + 1e-5, 0.0)), up = cross(to_eye, right);
    vec3 middle = place.xyz + to_eye * 0.5;
#ifdef STREAK
    float height = place.z - scale.w;
    middle = vec3(place.xy, scale.w - height);
    up *= 1.0 + 1.1 * height / radius;
    right *= 0.7;
    strength *= 0.4 * wet;
#endif
    vec3 point = middle + radius * (right * from_middle.x + up * from_middle.y);
    gl_Position = p3d_ModelViewProjectionMatrix * vec4(point, 1.0);
#endif
    colour = vec4(unpacked(texelFetch(instances, row + 4).x) * strength, (scale.w + 32.0) / 127.0);
}
