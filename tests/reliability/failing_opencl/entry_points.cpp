// Every OpenCL function that the engine or clFFT calls. A test checks that the list is complete.
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <type_traits>

#include <dlfcn.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "tests/reliability/failing_opencl/ledger.hpp"

namespace wavelens {
namespace {

template <typename Type, typename... Others>
constexpr bool kIsOneOf = (std::is_same_v<Type, Others> || ...);

template <typename Type>
constexpr bool kLivesInAContext = kIsOneOf<Type, cl_context, cl_command_queue, cl_mem, cl_program, cl_kernel, cl_event>;

template <typename Argument>
const void* object_in(Argument argument) {
    if constexpr (kLivesInAContext<Argument>) return argument;
    if constexpr (std::is_same_v<Argument, const cl_event*>) return argument == nullptr ? nullptr : *argument;
    return nullptr;
}

template <typename Argument>
void report_through(Argument argument, cl_int error) {
    if constexpr (std::is_same_v<Argument, cl_int*>) {
        if (argument != nullptr) *argument = error;
    }
}

template <typename Argument>
void note_event_in(Argument argument) {
    if constexpr (std::is_same_v<Argument, cl_event*>) {
        if (argument != nullptr) note_opencl_object(*argument);
    }
}

/// Some calls do their work though they report a failure. Counting references does, since nobody could make up for
/// it. So do waiting and unmapping on a lost device, where nothing goes on running or stays mapped.
bool works_regardless(std::string_view name, Verdict verdict) {
    return name.starts_with("clRetain") || name.starts_with("clRelease") ||
           (verdict.device_lost &&
            (name == "clFinish" || name == "clWaitForEvents" || name == "clEnqueueUnmapMemObject"));
}

/// A handle can be copied after its device is lost. Were that reported as a failure, nobody would release the copy.
bool succeeds(std::string_view name, Verdict verdict) {
    return verdict.error == CL_SUCCESS || (verdict.device_lost && name.starts_with("clRetain"));
}

template <auto kEntry, typename... Arguments>
auto intercept(const char* name, Arguments... arguments) {
    static const auto real = reinterpret_cast<decltype(kEntry)>(dlsym(RTLD_NEXT, name));
    using Result = decltype(real(arguments...));
    const Verdict verdict = judge_opencl_call(name, {object_in(arguments)...});
    if (succeeds(name, verdict)) {
        const Result result = real(arguments...);
        if constexpr (kLivesInAContext<Result>) {
            if (result != nullptr) note_opencl_object(result);
        }
        (note_event_in(arguments), ...);
        return result;
    }
    if (works_regardless(name, verdict)) real(arguments...);
    if constexpr (std::is_pointer_v<Result>) {
        (report_through(arguments, verdict.error), ...);
        return Result{};
    } else {
        return verdict.error;
    }
}

}  // namespace
}  // namespace wavelens

#define INTERCEPT(function, ...) return wavelens::intercept<function>(#function, __VA_ARGS__)

// The names are those of the standard.
// NOLINTBEGIN(readability-identifier-naming)
cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id* device_list, const char* options,
                      void (*pfn_notify)(cl_program program, void* user_data), void* user_data) {
    INTERCEPT(clBuildProgram, program, num_devices, device_list, options, pfn_notify, user_data);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host_ptr, cl_int* errcode_ret) {
    INTERCEPT(clCreateBuffer, context, flags, size, host_ptr, errcode_ret);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int* errcode_ret) {
    INTERCEPT(clCreateCommandQueue, context, device, properties, errcode_ret);
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint num_devices, const cl_device_id* devices,
                           void (*pfn_notify)(const char* errinfo, const void* private_info, size_t cb,
                                              void* user_data),
                           void* user_data, cl_int* errcode_ret) {
    INTERCEPT(clCreateContext, properties, num_devices, devices, pfn_notify, user_data, errcode_ret);
}

cl_kernel clCreateKernel(cl_program program, const char* kernel_name, cl_int* errcode_ret) {
    INTERCEPT(clCreateKernel, program, kernel_name, errcode_ret);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices, const cl_device_id* device_list,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* binary_status,
                                     cl_int* errcode_ret) {
    INTERCEPT(clCreateProgramWithBinary, context, num_devices, device_list, lengths, binaries, binary_status,
              errcode_ret);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                                     cl_int* errcode_ret) {
    INTERCEPT(clCreateProgramWithSource, context, count, strings, lengths, errcode_ret);
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type buffer_create_type,
                         const void* buffer_create_info, cl_int* errcode_ret) {
    INTERCEPT(clCreateSubBuffer, buffer, flags, buffer_create_type, buffer_create_info, errcode_ret);
}

cl_int clEnqueueCopyBuffer(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer, size_t src_offset,
                           size_t dst_offset, size_t size, cl_uint num_events_in_wait_list,
                           const cl_event* event_wait_list, cl_event* event) {
    INTERCEPT(clEnqueueCopyBuffer, command_queue, src_buffer, dst_buffer, src_offset, dst_offset, size,
              num_events_in_wait_list, event_wait_list, event);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                               const size_t* src_origin, const size_t* dst_origin, const size_t* region,
                               size_t src_row_pitch, size_t src_slice_pitch, size_t dst_row_pitch,
                               size_t dst_slice_pitch, cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                               cl_event* event) {
    INTERCEPT(clEnqueueCopyBufferRect, command_queue, src_buffer, dst_buffer, src_origin, dst_origin, region,
              src_row_pitch, src_slice_pitch, dst_row_pitch, dst_slice_pitch, num_events_in_wait_list, event_wait_list,
              event);
}

cl_int clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer, const void* pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                           cl_event* event) {
    INTERCEPT(clEnqueueFillBuffer, command_queue, buffer, pattern, pattern_size, offset, size, num_events_in_wait_list,
              event_wait_list, event);
}

void* clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_map, cl_map_flags map_flags,
                         size_t offset, size_t size, cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                         cl_event* event, cl_int* errcode_ret) {
    INTERCEPT(clEnqueueMapBuffer, command_queue, buffer, blocking_map, map_flags, offset, size, num_events_in_wait_list,
              event_wait_list, event, errcode_ret);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                   const cl_event* event_wait_list, cl_event* event) {
    INTERCEPT(clEnqueueMarkerWithWaitList, command_queue, num_events_in_wait_list, event_wait_list, event);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t* global_work_offset, const size_t* global_work_size,
                              const size_t* local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event* event_wait_list, cl_event* event) {
    INTERCEPT(clEnqueueNDRangeKernel, command_queue, kernel, work_dim, global_work_offset, global_work_size,
              local_work_size, num_events_in_wait_list, event_wait_list, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read, size_t offset,
                           size_t size, void* ptr, cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                           cl_event* event) {
    INTERCEPT(clEnqueueReadBuffer, command_queue, buffer, blocking_read, offset, size, ptr, num_events_in_wait_list,
              event_wait_list, event);
}

cl_int clEnqueueReadBufferRect(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                               const size_t* buffer_origin, const size_t* host_origin, const size_t* region,
                               size_t buffer_row_pitch, size_t buffer_slice_pitch, size_t host_row_pitch,
                               size_t host_slice_pitch, void* ptr, cl_uint num_events_in_wait_list,
                               const cl_event* event_wait_list, cl_event* event) {
    INTERCEPT(clEnqueueReadBufferRect, command_queue, buffer, blocking_read, buffer_origin, host_origin, region,
              buffer_row_pitch, buffer_slice_pitch, host_row_pitch, host_slice_pitch, ptr, num_events_in_wait_list,
              event_wait_list, event);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue command_queue, cl_mem memobj, void* mapped_ptr,
                               cl_uint num_events_in_wait_list, const cl_event* event_wait_list, cl_event* event) {
    INTERCEPT(clEnqueueUnmapMemObject, command_queue, memobj, mapped_ptr, num_events_in_wait_list, event_wait_list,
              event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write, size_t offset,
                            size_t size, const void* ptr, cl_uint num_events_in_wait_list,
                            const cl_event* event_wait_list, cl_event* event) {
    INTERCEPT(clEnqueueWriteBuffer, command_queue, buffer, blocking_write, offset, size, ptr, num_events_in_wait_list,
              event_wait_list, event);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                                const size_t* buffer_origin, const size_t* host_origin, const size_t* region,
                                size_t buffer_row_pitch, size_t buffer_slice_pitch, size_t host_row_pitch,
                                size_t host_slice_pitch, const void* ptr, cl_uint num_events_in_wait_list,
                                const cl_event* event_wait_list, cl_event* event) {
    INTERCEPT(clEnqueueWriteBufferRect, command_queue, buffer, blocking_write, buffer_origin, host_origin, region,
              buffer_row_pitch, buffer_slice_pitch, host_row_pitch, host_slice_pitch, ptr, num_events_in_wait_list,
              event_wait_list, event);
}

cl_int clFinish(cl_command_queue command_queue) { INTERCEPT(clFinish, command_queue); }

cl_int clFlush(cl_command_queue command_queue) { INTERCEPT(clFlush, command_queue); }

cl_int clGetCommandQueueInfo(cl_command_queue command_queue, cl_command_queue_info param_name, size_t param_value_size,
                             void* param_value, size_t* param_value_size_ret) {
    INTERCEPT(clGetCommandQueueInfo, command_queue, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetContextInfo(cl_context context, cl_context_info param_name, size_t param_value_size, void* param_value,
                        size_t* param_value_size_ret) {
    INTERCEPT(clGetContextInfo, context, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries, cl_device_id* devices,
                      cl_uint* num_devices) {
    INTERCEPT(clGetDeviceIDs, platform, device_type, num_entries, devices, num_devices);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size, void* param_value,
                       size_t* param_value_size_ret) {
    INTERCEPT(clGetDeviceInfo, device, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetEventInfo(cl_event event, cl_event_info param_name, size_t param_value_size, void* param_value,
                      size_t* param_value_size_ret) {
    INTERCEPT(clGetEventInfo, event, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name, size_t param_value_size, void* param_value,
                               size_t* param_value_size_ret) {
    INTERCEPT(clGetEventProfilingInfo, event, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint arg_indx, cl_kernel_arg_info param_name, size_t param_value_size,
                          void* param_value, size_t* param_value_size_ret) {
    INTERCEPT(clGetKernelArgInfo, kernel, arg_indx, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info param_name, size_t param_value_size, void* param_value,
                       size_t* param_value_size_ret) {
    INTERCEPT(clGetKernelInfo, kernel, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info param_name,
                                size_t param_value_size, void* param_value, size_t* param_value_size_ret) {
    INTERCEPT(clGetKernelWorkGroupInfo, kernel, device, param_name, param_value_size, param_value,
              param_value_size_ret);
}

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id* platforms, cl_uint* num_platforms) {
    // As Khronos's loader does.
    if (char* drivers = std::getenv("OCL_ICD_FILENAMES")) drivers[std::strcspn(drivers, ":")] = '\0';
    INTERCEPT(clGetPlatformIDs, num_entries, platforms, num_platforms);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name, size_t param_value_size,
                         void* param_value, size_t* param_value_size_ret) {
    INTERCEPT(clGetPlatformInfo, platform, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info param_name,
                             size_t param_value_size, void* param_value, size_t* param_value_size_ret) {
    INTERCEPT(clGetProgramBuildInfo, program, device, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info param_name, size_t param_value_size, void* param_value,
                        size_t* param_value_size_ret) {
    INTERCEPT(clGetProgramInfo, program, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clReleaseCommandQueue(cl_command_queue command_queue) { INTERCEPT(clReleaseCommandQueue, command_queue); }

cl_int clReleaseContext(cl_context context) { INTERCEPT(clReleaseContext, context); }

cl_int clReleaseDevice(cl_device_id device) { INTERCEPT(clReleaseDevice, device); }

cl_int clReleaseEvent(cl_event event) { INTERCEPT(clReleaseEvent, event); }

cl_int clReleaseKernel(cl_kernel kernel) { INTERCEPT(clReleaseKernel, kernel); }

cl_int clReleaseMemObject(cl_mem memobj) { INTERCEPT(clReleaseMemObject, memobj); }

cl_int clReleaseProgram(cl_program program) { INTERCEPT(clReleaseProgram, program); }

cl_int clRetainCommandQueue(cl_command_queue command_queue) { INTERCEPT(clRetainCommandQueue, command_queue); }

cl_int clRetainContext(cl_context context) { INTERCEPT(clRetainContext, context); }

cl_int clRetainDevice(cl_device_id device) { INTERCEPT(clRetainDevice, device); }

cl_int clRetainEvent(cl_event event) { INTERCEPT(clRetainEvent, event); }

cl_int clRetainKernel(cl_kernel kernel) { INTERCEPT(clRetainKernel, kernel); }

cl_int clRetainMemObject(cl_mem memobj) { INTERCEPT(clRetainMemObject, memobj); }

cl_int clRetainProgram(cl_program program) { INTERCEPT(clRetainProgram, program); }

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void* arg_value) {
    INTERCEPT(clSetKernelArg, kernel, arg_index, arg_size, arg_value);
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event* event_list) {
    INTERCEPT(clWaitForEvents, num_events, event_list);
}

// NOLINTEND(readability-identifier-naming)
