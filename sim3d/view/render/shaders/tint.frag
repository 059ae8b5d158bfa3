void main() {
    pixel = vec4(in_shade, 0.82);
}
