#include "engine/compute/arguments.hpp"

#include "engine/base/error.hpp"
#include "engine/compute/opencl.hpp"

namespace wavelens {
namespace {

const char* address_space_prefix(cl_kernel_arg_address_qualifier space) {
    switch (space) {
        case CL_KERNEL_ARG_ADDRESS_GLOBAL: return "global ";
        case CL_KERNEL_ARG_ADDRESS_LOCAL: return "local ";
        case CL_KERNEL_ARG_ADDRESS_CONSTANT: return "constant ";
        default: return "";
    }
}

template <typename Element>
std::string spelt_elements(const KernelArgument& argument) {
    std::string text;
    for (std::size_t offset = 0; offset < argument.bytes; offset += sizeof(Element)) {
        Element element{};
        std::memcpy(&element, argument.value.data() + offset, sizeof(Element));
        text += fmt::format("{}{}", offset == 0 ? "" : ", ", element);
    }
    return text;
}

/// A struct, or a value whose type is unknown, reads as ints.
std::string spelt_value(const KernelArgument& argument, std::string_view type) {
    if (type.starts_with("float")) return spelt_elements<float>(argument);
    if (type.starts_with("uint")) return spelt_elements<std::uint32_t>(argument);
    if (type.starts_with("long")) return spelt_elements<std::int64_t>(argument);
    if (type.starts_with("ulong")) return spelt_elements<std::uint64_t>(argument);
    return spelt_elements<std::int32_t>(argument);
}

}  // namespace

std::vector<LoggedArgument> declared_parameters(_cl_kernel* kernel) {
    const cl::Kernel handle(kernel, true);
    std::vector<LoggedArgument> parameters(handle.getInfo<CL_KERNEL_NUM_ARGS>());
    try {
        for (cl_uint index = 0; index < parameters.size(); ++index) {
            const auto space = handle.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
            const bool is_const =
                space == CL_KERNEL_ARG_ADDRESS_GLOBAL &&
                (handle.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index) & CL_KERNEL_ARG_TYPE_CONST) != 0;
            std::string type = handle.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index);
            if (type.starts_with("unsigned ")) type.replace(0, type.find(' ') + 1, "u");
            std::erase(type, ' ');
            parameters[index].name = handle.getArgInfo<CL_KERNEL_ARG_NAME>(index);
            parameters[index].type = fmt::format("{}{}{}", address_space_prefix(space), is_const ? "const " : "", type);
        }
    } catch (const cl::Error& error) {
        if (error.err() != CL_KERNEL_ARG_INFO_NOT_AVAILABLE) throw;
        return {};
    }
    return parameters;
}

std::vector<LoggedArgument> logged_arguments(std::vector<LoggedArgument> declared,
                                             const std::vector<KernelArgument>& arguments) {
    declared.resize(arguments.size());
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const KernelArgument& argument = arguments[index];
        LoggedArgument& logged = declared[index];
        if (argument.buffer != nullptr) {
            logged.bytes = argument.buffer->bytes();
        } else if (argument.is_local) {
            logged.bytes = argument.bytes;
        } else {
            logged.value = spelt_value(argument, logged.type);
        }
        if (argument.shape != nullptr) {
            logged.size = argument.shape->size;
            logged.planes = argument.shape->count;
        }
    }
    return declared;
}

}  // namespace wavelens
