in vec4 p3d_Vertex;
in vec3 p3d_Normal;
in vec4 surface;  // colour, and a number from FINISHES in models.py
flat out vec3 in_shade, from_sun;
out vec3 shadow_at;

void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    float bright = surface.a == 6.0 ? 0.75 : 0.0;
    in_shade = surface.rgb * mix(ambient_on(p3d_Normal), vec3(1.0), bright);
    from_sun = surface.rgb * sun_on(p3d_Normal) * (1.0 - bright);
    shadow_at = in_shadow_map(p3d_Vertex.xyz, p3d_Normal);
}
