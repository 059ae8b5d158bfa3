// Paints stretches of road, each in a colour of its own; with GLOOM, veils across a tunnel.
uniform samplerBuffer values;  // 0xRRGGBB for each stretch
in vec4 p3d_Vertex;
in vec4 detail;  // the stretch

void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
#ifndef GLOOM
    in_shade = unpacked(texelFetch(values, int(detail.x)).x);
#endif
}
