in vec4 p3d_Vertex;
in vec4 surface;
out vec3 colour;

void main() {
    // A direction rather than a place, so the sky never comes nearer.
    gl_Position = (p3d_ModelViewProjectionMatrix * vec4(p3d_Vertex.xyz, 0.0)).xyww;
    gl_Position.z *= 0.999999;
    colour = surface.rgb;
}
