// A kernel of the user's own, run on UMat through OpenCV's C++ interface. `Kernel::run` has no CPU code to fall back to.

#include <cstdlib>
#include <iostream>
#include <opencv2/core.hpp>
#include <opencv2/core/ocl.hpp>

static const char *const SOURCE = R"(
kernel void mirror(global const uchar *from, int from_step, int from_offset,
                   global uchar *to, int to_step, int to_offset, int rows, int columns) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < columns && y < rows)
        to[mad24(y, to_step, to_offset + x)] = add_sat(from[mad24(y, from_step, from_offset + columns - 1 - x)], (uchar)LIFT);
})";

static int fail(const cv::String &reason) {
    std::cerr << reason << '\n';
    return EXIT_FAILURE;
}

int main() {
    setenv("OPENCV_OPENCL_DEVICE", ":CPU:", 1);
    setenv("OPENCV_OPENCL_CACHE_ENABLE", "0", 1);
    if (!cv::ocl::useOpenCL()) return fail("OpenCV found no OpenCL device");
    cv::String log;
    cv::ocl::Kernel kernel("mirror", cv::ocl::ProgramSource(SOURCE), "-D LIFT=40", &log);
    if (kernel.empty()) return fail("the build failed: " + log);

    cv::Mat picture(203, 301, CV_8U), expected;
    cv::randu(picture, 0, 256);
    const cv::Rect region(5, 3, 277, 190);
    cv::flip(picture(region) + 40, expected, 1);

    cv::UMat input, output(region.size(), CV_8U);
    picture.copyTo(input);
    const cv::UMat part = input(region);
    size_t size[] = {size_t(region.width), size_t(region.height)};
    kernel.args(cv::ocl::KernelArg::ReadOnlyNoSize(part), cv::ocl::KernelArg::WriteOnly(output));
    if (!kernel.run(2, size, nullptr, true)) return fail("the launch failed");
    if (cv::norm(output.getMat(cv::ACCESS_READ), expected, cv::NORM_INF) != 0) return fail("the result is wrong");
    std::cout << "OpenCV ran a custom kernel on " << cv::ocl::Device::getDefault().name() << '\n';
}
