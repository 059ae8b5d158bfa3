uniform vec3 haze, zenith, sunset, cloud_base, cloud_top;
in vec4 p3d_Vertex;
in vec4 surface;  // red is a share from 0 to 1, and alpha is a Part in sky.py
out vec4 colour;

void main() {
    // A direction rather than a place, so the sky never comes nearer.
    gl_Position = (p3d_ModelViewProjectionMatrix * vec4(p3d_Vertex.xyz, 0.0)).xyww;
    gl_Position.z *= 0.999999;
    float share = surface.r, sunward = max(dot(p3d_Vertex.xy, normalize(to_sun.xy)), 0.0);
    vec3 dome = mix(haze, zenith, share) + sunset * sunward * sunward * share * (1.0 - share) * 4.0;
    colour = vec4(dome, 1.0);
    if (surface.a == 1.0) colour.rgb = mix(cloud_base, cloud_top, share);
    if (surface.a == 2.0) colour.rgb = haze * mix(vec3(1.0), vec3(0.83, 0.89, surface.b), share * (1.0 - 0.6 * wet));
    if (surface.a == 3.0) colour = vec4(1.0, 0.98, 0.9, share * step(0.9, dark) * (1.0 - wet));
}
