// Runs a kernel through LWJGL 2's binding, on the first device that the loader finds.
import java.nio.IntBuffer;
import java.util.List;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.*;

public class Squares {
    static final int COUNT = 1001, BIAS = 7;
    static final String SOURCE = """
        kernel void squares(global int *out, int bias) {
            int item = get_global_id(0);
            out[item] = item * item + bias;
        }""";

    public static void main(String[] arguments) throws Exception {
        CL.create();
        CLPlatform platform = CLPlatform.getPlatforms().get(0);
        List<CLDevice> devices = platform.getDevices(CL10.CL_DEVICE_TYPE_ALL);
        CLContext context = CLContext.create(platform, devices, null);
        CLCommandQueue queue = CL10.clCreateCommandQueue(context, devices.get(0), 0, null);
        CLProgram program = CL10.clCreateProgramWithSource(context, SOURCE, null);
        Util.checkCLError(CL10.clBuildProgram(program, devices.get(0), "", null));

        CLMem buffer = CL10.clCreateBuffer(context, CL10.CL_MEM_WRITE_ONLY, COUNT * Integer.BYTES, null);
        CLKernel kernel = CL10.clCreateKernel(program, "squares", null).setArg(0, buffer).setArg(1, BIAS);
        PointerBuffer range = BufferUtils.createPointerBuffer(1).put(0, COUNT);
        Util.checkCLError(CL10.clEnqueueNDRangeKernel(queue, kernel, 1, null, range, null, null, null));
        IntBuffer values = BufferUtils.createIntBuffer(COUNT);
        Util.checkCLError(CL10.clEnqueueReadBuffer(queue, buffer, CL10.CL_TRUE, 0, values, null, null));
        for (int item = 0; item < COUNT; item++) {
            if (values.get(item) != item * item + BIAS) throw new AssertionError("item " + item + " is " + values.get(item));
        }
    }
}
