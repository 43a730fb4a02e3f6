#pragma once

namespace wavelens {

/// The release, as "major.minor.patch".
const char* version();

}  // namespace wavelens
