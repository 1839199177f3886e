#define MAX_LENGTH 32

// The Levenshtein distance from a query to each word of a dictionary.
__kernel void edit_distance(__global const char *words, __global const int *lengths, __constant char *query,
                            int query_length, __global int *distance) {
    int id = get_global_id(0);
    __global const char *word = words + id * MAX_LENGTH;
    int row[MAX_LENGTH + 1];
    for (int j = 0; j <= query_length; j++) row[j] = j;
    for (int i = 1; i <= lengths[id]; i++) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= query_length; j++) {
            int above = row[j];
            int cost = word[i - 1] == query[j - 1] ? 0 : 1;
            row[j] = min(min(above + 1, row[j - 1] + 1), diagonal + cost);
            diagonal = above;
        }
    }
    distance[id] = row[query_length];
}
