in float strength;

void main() {
    pixel = vec4(0.86, 0.91, 0.98, strength);
}
