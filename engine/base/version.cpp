#include "engine/base/version.hpp"

namespace wavelens {

const char* version() { return WAVELENS_VERSION; }

}  // namespace wavelens
