flat in vec4 colour;
in vec2 from_middle;

void main() {
    float near = max(1.0 - dot(from_middle, from_middle), 0.0);
    near *= near;
#ifdef POOL
    pixel = vec4(colour.rgb * near, colour.a);
#else
    pixel = vec4(colour.rgb * near * (0.3 + 0.7 * near * near * near), 0.0);
#endif
}
