int statements(int value, float real) {
    break;
    continue;
    case 1:;
    switch (real) { default: unknown; }
    switch (value) { case 1 ... 3: case 2: default: default: case value:; }
    switch (value) { value = ({ case 1: 2; }); }
    goto nowhere;
    goto inside;
    value += ({ inside: 1; });
twice:
twice:
    return;
}
void nothing(void) { return 1; }
