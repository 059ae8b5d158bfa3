// Dear ImGui's triangles, in pixels from the top left corner.
uniform vec2 size_px;
in vec4 p3d_Vertex;
in vec2 glyph;
in vec4 ink;
out vec4 colour;
out vec2 glyph_at;

void main() {
    gl_Position = vec4((p3d_Vertex.xy / size_px - 0.5) * vec2(2.0, -2.0), 0.0, 1.0);
    colour = ink / 255.0;
    glyph_at = glyph;
}
