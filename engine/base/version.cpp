#include "engine/base/version.hpp"

namespace wavelens {

const char* version() { return WAVELENS_VERSION; }
const char* release_date() { return WAVELENS_RELEASE_DATE; }

}  // namespace wavelens
