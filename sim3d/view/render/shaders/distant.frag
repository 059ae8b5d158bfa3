void main() {
    pixel = through_haze(lighted());
}
