// Paints stretches of road, each in a colour of its own.
uniform samplerBuffer values;  // 0xRRGGBB for each stretch
in vec4 p3d_Vertex;
in vec4 detail;  // the stretch

void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    in_shade = unpacked(texelFetch(values, int(detail.x)).x);
}
