// Sums a vector with local memory and barriers, through Khronos's C++ bindings.
//   c++ examples/reduce.cpp -lOpenCL -o reduce && weftcl run -- ./reduce
#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_CL_1_2_DEFAULT_BUILD
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <iostream>
#include <numeric>
#include <vector>

const char *source = R"(
kernel void sum_groups(global const int *values, global long *sums, local long *partial) {
    size_t item = get_local_id(0);
    partial[item] = values[get_global_id(0)];
    for (size_t width = get_local_size(0) / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < width) partial[item] += partial[item + width];
    }
    if (item == 0) sums[get_group_id(0)] = partial[0];
})";

int main() try {
    const size_t count = 1 << 20, group = 256;
    std::vector<cl_int> values(count);
    std::iota(values.begin(), values.end(), 1);
    std::vector<cl_long> sums(count / group);

    cl::Program program(source, true);
    cl::Buffer input(values.begin(), values.end(), true), output(sums.begin(), sums.end(), false);
    cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::LocalSpaceArg> sum_groups(program, "sum_groups");
    sum_groups(cl::EnqueueArgs(cl::NDRange(count), cl::NDRange(group)), input, output, cl::Local(group * sizeof(cl_long)));
    cl::copy(output, sums.begin(), sums.end());

    cl_long total = std::accumulate(sums.begin(), sums.end(), cl_long{0});
    std::cout << "1 + 2 + ... + " << count << " = " << total << '\n';
    return total != cl_long{count * (count + 1) / 2};
} catch (const cl::Error &error) {
    std::cerr << error.what() << " failed with " << error.err() << '\n';
    return 1;
}
