#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "engine/image/picture.hpp"
#include "engine/pipeline/recipe.hpp"

namespace wavelens {

/// A picture that never changes, with an identity for the stage cache. Copies share both.
class Source {
public:
    explicit Source(Picture picture);

    const Picture& picture() const { return picture_; }
    std::uint64_t id() const { return id_; }

private:
    Picture picture_;
    std::uint64_t id_;
};

/// A source and what to do to it. A value: a copy can go to another thread.
struct Document {
    Source source;
    Recipe recipe;
    /// Operands that are not files, such as another tab, by the text that names them in a step.
    std::map<std::string, std::shared_ptr<const Document>> attachments;
};

}  // namespace wavelens
