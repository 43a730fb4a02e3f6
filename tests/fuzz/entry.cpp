// libFuzzer's entry points. $WAVELENS_FUZZ_TARGET names the target, and $WAVELENS_FUZZ_SEEDS a folder to put seeds in.

#include <algorithm>
#include <cstdlib>

#include "engine/base/error.hpp"
#include "engine/base/memory.hpp"
#include "tests/fuzz/targets.hpp"

namespace wavelens {
namespace {

const FuzzTarget& chosen_target() {
    const char* name = std::getenv("WAVELENS_FUZZ_TARGET");
    const auto found = std::ranges::find(fuzz_targets(), name != nullptr ? name : "", &FuzzTarget::name);
    if (found != fuzz_targets().end()) return *found;
    fmt::print(stderr, "There is no such target. ./dev help lists them.\n");
    std::exit(2);
}

}  // namespace

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
/// Exact heap blocks let AddressSanitizer see one byte too many, and the cap keeps time for parsing.
std::shared_ptr<std::byte> allocate_zeroed(std::size_t bytes) {
    if (bytes > 1 << 18) throw Error("too large to be worth fuzzing");
    return {static_cast<std::byte*>(std::calloc(bytes, 1)), [](std::byte* start) { std::free(start); }};
}
#endif

}  // namespace wavelens

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
    if (const char* folder = std::getenv("WAVELENS_FUZZ_SEEDS")) wavelens::chosen_target().plant_seeds(folder);
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    static const wavelens::FuzzTarget& target = wavelens::chosen_target();
    try {
        target.read({data, size});
    } catch (const wavelens::Error&) {
        // Refusing an input is right.
    }
    return 0;
}
