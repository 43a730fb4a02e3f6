#include "gui/model/qt_text.hpp"

namespace wavelens {

std::vector<std::filesystem::path> to_paths(const QStringList& names) {
    std::vector<std::filesystem::path> paths;
    for (const QString& name : names) paths.push_back(to_path(name));
    return paths;
}

QString as_sentence(std::string_view message) {
    // What follows a blank line, such as a compiler's whole log, is for a terminal.
    QString text = to_qt(message.substr(0, message.find("\n\n"))).trimmed();
    if (text.isEmpty()) return text;
    // A file's name keeps its spelling.
    const QString first_word = text.section(' ', 0, 0);
    if (!first_word.contains('.') && !first_word.contains('/') && !first_word.endsWith(':')) {
        text[0] = text[0].toUpper();
    }
    if (!text.contains('\n') && !QStringView(u".?!").contains(text.back())) text += '.';
    return text;
}

QString plain_tool_tip(const QString& text) {
    if (text.isEmpty()) return text;
    return "<qt>" + text.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

}  // namespace wavelens
