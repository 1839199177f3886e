constant int excess[1] = {1, 2};
constant char text[2] = "abc";
int lenient(const int *fixed, float *real, int value) {
    int *changeable = fixed;
    changeable = real;
    if (changeable == real || changeable == value)
        return *(int *)(value ? changeable : real);
}
