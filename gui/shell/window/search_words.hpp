#pragma once

#include <QStringList>
#include <vector>

namespace wavelens {

/// What people look for some commands, steps and presets by, other than the words of their titles.
struct SearchWords {
    QString words;
    /// Without "&" and "…".
    QStringList titles;
};

const std::vector<SearchWords>& search_words();

}  // namespace wavelens
