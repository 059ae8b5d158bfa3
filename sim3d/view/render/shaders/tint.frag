void main() {
#ifdef GLOOM
    pixel = vec4(through_haze(vec3(0.0)).rgb, 0.3);
#else
    pixel = vec4(in_shade, 0.82);
#endif
}
