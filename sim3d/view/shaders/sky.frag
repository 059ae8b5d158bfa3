in vec3 colour;

void main() {
    pixel = vec4(colour, 1.0);
}
