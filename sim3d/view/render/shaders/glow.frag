flat in vec4 colour;
flat in float spread;
in vec2 from_middle;

void main() {
    vec2 at = from_middle / vec2(1.0, 1.0 - spread + spread * from_middle.x);
    float near = max(1.0 - dot(at, at), 0.0);
    near *= near;
#ifdef POOL
    pixel = vec4(colour.rgb * near, colour.a);
#else
    pixel = vec4(colour.rgb * near * (0.3 + 0.7 * near * near * near), 0.0);
#endif
}
