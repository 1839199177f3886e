// Adds two vectors with the OpenCL C API.
//   cc examples/vector_add.c -lOpenCL -o vector_add && weftcl run -- ./vector_add
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1 << 20 };

static const char *source =
    "kernel void add(global float *sum, global const float *addend) {\n"
    "    size_t i = get_global_id(0);\n"
    "    sum[i] += addend[i];\n"
    "}\n";

static void check(cl_int status, const char *what) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "%s failed with %d\n", what, status);
        exit(1);
    }
}

int main(void) {
    static float sum[COUNT], addend[COUNT];
    for (int i = 0; i < COUNT; i++) {
        sum[i] = i;
        addend[i] = 2 * i;
    }

    cl_int status;
    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL), "finding a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "making a context");
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    check(status, "making a queue");

    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status, "making a program");
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "building");
    cl_kernel kernel = clCreateKernel(program, "add", &status);
    check(status, "making a kernel");

    float *arrays[] = {sum, addend};
    cl_mem buffers[2];
    for (int i = 0; i < 2; i++) {
        buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof sum, arrays[i], &status);
        check(status, "making a buffer");
        check(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]), "setting an argument");
    }
    size_t items = COUNT;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL), "launching");
    check(clEnqueueReadBuffer(queue, buffers[0], CL_TRUE, 0, sizeof sum, sum, 0, NULL, NULL), "reading");

    int wrong = 0;
    for (int i = 0; i < COUNT; i++) wrong += sum[i] != 3 * i;
    printf("%d sums, %d wrong\n", COUNT, wrong);

    for (int i = 0; i < 2; i++) clReleaseMemObject(buffers[i]);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return wrong != 0;
}
