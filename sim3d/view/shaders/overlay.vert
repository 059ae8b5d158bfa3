in vec4 p3d_Vertex;
in vec2 p3d_MultiTexCoord0;
uniform vec4 p3d_ColorScale;
out vec4 colour;
out vec2 glyph_at;

void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    colour = p3d_ColorScale;
    glyph_at = p3d_MultiTexCoord0;
}
