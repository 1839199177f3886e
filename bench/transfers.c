// Times each kind of buffer and image transfer, to its completion, as "name microseconds" lines.
// overheads.py builds it and compares drivers.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CHECK(call) do { cl_int code = (call); if (code) { fprintf(stderr, "%s: %d\n", #call, code); exit(1); } } while (0)
enum Operation { WRITE, COPY, READ, FILL, MAP, OPERATIONS };
static const char *const NAMES[] = {"write", "copy", "read", "fill", "map"};
static const cl_uint COLOR[4] = {1, 2, 3, 4};
static const cl_uchar PIXEL[4] = {1, 2, 3, 4};
static const size_t ORIGIN[3] = {0, 0, 0};

static cl_command_queue queue;
static cl_mem first, second;
static cl_uchar *sent, *received;
static size_t bytes, region[3];

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1e6 + t.tv_nsec / 1e3;
}

static cl_int on_buffer(enum Operation operation) {
    cl_int error;
    switch (operation) {
    case WRITE: return clEnqueueWriteBuffer(queue, first, CL_TRUE, 0, bytes, sent, 0, NULL, NULL);
    case COPY: return clEnqueueCopyBuffer(queue, first, second, 0, 0, bytes, 0, NULL, NULL);
    case READ: return clEnqueueReadBuffer(queue, second, CL_TRUE, 0, bytes, received, 0, NULL, NULL);
    case FILL: return clEnqueueFillBuffer(queue, second, PIXEL, sizeof PIXEL, 0, bytes, 0, NULL, NULL);
    default: {
        void *mapped = clEnqueueMapBuffer(queue, first, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &error);
        return error ? error : clEnqueueUnmapMemObject(queue, first, mapped, 0, NULL, NULL);
    }
    }
}

static cl_int on_image(enum Operation operation) {
    cl_int error;
    size_t pitch;
    switch (operation) {
    case WRITE: return clEnqueueWriteImage(queue, first, CL_TRUE, ORIGIN, region, 0, 0, sent, 0, NULL, NULL);
    case COPY: return clEnqueueCopyImage(queue, first, second, ORIGIN, ORIGIN, region, 0, NULL, NULL);
    case READ: return clEnqueueReadImage(queue, second, CL_TRUE, ORIGIN, region, 0, 0, received, 0, NULL, NULL);
    case FILL: return clEnqueueFillImage(queue, second, COLOR, ORIGIN, region, 0, NULL, NULL);
    default: {
        void *mapped = clEnqueueMapImage(queue, first, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, ORIGIN, region, &pitch, NULL, 0, NULL, NULL, &error);
        return error ? error : clEnqueueUnmapMemObject(queue, first, mapped, 0, NULL, NULL);
    }
    }
}

// The mean over the fastest of several batches, which is the one that the machine disturbed least.
static double time_operation(cl_int (*submit)(enum Operation), enum Operation operation) {
    int repeats = bytes > 1 << 24 ? 1 : 50;
    double best = 1e300;
    for (int batch = 0; batch < 6; batch++) {
        double start = now();
        for (int i = 0; i < repeats; i++) { CHECK(submit(operation)); CHECK(clFinish(queue)); }
        double mean = (now() - start) / repeats;
        if (mean < best) best = mean;
    }
    return best;
}

// Write, copy and read pass the same bytes along, and what the fill left is read again, so all are checked.
static void measure(const char *kind, const char *size, cl_int (*submit)(enum Operation)) {
    memset(received, 0, bytes);
    for (enum Operation operation = 0; operation < OPERATIONS; operation++)
        printf("%s_%s_%s %.3f\n", kind, NAMES[operation], size, time_operation(submit, operation));
    int wrong = memcmp(sent, received, bytes);
    CHECK(submit(READ));
    if (wrong || memcmp(received, PIXEL, 4) || memcmp(received, received + 4, bytes - 4)) {
        fprintf(stderr, "%s of %s: wrong bytes\n", kind, size);
        exit(1);
    }
    CHECK(clReleaseMemObject(first));
    CHECK(clReleaseMemObject(second));
}

int main(void) {
    static const struct { const char *name; size_t side; } SIZES[] = {{"4KB", 32}, {"1MB", 512}, {"256MB", 8192}};
    cl_platform_id platform;
    cl_device_id device;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    for (size_t index = 0; index < sizeof SIZES / sizeof *SIZES; index++) {
        size_t side = SIZES[index].side;
        region[0] = region[1] = side, region[2] = 1, bytes = side * side * sizeof PIXEL;
        sent = malloc(bytes), received = malloc(bytes);
        if (!sent || !received) return 1;
        for (size_t i = 0; i < bytes; i++) sent[i] = i * 2654435761u >> 24;

        first = clCreateBuffer(context, 0, bytes, NULL, NULL);
        second = clCreateBuffer(context, 0, bytes, NULL, NULL);
        measure("buffer", SIZES[index].name, on_buffer);

        cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
        cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = side, .image_height = side};
        first = clCreateImage(context, 0, &format, &shape, NULL, NULL);
        second = clCreateImage(context, 0, &format, &shape, NULL, NULL);
        measure("image", SIZES[index].name, on_image);
        free(sent), free(received);
    }
    return 0;
}
