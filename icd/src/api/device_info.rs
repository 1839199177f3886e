//! What the device says of itself. Where weftcl has no limit of its own, the figure is one that satisfies applications.

use opencl_sys::*;
use runtime::{BUFFER_ALIGNMENT, MAX_GROUP_SIZE, Machine, Shape};

use super::device::Device;
use super::platform::{self, PLATFORM};
use super::queue;
use crate::error::Result;
use crate::info::{Answered, Info};
use crate::object::Object;

// From cl_ext_float_atomics.
const CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4231;
const CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4232;
const CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4233;
/// Load and store, add, and min and max: in global memory, and sixteen bits higher in local memory.
const FLOAT_ATOMICS: cl_bitfield = 0b111 | 0b111 << 16;

const FLOATS: cl_device_fp_config = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA;
const ATOMICS: cl_device_atomic_capabilities = CL_DEVICE_ATOMIC_ORDER_RELAXED
    | CL_DEVICE_ATOMIC_ORDER_ACQ_REL
    | CL_DEVICE_ATOMIC_ORDER_SEQ_CST
    | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
    | CL_DEVICE_ATOMIC_SCOPE_DEVICE
    | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
const SVM: cl_device_svm_capabilities = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER
    | CL_DEVICE_SVM_FINE_GRAIN_BUFFER
    | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM
    | CL_DEVICE_SVM_ATOMICS;

pub fn get(device: &Object<Device>, info: Info) -> Result<Answered> {
    let inner = &device.inner;
    match info.name {
        CL_DEVICE_TYPE => info.value::<cl_device_type>(device.type_bit()),
        CL_DEVICE_PLATFORM => info.value::<cl_platform_id>(PLATFORM.handle()),
        CL_DEVICE_NAME => info.text(inner.name()),
        CL_DEVICE_VENDOR => info.text(platform::NAME),
        CL_DEVICE_VENDOR_ID => info.value::<cl_uint>(Machine::get().vendor_id),
        CL_DEVICE_PROFILE => info.text(platform::PROFILE),
        CL_DEVICE_VERSION => info.text(platform::version()),
        CL_DEVICE_NUMERIC_VERSION => info.value::<cl_version>(platform::NUMERIC_VERSION),
        CL_DRIVER_VERSION => info.text(runtime::VERSION),
        // A date before any suite: weftcl has not been through Khronos's process.
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => info.text("v0000-01-01-00"),
        CL_DEVICE_EXTENSIONS => info.text(platform::extension_names()),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => info.versions(platform::extensions()),
        CL_DEVICE_OPENCL_C_VERSION => info.text(format!("OpenCL C 1.2 {}", platform::NAME)),
        CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR => info.value::<cl_version>(make_version(1, 2, 0)),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => info.versions(
            [(1, 0), (1, 1), (1, 2), (3, 0)].map(|(major, minor)| ("OpenCL C", make_version(major, minor, 0))),
        ),
        CL_DEVICE_OPENCL_C_FEATURES => {
            info.versions(runtime::FEATURES.iter().map(|&name| (name, platform::NUMERIC_VERSION)))
        }
        CL_DEVICE_AVAILABLE
        | CL_DEVICE_COMPILER_AVAILABLE
        | CL_DEVICE_LINKER_AVAILABLE
        | CL_DEVICE_ENDIAN_LITTLE
        | CL_DEVICE_HOST_UNIFIED_MEMORY
        | CL_DEVICE_PREFERRED_INTEROP_USER_SYNC
        | CL_DEVICE_IMAGE_SUPPORT
        | CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT
        | CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT
        | CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT => info.flag(true),

        CL_DEVICE_MAX_COMPUTE_UNITS | CL_DEVICE_PARTITION_MAX_SUB_DEVICES => {
            info.value(inner.compute_units() as cl_uint)
        }
        CL_DEVICE_MAX_CLOCK_FREQUENCY => info.value::<cl_uint>(Machine::get().megahertz),
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => info.value::<cl_uint>(3),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => info.value([MAX_GROUP_SIZE as usize; 3]),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => info.value(MAX_GROUP_SIZE as usize),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => info.value(usize::from(inner.backend().lanes())),
        // Work-items fill the vector registers, so scalar code is what runs best.
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR..=CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR..=CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF => info.value::<cl_uint>(1),
        CL_DEVICE_EXECUTION_CAPABILITIES => {
            info.value::<cl_device_exec_capabilities>(CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL)
        }
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => info.value::<cl_command_queue_properties>(queue::SUPPORTED),
        CL_DEVICE_PROFILING_TIMER_RESOLUTION => info.value::<usize>(1),
        CL_DEVICE_PRINTF_BUFFER_SIZE => info.value::<usize>(runtime::PRINTF_BUFFER_BYTES),
        CL_DEVICE_MAX_PARAMETER_SIZE => info.value::<usize>(4096),

        CL_DEVICE_HALF_FP_CONFIG => info.value::<cl_device_fp_config>(FLOATS),
        CL_DEVICE_SINGLE_FP_CONFIG => info.value::<cl_device_fp_config>(FLOATS | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
        // OpenCL 1.x demands the directed modes, which conversions have.
        CL_DEVICE_DOUBLE_FP_CONFIG => {
            info.value::<cl_device_fp_config>(FLOATS | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF)
        }
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => info.value::<cl_bitfield>(ATOMICS),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => info.value::<cl_bitfield>(ATOMICS | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM),
        CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT | CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT => {
            info.value::<cl_bitfield>(FLOAT_ATOMICS)
        }
        // Zero means the type's own alignment.
        CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => info.value::<cl_uint>(0),

        CL_DEVICE_ADDRESS_BITS => info.value::<cl_uint>(usize::BITS),
        CL_DEVICE_GLOBAL_MEM_SIZE => info.value::<cl_ulong>(inner.memory_bytes()),
        CL_DEVICE_MAX_MEM_ALLOC_SIZE => info.value::<cl_ulong>(inner.max_allocation_bytes()),
        CL_DEVICE_MEM_BASE_ADDR_ALIGN => info.value(8 * BUFFER_ALIGNMENT as cl_uint),
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => info.value(BUFFER_ALIGNMENT as cl_uint),
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => info.value::<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE),
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => info.value::<cl_ulong>(Machine::get().cache_bytes),
        CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE => info.value::<cl_uint>(Machine::get().cache_line_bytes),
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => info.value::<cl_ulong>(inner.max_allocation_bytes().min(64 << 20)),
        CL_DEVICE_MAX_CONSTANT_ARGS => info.value::<cl_uint>(64),
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => {
            info.value::<usize>(16 << 20)
        }
        CL_DEVICE_LOCAL_MEM_TYPE => info.value::<cl_device_local_mem_type>(CL_GLOBAL),
        CL_DEVICE_LOCAL_MEM_SIZE => info.value::<cl_ulong>(runtime::MAX_LOCAL_BYTES),
        CL_DEVICE_SVM_CAPABILITIES => info.value::<cl_device_svm_capabilities>(SVM),

        CL_DEVICE_IMAGE2D_MAX_WIDTH => info.value::<usize>(Shape::Plane.limits()[0]),
        CL_DEVICE_IMAGE2D_MAX_HEIGHT => info.value::<usize>(Shape::Plane.limits()[1]),
        CL_DEVICE_IMAGE3D_MAX_WIDTH => info.value::<usize>(Shape::Volume.limits()[0]),
        CL_DEVICE_IMAGE3D_MAX_HEIGHT => info.value::<usize>(Shape::Volume.limits()[1]),
        CL_DEVICE_IMAGE3D_MAX_DEPTH => info.value::<usize>(Shape::Volume.limits()[2]),
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => info.value::<usize>(Shape::Buffer.limits()[0]),
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => info.value::<usize>(Shape::PlaneArray.limits()[2]),
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT => info.value::<cl_uint>(1),
        CL_DEVICE_MAX_READ_IMAGE_ARGS | CL_DEVICE_MAX_WRITE_IMAGE_ARGS | CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS => {
            info.value::<cl_uint>(128)
        }
        CL_DEVICE_MAX_SAMPLERS => info.value::<cl_uint>(32),

        CL_DEVICE_PARENT_DEVICE => {
            info.value::<cl_device_id>(device.parent.as_ref().map_or(std::ptr::null_mut(), |parent| parent.handle()))
        }
        CL_DEVICE_PARTITION_PROPERTIES => info.list(&[CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS]),
        CL_DEVICE_PARTITION_TYPE => info.list::<cl_device_partition_property>(&device.partition),
        CL_DEVICE_REFERENCE_COUNT => info.value::<cl_uint>(device.references()),

        // What is absent.
        CL_DEVICE_ERROR_CORRECTION_SUPPORT
        | CL_DEVICE_PIPE_SUPPORT
        | CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => info.flag(false),
        CL_DEVICE_IL_VERSION | CL_DEVICE_BUILT_IN_KERNELS => info.text(""),
        CL_DEVICE_ILS_WITH_VERSION | CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION => info.versions([]),
        CL_DEVICE_MAX_NUM_SUB_GROUPS
        | CL_DEVICE_MAX_PIPE_ARGS
        | CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS
        | CL_DEVICE_PIPE_MAX_PACKET_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE
        | CL_DEVICE_MAX_ON_DEVICE_QUEUES
        | CL_DEVICE_MAX_ON_DEVICE_EVENTS => info.value::<cl_uint>(0),
        CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES
        | CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES
        | CL_DEVICE_PARTITION_AFFINITY_DOMAIN
        | CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT => info.value::<cl_bitfield>(0),
        _ => info.unknown(),
    }
}
