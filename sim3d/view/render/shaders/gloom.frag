void main() {
    pixel = vec4(through_haze(vec3(0.0)).rgb, 0.3);
}
