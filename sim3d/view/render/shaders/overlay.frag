uniform sampler2D p3d_Texture0;
in vec4 colour;
in vec2 glyph_at;

void main() {
    pixel = vec4(colour.rgb, colour.a * texture(p3d_Texture0, glyph_at).r);
}
