__kernel void game_of_life(__global const char *board, __global char *next, const int width, const int height) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    int neighbours = 0;
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            if (dx == 0 && dy == 0) continue;
            neighbours += board[((y + dy + height) % height) * width + (x + dx + width) % width];
        }
    }
    next[y * width + x] = neighbours == 3 || (neighbours == 2 && board[y * width + x]);
}
